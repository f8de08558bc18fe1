#include <string.h>

#include "base/map.h"
#include "base/path.h"
#include "facts/library.h"
#include "model/apply_software.h"

/* The installer picks a release within a range, so its version is no longer known. */
static const struct package *as_moved(struct arena *arena, const struct package *package,
                                      strings ranges)
{
    EACH (range, ranges) {
        if (!starts_with(*range, package->name) ||
            !strchr("<>=!~", (*range)[strlen(package->name)]))
            continue;
        struct package *moved = arena_copy(arena, package, sizeof *package);
        moved->version = NULL;
        return moved;
    }
    return package;
}

static const struct environment *environment_after(struct arena *arena, const struct facts *facts,
                                                   const struct environment *before,
                                                   const struct change *change)
{
    struct environment *after = arena_copy(arena, before, sizeof *before);
    after->packages = (package_list){0};
    EACH (package, before->packages)
        if (!change_takes_away(change, *package))
            APPEND(arena, after->packages, as_moved(arena, *package, change->ranges));
    EACH (install, change->installs)
        if (install->package != install->before)
            APPEND(arena, after->packages, install->package);
    after->libraries = (binary_list){0};
    EACH (library, before->libraries)
        if (!change_takes_away(change, (*library)->package))
            APPEND(arena, after->libraries, *library);
    EACH (binary, change->makes)
        if (change->installs.len && library_of(facts, path_name((*binary)->path)))
            APPEND(arena, after->libraries, *binary);
    return after;
}

/* A library that a package brings is loaded by the environment, where nothing outranks it. */
static struct link link_after(struct arena *arena, const struct link *link,
                              const struct change *change, const struct map *brought)
{
    const struct binary *binary = map_get(brought, link->lookup->name);
    struct link after = *link;
    bool stays = !binary;
    EACH (copy, link->copies)
        stays = stays && !change_takes_away(change, copy->binary->package);
    if (stays)
        return after;
    after.copies = (library_copies){0};
    EACH (copy, link->copies)
        if ((!binary || copy->route < BY_RUNPATH) &&
            !change_takes_away(change, copy->binary->package))
            APPEND(arena, after.copies, *copy);
    if (binary)
        APPEND(arena, after.copies, ((struct library_copy){BY_FRAMEWORK, binary}));
    return after;
}

void apply_to_software(struct arena *arena, struct world *world, const struct change *change)
{
    const struct world before = *world;
    struct arena scratch = {0};
    struct map gone = {0};
    EACH (binary, change->binaries)
        map_add(&gone, &scratch, (*binary)->path);
    binary_list binaries = {0};
    EACH (binary, before.binaries) {
        if (change_takes_away(change, (*binary)->package))
            map_add(&gone, &scratch, (*binary)->path);
        else if (!map_get(&gone, (*binary)->path))
            APPEND(&scratch, binaries, *binary);
    }
    struct map brought = {0};
    EACH (binary, change->makes) {
        if (!change->installs.len || binary_uses_cuda(*binary))
            APPEND(&scratch, binaries, *binary);
        if ((*binary)->dynamic.soname && change->installs.len)
            *map_slot(&brought, arena, (*binary)->dynamic.soname) = *binary;
    }
    /* A fleet's solver keeps thousands of these worlds, so the list gets no spare room. */
    world->binaries =
        (binary_list){arena_copy(arena, binaries.at, binaries.len * sizeof *binaries.at),
                      binaries.len, binaries.len};
    world->links = (link_list){0};
    EACH (link, before.links)
        if (!map_get(&gone, link->file->path) && !change_takes_away(change, link->file->package))
            APPEND(arena, world->links, link_after(arena, link, change, &brought));
    if (before.environment)
        world->environment = environment_after(arena, before.facts, before.environment, change);
    const struct binary *failed = before.seen ? before.seen->binary : NULL;
    if (failed && (map_get(&gone, failed->path) || change_takes_away(change, failed->package)))
        world->seen = NULL;
    arena_free(&scratch);
}

