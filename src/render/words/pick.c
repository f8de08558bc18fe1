#include "render/words/pick.h"

#include "facts/catalogue.h"
#include "render/words/words.h"

enum { MOST_REASONS = 6, MOST_NAMED = 12 };

static const char *gpu_named(struct arena *arena, const struct world *world, int cc)
{
    EACH (gpu, world->machine->gpus)
        if (gpu->product.cc == cc && !world->nodes.len && gpu->product.name)
            return arena_printf(arena, "the %s", gpu_title(arena, gpu));
    return cc ? arena_strdup(arena, sm_label(cc).text) : "this machine";
}

static const char *driver_for(struct arena *arena, const struct world *world, int cuda)
{
    const struct release *release = release_of(world->facts, cuda);
    return release && release->branch
               ? arena_printf(arena, "driver %d", release->branch)
               : arena_printf(arena, "a driver for CUDA %s", cuda_label(cuda).text);
}

/* What follows the subject. `s` is what a verb takes for one release. */
static const char *predicate(struct arena *arena, const struct world *world,
                             const struct python_platform *platform,
                             const struct obstacle *obstacle, bool one)
{
    const char *s = one ? "s" : "", *have = one ? "has" : "have", *are = one ? "is" : "are";
    switch (obstacle->kind) {
    case OBSTACLE_NO_CODE:
        return arena_printf(arena, "%s no code for %s", have,
                            gpu_named(arena, world, obstacle->cc));
    case OBSTACLE_DRIVER:
        return arena_printf(arena, "need%s %s", s, driver_for(arena, world, obstacle->cuda));
    case OBSTACLE_OTHER_DRIVER:
        return arena_printf(arena, "need%s a driver that runs %s", s,
                            gpu_named(arena, world, obstacle->cc));
    case OBSTACLE_OTHER_INDEX:
        return arena_printf(arena,
                            "work%s only from another index; ask for that release to take it", s);
    case OBSTACLE_FAILS:
        if (same(obstacle->code, "cannot-tell"))
            return arena_printf(arena, "%s not known to run on %s", are,
                                gpu_named(arena, world, obstacle->cc));
        return arena_printf(arena, "fail%s on %s (%s)", s, gpu_named(arena, world, obstacle->cc),
                            obstacle->code);
    case OBSTACLE_PYTHON:
        return arena_printf(arena, "%s no wheel for Python %s", have, platform->python);
    case OBSTACLE_GLIBC:
        return arena_printf(arena, "need%s glibc %s", s, obstacle->glibc.text);
    case OBSTACLE_PLATFORM:
    case OBSTACLE_SOURCE_ONLY:
        return arena_printf(arena, "%s no wheel for %s on %s%s", have,
                            same(platform->os, "windows") ? "Windows" : "Linux", platform->cpu,
                            world->demands.pypi_only ? " on PyPI" : "");
    case OBSTACLE_CPU_ONLY:
        return arena_printf(arena, "%s built without CUDA for this platform%s", are,
                            world->demands.pypi_only ? ", on PyPI" : "");
    case OBSTACLE_UNREAD:
        return arena_printf(arena, "%s not been read into the catalogue", have);
    case OBSTACLE_UNRELEASED:
        return arena_printf(arena, "require%s a release of %s that the catalogue lacks", s,
                            obstacle->other);
    case OBSTACLE_HELD:
        return arena_printf(arena, "%s ruled out by %s, which asks for %s", are,
                            obstacle->other ? obstacle->other : "a constraint", obstacle->bounds);
    case OBSTACLE_REQUIRES:
        return arena_printf(arena, "require%s another %s than %s", s, obstacle->other,
                            obstacle->bounds);
    case OBSTACLE_OTHER_TORCH:
        return obstacle->other ? arena_printf(arena, "%s not the torch that %s is built for", are,
                                              obstacle->other)
                               : arena_printf(arena, "%s built for another torch", are);
    default:
        return "cannot be installed together with the rest";
    }
}

const char *word_obstacle(struct arena *arena, const struct world *world,
                          const struct python_platform *platform, const struct obstacle *obstacle,
                          bool one)
{
    if (!obstacle->via)
        return predicate(arena, world, platform, obstacle, one);
    return arena_printf(arena, "take%s a release of %s that %s", one ? "s" : "", obstacle->via,
                        predicate(arena, world, platform, obstacle, true));
}

