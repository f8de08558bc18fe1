/* Changes to a machine, as a POSIX shell makes them. */
#include <string.h>

#include "base/path.h"
#include "model/apply_machine.h"
#include "render/words/words.h"

static struct action word_variable(struct arena *arena, const struct change *change)
{
    const struct toolchain *toolchain = change->finding->world->toolchain;
    const char *name = change->name;
    if (!change->value)
        return (struct action){
            arena_printf(arena, "unset %s, which %s", name,
                         change->finding->kind == FINDING_ALL_HIDDEN
                             ? "hides the GPUs"
                             : "keeps the driver from the code that it could use"),
            arena_printf(arena, "unset %s", name)};
    const char *setting = arena_printf(arena, "%s=%s", name, shell_word(arena, change->value));
    if (change->container)
        return (struct action){arena_printf(arena, "start the container with %s", setting),
                               .example = arena_printf(arena, "docker run -e %s ...", setting)};
    return (struct action){toolchain
                               ? arena_printf(arena, "point %s at CUDA %s", name,
                                              cuda_label(cuda_of(toolchain->toolkit.version)).text)
                               : arena_printf(arena, "set %s", setting),
                           arena_printf(arena, "export %s", setting)};
}

static struct action word_drop(struct arena *arena, const struct change *change)
{
    const char *name = change->name;
    strings items = split(arena, machine_env(change->finding->world->machine, name),
                          same(name, "LD_PRELOAD") ? ": " : ":;"),
            kept = {0};
    EACH (item, items)
        if (!same(*item, change->value))
            APPEND(arena, kept, *item);
    return (struct action){arena_printf(arena, "take %s off %s", change->value, name),
                           kept.len ? arena_printf(arena, "export %s=%s", name,
                                                   shell_word(arena, join(arena, kept, ":")))
                                    : arena_printf(arena, "unset %s", name)};
}

static const char *put_first(struct arena *arena, const char *name, const char *word)
{
    return arena_printf(arena, "export %s=%s${%s:+:$%s}", name, word, name, name);
}

static struct action word_site_path(struct arena *arena, const struct change *change)
{
    strings folders = split(arena, change->value, ":"), words = {0};
    EACH (folder, folders)
        APPEND(arena, words, arena_printf(arena, "\"$site\"/%s", shell_word(arena, *folder)));
    return (struct action){
        arena_printf(arena, "put %s of the active environment first on %s",
                     join_some(arena, folders, 2), change->name),
        arena_printf(
            arena,
            "site=$(python -c 'import sysconfig; print(sysconfig.get_path(\"platlib\"))') && %s",
            put_first(arena, change->name, join(arena, words, ":")))};
}

struct label installed_driver(const struct change *change)
{
    const struct world *world = change->finding->world;
    return driver_to_install(world->facts, &change->driver, &world->machine->driver);
}

/* `jetpack` may be NULL. */
static const char *word_jetpack(struct arena *arena, const struct machine *machine,
                                const struct row *jetpack, int cuda)
{
    if (!jetpack)
        return arena_printf(arena, "move to a JetPack with CUDA %s or later",
                            cuda_label(cuda).text);
    int own = cuda_of(row_version(jetpack, "cuda"));
    const char *move =
        arena_printf(arena, "move to JetPack %s (L4T %s, CUDA %s)", row_text(jetpack, "jetpack"),
                     row_text(jetpack, "l4t"), cuda_label(own).text);
    if (own >= cuda)
        return move;
    bool stays = machine->host.jetson.field[0] == row_int(jetpack, "l4t");
    return arena_printf(arena,
                        "%s%sinstall Jetson's cuda-compat package for CUDA %s or later, and put "
                        "its compat folder first on LD_LIBRARY_PATH",
                        stays ? "" : move, stays ? "" : ", ", cuda_label(cuda).text);
}