static void change_flags(struct arena *arena, const struct facts *facts,
                         struct toolchain *toolchain, const char *without, const char *with)
{
    struct nvcc_line line = nvcc_parse(facts, arena, toolchain->flags);
    strings added = command_words(arena, with);
    toolchain->flags = nvcc_without(arena, &line, without);
    EACH (word, added)
        APPEND(arena, toolchain->flags, *word);
    if (strings_have(added, "-ccbin"))
        toolchain->plain_host = (struct compiler){0};
}

static void change_targets(struct arena *arena, const struct facts *facts,
                           struct toolchain *toolchain, const struct change *change)
{
    const char *targets = spell_targets(arena, change->images, change->dialect);
    toolchain->torch_finds_gpus &= change->dialect != DIALECT_TORCH;
    if (change->dialect == DIALECT_NVCC)
        change_flags(arena, facts, toolchain, "--gpu-architecture --gpu-code --generate-code",
                     targets);
    else
        *(change->dialect == DIALECT_CMAKE ? &toolchain->cmake_archs : &toolchain->torch_archs) =
            targets;
}

static void change_choices(struct arena *arena, struct tree_choices *choices,
                           const struct change *change)
{
    strings *settings = change->in_environment ? &choices->variables : &choices->settings;
    /* The lists are shared with the world before. */
    settings->cap = settings->len;
    choices->edits.cap = choices->edits.len;
    if (change->name)
        APPEND(arena, *settings, arena_printf(arena, "%s=%s", change->name, change->value));
    EACH (setting, change->more_settings)
        APPEND(arena, *settings, *setting);
    EACH (edit, change->edits)
        APPEND(arena, choices->edits, *edit);
}

/* Flags that were proposed for an nvcc that reads NVCC_APPEND_FLAGS are given through it. */
static bool is_unheard(const struct world *world, const struct change *change)
{
    int first = nvcc_first_with(world->facts, "NVCC_APPEND_FLAGS");
    return !*change->name && cuda_of(world->toolchain->toolkit.version) < first &&
           cuda_of(change->finding->world->toolchain->toolkit.version) >= first;
}

void apply_to_toolchain(struct arena *arena, struct world *world, const struct change *change)
{
    struct toolchain *toolchain = arena_copy(arena, world->toolchain, sizeof *toolchain);
    const char *stale = toolchain->installed.stale;
    /* A trial that passed still vouches for the same nvcc and compiler. */
    struct trial trial = toolchain->trial.passed == YES ? toolchain->trial : (struct trial){0};
    world->toolchain = toolchain;
    switch (change->kind) {
    case CHANGE_VARIABLE:
        if (stale && starts_with(stale, arena_printf(arena, "%s=", change->name)))
            toolchain->installed.stale = NULL;
        break;
    case CHANGE_TARGETS:
        change_targets(arena, world->facts, toolchain, change);
        toolchain->trial = trial;
        break;
    case CHANGE_SETTING:
    case CHANGE_SOURCE_EDIT:
        change_choices(arena, &toolchain->choices, change);
        break;
    case CHANGE_FLAGS:
    case CHANGE_RISKY_FLAGS:
        if (!is_unheard(world, change))
            change_flags(arena, world->facts, toolchain, change->name, change->value);
        toolchain->trial = trial;
        break;
    case CHANGE_INSTALLED_COMPILER:
    case CHANGE_COMPILER:
    case CHANGE_SYSTEM_COMPILER:
        toolchain->host = change->compiler;
        toolchain->choices.other_compiler = true;
        toolchain->plain_host = (struct compiler){0};
        toolchain->trial = (struct trial){0};
        break;
    case CHANGE_INSTALLED_TOOLKIT:
    case CHANGE_TOOLKIT:
        toolchain->toolkit = change->toolkit;
        toolchain->choices.other_toolkit = true;
        toolchain->installed.stale = toolchain->project_nvcc = NULL;
        toolchain->installed.on_path = NULL;
        toolchain->trial = (struct trial){0};
        break;
    default:
        break;
    }
}
