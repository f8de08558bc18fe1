// Draws the JSON's `grids`: GPUs against drivers, and a package's releases.
import {element, scrolling} from './dom.js';

const LOOKS = {
    works: ['good', '✓'],
    jit: ['good', '✓'],
    warning: ['warn', '!'],
    unknown: ['warn', ''],
    absent: ['plain', ''],
};

function look(grid, state) {
    const [tone, sign] = LOOKS[state] || ['bad', '✗'];
    return {tone, word: `${sign} ${grid.states[state].word}`.trim()};
}

function cell(grid, state, own) {
    const {tone, word} = look(grid, state);
    return element(
        `td.${tone}${own ? '.own' : ''}`, {title: grid.states[state].meaning},
        own ? `you: ${word}` : word);
}

function cells(grid) {
    const used = new Set(grid.gpus.flatMap((gpu) => gpu.cells));
    const title = `Where ${grid.build || 'it'} works`;
    const head = grid.drivers.map(
        (driver) => element(
            driver.own ? 'th.own' : 'th', {scope: 'col'}, driver.branches.replace('-', '–')));
    const rows = grid.gpus.map(
        (gpu) => element(
            'tr',
            element(
                gpu.own ? 'th.own' : 'th', {scope: 'row', title: gpu.target},
                `${gpu.examples || gpu.target} `,
                element('span', gpu.family !== gpu.examples && gpu.family)),
            gpu.cells.map((state, i) => cell(grid, state, gpu.own && grid.drivers[i].own))));
    const legend = Object.keys(grid.states).filter((state) => used.has(state)).map((state) => {
        const {tone, word} = look(grid, state);
        return element('span', element(`span.tag.${tone}`, word), grid.states[state].meaning);
    });
    const table = element(
        'table.grid',
        element('thead', element('tr', element('th', {scope: 'col'}, 'GPU ↓  driver →'), head)),
        element('tbody', rows));
    return element(
        'section.card', element('h3', title), scrolling('div.scroll', title, table),
        element('p.legend', legend));
}

function releases(grid, linkTo) {
    const title = `Which releases of ${grid.package} fit this machine`;
    const read = grid.releases.filter((release) => release.read);
    const rows = read.map((release) => {
        const {tone, word} = look(grid, release.state);
        const shown = (grid.build || '').split('+')[0].endsWith(`==${release.version}`);
        return element(
            'tr', {'aria-current': shown && 'true'},
            element(
                'th', {scope: 'row'},
                element('a', {href: linkTo(grid.package, release.version)}, release.version)),
            element('td.short', element(`span.tag.${tone}`, word)), element('td', release.remark));
    });
    const unread = grid.releases.length - read.length;
    return element(
        'section.card', element('h3', title),
        element(
            'p.help',
            'Each is judged by itself, with what it requires. Choose one for its command.',
            unread > 0 && ` ${unread} more have not been read into the catalogue.`),
        scrolling('div.scroll.tall', title, element('table.list', element('tbody', rows))));
}

// `linkTo(name, version)` gives the address of the same question for that release.
export function drawGrids(grids, linkTo) {
    return grids.flatMap(
        (grid) =>
            [...(grid.gpus.length ? [cells(grid)] : []),
             ...(grid.package ? [releases(grid, linkTo)] : []),
    ]);
}

// On a narrow screen the user's cell may lie beyond the edge.
export function scrollToOwn(root) {
    for (const own of root.querySelectorAll('.grid td.own, .list tr[aria-current]')) {
        const box = own.closest('.scroll'), outer = box.getBoundingClientRect();
        const inner = own.getBoundingClientRect();
        box.scrollBy(
            own.matches('td') ? Math.max(0, inner.right - outer.right + 8) : 0,
            own.matches('tr') ? Math.max(0, inner.bottom - outer.bottom + 3 * inner.height) : 0);
    }
}
