// Turns the form into questions, and keeps it in step with the address.
import {drawAnswer, headline} from './answer.js';
import {announce, byId, copy, counted, element, sized} from './dom.js';
import {Engine} from './engine.js';
import {asWord, chosenFiles, droppedFiles, topNames, totalSize} from './files.js';
import {drawGrids, scrollToOwn} from './grid.js';
import {clearFacts, factOptions, factsOf, fieldsOf, form, MACHINE_FIELDS, machineOptions, overridden, setValue, showRead, valueOf} from './machine.js';
import {nameOf, requirementsIn} from './requirements.js';

const LINKED_FIELDS = [...MACHINE_FIELDS, 'want', 'installer'];
const TYPING_PAUSE_MS = 350;
const QUIET_MS = 200;         // work that is done sooner shows no progress
const MOST_READ_TWICE = 4e6;  // bytes
const EXAMPLE = `$ python train.py
RuntimeError: CUDA error: no kernel image is available for execution on the device

$ nvidia-smi --query-gpu=name,driver_version --format=csv
name, driver_version
NVIDIA GeForce RTX 5090, 580.95.05

$ python --version
Python 3.11.9
$ pip list | grep torch
torch         2.5.1
torchvision   0.20.1
`;
const INVITATIONS = {
    explain: 'The cause, the lines that show it and the commands that mend it will appear here.',
    pick:
        'Name the packages, and the GPU or the driver. The command that installs working builds will appear here.',
    check: 'Whether it runs on your machine, and on which others, will appear here.',
};

const engine = new Engine();
const state = {
    view: 'explain',
    files: {explain: [], check: []},
    asked: null,
    turn: 0,
    pastedName: 'pasted',
    read: {},         // the fields, as the log states them
    corrections: {},  // as they were typed beside it
    machine: {},      // as they were for the other questions
};

// --- The address

function link(view, values) {
    const names = view === 'pick' ? LINKED_FIELDS : MACHINE_FIELDS;
    const pairs = names.filter((name) => values[name]).map((name) => [name, values[name]]);
    return `#${view}${pairs.length ? `?${new URLSearchParams(pairs)}` : ''}`;
}

function typedFields() {
    return Object.fromEntries(LINKED_FIELDS.filter(valueOf).map((name) => [name, valueOf(name)]));
}

// The machine of a log goes on to the other questions. Theirs does not come back, since it would
// outrank the next log's.
function updateLinks() {
    const typed = typedFields();
    if (state.view === 'explain')
        state.corrections = typed;
    else
        state.machine = typed;
    const read = state.view === 'explain' ? state.read : {};
    const known = MACHINE_FIELDS.some((name) => typed[name] || read[name]);
    const onward =
        known || state.view !== 'explain' ? {...read, ...typed} : {...state.machine, ...typed};
    // Browsers limit how often a page may do this.
    if (location.hash !== link(state.view, typed))
        history.replaceState(null, '', link(state.view, typed));
    for (const tab of document.querySelectorAll('[data-tab]'))
        tab.href =
            link(tab.dataset.tab, tab.dataset.tab === 'explain' ? state.corrections : onward);
}

function show(view) {
    state.view = view;
    for (const part of document.querySelectorAll('[data-view]'))
        part.hidden = !part.dataset.view.split(' ').includes(view);
    for (const tab of document.querySelectorAll('[data-tab]'))
        tab.setAttribute('aria-current', tab.dataset.tab === view && 'page');
    document.title = `cuvet: ${view}`;
}

function readAddress() {
    const [, view, query] = /^#?([^?]*)\??(.*)$/s.exec(location.hash);
    const given = new URLSearchParams(query);
    show(Object.keys(INVITATIONS).includes(view) ? view : 'explain');
    for (const name of state.view === 'pick' ? LINKED_FIELDS : MACHINE_FIELDS)
        setValue(name, given.get(name));
}

function followAddress() {
    readAddress();
    return update();
}

// --- Questions

function linkToRelease(name, version) {
    const want = requirementsIn(valueOf('want'))
                     .map((word) => nameOf(word) === name ? `${name}==${version}` : word);
    return link('pick', {...typedFields(), want: want.join(' ')});
}

const QUESTIONS = {
    explain(options) {
        const text = byId('log').value, files = state.files.explain;
        if (!files.length)
            return text.trim() && {name: 'explain', options: [['text', text], ...options]};
        const all = text.trim() ? [...files, {path: 'pasted text', blob: new Blob([text])}] : files;
        return {name: 'explain', words: all.map((file) => asWord(file.path)), options, files: all};
    },
    pick(options) {
        const installer = valueOf('installer') ? [['installer', valueOf('installer')]] : [];
        const words = requirementsIn(valueOf('want'));
        return words.length && (valueOf('gpu') || valueOf('driver')) &&
            {name: 'pick', words, options: [...options, ...installer]};
    },
    check(options) {
        const text = byId('manifest').value;
        const files = state.files.check.length || !text.trim() ?
            state.files.check :
            [{path: state.pastedName, blob: new Blob([text])}];
        const names = topNames(files);
        // Several files are one project, in which a Dockerfile may copy the others.
        return files.length &&
            {name: 'check', words: [names.length > 1 ? '.' : asWord(names[0])], options, files};
    },
};

