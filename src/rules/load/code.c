/* Turns the files' results into findings, one for each cause and owner. */
#include "rules/load/code.h"
#include "facts/exports.h"
#include "rules/load/usage.h"

struct failing_group {
    const struct gpu *gpu; /* NULL if none is known */
    struct result result;  /* the first file's */
    binary_list binaries;
};

struct failure_groups {
    const struct judging *judging;
    struct arena keys; /* of the maps and the groups */
    struct map by_key, members;
    LIST(struct failing_group *) groups;
};

static enum severity severity_of(const struct result *result)
{
    if (result->optional)
        return SEVERITY_NOTE;
    return result->load.outcome == OUTCOME_FAIL ? SEVERITY_ERROR : SEVERITY_WARNING;
}

struct finding *add_failure(const struct judging *judging, enum finding_kind kind,
                            const struct gpu *gpu, const struct result *result)
{
    struct finding *finding = add_finding(judging, kind, severity_of(result));
    finding->code = cause_code(result->load.cause);
    finding->gpu = gpu;
    /* In a gate, a GPU may be the only one that comes with its processor. */
    bool for_all = result->load.cause == CAUSE_RUNTIME_TOO_NEW ||
                   result->load.cause == CAUSE_GLIBC_TOO_OLD ||
                   (result->load.cause == CAUSE_WRONG_CPU && judging->machine->host.cpu);
    finding->cc = gpu && !for_all ? gpu->product.cc : 0;
    if (result->load.cause == CAUSE_WRONG_CPU)
        finding->value = setting_of(judging->facts, judging->machine, gpu).cpu;
    if (result->load.cause == CAUSE_GLIBC_TOO_OLD)
        finding->version = judging->machine->host.glibc;
    finding->result = *result;
    finding->error = result->optional ? 0 : result->load.error;
    finding->doubt = result->load.outcome == OUTCOME_UNKNOWN && !result->optional;
    return finding;
}

/* Files share a finding if they share its cause and its fix. */
static const char *group_key(struct arena *arena, const struct judging *judging,
                             const struct binary *binary, const struct result *result)
{
    enum cause cause = result->load.cause;
    const struct package *package = binary->package;
    const char *owner = package ? package->name : "";
    int cc = result->cc, built = cuda_major(binary->toolkit);
    /* To a package's user, relocatable code that is absent is absent code like any other. */
    if (package && (cause == CAUSE_NOTHING_TO_LINK || cause == CAUSE_HALF_TO_LINK))
        cause = CAUSE_NO_IMAGE;
    if (cause == CAUSE_UNKNOWN_GPU)
        return arena_printf(arena, "%d %d", cause, cc);
    if (cause == CAUSE_WRONG_CPU)
        return arena_printf(arena, "%d %d %d %s", cause, severity_of(result),
                            judging->machine->host.cpu ? 0 : cc, binary->cpu);
    if (cause == CAUSE_GLIBC_TOO_OLD)
        return arena_printf(arena, "%d %d", cause, severity_of(result));
    if (cause == CAUSE_RUNTIME_TOO_NEW || cause == CAUSE_NEWER_SASS)
        return arena_printf(arena, "%d %d %d", cause, severity_of(result),
                            cuda_major(binary->runtime));
    if (is_torch(package) || is_vendor_package(judging->facts, package))
        owner = "nvidia-";
    /* One plan moves an environment's wheels together. */
    if (judging->world->environment && package && !has_source(package))
        owner = "nvidia-";
    if (result->load.outcome == OUTCOME_PARTIAL)
        owner = binary->path;
    if (package || result->optional)
        built = 0;
    return arena_printf(arena, "%d %d %d %d %s", cause, severity_of(result), cc, built, owner);
}

/* The file that best stands for a group: the framework, then other code, then NVIDIA's. */
static int prominence(const struct facts *facts, const struct binary *binary)
{
    if (is_vendor_package(facts, binary->package))
        return 0;
    return 1 + 2 * is_torch(binary->package) + (binary->fatbins.len > 0);
}

static void add_to_group(struct failure_groups *grouping, const struct gpu *gpu,
                         struct binary *binary, const struct result *result)
{
    const struct judging *judging = grouping->judging;
    struct arena *keys = &grouping->keys;
    judging->report->undecided |= result->load.cause == CAUSE_MACHINE;
    /* The machine's own findings explain the causes up to CAUSE_GPU_DROPPED. */
    if (outcome_works(result->load.outcome) || result->load.cause <= CAUSE_GPU_DROPPED)
        return;
    const char *key = group_key(keys, judging, binary, result);
    if (judging->report->gpus.len > 1 &&
        !map_add(&grouping->members, keys, arena_printf(keys, "%s %p", key, (void *)binary)))
        return;
    void **slot = map_slot(&grouping->by_key, keys, key);
    if (!*slot) {
        *slot = NEW(keys, struct failing_group);
        APPEND(keys, grouping->groups, *slot);
    }
    struct failing_group *group = *slot;
    APPEND(keys, group->binaries, binary);
    struct binary **first = group->binaries.at;
    int lead = prominence(judging->facts, binary) - prominence(judging->facts, *first);
    if (*first != binary && (lead < 0 || (!lead && result->load.cause >= group->result.load.cause)))
        return;
    group->binaries.at[group->binaries.len - 1] = *first;
    *first = binary;
    group->gpu = gpu;
    group->result = *result;
}

