/* Changes to packages, as an environment's own installer spells them. */
#include <string.h>

#include "facts/catalogue.h"
#include "facts/loading.h"
#include "render/words/words.h"

enum { NAMED = 4 };

typedef LIST(const struct install *) install_list;

const char *shell_operand(struct arena *arena, const char *text)
{
    return shell_word(arena, text + strspn(text, "-"));
}

static bool uses_uv(const struct package *like)
{
    return like && same(like->installer, "uv");
}

static const char *pip_command(struct arena *arena, const struct package *like, const char *verb,
                               const char *arguments)
{
    const char *python = like && like->prefix
                             ? shell_word(arena, arena_printf(arena, "%s/bin/python", like->prefix))
                             : NULL;
    if (uses_uv(like))
        return python ? arena_printf(arena, "uv pip %s --python %s %s", verb, python, arguments)
                      : arena_printf(arena, "uv pip %s %s", verb, arguments);
    const char *unasked = same(verb, "uninstall") ? " -y" : "";
    return arena_printf(arena, "%s%spip %s%s %s", python ? python : "", python ? " -m " : "", verb,
                        unasked, arguments);
}

const char *pip_install(struct arena *arena, const struct package *like, const char *arguments)
{
    return pip_command(arena, like, "install", arguments);
}

static const char *same_release(struct arena *arena, const struct package *package)
{
    const char *version = package->version;
    return pep440_parse(version).text
               ? arena_printf(arena, "%s==%.*s", package->name, (int)strcspn(version, "+"), version)
               : package->name;
}

const char *pip_from_source(struct arena *arena, const struct facts *facts,
                            const struct package *package)
{
    const char *what = ".";
    if (package && package->source)
        what = arena_printf(arena, "%s%s", package->editable ? "-e " : "",
                            shell_operand(arena, package->source));
    else if (can_fetch_source(catalogue_new(arena, facts), package))
        what = arena_printf(arena, "--no-binary %s %s", shell_operand(arena, package->name),
                            shell_operand(arena, same_release(arena, package)));
    return pip_install(
        arena, package,
        arena_printf(arena, "--no-build-isolation --no-cache-dir --force-reinstall --no-deps %s",
                     what));
}

static const char *conda_install(struct arena *arena, install_list installs)
{
    const struct package *like = installs.at[0]->package;
    strings words = {0};
    if (installs.at[0]->force && !same(like->installer, "pixi"))
        APPEND(arena, words, "--force-reinstall");
    EACH (install, installs)
        APPEND(arena, words, shell_operand(arena, (*install)->requirement));
    if (like->cuda && !installs.at[0]->force)
        APPEND(arena, words, arena_printf(arena, "'cuda-version=%d.*'", cuda_major(like->cuda)));
    if (same(like->installer, "pixi"))
        return installs.at[0]->force ? "pixi reinstall"
                                     : arena_printf(arena, "pixi add %s", join(arena, words, " "));
    const char *where =
        like->prefix ? arena_printf(arena, "-p %s ", shell_word(arena, like->prefix)) : "";
    return arena_printf(arena, "conda install -y %s-c conda-forge %s", where,
                        join(arena, words, " "));
}