// Gives the answer with its `report`, or null if it is no longer wanted.
async function ask(question, doing) {
    const turn = state.turn, bar = document.querySelector('#working progress');
    const total = totalSize(question.files || []);
    const timer = setTimeout(() => {
        byId('working').hidden = turn !== state.turn;
    }, QUIET_MS);
    byId('working-text').textContent = `${doing}…`;
    bar.removeAttribute('value');
    try {
        const answer = await engine.ask(question, (read) => {
            bar.value = Math.min(read / total, 1);
            byId('working-text').textContent =
                `${sized(Math.min(read, total))} of ${sized(total)} read`;
        });
        return answer && turn === state.turn ? {...answer, report: JSON.parse(answer.json)} : null;
    } finally {
        clearTimeout(timer);
        if (turn === state.turn) byId('working').hidden = true;
    }
}

function present(parts, spoken) {
    byId('answer').className = '';
    byId('answer').replaceChildren(...parts);
    announce(spoken);
}

// On a narrow screen it lies below the form.
function showOutput() {
    if (byId('output').offsetLeft > form.offsetLeft) return;
    byId('output').focus({preventScroll: true});
    byId('output').scrollIntoView();
}

function showGrids(report) {
    byId('answer').querySelector('.grids').replaceChildren(
        ...drawGrids(report.grids || [], linkToRelease));
    scrollToOwn(byId('answer'));
}

function showFacts(report) {
    state.read = report.log ? factsOf(report) : {};
    showRead(state.read);
    updateLinks();
    const differing = overridden(state.read);
    if (!differing.length) return;
    const undo = element('button.small', {type: 'button'}, 'Go by the text');
    undo.onclick = () => {
        differing.forEach(({name}) => setValue(name, ''));
        byId('output').focus({preventScroll: true});
        update();
    };
    const listed = differing.map(({typed, read}) => `${typed}, where the text says ${read}`);
    byId('answer')
        .querySelector('.verdict')
        .append(
            element('p.overridden', `This goes by what you typed: ${listed.join('; ')}. `, undo));
}

// The answer comes first; what takes a second question follows it.
async function answerFully(view, question, corrected) {
    const withGrid = {...question, options: [...question.options, ['grid', null]]};
    const once = view === 'check' && totalSize(question.files) > MOST_READ_TWICE;
    const answer = await ask(once ? withGrid : question, 'Working');
    if (!answer) return;
    present(
        drawAnswer(view, answer, valueOf('os') && form.elements.os.selectedOptions[0].text),
        headline(view, answer));
    showGrids(answer.report);
    if (view === 'explain') {
        const plain =
            corrected ? await ask(QUESTIONS.explain([]), 'Reading the text by itself') : answer;
        if (plain) showFacts(plain.report);
    } else if (!once) {
        const more = await ask(withGrid, 'Judging other machines');
        if (more) showGrids(more.report);
    }
}

function interrupt() {
    state.turn++;
    state.asked = null;
    engine.stop();
    byId('working').hidden = true;
}

async function update() {
    const view = state.view;
    const options = [...machineOptions(), ...(view === 'explain' ? factOptions() : [])];
    const question = QUESTIONS[view](options);
    const key = JSON.stringify([view, question, byId('manifest').value, byId('log').value]);
    updateLinks();
    if (key === state.asked) return;
    interrupt();
    state.asked = key;
    const turn = state.turn;
    if (view !== 'explain' || !question) {
        state.read = {};
        showRead({});
        updateLinks();
    }
    byId('output').setAttribute('aria-busy', 'true');
    byId('answer').className = 'stale';
    try {
        if (question)
            await answerFully(view, question, options.length);
        else
            present([element('p.invitation', INVITATIONS[view])], '');
    } catch (error) {
        state.asked = null;
        const text = `cuvet stopped: ${error.message}.`;
        present(
            [element('div.verdict.bad', element('h2', 'Nothing was judged'), element('p', text))],
            text);
    }
    if (turn === state.turn) byId('output').removeAttribute('aria-busy');
}

// --- Files, and a machine that is pasted

function setFiles(view, files) {
    const line = byId(view === 'explain' ? 'log-chosen' : 'check-chosen');
    const remove = element('button.small', {type: 'button'}, 'Remove');
    const names = topNames(files), size = totalSize(files);
    remove.onclick = () => {
        setFiles(view, []);
        byId(view === 'explain' ? 'log' : 'manifest').focus();
    };
    state.files[view] = files;
    state.asked = null;
    line.hidden = !files.length;
    line.replaceChildren(
        element(
            'span',
            `${names.length > 3 ? counted(files.length, 'file') : names.join(', ')} (${
                sized(size)})`),
        remove);
    if (view === 'explain') clearFacts();
    return update();
}