static struct action word_driver(struct arena *arena, const struct change *change)
{
    const struct finding *finding = change->finding;
    const struct machine *machine = finding->world->machine;
    const struct row *jetpack = jetpack_with(finding->world->facts, machine, &change->driver);
    int last = change->newest ? change->newest->version.field[0] : 0;
    bool on_host = finding->container || machine->host.container == YES,
         windows = machine->driver.windows || machine->host.wsl == YES,
         only = last == change->driver.version.field[0];
    struct action action = {.needs_root = true};
    const struct environment *environment = finding->world->environment;
    if (jetpack || machine->host.jetson.count ||
        (!machine->driver.cuda && environment && environment->log &&
         clue_value(environment->log->clues, "jetson"))) {
        action.summary = word_jetpack(arena, machine, jetpack, change->driver.cuda);
        return action;
    }
    const char *which = only
                            ? arena_printf(arena, "a driver of branch %d", last)
                            : arena_printf(arena, "%sdriver %s or later", windows ? "Windows " : "",
                                           installed_driver(change).text);
    const char *bound = !last || (only && finding->container) ? ""
                        : only
                            ? arena_printf(arena, ", the last for %s",
                                           finding->gpu && machine->gpus.len > 1 &&
                                                   finding->result.load.cause == CAUSE_GPU_DROPPED
                                               ? gpu_title(arena, finding->gpu)
                                           : machine->gpus.len > 1 ? "these GPUs"
                                                                   : "this GPU")
                            : arena_printf(arena, ", up to branch %d", last);
    action.summary =
        arena_printf(arena, "install %s%s%s", which, on_host ? " on the host" : "", bound);
    if (finding->kind == FINDING_FAILURE_SEEN && !only)
        action.summary = arena_printf(arena, "%s (CUDA %s)", action.summary,
                                      cuda_label(change->driver.cuda).text);
    /* Its choice is the newest for the GPU, which only a machine with no driver can be sure to
     * want. */
    if (!machine->driver.cuda && !last && !on_host && !windows &&
        same(machine->host.distro, "ubuntu"))
        action.command = "sudo ubuntu-drivers install && sudo reboot";
    return action;
}

static struct action word_forward_compat(struct arena *arena, const struct change *change)
{
    const struct driver *newest = change->newest;
    /* Not every release has a package, so any from the oldest to the newest that works will do. */
    const char *below =
        newest ? arena_printf(arena, ",<%s", cuda_label(newest->cuda + 10).text) : "";
    return (struct action){
        "put NVIDIA's forward-compatibility libraries first on the library path",
        arena_printf(arena,
                     "conda create -y -p ~/cuda-compat -c conda-forge 'cuda-compat>=%s%s' && %s",
                     cuda_label(change->driver.cuda).text, below,
                     put_first(arena, "LD_LIBRARY_PATH", "~/cuda-compat/cuda-compat"))};
}

static struct action word_one(struct arena *arena, const struct change *change)
{
    switch (change->kind) {
    case CHANGE_VARIABLE:
        return word_variable(arena, change);
    case CHANGE_DROP_PATH:
        return word_drop(arena, change);
    case CHANGE_PREPEND_PATH:
    case CHANGE_PRELOAD:
        if (change->in_site)
            return word_site_path(arena, change);
        return (struct action){
            arena_printf(arena, "put %s first on %s", change->value, change->name),
            put_first(arena, change->name, shell_word(arena, change->value))};
    case CHANGE_IMAGE_LIBCUDA:
        /* As a command for this host's shell, it would remove the host's own folder. */
        return (struct action){
            arena_printf(arena, "let the host's driver serve: remove %s when you build the image",
                         change->container->compat_folder),
            .example = arena_printf(arena, "RUN rm -r -- %s",
                                    shell_word(arena, change->container->compat_folder))};
    case CHANGE_REBUILD:
        return word_rebuild(arena, change);
    case CHANGE_OTHER_BUILD:
        return word_other_build(arena, change);
    case CHANGE_FORWARD_COMPAT:
        return word_forward_compat(arena, change);
    case CHANGE_DRIVER:
        return word_driver(arena, change);
    default:
        return word_toolchain_change(arena, change);
    }
}

action_list word_change(struct arena *arena, const struct change *change)
{
    if (change->kind == CHANGE_EDIT)
        return word_revision(arena, change);
    const struct machine *machine = change->finding->world->machine;
    if (change->kind == CHANGE_PACKAGES) {
        action_list actions = word_install(arena, change);
        const struct container *image = change->finding->world->inside;
        EACH (action, actions) {
            action->command = in_python_of(arena, change->finding, action->command);
            if (image)
                action->summary = arena_printf(arena, "in the recipe of %s: %s",
                                               path_name(image->path), action->summary);
            else
                *action = in_shell_of(arena, machine, *action);
        }
        return actions;
    }
    struct action action = word_one(arena, change);
    action.command = in_python_of(arena, change->finding, action.command);
    action = in_shell_of(arena, machine, action);
    if (change->on_some)
        action.summary =
            arena_printf(arena, "for %s: %s", gpus_title(arena, change->finding->world->machine),
                         action.summary);
    if (change->hosts)
        action.summary =
            arena_printf(arena, "on %s: %s", some_hosts(arena, change->hosts), action.summary);
    return (action_list){arena_copy(arena, &action, sizeof action), 1, 1};
}
