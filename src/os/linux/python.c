#include "os/linux/python.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "os/linux/files.h"
#include "os/linux/probe.h"
#include "os/linux/view.h"

static bool has(struct mount *mount, struct arena *arena, const char *folder, const char *name)
{
    const char *path = path_join(arena, folder, name);
    return view_is_file(mount, path) || view_is_folder(mount, path);
}

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

/* pyenv's shim is a script that picks a version from a variable or a file. */
static const char *behind_pyenv_shim(struct arena *arena, const char *root)
{
    const char *name = variable("PYENV_VERSION");
    for (const char *folder = path_real(arena, "."); !name && folder;
         folder = same(folder, "/") ? NULL : path_folder(arena, folder))
        name = file_text(arena, path_join(arena, folder, ".python-version"));
    strings names =
        split(arena, name ? name : file_text(arena, path_join(arena, root, "version")), ": \r\n");
    /* A path in a project's file would lead to a folder of the project's choice. */
    return names.len && !strchr(names.at[0], '/')
               ? arena_printf(arena, "%s/versions/%s/bin/python3", root, names.at[0])
               : NULL;
}

/* As Python does: a venv by where the interpreter was invoked, anything else by where it is. */
static const char *prefix_of_interpreter(struct arena *arena, const char *interpreter,
                                         struct version *version)
{
    const char *bin = path_real(arena, path_folder(arena, interpreter));
    if (bin && same(path_name(bin), "shims")) {
        interpreter = behind_pyenv_shim(arena, path_folder(arena, bin));
        bin = interpreter ? path_real(arena, path_folder(arena, interpreter)) : NULL;
    }
    if (!bin)
        return NULL;
    const char *real = path_real(arena, interpreter), *prefix = path_folder(arena, bin);
    if (real && starts_with(path_name(real), "python"))
        *version = version_scan(path_name(real) + strlen("python"));
    if (!real || has(NULL, arena, prefix, "pyvenv.cfg") || has(NULL, arena, prefix, "conda-meta"))
        return prefix;
    return path_folder(arena, path_folder(arena, real));
}

static const char *active_prefix(struct python *python, struct arena *arena)
{
    struct version *version = &python->version;
    python->activated = true;
    const char *prefix =
        variable("VIRTUAL_ENV") ? variable("VIRTUAL_ENV") : variable("CONDA_PREFIX");
    if (prefix)
        return prefix;
    const char *interpreter = path_search(arena, getenv("PATH"), "python");
    interpreter = interpreter ? interpreter : path_search(arena, getenv("PATH"), "python3");
    /* A recorded machine has only the environments that variables name. */
    prefix = interpreter && !*sysroot() ? prefix_of_interpreter(arena, interpreter, version) : NULL;
    if (prefix && has(NULL, arena, prefix, "pyvenv.cfg"))
        return prefix;
    /* `uv run` and `pixi run` use the project's environment without activating it. */
    const char *project = is_file(".venv/pyvenv.cfg")       ? ".venv"
                          : is_folder(".pixi/envs/default") ? ".pixi/envs/default"
                                                            : NULL;
    if (project)
        *version = (struct version){0};
    python->activated = !project;
    return project ? project : prefix;
}

/* A value of pyvenv.cfg, or NULL. */
static const char *configured(const struct python *python, struct arena *arena, const char *key)
{
    char *text =
        view_text(python->index.mount, arena, path_join(arena, python->prefix, "pyvenv.cfg"));
    text = text ? (char *)skip_bom(text) : NULL;
    for (char *line; (line = next_line(&text));)
        if (strcasecmp(trim(strsep(&line, "=")), key) == 0 && line)
            return trim(line);
    return NULL;
}

static void add_site(struct python *python, struct arena *arena, const char *path)
{
    const char *real = view_real(python->index.mount, arena, path);
    if (real && view_is_folder(python->index.mount, real))
        strings_add_once(arena, &python->sites, real);
}

/* Gives the version of Python that the first is for. */
static struct version add_sites_of(struct python *python, struct arena *arena, const char *prefix)
{
    struct version version = {0};
    struct label python3 =
        python->version.count < 2
            ? label_printf("python*")
            : label_printf("python%d.%d{,t}", python->version.field[0], python->version.field[1]);
    const char *patterns[] = {
        arena_printf(arena, "local/lib{,64}/%s/{site,dist}-packages", python3.text),
        arena_printf(arena, "lib{,64}/%s/{site,dist}-packages", python3.text),
        "lib/python3/dist-packages"};
    for (size_t i = 0; i < COUNT_OF(patterns); i++) {
        strings sites = view_glob(python->index.mount, arena, prefix, patterns[i]);
        EACH (site, sites) {
            size_t known = python->sites.len;
            add_site(python, arena, *site);
            /* By the path as it matched: a link may lead to a folder of any name. */
            if (!version.count && python->sites.len > known)
                version = version_scan(path_name(path_folder(arena, *site)) + strlen("python"));
        }
    }
    return version;
}

static void find_sites(struct python *python, struct arena *arena, bool active)
{
    bool venv = has(python->index.mount, arena, python->prefix, "pyvenv.cfg");
    const char *shared = configured(python, arena, "include-system-site-packages");
    bool isolated = venv && !(shared && strcasecmp(shared, "true") == 0);
    strings extra = split(arena, active ? getenv("PYTHONPATH") : NULL, ":");
    EACH (folder, extra)
        if (view_glob(python->index.mount, arena, *folder, "*.dist-info").len)
            add_site(python, arena, *folder);
    struct version own = add_sites_of(python, arena, python->prefix);
    if (python->version.count < 2 && own.count)
        python->version = own;
    if (!isolated && !python->index.mount && variable("HOME") && !variable("PYTHONNOUSERSITE") &&
        python->version.count > 1)
        add_sites_of(python, arena, path_join(arena, variable("HOME"), ".local"));
    const char *home = configured(python, arena, "home");
    if (!isolated && home)
        add_sites_of(python, arena, path_folder(arena, home));
}