async function kindsOf(files) {
    interrupt();
    byId('output').setAttribute('aria-busy', 'true');
    const words = topNames(files).map(asWord);
    return await engine.ask({name: 'kinds', words, files}).catch(() => null) || [];
}

// A file goes to the question that takes it, wherever it was dropped.
async function takeFiles(files) {
    if (!files.length) return;
    const kinds = await kindsOf(files);
    const view = kinds.includes('software') ||
            kinds.every((kind) => kind === 'manifest') && state.view !== 'explain' ?
        'check' :
        kinds.every((kind) => kind === 'log') ? 'explain' :
        state.view === 'pick'                 ? 'check' :
                                                state.view;
    if (view !== state.view) {
        history.pushState(null, '', document.querySelector(`[data-tab=${view}]`).href);
        readAddress();
    }
    setFiles(view, files);
}

// A bare list of names shows no kind, and is then taken for requirements.
async function takeManifest() {
    const [kind] = await kindsOf([{path: 'pasted', blob: new Blob([byId('manifest').value])}]);
    state.pastedName = kind === 'log' ? 'requirements.txt' : 'pasted';
    setFiles('check', []);
}

// The flag takes the names that the tables know; any other GPU goes by its capability.
async function gpuWord({name, compute_capability: capability}) {
    const known = name &&
        await engine.ask({name: 'lookup', words: ['gpu', name], options: [['tables', null]]});
    return known && !known.status ? name : capability;
}

async function fillFromText() {
    const text = byId('described').value, result = byId('described-result');
    result.textContent = '';
    if (!text.trim()) return;
    interrupt();
    byId('output').setAttribute('aria-busy', 'true');
    const snapshot = text.trim().startsWith('{');
    const answer = await ask(
        {
            name: 'explain',
            options: snapshot ? [['text', ''], ['machine', 'snapshot']] : [['text', text]],
            files: [{path: 'snapshot', blob: new Blob([text])}],
        },
        'Reading');
    if (!answer) return;
    const {machine, findings} = answer.report;
    for (const gpu of machine.gpus) gpu.name = await gpuWord(gpu);
    const fields = Object.entries(fieldsOf(answer.report)).filter(([, value]) => value);
    const refusal = findings.find((finding) => finding.code === 'bad-input');
    fields.forEach(([name, value]) => setValue(name, value));
    result.textContent = refusal ? refusal.message :
        fields.length            ? `Filled in: ${fields.map(([, value]) => value).join('; ')}` :
                                   'No GPU or driver is named in this text.';
    await update();
}

// --- Events

// What is pasted is answered at once, and what is typed after a pause.
function whenWritten(id, act) {
    let timer;
    byId(id).addEventListener('input', (event) => {
        clearTimeout(timer);
        timer = setTimeout(
            act,
            event.inputType === 'insertText' || event.inputType === 'deleteContentBackward' ?
                TYPING_PAUSE_MS :
                0);
    });
}

whenWritten('log', update);
whenWritten('manifest', takeManifest);
whenWritten('described', fillFromText);
form.addEventListener('change', (event) => event.target.name && update());
form.addEventListener('submit', (event) => {
    event.preventDefault();
    update();
    showOutput();
    if (event.submitter === document.activeElement) byId('output').focus({preventScroll: true});
});
for (const input of document.querySelectorAll('[type=file]'))
    input.onchange = () => takeFiles(chosenFiles(input));
byId('example').onclick = () => {
    byId('log').value = EXAMPLE;
    MACHINE_FIELDS.forEach((name) => setValue(name, ''));
    setFiles('explain', []);
    showOutput();
};
byId('link').onclick = (event) => {
    updateLinks();
    copy(location.href, event.target);
};
byId('clear').onclick = () => {
    form.reset();
    state.machine = state.corrections = {};
    byId('described-result').textContent = '';
    Object.keys(state.files).forEach((view) => setFiles(view, []));
};
byId('stop').onclick = () => {
    interrupt();
    byId('output').removeAttribute('aria-busy');
    if (byId('answer').className)
        present([element('p.invitation', 'Stopped. Nothing was judged.')], 'Stopped');
    byId('submit').focus();
};

for (const name of ['dragover', 'dragleave', 'drop'])
    document.addEventListener(name, (event) => {
        if (!event.dataTransfer.types.includes('Files')) return;
        event.preventDefault();
        document.body.classList.toggle('dragging', name === 'dragover');
    });
document.addEventListener(
    'drop', async (event) => takeFiles(await droppedFiles(event.dataTransfer)));

addEventListener('hashchange', followAddress);
followAddress();
// The first question loads the code and the tables, so it is asked while the user still pastes.
if (!engine.running) engine.ask({name: 'explain', options: [['text', EXAMPLE]]}).catch(() => {});
fetch('gpus.json')
    .then((response) => response.json())
    .then(
        (names) => byId('gpus').append(
            ...[...new Set(names)].reverse().map((value) => element('option', {value}))));
