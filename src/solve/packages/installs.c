/* Fills a change with what an installer is to install and remove, and what that makes. */
#include <string.h>

#include "base/path.h"
#include "facts/sibling.h"
#include "model/metadata.h"
#include "solve/packages/offers.h"

struct package *package_like(struct arena *arena, const struct package *like, const char *name,
                             const char *version)
{
    struct package *package = NEW(arena, struct package);
    *package = (struct package){name,
                                version,
                                like ? like->root : NULL,
                                like ? like->installer : NULL,
                                like ? like->prefix : NULL,
                                .prebuilt = true};
    return package;
}

static const char *wheel_address(struct arena *arena, const char *url, const char *python)
{
    struct version version = version_scan(python);
    for (const char *at; (at = strstr(url, "{python}"));)
        url = arena_printf(arena, "%.*scp%d%d%s", (int)(at - url), url, version.field[0],
                           version.field[1], at + strlen("{python}"));
    return url;
}

static const char *requirement_of(const struct offers *offers, const struct choice *choice)
{
    struct arena *arena = offers->proposals->arena;
    const struct build *build = choice->build;
    const char *version = build ? build->version.text : choice->before->version;
    const char *name = choice->extras.len ? arena_printf(arena, "%s[%s]", choice->name,
                                                         join(arena, choice->extras, ","))
                                          : choice->name;
    if (build && build->url)
        return arena_printf(arena, "%s @ %s", name,
                            wheel_address(arena, build->url, offers->setup.platform.python));
    if (build && build->channel && build->version.local)
        return arena_printf(arena, "%s=%.*s=%s*", name, (int)strcspn(version, "+"), version,
                            build->version.local);
    return version ? arena_printf(arena, "%s==%s", name, version) : name;
}

static void add_choice(struct offers *offers, struct change *change, const struct choice *choice)
{
    struct arena *arena = offers->proposals->arena;
    struct install install = {choice->before, requirement_of(offers, choice),
                              .implied = choice->implied, .before = choice->before};
    if (choice->build) {
        const struct stocked *stocked = stock_get(offers->proposals->solver, choice, offers->own);
        install.package = stocked->package;
        install.build = choice->build;
        install.index = choice->build->index;
        /* The extras of what is installed only add to it. */
        bool only_extras = choice->extras.len && choice->before && !choice->build->index &&
                           same(choice->before->version, choice->build->version.text);
        install.force = !only_extras && install_needs_force(&install);
        install.implied &= !install.force;
        EACH (binary, stocked->binaries)
            APPEND(arena, change->makes, *binary);
    }
    APPEND(arena, change->installs, install);
}

/* A documented build needs more libraries than its makers' scripts name. Those of its own CUDA
 * major are left for the installer to reuse. */
static bool may_be_reused(const struct offers *offers, const struct resolution *resolution,
                          const struct package *package)
{
    EACH (choice, resolution->choices)
        if (choice->build && choice->build->evidence == EVIDENCE_DOCUMENTED &&
            is_vendor_package(offers->setup.facts, package) &&
            ends_with(package->name, label_printf("-cu%d", cuda_major(choice->build->cuda)).text))
            return true;
    return false;
}

/* conda picks the libraries, and the parts that it splits a package into, by itself. */
static void leave_to_conda(struct offers *offers, struct change *change)
{
    change->assumed = true;
    EACH (package, offers->setup.installed)
        if (is_conda(*package) &&
            (is_torch(*package) || is_vendor_package(offers->setup.facts, *package)))
            APPEND(offers->proposals->arena, change->replaced, *package);
}

void add_resolution(struct offers *offers, struct change *change,
                    const struct resolution *resolution)
{
    change->assumed |= resolution->assumed;
    /* Of a failure in a log, only its end can be supposed. */
    if (offers->proposals->finding->kind == FINDING_FAILURE_SEEN)
        change->binaries = offers->proposals->finding->binaries;
    change->ranges = resolution->ranges;
    change->stale = resolution->rebuilds;
    EACH (choice, resolution->choices) {
        add_choice(offers, change, choice);
        if (choice->build && choice->build->channel)
            leave_to_conda(offers, change);
    }
    EACH (package, resolution->removes)
        if (is_conda(*package) || may_be_reused(offers, resolution, *package))
            APPEND(offers->proposals->arena, change->replaced, *package);
        else
            APPEND(offers->proposals->arena, change->removes, *package);
    for (size_t i = 0; i < change->removes.len; i++)
        add_removal(offers, change, change->removes.at[i]);
}

/* Its sound files stay as they are, and of the others only the names are known. */
static void restore_files(struct offers *offers, struct change *change,
                          const struct package *before, const struct package *after)
{
    struct arena *arena = offers->proposals->arena;
    struct map damaged = {0};
    for (size_t i = 0; before->metadata && i < before->metadata->damaged.len; i++) {
        const char *path = before->metadata->damaged.at[i].path;
        struct binary *binary = NEW(arena, struct binary);
        *binary = (struct binary){path_join(arena, before->root, path), .format = FORMAT_LIBRARY,
                                  .dynamic.soname = path_name(path), .package = after};
        map_add(&damaged, arena, binary->path);
        APPEND(arena, change->makes, binary);
        change->assumed = true;
    }
    EACH (binary, offers->setup.binaries) {
        if ((*binary)->package != before || (*binary)->error || map_get(&damaged, (*binary)->path))
            continue;
        struct binary *copy = arena_copy(arena, *binary, sizeof *copy);
        copy->package = after;
        APPEND(arena, change->makes, copy);
    }
}

void add_reinstall(struct offers *offers, struct change *change, const struct package *package)
{
    struct arena *arena = offers->proposals->arena;
    const struct build *build =
        build_installed(offers->setup.catalogue, &offers->setup.platform, package);
    struct metadata metadata = package->metadata ? *package->metadata : (struct metadata){0};
    struct choice choice = {package->name, package, build, build, metadata.requirements};
    if (build && build->evidence == EVIDENCE_MEASURED) {
        add_choice(offers, change, &choice);
    } else {
        struct package *after = arena_copy(arena, package, sizeof *package);
        metadata.damaged.len = 0;
        after->metadata = arena_copy(arena, &metadata, sizeof metadata);
        APPEND(arena, change->installs,
               ((struct install){after, requirement_of(offers, &choice),
                                 build ? build->index : NULL, .before = package}));
        restore_files(offers, change, package, after);
    }
    struct install *install = &change->installs.at[change->installs.len - 1];
    install->force = install->no_deps = true;
}

void add_removal(struct offers *offers, struct change *change, const struct package *package)
{
    if (!change_takes_away(change, package))
        APPEND(offers->proposals->arena, change->removes, package);
    EACH (other, offers->setup.installed)
        if (siblings_clash(offers->setup.facts, package->name, (*other)->name) &&
            !change_takes_away(change, *other))
            add_reinstall(offers, change, *other);
}