const char *index_name(struct arena *arena, const char *url)
{
    strings words = split(arena, url, ":/"),
            labels = split(arena, words.len > 1 ? words.at[1] : url, ".");
    const char *name =
        arena_printf(arena, "%s-%s", labels.len > 1 ? labels.at[labels.len - 2] : "index",
                     words.len ? words.at[words.len - 1] : "");
    return arena_strndup(arena, name, strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789-"));
}

/* Its tool records the requirements, and removes what they no longer ask for. */
static bool is_project(const struct package *like)
{
    return like && has_word("uv-project poetry", like->installer ? like->installer : "-");
}

static const char *project_command(struct arena *arena, install_list installs, strings ranges)
{
    const char *index = installs.at[0]->index, *name = index ? index_name(arena, index) : NULL;
    strings words = {0};
    EACH (install, installs)
        APPEND(arena, words, shell_operand(arena, (*install)->requirement));
    EACH (range, ranges)
        APPEND(arena, words, shell_operand(arena, *range));
    const char *all = join(arena, words, " ");
    if (!same(installs.at[0]->package->installer, "poetry"))
        return index ? arena_printf(arena, "uv add %s --index %s", all,
                                    shell_word(arena, arena_printf(arena, "%s=%s", name, index)))
                     : arena_printf(arena, "uv add %s%s",
                                    installs.at[0]->compiled ? "--no-build-isolation " : "", all);
    return index ? arena_printf(
                       arena,
                       "poetry source add --priority=explicit %s %s && poetry add --source %s %s",
                       name, shell_word(arena, index), name, all)
                 : arena_printf(arena, "poetry add %s", all);
}

/* They share an index. */
static const char *install_command(struct arena *arena, install_list installs, bool alone,
                                   strings ranges)
{
    const struct install *first = installs.at[0];
    strings words = {0};
    if (is_conda(first->package))
        return conda_install(arena, installs);
    if (is_project(first->package))
        return project_command(arena, installs, ranges);
    if (first->compiled)
        APPEND(arena, words, "--no-build-isolation");
    if (alone)
        APPEND(arena, words, "--force-reinstall --no-deps");
    EACH (install, installs) {
        if ((*install)->upgrade)
            strings_add_once(arena, &words, "--upgrade");
        if ((*install)->force && !alone && uses_uv(first->package))
            APPEND(arena, words,
                   arena_printf(arena, "--reinstall-package %s",
                                shell_operand(arena, (*install)->package->name)));
    }
    EACH (range, ranges)
        if (first->force && uses_uv(first->package) && starts_with(*range, "torch"))
            APPEND(
                arena, words,
                arena_printf(arena, "--reinstall-package %.*s", (int)strcspn(*range, "="), *range));
    EACH (install, installs)
        APPEND(arena, words, shell_operand(arena, (*install)->requirement));
    EACH (range, ranges)
        APPEND(arena, words, shell_operand(arena, *range));
    if (first->index)
        APPEND(arena, words,
               arena_printf(arena, "--index-url %s", shell_word(arena, first->index)));
    return pip_install(arena, first->package, join(arena, words, " "));
}

static const char *titles(struct arena *arena, install_list installs)
{
    strings names = {0};
    EACH (install, installs) {
        const char *text = (*install)->requirement, *version = (*install)->package->version;
        APPEND(arena, names,
               arena_printf(arena, "%.*s%s%s", (int)strcspn(text, version ? "<= " : " "), text,
                            version ? " " : "", version ? version : ""));
    }
    return join_some(arena, names, NAMED);
}

static const char *install_summary(struct arena *arena, const struct change *change,
                                   install_list installs)
{
    const struct world *world = change->finding->world;
    const struct install *first = installs.at[0];
    int cuda = first->build ? first->build->cuda : 0;
    if (first->package == first->before)
        return arena_printf(arena, "install what %s requires", titles(arena, installs));
    const char *built = "";
    if (cuda && !is_vendor_package(world->facts, first->package) &&
        !build_compiles_at_run_time(world->facts, first->build))
        built = arena_printf(
            arena, ", built for CUDA %s%s", cuda_label(cuda).text,
            world->machine->driver.cuda
                ? ""
                : arena_printf(arena, ", which needs a driver for CUDA %d", cuda_major(cuda)));
    bool loose =
        finding_topic(change->finding) == TOPIC_LINKS && !first->package->root && !first->build;
    return arena_printf(arena, "install %s%s%s", titles(arena, installs), built,
                        loose ? ", and put its folder on LD_LIBRARY_PATH" : "");
}

/* pip's --force-reinstall would also move every dependency to its newest release. So what has to
 * be forced goes in alone first, and a plain install then brings what it requires. */
static bool goes_in_alone(const struct install *install)
{
    return install->no_deps || (install->force && !uses_uv(install->package) &&
                                !is_conda(install->package) && !is_project(install->package));
}

/* The newest build of `name` that goes with this one of torch, or NULL. */
static const struct build *companion_of(struct catalogue *catalogue, const char *name,
                                        const struct build *torch)
{
    build_list builds = catalogue_builds(catalogue, name);
    EACH (item, builds) {
        const struct build *build = *item;
        if (build->yanked || build->channel || build->l4t ||
            !same(build->version.local, torch->version.local))
            continue;
        /* torchaudio 2.11.0 names no torch, and needs one of its own release or later. */
        bool fits = same(name, "torchaudio") && build->evidence != EVIDENCE_LISTED &&
                    pep440_compare_public(&build->version, &torch->version) <= 0;
        EACH (requirement, build->requirements)
            if (same(requirement->name, "torch"))
                fits = specifiers_admit(requirement->specifiers, &torch->version);
        if (fits)
            return build;
    }
    return NULL;
}

/* A text seldom lists torchvision and torchaudio, which another build of torch would break. */
static strings unlisted_companions(struct arena *arena, const struct change *change,
                                   install_list installs)
{
    static const char *const names[] = {"torchvision", "torchaudio"};
    const struct log *log = finding_log(change->finding);
    const struct install *torch = NULL;
    EACH (install, installs)
        torch = is_torch((*install)->package) ? *install : torch;
    strings found = {0};
    const struct environment *environment = change->finding->world->environment;
    if (!log || (environment && !environment->log) || !torch || !torch->build ||
        torch->build->l4t || torch->package == torch->before || is_conda(torch->package) ||
        is_project(torch->package))
        return found;
    struct catalogue *catalogue = catalogue_new(arena, change->finding->world->facts);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const struct build *build = companion_of(catalogue, names[i], torch->build);
        bool known = !build || log_lacks_package(log, names[i]);
        EACH (other, change->installs)
            known |= same(other->package->name, names[i]);
        if (!known)
            APPEND(arena, found, arena_printf(arena, "%s==%s", names[i], build->version.text));
    }
    return found;
}