static void group_results(struct failure_groups *grouping, const struct container *container)
{
    const struct judging *judging = grouping->judging;
    const struct report *report = judging->report;
    struct setting no_gpu = setting_of(judging->facts, judging->machine, NULL);
    EACH (file, report->files) {
        if (file->binary->container != container || file->binary->error)
            continue;
        for (size_t i = 0; i < file->results.len; i++)
            add_to_group(grouping, report->gpus.at[i], file->binary, &file->results.at[i]);
        if (report->gpus.len)
            continue;
        struct result result = judge_binary(&no_gpu, file->binary);
        add_to_group(grouping, NULL, file->binary, &result);
    }
}

static bool is_new_runtime(const struct failing_group *group)
{
    return group->result.load.cause == CAUSE_RUNTIME_TOO_NEW && !group->result.optional;
}

/* Whether the file's package fails whole, on that GPU and for the same cause. */
static bool is_covered(const struct failure_groups *grouping, const struct failing_group *part)
{
    const struct package *package = part->binaries.at[0]->package;
    if (!grouping->judging->world->environment || !package ||
        part->result.load.outcome != OUTCOME_PARTIAL)
        return false;
    EACH (group, grouping->groups) {
        const struct result *result = &(*group)->result;
        if (severity_of(result) != SEVERITY_ERROR || result->cc != part->result.cc ||
            result->load.cause != part->result.load.cause)
            continue;
        EACH (binary, (*group)->binaries)
            if ((*binary)->package == package)
                return true;
    }
    return false;
}

static void judge_group(const struct judging *judging, const struct failing_group *group,
                        bool new_runtime)
{
    const struct load *load = &group->result.load;
    struct binary *first = group->binaries.at[0];
    /* Where the runtime is too new, its finding covers the libraries that came with it. */
    bool follows =
        load->cause == CAUSE_NEWER_SASS || group->result.optional ||
        (is_vendor_package(judging->facts, first->package) && !cause_is_platform(load->cause));
    if (follows && new_runtime && !is_new_runtime(group))
        return;
    struct finding *finding = add_failure(judging, FINDING_CODE_FAILS, group->gpu, &group->result);
    RESERVE(judging->arena, finding->binaries, group->binaries.len);
    EACH (binary, group->binaries)
        APPEND(judging->arena, finding->binaries, *binary);
    struct setting setting = setting_of(judging->facts, judging->machine, group->gpu);
    if (load->outcome == OUTCOME_PARTIAL)
        finding->names = failing_kernels(judging->arena, &setting, first);
}

int last_driver_lacking(const struct world *world, const struct binary *binary, int cc)
{
    bool spare = !binary->named && (binary->unloaded || spare_by_row(world, binary, cc) ||
                                    is_library_package(world->facts, binary->package));
    return binds_at_load(binary) && !spare
               ? exports_date(world->facts, binary->dynamic.undefined, NULL).last_without
               : 0;
}

/* With no driver given, a verdict holds from some driver on: say which. */
static void note_oldest_driver(const struct judging *judging, const struct container *container,
                               size_t index)
{
    const struct gpu *gpu = judging->report->gpus.at[index];
    binary_list working = {0};
    EACH (file, judging->report->files)
        if (file->results.len && file->binary->container == container &&
            outcome_works(file->results.at[index].load.outcome) &&
            (binary_uses_cuda(file->binary) ||
             last_driver_lacking(judging->world, file->binary, gpu->product.cc)))
            APPEND(judging->arena, working, file->binary);
    if (!working.len)
        return;
    struct setting setting = setting_of(judging->facts, judging->machine, gpu);
    int lacking = 0;
    EACH (binary, working) {
        int own = last_driver_lacking(judging->world, *binary, setting.cc);
        lacking = own > lacking ? own : lacking;
    }
    const struct driver *driver = oldest_driver(&setting, working.at, working.len, lacking);
    struct finding *finding = driver
                                  ? add_finding(judging, FINDING_OLDEST_DRIVER, SEVERITY_NOTE)
                                  : add_finding(judging, FINDING_NO_DRIVER_RUNS, SEVERITY_WARNING);
    finding->gpu = gpu;
    finding->cc = setting.cc;
    finding->driver = driver;
    finding->cuda = driver ? driver->cuda : 0;
}

void judge_code(const struct judging *judging)
{
    const struct container *container = judging->world->inside;
    struct failure_groups grouping = {.judging = judging};
    group_results(&grouping, container);
    bool new_runtime = false;
    EACH (group, grouping.groups)
        new_runtime |= is_new_runtime(*group);
    /* PyTorch comes first, since its extensions have to be rebuilt after it. */
    for (int torch = 1; torch >= 0 && grouping.groups.len; torch--)
        for (enum cause cause = CAUSE_MACHINE; cause <= CAUSE_UNCONFIRMED; cause++)
            EACH (group, grouping.groups)
                if ((*group)->result.load.cause == cause &&
                    is_torch((*group)->binaries.at[0]->package) == torch &&
                    !is_covered(&grouping, *group))
                    judge_group(judging, *group, new_runtime);
    arena_free(&grouping.keys);
    if (judging->machine->driver.cuda || machine_was_examined(judging->machine))
        return;
    for (size_t i = 0; i < judging->report->gpus.len; i++)
        note_oldest_driver(judging, container, i);
}

void judge_failure_seen(const struct judging *judging)
{
    const struct failure_seen *seen = judging->world->seen;
    const struct driver *driver = &judging->machine->driver;
    if (!seen || (seen->driver && driver->cuda >= seen->driver))
        return;
    if (seen->last_branch && driver_branch(judging->facts, driver) == seen->last_branch)
        return;
    struct finding *finding = add_finding(judging, FINDING_FAILURE_SEEN, SEVERITY_ERROR);
    finding->code = seen->code;
    if (seen->binary)
        APPEND(judging->arena, finding->binaries, seen->binary);
}
