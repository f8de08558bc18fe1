// Draws an answer from its JSON. Every judgement and sentence about CUDA in it is the library's.
import {copyable, counted, element, folded, scrolling} from './dom.js';

const BAD_INPUT = 2;
const MOST_FILES = 200;
const TONES = {
    error: 'bad',
    warning: 'warn',
    note: 'plain',
    fail: 'bad',
    partial: 'warn',
    unknown: 'warn',
    native: 'good',
    jit: 'good',
    none: 'plain',
};
const SIGNS = {
    good: '✓',
    warn: '?',
    bad: '✗'
};
const HEADLINES = {
    explain: {
        ok: 'Nothing here is a failure',
        fail: 'The cause, and what to do',
        unknown: 'No cause was found'
    },
    pick: {
        ok: 'These work on this machine',
        fail: 'Nothing works on this machine as it is',
        unknown: 'cuvet cannot tell'
    },
    check: {ok: 'This will run', fail: 'This will fail', unknown: 'cuvet cannot tell'},
};

function hasDoubt({findings, plans}) {
    return findings.some((finding) => finding.severity === 'warning') ||
        plans.length && !plans[0].checked;
}

export function headline(view, {status, report}) {
    if (status === BAD_INPUT) return 'Something could not be read';
    if (view === 'check' && report.verdict !== 'fail' && report.files.length &&
        !report.machine.gpus.length)
        return 'No GPU is given; see below where it works';
    const warned = report.findings.some((finding) => finding.severity === 'warning');
    if (view === 'check' && report.verdict === 'ok' && warned)
        return 'This will start, but see the warnings';
    if (view === 'pick' && report.verdict === 'ok' && hasDoubt(report))
        return 'These should work, but not all could be checked';
    return HEADLINES[view][report.verdict];
}

function verdict(view, answer, system) {
    const {report, status} = answer;
    const open = report.verdict === 'unknown' || hasDoubt(report) ||
        (view === 'check' && !report.machine.gpus.length);
    const tone = status === BAD_INPUT || report.verdict === 'fail' ? 'bad' : open ? 'warn' : 'good';
    const driver = report.machine.driver, result = report.result || {};
    const machine = [
        ...new Set(report.machine.gpus.map((gpu) => gpu.name || gpu.compute_capability)),
        driver.version ? `driver ${driver.version}` :
                         driver.cuda && `a driver for CUDA ${driver.cuda}`,
        view !== 'explain' && (result.python || report.manifests) && (system || 'Linux (assumed)'),
        result.python && `Python ${result.python}${result.python_assumed ? ' (assumed)' : ''}`,
    ].filter(Boolean).join(', ');
    const silent = view === 'explain' && !report.findings.length;
    return element(
        `div.verdict.${tone}`,
        element(
            'h2', element('span', {'aria-hidden': 'true'}, `${SIGNS[tone]} `),
            headline(view, answer)),
        machine && element('p', machine),
        silent && element('p', 'Paste the whole log, with the output of nvidia-smi and pip list.'));
}

