// The packages in a line that was typed, or pasted from an install command. The library judges
// them.

const COMMAND = /^[!%$ ]*(uv |python3? -m )?(pip3? install|add) /;
// Which index to use is part of the answer, so an installer's options are dropped.
const OPTION =
    /(^|\s)(-[if]\s+\S+|--((extra-)?index-url|find-links|torch-backend)[=\s]+\S+|--?[A-Za-z]\S*|\\(?=\s|$))/g;
// A comma before a name, and outside the brackets of extras; or blanks.
const SEPARATOR = /\s*,\s*(?=[A-Za-z][^\]]*(?:\[|$))|\s+/;

export function requirementsIn(line) {
    return line.replace(COMMAND, '')
        .replace(OPTION, ' ')
        .replace(/["']/g, '')
        .replace(/\s*([<>=!~]=|[<>])\s*/g, '$1')
        .split(SEPARATOR)
        .filter(Boolean);
}

export function nameOf(requirement) {
    return /^[\w.-]*/.exec(requirement)[0].toLowerCase().replace(/[_.]/g, '-');
}
