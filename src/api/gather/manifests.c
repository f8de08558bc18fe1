#include "api/gather/manifests.h"

#include <string.h>
#include <unistd.h>

#include "os/linux/files.h"
#include "os/linux/source_files.h"
#include "os/linux/text_file.h"
#include "read/manifest/manifest.h"
#include "read/source/open.h"
#include "rules/ignored.h"
#include "solve/manifest/install.h"

enum { SNIFFED = 1024 };

#define ADD_ALL(arena, to, from)                                                                   \
    EACH (item, from)                                                                              \
    APPEND(arena, to, *item)

static void merge_step(struct arena *arena, struct step *all, const struct step *step)
{
    all->kind = step->kind;
    ADD_ALL(arena, all->requirements, step->requirements);
    ADD_ALL(arena, all->constraints, step->constraints);
    ADD_ALL(arena, all->overrides, step->overrides);
    ADD_ALL(arena, all->extra_indexes, step->extra_indexes);
    ADD_ALL(arena, all->find_links, step->find_links);
    ADD_ALL(arena, all->channels, step->channels);
    all->index = step->index.text ? step->index : all->index;
    all->python = step->python.text ? step->python : all->python;
    all->requires_python = step->requires_python.len ? step->requires_python : all->requires_python;
    all->locked |= step->locked;
    all->prereleases |= step->prereleases;
}

static const char *error_text(struct arena *arena, const struct manifest *manifest)
{
    int line = manifest->error_at.line;
    return line ? arena_printf(arena, "line %d: %s", line, manifest->error) : manifest->error;
}

const char *gather_requirements(struct arena *arena, const char *path,
                                struct manifest_choices choices, struct step *all)
{
    struct text_file *file = NEW(arena, struct text_file);
    file->path = path;
    text_file_open(arena, file);
    const struct manifest *manifest = manifest_read(
        arena, file, manifest_kind_of(path, file->text ? file->text : ""), choices, text_file_open);
    if (manifest->error)
        return arena_printf(arena, "%s: %s", manifest->error_at.file->path,
                            error_text(arena, manifest));
    LIST(const struct stage *) chain = {0};
    for (const struct stage *stage = manifest->result; stage; stage = stage->parent)
        APPEND(arena, chain, stage);
    while (chain.len) {
        const struct stage *stage = chain.at[--chain.len];
        EACH (step, stage->steps)
            if (step_installs(step) && step->requirements.len)
                merge_step(arena, all, step);
    }
    return NULL;
}

static char *first_bytes(struct arena *arena, const char *path, size_t *length)
{
    struct stat status;
    const char *why;
    int fd = file_open(path, &status, &why);
    char *bytes = arena_alloc(arena, SNIFFED + 1);
    ssize_t got = fd < 0 ? 0 : read(fd, bytes, SNIFFED);
    if (fd >= 0)
        close(fd);
    *length = got < 0 ? 0 : (size_t)got;
    return bytes;
}

/* Any other file is for the readers of binaries, among which PTX is the only text. */
static bool may_be_text(struct arena *arena, const char *path)
{
    size_t length;
    const char *bytes = first_bytes(arena, path, &length);
    bool utf16 = starts_with(bytes, "\xff\xfe") || starts_with(bytes, "\xfe\xff");
    return length && (utf16 || (strlen(bytes) == length && !starts_with(bytes, "!<arch>"))) &&
           !ends_with(path, ".ptx");
}

static void add_error(struct world *world, struct arena *arena, const char *path, const char *why)
{
    struct binary *binary = NEW(arena, struct binary);
    *binary = (struct binary){path, why, .named = true};
    world_add_binaries(world, arena, &binary, 1);
}

struct finder_of_manifests {
    struct world *world;
    struct arena *arena;
    struct manifest_choices choices;
    LIST(struct installation) wanted;
};

/* Bare names could be any list of words, unless one is of a package that bears on the GPU. */
static bool names_known_package(const struct finder_of_manifests *finder,
                                const struct text_file *file)
{
    const struct facts *facts = finder->world->facts;
    if (!file->text || same(file->path, "-"))
        return false;
    const struct manifest *manifest =
        manifest_read(finder->arena, file, MANIFEST_REQUIREMENTS, finder->choices, NULL);
    if (manifest->error)
        return false;
    struct catalogue *catalogue = catalogue_new(finder->arena, facts);
    EACH (declared, manifest->result->steps.at->requirements)
        if (table_find(facts_table(facts, "dependents"), "package", declared->requirement.name) ||
            catalogue_builds(catalogue, declared->requirement.name).len)
            return true;
    return false;
}

/* Opens the file if it may be a manifest. `found`: in a folder, and not named by the user. */
static enum manifest_kind open_if_manifest(const struct finder_of_manifests *finder,
                                           struct text_file *file, bool found)
{
    const char *path = file->path;
    if (!same(path, "-") && !manifest_kind_by_name(path) && !may_be_text(finder->arena, path))
        return MANIFEST_NONE;
    text_file_open(finder->arena, file);
    enum manifest_kind kind = manifest_kind_of(path, file->text ? file->text : "");
    return !kind && !found && names_known_package(finder, file) ? MANIFEST_REQUIREMENTS : kind;
}

