// Building the page's parts. Whatever is given as a string becomes text, and never markup.

export const byId = (id) => document.getElementById(id);

// element('p.help', {id: 'x'}, 'text', child); the attributes may be left out, and so is any child
// or attribute that is false or null.
export function element(name, ...rest) {
    const [tag, ...classes] = name.split('.');
    const made = document.createElement(tag);
    made.classList.add(...classes);
    if (rest[0] && rest[0].constructor === Object)
        for (const [key, value] of Object.entries(rest.shift()))
            if (value !== false && value !== null) made.setAttribute(key, value);
    for (const child of rest.flat(Infinity))
        if (child) made.append(child);
    return made;
}

export function announce(text) {
    byId('status').textContent = text;
}

// Browsers offer navigator.clipboard only to pages that came over HTTPS, and a static host on a
// lab's network may have none.
export function copy(text, button) {
    document.addEventListener('copy', (event) => {
        event.clipboardData.setData('text/plain', text);
        event.preventDefault();
    }, {once: true});
    const label = button.dataset.label = button.dataset.label || button.textContent;
    button.textContent = document.execCommand('copy') ? 'Copied' : 'Not copied';
    announce(button.textContent);
    setTimeout(() => button.textContent = label, 1500);
}

export function copyable(text, what, shape = 'pre') {
    const button =
        element('button.small', {'type': 'button', 'aria-label': `Copy ${what}`}, 'Copy');
    button.onclick = () => copy(text, button);
    return element(
        'div.command', element(shape, {tabindex: shape === 'pre' ? null : 0}, text), button);
}

// Its content is made when it is first opened.
export function folded(title, make) {
    const details = element('details', element('summary', title));
    details.addEventListener('toggle', () => details.append(...[make()].flat()), {once: true});
    return details;
}

export function scrolling(name, label, table) {
    return element(name, {'tabindex': 0, 'role': 'region', 'aria-label': label}, table);
}

export function counted(count, noun) {
    return `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
}

export function sized(bytes) {
    return bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` :
                         `${Math.round(bytes / 1e6).toLocaleString('en')} MB`;
}
