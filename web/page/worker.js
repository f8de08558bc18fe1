// Runs libcuvet off the page's thread. It takes the questions that engine.js describes.
'use strict';
/* global loadCuvet */
importScripts('cuvet.js');

const FOLDER = '/dropped';
const PROGRESS_EVERY_MS = 100;
const EMPTY_DESCRIPTION = Uint32Array.of(16, 0, 0, 0);  // a struct cuvet_description
const FILE_KINDS = ['missing', 'software', 'manifest', 'log', 'snapshots', 'build', 'source'];
const progress = {
    read: 0,
    told: 0
};

function countRead(length) {
    progress.read += length;
    if (performance.now() - progress.told < PROGRESS_EVERY_MS) return;
    progress.told = performance.now();
    postMessage({read: progress.read});
}

async function start() {
    const wasm = await loadCuvet({onRead: countRead});
    const stream = wasm.FS.filesystems.WORKERFS.stream_ops, read = stream.read;
    stream.read = (...words) => {
        const length = read(...words);
        countRead(length);
        return length;
    };
    wasm.FS.mkdir(FOLDER);
    const context = withText(wasm, [''], (none) => wasm._cuvet_context_new(none));
    const description = wasm._malloc(EMPTY_DESCRIPTION.byteLength);
    wasm.HEAPU8.set(new Uint8Array(EMPTY_DESCRIPTION.buffer), description);
    return {wasm, context, unknownMachine: wasm._cuvet_machine_describe(context, description)};
}

// Calls `use` with the texts as C strings. A null stays one.
function withText(wasm, texts, use) {
    const pointers = texts.map((text) => {
        if (text === null) return 0;
        const bytes = new TextEncoder().encode(text.replaceAll('\0', '') + '\0');
        const pointer = wasm._malloc(bytes.length);
        if (!pointer) throw new Error('the text is too large; save it, and drop the file');
        wasm.HEAPU8.set(bytes, pointer);
        return pointer;
    });
    const result = use(...pointers);
    pointers.forEach((pointer) => wasm._free(pointer));
    return result;
}

function textAt(wasm, pointer) {
    return new TextDecoder().decode(wasm.HEAPU8.subarray(pointer, wasm.HEAPU8.indexOf(0, pointer)));
}

// Calls `use` with the files in the current folder.
function withFiles({FS}, files, use) {
    const blobs = files.map((file) => ({name: file.path, data: file.blob}));
    FS.mount(FS.filesystems.WORKERFS, {blobs}, FOLDER);
    FS.chdir(FOLDER);
    const result = use();
    FS.chdir('/');
    FS.unmount(FOLDER);
    return result;
}

function kinds({wasm, context}, {words}) {
    return words.map(
        (word) =>
            FILE_KINDS[withText(wasm, [word], (path) => wasm._cuvet_file_kind_of(context, path))]);
}

function answer({wasm, context, unknownMachine}, {name, words = [], options = []}) {
    const request = withText(wasm, [name], (text) => wasm._cuvet_request_new(context, text));
    for (const word of words)
        withText(wasm, [word], (text) => wasm._cuvet_request_argument(request, text));
    for (const option of options)
        withText(wasm, option, (key, value) => wasm._cuvet_request_option(request, key, value));
    // Or else the library would examine the machine that it runs on, which is no machine.
    if (name === 'check' && !options.some(([key]) => key === 'gpu' || key === 'driver'))
        wasm._cuvet_request_machine(request, unknownMachine);
    const report = wasm._cuvet_ask(request, 0);
    const result = {
        status: wasm._cuvet_report_status(report),
        json: textAt(wasm, wasm._cuvet_report_json(report)),
        text: textAt(wasm, wasm._cuvet_report_text(report)),
    };
    wasm._cuvet_report_free(report);
    return result;
}

const started = start();

onmessage = async ({data}) => {
    try {
        const library = await started;
        Object.assign(progress, {read: 0, told: performance.now()});
        const job = data.name === 'kinds' ? kinds : answer;
        postMessage({answer: withFiles(library.wasm, data.files || [], () => job(library, data))});
    } catch (error) {
        postMessage({failure: String(error.message || error)});
    }
};