// The library puts what is to be typed between backticks.
function sentence(text) {
    return text.split(/`([^`]+)`/).map((part, i) => i % 2 ? element('code', part) : part);
}

function step({summary, command, example}, repeated) {
    return [
        !repeated && sentence(summary),
        command ? copyable(command, 'the command') :
                  example && [element('p.help', 'A line to adapt:'), copyable(example, 'the line')],
    ];
}

function edits(plan) {
    const lines = plan.edits.map(
        (edit) =>
            [`${edit.file}${edit.line ? `, line ${edit.line}` : ''}\n`,
             edit.old && element('del', `- ${edit.old}`),
             edit.new && element('ins', `+ ${edit.new}`),
    ]);
    return element('pre.quote', lines);
}

function drawPlan(plan, index) {
    const one = plan.steps.length === 1;
    return element(
        index ? 'section.card' : 'section.card.first',
        element(
            'h3', index ? 'Or ' : 'Do this ', ' ',
            element(
                `span.tag.${plan.checked ? 'good' : 'warn'}`,
                plan.checked ? 'checked' : 'not checked'),
            element('span.tag.plain', plan.needs_root ? 'needs root' : 'no root')),
        one ? [element('p', sentence(plan.steps[0].summary)), step(plan.steps[0], true)] :
              element('ol', plan.steps.map((each) => element('li', step(each)))),
        plan.edits && plan.edits.length && edits(plan),
        plan.left && plan.left.length && element('p', `It leaves: ${plan.left.join('; ')}`),
        !index &&
            element(
                'p.help',
                plan.checked ?
                    'Checked: cuvet applied it to its model of the machine, and found no error.' :
                    'Not checked: too little is known for cuvet to try it on its model of the machine.'));
}

function drawFinding(finding, report) {
    const numbers =
        new Set((report.log ? report.log.symptoms : []).map((symptom) => `line ${symptom.line}: `));
    const isQuote = (line) => numbers.has(line.slice(0, line.indexOf(':') + 2));
    const quotes = finding.evidence.filter(isQuote);
    const remarks = finding.evidence.filter((line) => !isQuote(line));
    const fixes = () => element(
        'ul',
        finding.fixes.map(
            (fix) => element(
                'li', sentence(fix.summary), fix.needs_root && ' (needs root)',
                fix.command && copyable(fix.command, 'the command'))));
    const planned = report.plans.length && finding.severity === 'error';
    return element(
        `section.card.finding.${TONES[finding.severity]}`,
        element('h3', element('span.tag', finding.severity), sentence(finding.message)),
        quotes.length && element('pre.quote', quotes.join('\n')),
        remarks.length && element('ul', remarks.map((line) => element('li', sentence(line)))),
        finding.fixes.length &&
            (planned ? folded('Each way to mend this alone', fixes) :
                       [element('p', 'To mend it:'), fixes()]),
        element('p.help', element('code', finding.code)));
}

function picked({packages, passed_over: passed}) {
    const rows =
        packages.filter((each) => each.asked)
            .map(
                (each) => element(
                    'tr', element('th', {scope: 'row'}, each.name), element('td', each.version),
                    element(
                        'td', each.cuda && `CUDA ${each.cuda}`,
                        each.evidence === 'documented' && ', by its makers\' docs')));
    return rows.length &&
        element(
               'section.card', element('h3', 'What it installs'),
               element('table.list', element('tbody', rows)), passed.length && [
                   element('p', 'Newer releases that were passed over:'),
                   element('ul', passed.map((each) => element('li', each.reason)))
               ]);
}

function manifest({path, image, python, python_assumed: assumed, packages}) {
    const on = [image, `Python ${python}${assumed ? ' (assumed)' : ''}`].filter(Boolean).join(', ');
    return folded(
        `${path} installs ${counted(packages.length, 'package')} that cuvet knows, on ${on}`,
        () =>
            element('p', packages.map((each) => `${each.name} ${each.version || ''}`).join(', ')));
}

function fileRow(file) {
    const results = file.results.map(
        (result) => element(
            `span.tag.${result.optional ? 'plain' : TONES[result.outcome]}`,
            `${result.gpu} ${result.optional ? 'not used' : result.outcome}`));
    return element(
        'tr', element('td', file.path), element('td', results.map((tag) => [tag, ' '])),
        element(
            'td', file.error || [...new Set(file.targets.map((each) => each.target))].join(' ')));
}

function files(all) {
    const head = element(
        'tr',
        ['File', 'Here', 'Holds code for'].map((name) => element('th', {scope: 'col'}, name)));
    const make = () =>
        [scrolling(
             'div.scroll.tall', 'Files',
             element(
                 'table.list', element('thead', head),
                 element('tbody', all.slice(0, MOST_FILES).map(fileRow)))),
         ...(all.length > MOST_FILES ? [element('p.help', 'The JSON has the rest.')] : []),
    ];
    return folded(`The GPU code in ${counted(all.length, 'file')}`, make);
}

// `answer` is the engine's, with `report` for its parsed JSON; `system` is the one that was chosen.
// Grids go into the part `.grids`.
export function drawAnswer(view, answer, system) {
    const {report} = answer;
    const serious = report.findings.filter((finding) => finding.severity !== 'note');
    const notes = report.findings.filter((finding) => finding.severity === 'note');
    const draw = (finding) => drawFinding(finding, report);
    const notesMatter = view === 'explain' || !serious.length && report.verdict === 'unknown';
    return [
        verdict(view, answer, system),
        serious.map(draw),
        report.plans.map(drawPlan),
        report.result && report.result.packages && report.verdict === 'ok' && picked(report.result),
        notesMatter ? notes.map(draw) :
                      notes.length && folded(counted(notes.length, 'note'), () => notes.map(draw)),
        element('div.grids'),
        (report.manifests || []).map(manifest),
        report.files.length && files(report.files),
        folded('As the command prints it', () => copyable(answer.text, 'the text', 'pre.whole')),
        folded(
            'As JSON',
            () => copyable(JSON.stringify(report, null, 2), 'the JSON', 'pre.whole.json')),
    ].flat()
        .filter(Boolean);
}