static const char *kind_of(const struct python *python, struct arena *arena)
{
    const char *prefix = python->prefix;
    if (has(python->index.mount, arena, prefix, "pyvenv.cfg"))
        return configured(python, arena, "uv") ? "uv" : "venv";
    return has(python->index.mount, arena, prefix, "conda-meta")
               ? conda_installer(python->index.mount, arena, prefix)
               : "system";
}

/* torch/version.py has "cuda: Optional[str] = '12.8'", or None; and likewise "hip". */
static void read_torch(struct python *python, struct arena *arena)
{
    struct package *torch = (struct package *)python_package(python, "torch");
    if (!torch)
        return;
    const char *root = torch->editable ? torch->source : torch->root;
    char *text = view_text(python->index.mount, arena, path_join(arena, root, "torch/version.py"));
    bool accelerated = !text;
    for (char *line; (line = next_line(&text));) {
        const char *quote = strpbrk(line, "'\"");
        accelerated |=
            quote && has_word("cuda hip xpu", arena_strndup(arena, line, strcspn(line, ": =")));
        if (quote && starts_with(line, "cuda"))
            torch->cuda = cuda_of(version_scan(quote + 1));
    }
    torch->cpu_only = !accelerated || ends_with(torch->version, "+cpu");
}

/* To glob, a folder that is closed is one that is empty. */
static const char *why_unread(const struct python *python, struct arena *arena)
{
    strings folders = path_glob(arena, python->prefix, "{.,lib}");
    strings versions =
        python->sites.len ? (strings){0} : path_glob(arena, python->prefix, "lib/python3*");
    EACH (folder, versions)
        APPEND(arena, folders, *folder);
    EACH (site, python->sites)
        APPEND(arena, folders, *site);
    EACH (folder, folders)
        if (is_folder(*folder) && access(*folder, R_OK | X_OK) != 0)
            return arena_printf(arena, "%s: the folder cannot be read: %s", *folder,
                                strerror(errno));
    return NULL;
}

const char *python_locate(struct python *python, struct arena *arena, const char *wanted)
{
    python->index.arena = arena;
    const char *prefix = wanted;
    if (!wanted) {
        prefix = active_prefix(python, arena);
    } else if (!view_is_folder(python->index.mount, wanted)) {
        const char *interpreter =
            strchr(wanted, '/') ? wanted : path_search(arena, getenv("PATH"), wanted);
        struct stat status;
        prefix = interpreter && lstat(interpreter, &status) == 0
                     ? prefix_of_interpreter(arena, interpreter, &python->version)
                     : NULL;
    }
    if (!prefix || !(python->prefix = view_real(python->index.mount, arena, prefix)))
        return wanted ? "there is no such interpreter or folder" : NULL;
    python->kind = kind_of(python, arena);
    if (!same(python->kind, "system"))
        python->version = (struct version){0};
    find_sites(python, arena, !wanted);
    if (wanted && !python->sites.len &&
        view_glob(python->index.mount, arena, python->prefix, "*.dist-info").len)
        add_site(python, arena, python->prefix);
    if (wanted && !python->sites.len && same(python->kind, "system"))
        return "it is not a Python environment: it has no site-packages";
    return NULL;
}

const char *python_find(struct python *python, struct arena *arena, const char *wanted)
{
    const char *why = python_locate(python, arena, wanted);
    if (why)
        return why;
    EACH (site, python->sites)
        EACH (package, packages_site(&python->index, *site)->packages)
            APPEND(arena, python->packages, *package);
    read_torch(python, arena);
    if (python->prefix && !python->index.mount)
        python->unread = why_unread(python, arena);
    return python->unread;
}

const struct package *python_package(const struct python *python, const char *name)
{
    EACH (package, python->packages)
        if (same((*package)->name, name))
            return *package;
    return NULL;
}

/* A line of a .pth file that is not code adds a folder to the import path. */
static void add_path_files(strings *folders, struct arena *arena, const char *site)
{
    strings files = path_glob(arena, site, "*.pth");
    EACH (file, files) {
        char *text = file_text(arena, *file);
        for (char *line; (line = next_line(&text));) {
            const char *folder = *line == '/' ? path_real(arena, trim(line)) : NULL;
            if (folder && is_folder(folder) && !path_within(site, folder))
                strings_add_once(arena, folders, folder);
        }
    }
}

strings python_library_folders(const struct python *python, struct arena *arena)
{
    strings folders = {0};
    EACH (site, python->sites)
        APPEND(arena, folders, *site);
    EACH (package, python->packages)
        if ((*package)->editable && is_folder((*package)->source))
            strings_add_once(arena, &folders, (*package)->source);
    EACH (site, python->sites)
        add_path_files(&folders, arena, *site);
    if (python->prefix && has(NULL, arena, python->prefix, "conda-meta") &&
        has(NULL, arena, python->prefix, "lib"))
        APPEND(arena, folders, path_join(arena, python->prefix, "lib"));
    return folders;
}

/* An image's records have the paths that its own programs see. */
static bool is_in_source(const struct python *python, const struct package *package,
                         const char *path)
{
    const struct mount *mount = python->index.mount;
    return path_within(path, package->source) ||
           (mount && path_within(path, mount->top) &&
            path_within(path + strlen(mount->top), package->source));
}

const struct package *python_owner(struct python *python, const char *path)
{
    const struct package *owner = packages_owner(&python->index, path);
    EACH (package, python->packages)
        if (!owner && (*package)->editable && is_in_source(python, *package, path))
            owner = *package;
    return owner;
}
