#include "rules/links/links.h"

#include "base/path.h"
#include "facts/library.h"
#include "model/log.h"
#include "model/metadata.h"
#include "rules/links/broken.h"
#include "rules/load/usage.h"

/* Whether another build of the same library, for another CUDA release, has all that it needs. */
static bool has_sound_sibling(const struct judging *judging, link_refs links,
                              const struct binary *binary)
{
    const char *family = without_release(judging->arena, binary);
    EACH (other, judging->world->binaries) {
        if (!family || !same(family, without_release(judging->arena, *other)))
            continue;
        bool sound = true;
        EACH (link, links)
            sound &= (*link)->file != *other;
        if (sound)
            return true;
    }
    return false;
}

static bool lacks_only_cuda(const struct judging *judging, link_refs links,
                            const struct binary *binary)
{
    EACH (link, links)
        if ((*link)->file == binary && !(*link)->copies.len &&
            !library_of(judging->facts, (*link)->lookup->name))
            return false;
    return true;
}

/* In a package, a library that needs something beyond CUDA, or has no kernels, is a plug-in. */
static enum severity severity_of(const struct judging *judging, link_refs links,
                                 const struct link *link)
{
    const struct binary *file = link->file, *user = link->lookup->by->binary;
    const struct binary *found = link->copies.len ? link->copies.at->binary : NULL;
    const struct row *library = library_of(judging->facts, link->lookup->name);
    bool wanted = file->named || file->format == FORMAT_EXECUTABLE;
    if (!wanted &&
        (spare_by_row(judging->world, file, 0) ||
         (!chosen_by_torch(judging->world, file) && has_sound_sibling(judging, links, file))))
        return SEVERITY_NOTE;
    /* A program that binds lazily starts, and fails only if it calls a function that is absent. */
    if (found && !found->error && file->format == FORMAT_EXECUTABLE && !user->dynamic.binds_now &&
        link->copies.at->lazy && !machine_binds_now(judging->machine))
        return SEVERITY_WARNING;
    if (found)
        return wanted || file->fatbins.len || library ? SEVERITY_ERROR : SEVERITY_NOTE;
    /* An image's scripts may add folders to the path, and its site may mount MPI and the like. */
    if (file->container && !file->package && (link->elsewhere || !library))
        return wanted || library ? SEVERITY_WARNING : SEVERITY_NOTE;
    /* Beside its main library, such a package has parts that few use, as for several GPUs. */
    if (!wanted && is_library_package(judging->facts, file->package) &&
        !library_of(judging->facts, path_name(file->path)))
        return SEVERITY_NOTE;
    if (file->package && !file->named)
        wanted = link_is_opened(link) ||
                 (file->fatbins.len &&
                  (is_python_extension(file) || lacks_only_cuda(judging, links, file)));
    if (!wanted && (file->package || !file->fatbins.len))
        return SEVERITY_NOTE;
    /* A machine with no GPU is not where it will run. */
    return library && machine_is_bare(judging->machine) ? SEVERITY_WARNING : SEVERITY_ERROR;
}

static bool requires_wheel(const struct judging *judging, const struct link *link)
{
    const struct metadata *metadata = link->file->package->metadata;
    const char *wheel = row_text(library_of(judging->facts, link->lookup->name), "pip");
    const struct log *log = judging->world->environment ? judging->world->environment->log : NULL;
    for (size_t i = 0; wheel && metadata && i < metadata->requirements.len; i++)
        if (starts_with(metadata->requirements.at[i].name, wheel) &&
            marker_applies(judging->arena, judging->world, &metadata->requirements.at[i]) ==
                APPLIES_ALWAYS)
            /* A text may show only some of what is installed. */
            return !log || log_lacks_package(log, metadata->requirements.at[i].name);
    return false;
}

/* For a library that a package of an environment needs, and has no copy of. */
static enum severity severity_in_environment(const struct judging *judging, const struct link *link,
                                             enum severity severity)
{
    const struct package *package = link->file->package;
    const struct row *loading = package_loading(judging->facts, package);
    bool on_call =
        link->elsewhere && link->elsewhere->package && !row_is(loading, "wheels", "never");
    if (on_call || (row_is(loading, "role", "extra") && uses_gpu_besides(judging->world, package)))
        return SEVERITY_NOTE;
    if (!library_of(judging->facts, link->lookup->name) ||
        system_supplies(judging->world, link->lookup->name, link_major(judging->facts, link)) == NO)
        return severity;
    return package && requires_wheel(judging, link) ? SEVERITY_WARNING : SEVERITY_NOTE;
}

/* What a package misses is one finding, however many libraries that is. */
static const char *key_of(const struct judging *judging, const struct link *link,
                          enum severity severity)
{
    const struct package *package = judging->world->environment ? link->file->package : NULL;
    if (package && !link->copies.len)
        return arena_printf(judging->arena, "\n%s %d %d", package->name, severity,
                            link->elsewhere && link->elsewhere->package);
    return arena_printf(judging->arena, "%s %s", link->lookup->name,
                        link->copies.len ? link->copies.at->binary->path : "");
}

static void add_file(struct arena *arena, struct finding *finding, const struct binary *file)
{
    /* A file's links come together. */
    if (!finding->binaries.len || finding->binaries.at[finding->binaries.len - 1] != file)
        APPEND(arena, finding->binaries, (struct binary *)file);
}

void judge_links(const struct judging *judging)
{
    struct arena *arena = judging->arena;
    link_refs links = broken_links(judging);
    struct map findings = {0};
    struct finding *plugins = NULL;
    EACH (item, links) {
        const struct link *link = *item;
        enum severity severity = severity_of(judging, links, link);
        if (severity == SEVERITY_NOTE) {
            plugins =
                plugins ? plugins : add_finding(judging, FINDING_PLUGINS_UNLOADABLE, severity);
            strings_add_once(arena, &plugins->names, link->lookup->name);
            add_file(arena, plugins, link->file);
            continue;
        }
        if (judging->world->environment && !link->copies.len)
            severity = severity_in_environment(judging, link, severity);
        void **slot = map_slot(&findings, arena, key_of(judging, link, severity));
        struct finding *finding = *slot;
        if (!finding) {
            *slot = finding = add_finding(
                judging, link->copies.len ? FINDING_LIBRARY_UNFIT : FINDING_LIBRARY_MISSING,
                severity);
            finding->link = link;
            finding->name = link->lookup->name;
        }
        strings_add_once(arena, &finding->names, link->lookup->name);
        add_file(arena, finding, link->file);
    }
}
