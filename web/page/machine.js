// The fields that describe the machine: as the command's flags, and filled from what was read.
import {byId, element} from './dom.js';

export const form = byId('question');
export const MACHINE_FIELDS =
    ['gpu', 'driver', 'python-version', 'os', 'cpu', 'glibc', 'cuda', 'pypi-only'];

// The members of the JSON's log.versions, which --fact corrects.
const FACTS = {
    nvcc: 'nvcc',
    toolkit: 'CUDA, as mentioned',
    torch: 'PyTorch',
    built_with: 'Built with CUDA',
    runtime: 'CUDA runtime',
    gcc: 'GCC',
    clang: 'Clang',
    msvc: 'MSVC',
    visual_studio: 'Visual Studio',
};

export function valueOf(name) {
    const field = form.elements[name];
    return field.type === 'checkbox' ? (field.checked ? 'yes' : '') : field.value.trim();
}

export function setValue(name, value) {
    const field = form.elements[name];
    if (field.type === 'checkbox')
        field.checked = Boolean(value);
    else
        field.value = value || '';
    if (value && field.closest('details')) field.closest('details').open = true;
}

export function machineOptions() {
    return MACHINE_FIELDS.filter(valueOf).flatMap((name) => {
        if (name !== 'gpu') return [[name, name === 'pypi-only' ? null : valueOf(name)]];
        return valueOf(name).split(',').map((gpu) => [name, gpu.trim()]).filter(([, gpu]) => gpu);
    });
}

export function factOptions() {
    return Object.keys(FACTS).filter(valueOf).map((name) => ['fact', `${name}=${valueOf(name)}`]);
}

// What a report knows of the machine, as the fields would hold it.
export function fieldsOf({machine: {gpus, driver, host, python, system_cuda: cuda}, log = {}}) {
    return {
        'gpu': [
            ...new Set(gpus.map((gpu) => gpu.name || gpu.compute_capability).filter(Boolean))
        ].join(', '),
        'driver': host.jetson ? `R${host.jetson}` : driver.version || driver.cuda,
        'python-version': python || log.python,
        'os': host.wsl ? 'wsl' : log.os,
        'cpu': host.cpu,
        'glibc': host.glibc,
        cuda,
    };
}

// All that a log states. `report` is the answer with no field filled.
export function factsOf(report) {
    return Object.fromEntries(
        Object.entries({...fieldsOf(report), ...report.log.versions}).filter(([, value]) => value));
}

// The fields that hold something else than was read.
export function overridden(read) {
    return [...MACHINE_FIELDS, ...Object.keys(FACTS)]
        .map((name) => ({name, typed: valueOf(name), read: read[name]}))
        .filter(
            (field) => field.typed && field.read &&
                !field.read.toLowerCase().includes(field.typed.toLowerCase()));
}

// Says under each field what a log states.
export function showRead(read) {
    for (const name of [...MACHINE_FIELDS, ...Object.keys(FACTS)]) {
        const label = form.elements[name].closest('label');
        const old = label.querySelector('.read');
        if (old) old.remove();
        if (read[name]) label.append(element('span.read', 'read: ', element('b', read[name])));
        if (name in FACTS) label.hidden = !read[name] && !valueOf(name);
    }
}

export function clearFacts() {
    Object.keys(FACTS).forEach((name) => setValue(name, ''));
}

byId('facts').append(...Object.entries(FACTS).map(
    ([name, title]) => element('label', {hidden: ''}, title, element('input', {name}))));