const struct manifest *manifest_at(struct arena *arena, const struct facts *facts, const char *path)
{
    struct finder_of_manifests finder = {&(struct world){.facts = facts}, arena};
    struct text_file file = {path};
    enum manifest_kind kind = open_if_manifest(&finder, &file, false);
    return kind ? manifest_read(arena, &file, kind, finder.choices, text_file_open) : NULL;
}

/* Gives whether it is one. */
static bool take_file(struct finder_of_manifests *finder, const char *path, bool found)
{
    struct arena *arena = finder->arena;
    struct text_file file = {path};
    enum manifest_kind kind = open_if_manifest(finder, &file, found);
    if (!kind && !same(path, "-"))
        return false;
    if (is_ignored_path(&finder->world->demands, path)) {
        APPEND(arena, finder->world->demands.passed_over, path);
        return true;
    }
    const struct manifest *manifest =
        manifest_read(arena, &file, kind ? kind : MANIFEST_FREEZE, finder->choices, text_file_open);
    if (manifest->error)
        add_error(finder->world, arena, manifest->error_at.file->path, error_text(arena, manifest));
    else
        APPEND(arena, finder->wanted, ((struct installation){manifest, .found = found}));
    return true;
}

/* Whether its name says that it is for another maker's GPU, or for none. */
static bool is_for_other_hardware(struct arena *arena, const char *name)
{
    strings parts = split(arena, package_name_normal(arena, name), "-");
    EACH (part, parts)
        if (has_word(
                "cpu rocm amd hip xpu intel ipex npu tpu mps mac macos apple dml directml vulkan",
                *part))
            return true;
    return false;
}

/* A lock says more than the file that it was made from. */
static bool has_lock(struct arena *arena, const char *folder, const char *path)
{
    if (ends_with(path, ".in"))
        return is_file(arena_printf(arena, "%.*stxt", (int)strlen(path) - 2, path));
    return same(path_name(path), "pyproject.toml") &&
           (is_file(path_join(arena, folder, "uv.lock")) ||
            is_file(path_join(arena, folder, "poetry.lock")));
}

static void take_folder(struct finder_of_manifests *finder, const char *folder)
{
    struct arena *arena = finder->arena;
    if (is_file(path_join(arena, folder, "pyvenv.cfg")) ||
        is_folder(path_join(arena, folder, "conda-meta")) ||
        ends_with(path_normal(arena, folder), "-packages"))
        return;
    strings paths = path_glob(arena, folder, "*");
    EACH (path, paths)
        if (manifest_kind_by_name(*path) && is_file(*path) && !has_lock(arena, folder, *path) &&
            !is_for_other_hardware(arena, path_name(*path)))
            take_file(finder, starts_with(*path, "./") ? *path + 2 : *path, true);
}

/* A requirements file that another of the folder includes is judged with that one. */
static bool is_included(const struct finder_of_manifests *finder, const struct installation *own)
{
    EACH (other, finder->wanted)
        if (own->found && other != own && own->manifest->kind == MANIFEST_REQUIREMENTS &&
            other->manifest->kind != MANIFEST_DOCKERFILE &&
            map_get(&other->manifest->files, own->manifest->file->key))
            return true;
    return false;
}

struct tree_cache {
    struct tree_opener opener;
    struct arena *arena;
    const struct facts *facts;
    struct map trees;
};

/* A Dockerfile gives all of its build's variables. */
static const char *no_variable(const void *context, const char *name)
{
    (void)context, (void)name;
    return NULL;
}

static const struct source_tree *open_cached(struct tree_opener *opener, const char *path)
{
    struct tree_cache *cache = (struct tree_cache *)opener;
    struct arena *arena = cache->arena;
    struct source_tree *tree = map_get(&cache->trees, path);
    if (tree)
        return tree;
    struct tree_reader *reader = NEW(arena, struct tree_reader);
    *reader = (struct tree_reader){arena, cache->facts, source_access, .described = true};
    reader->access.variable = no_variable;
    tree = NEW(arena, struct source_tree);
    tree->given = path_folder(arena, path);
    const char *real = path_real(arena, tree->given);
    if (!real || tree_open(tree, reader, real, path_name(path), false))
        return NULL;
    return *map_slot(&cache->trees, arena, path) = tree;
}

strings gather_manifests(struct world *world, struct arena *arena, strings paths,
                         struct manifest_choices choices, const struct machine *machine)
{
    choices.os = machine->host.os == OS_WINDOWS ? "windows" : "linux";
    choices.cpu = machine->host.cpu;
    struct finder_of_manifests finder = {world, arena, choices};
    strings others = {0};
    EACH (path, paths) {
        bool folder = is_folder(*path);
        if (folder)
            take_folder(&finder, *path);
        if (folder || !take_file(&finder, *path, false))
            APPEND(arena, others, *path);
    }
    struct catalogue *catalogue = catalogue_new(arena, world->facts);
    struct tree_cache *cache = NEW(arena, struct tree_cache);
    *cache = (struct tree_cache){{open_cached}, arena, world->facts};
    EACH (like, finder.wanted) {
        like->machine = machine;
        like->trees = &cache->opener;
        if (!is_included(&finder, like))
            APPEND(arena, world->installations,
                   installation_new(arena, world->facts, catalogue, like));
    }
    return others;
}