const char *word_passed_over(struct arena *arena, const struct world *world,
                             const struct python_platform *platform,
                             const struct passed_over *passed)
{
    bool one = same(passed->oldest, passed->newest);
    const char *releases = one ? passed->oldest
                           : passed->to_the_end
                               ? arena_printf(arena, "%s and later", passed->oldest)
                               : arena_printf(arena, "%s to %s", passed->oldest, passed->newest);
    return arena_printf(arena, "%s %s %s", passed->name, releases,
                        word_obstacle(arena, world, platform, &passed->obstacle, one));
}

void word_nothing_fits(const struct words *words)
{
    struct arena *arena = words->arena;
    const struct refusal *refusal = words->finding->refusal;
    const struct world *world = words->finding->world;
    const char *wanted = join_some(arena, refusal->wanted, MOST_NAMED);
    const char *where = world->nodes.len ? "on every node" : "here";
    if (words->finding->doubt)
        claim(words, "no build of %s that the catalogue has read works %s", wanted, where);
    else if (refusal->wanted.len > 1)
        claim(words, "no builds of %s work together %s", wanted, where);
    else if (refusal->reasons.len)
        claim(words, "no build of %s works %s", wanted, where);
    else
        claim(words, "the catalogue of %s has no release that meets %s",
              catalogue_date(words->facts), wanted);
    for (size_t i = 0; i < refusal->reasons.len && i < MOST_REASONS; i++)
        detail(words, "%s",
               word_passed_over(arena, world, &refusal->platform, &refusal->reasons.at[i]));
    for (size_t i = 0; i < COUNT_OF(refusal->clash) && refusal->clash[i].requirement; i++) {
        const struct clashing *side = &refusal->clash[i];
        const char *text = arena_printf(arena, "%s%s", side->requirement->name,
                                        specifiers_text(arena, side->requirement->specifiers));
        if (side->by)
            detail(words, "%s %s requires %s", side->by, side->version, text);
        else
            detail(words, "you ask for %s", text);
    }
    if (refusal->clash[0].requirement && refusal->clash[1].requirement &&
        !same(refusal->clash[0].requirement->name, refusal->clash[1].requirement->name))
        detail(words, "those two overwrite each other's files");
    else if (refusal->clash->requirement)
        detail(words, "those are the newest that work %s, and no earlier ones agree either", where);
    if (refusal->release)
        advise(words, NULL, "ask for no particular release: %s %s works", words->finding->name,
               refusal->release);
    if (refusal->on_linux)
        advise(words, NULL, "use WSL 2, as there is a build for Linux that works (--os wsl)");
    if (refusal->sibling)
        advise(words, NULL, "ask for %s instead, which has a build that works", refusal->sibling);
    if (refusal->other_index)
        advise(words, NULL, "leave out --pypi-only: another index has a build that works");
    if (refusal->python)
        advise(words, NULL,
               "use Python %s, for which there is a build that works (--python-version %s)",
               refusal->python, refusal->python);
    if (refusal->glibc.count)
        advise(words, NULL, "use a system or a container with glibc %s or later",
               refusal->glibc.text);
    if (refusal->wanted.len > 1)
        advise(words, NULL, "give them an environment each, or loosen their versions");
    else if (refusal->from_source && !words->finding->doubt)
        advise(words, NULL,
               "build %s from source, if its code supports this GPU; cuvet flags gives the targets",
               words->finding->name);
    else
        advise(words, NULL, "ask for another version; cuvet lookup %s lists them",
               words->finding->name);
}

void word_left_to_installer(const struct words *words)
{
    const struct finding *finding = words->finding;
    const char *names = join_some(words->arena, finding->names, MOST_NAMED);
    if (finding->value)
        claim(words, "%s is not in the catalogue; did you mean %s?", names, finding->value);
    else
        claim(words, "%s %s left to the installer, as the catalogue has no GPU build of %s", names,
              finding->names.len == 1 ? "is" : "are", finding->names.len == 1 ? "it" : "them");
}

void word_left_out(const struct words *words)
{
    claim(words, "left out, as pip cannot find them by name: %s",
          join_some(words->arena, words->finding->names, MOST_NAMED));
}

void word_pick_unread(const struct words *words)
{
    claim(words, "%s is only listed in the catalogue, so its code was not judged",
          package_title(words->arena, words->finding->package));
    detail(words, "once it is installed, cuvet doctor judges its files");
}

void word_only_source(const struct words *words)
{
    claim(words, "%s comes only as a source archive, so its code was not judged",
          words->finding->name);
    detail(words, "if it compiles CUDA code, it needs an nvcc that fits; cuvet build tells");
    if (row_text(words->finding->row, "unswitched"))
        detail(words, "it is built without CUDA unless %s is set",
               split(words->arena, row_text(words->finding->row, "switch"), " ").at[0]);
}