/* PyPI's torch has no CUDA on Windows, which a text that names no system may be from. */
static const char *index_for_any_system(struct arena *arena, const struct change *change,
                                        install_list installs)
{
    const struct world *world = change->finding->world;
    if (!finding_log(change->finding) || world->machine->host.os || world->demands.pypi_only)
        return "";
    EACH (item, installs) {
        const struct package *package = (*item)->package;
        const struct build *build = (*item)->build;
        if (is_torch(package) && build && build->cuda && build_is_on_pypi(build) &&
            !is_conda(package) && !is_project(package))
            return arena_printf(arena, " --extra-index-url %s%s",
                                facts_about(world->facts, "torch-index"),
                                variant_label(build->cuda).text);
    }
    return "";
}

static void add_from_index(struct arena *arena, action_list *actions, const struct change *change,
                           const char *index)
{
    install_list alone = {0}, together = {0};
    EACH (install, change->installs) {
        if (install->implied || install->compiled || !same(install->index, index))
            continue;
        if (goes_in_alone(install))
            APPEND(arena, alone, install);
        if (!install->no_deps)
            APPEND(arena, together, install);
    }
    strings ranges = unlisted_companions(arena, change, together);
    EACH (range, change->ranges)
        if (!index)
            APPEND(arena, ranges, *range);
    if (alone.len)
        APPEND(arena, *actions,
               ((struct action){arena_printf(arena, "reinstall %s", titles(arena, alone)),
                                install_command(arena, alone, true,
                                                unlisted_companions(arena, change, alone))}));
    if (together.len) {
        const char *command =
            arena_printf(arena, "%s%s", install_command(arena, together, false, ranges),
                         index_for_any_system(arena, change, together));
        APPEND(arena, *actions,
               ((struct action){install_summary(arena, change, together), command}));
        return;
    }
    EACH (range, ranges)
        APPEND(arena, *actions,
               ((struct action){arena_printf(arena, "install %s", *range),
                                pip_install(arena, change->installs.at->package,
                                            shell_operand(arena, *range))}));
}

static void add_removal(struct arena *arena, action_list *actions, package_list packages)
{
    strings names = {0}, words = {0};
    EACH (package, packages) {
        APPEND(arena, names, (*package)->name);
        APPEND(arena, words, shell_operand(arena, (*package)->name));
    }
    if (names.len)
        APPEND(arena, *actions,
               ((struct action){
                   arena_printf(arena, "remove %s", join_some(arena, names, NAMED)),
                   pip_command(arena, packages.at[0], "uninstall", join(arena, words, " "))}));
}

/* Removing comes first, as it would take away files that a new sibling had overwritten. PyPI comes
 * last, so that its packages find the builds from other indexes in place. */
action_list word_install(struct arena *arena, const struct change *change)
{
    action_list actions = {0};
    strings indexes = {0};
    bool dated = false;
    add_removal(arena, &actions, change->removes);
    EACH (install, change->installs) {
        dated |= install->build && !install->no_deps;
        if (install->index)
            strings_add_once(arena, &indexes, install->index);
    }
    EACH (index, indexes)
        add_from_index(arena, &actions, change, *index);
    add_from_index(arena, &actions, change, NULL);
    if (dated && actions.len) {
        struct action *last = &actions.at[actions.len - 1];
        last->summary = arena_printf(arena, "%s (catalogue of %s)", last->summary,
                                     catalogue_date(change->finding->world->facts));
    }
    EACH (install, change->installs) {
        const struct install *one = install;
        if (install->compiled)
            APPEND(arena, actions,
                   ((struct action){
                       arena_printf(arena, "build %s", install->package->name),
                       install_command(arena, (install_list){&one, 1, 1}, false, (strings){0})}));
    }
    EACH (package, change->stale)
        APPEND(arena, actions,
               ((struct action){
                   arena_printf(arena, "rebuild %s against the new torch", (*package)->name),
                   pip_from_source(arena, change->finding->world->facts, *package)}));
    return actions;
}
