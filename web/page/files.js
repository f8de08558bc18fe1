// The files that a user chooses or drops, as {path, blob}. None is read here.

// A name that starts with a dash is still a file's.
export const asWord = (path) => path.startsWith('-') ? `./${path}` : path;

export function chosenFiles(input) {
    const files =
        [...input.files].map((blob) => ({path: blob.webkitRelativePath || blob.name, blob}));
    input.value = '';
    return files;
}

async function filesBelow(entry) {
    if (entry.isFile)
        return [{
            path: entry.fullPath.slice(1),
            blob: await new Promise((done, fail) => entry.file(done, fail))
        }];
    const reader = entry.createReader(), below = [];
    for (;;) {
        const some = await new Promise((done, fail) => reader.readEntries(done, fail));
        if (!some.length) return (await Promise.all(below.map(filesBelow))).flat();
        below.push(...some);
    }
}

export async function droppedFiles(transfer) {
    const items = [...transfer.items].filter((item) => item.kind === 'file');
    const found = items.map((item) => {
        const entry = item.webkitGetAsEntry(), blob = item.getAsFile();
        return entry && entry.isDirectory ? filesBelow(entry) : [{path: blob.name, blob}];
    });
    return (await Promise.all(found)).flat();
}

// The files and folders that were given, rather than all that is in them.
export function topNames(files) {
    return [...new Set(files.map((file) => file.path.split('/')[0]))];
}

export function totalSize(files) {
    return files.reduce((sum, file) => sum + file.blob.size, 0);
}
