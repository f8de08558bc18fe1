/* Other flags, targets, host compilers and toolkits for a build. */
#include <string.h>

#include "rules/load/targets.h"
#include "rules/toolchain/tree.h"
#include "solve/propose.h"

/* What conda-forge and the distributions have. */
enum { OLDEST_GCC = 7, NEWEST_GCC = 16 };

static struct change *propose_flags(struct proposals *proposals, enum change_kind kind,
                                    const char *without, const char *with)
{
    struct change *change = propose(proposals, kind, 0);
    change->name = without;
    change->value = with;
    return change;
}

integers proposed_ccs(const struct proposals *proposals)
{
    integers ccs = {0};
    for (size_t i = 0; i < proposals->solver->node_count; i++)
        EACH (gpu, proposals->state->nodes[i]->gpus)
            APPEND(proposals->arena, ccs, (*gpu)->product.cc);
    return ccs;
}

/* The targets for the machine's GPUs. With none known, those that were asked for: the sound ones
 * as they are, and the nearest to the others. */
static void propose_targets(struct proposals *proposals, enum dialect dialect)
{
    struct arena *arena = proposals->arena;
    struct judging judging = judging_of(arena, proposals->world, NULL);
    struct compilation compilation = compilation_of(&judging, proposals->world->toolchain);
    gpu_list gpus = judging.report->gpus;
    integers ccs = proposed_ccs(proposals);
    gencodes kept = {0};
    if (compilation.toolchain->tree)
        return;
    EACH (image, compilation.requests[dialect].images) {
        if (gpus.len)
            break;
        if (image->kind != IMAGE_LTO && can_make(&compilation, image))
            add_gencode_once(arena, &kept, *image);
        else
            APPEND(arena, ccs, image->code.cc);
    }
    struct target_choice choice =
        choose_targets(proposals->facts, arena, &compilation.toolchain->toolkit, ccs, true);
    EACH (image, choice.images)
        add_gencode_once(arena, &kept, *image);
    if (!kept.len && (gpus.len || dialect || proposals->finding->kind != FINDING_UNTARGETABLE))
        return;
    struct change *change = propose(proposals, CHANGE_TARGETS, 0);
    change->dialect = dialect;
    change->images = kept;
    change->ptx_only = choice.ptx_only.len;
    change->drops_targets = choice.unreached.len;
}

static void propose_for_option(struct proposals *proposals, const struct nvcc_option *option)
{
    if (proposals->world->toolchain->tree)
        return;
    if (same(option->name, "--gpu-architecture"))
        propose_targets(proposals, DIALECT_NVCC);
    else if (same(option->name, "--std"))
        propose_flags(
            proposals, CHANGE_FLAGS, option->name,
            arena_printf(proposals->arena, "-std=c%s",
                         starts_with(option->value, "gnu++") ? option->value + 3 : "++17"));
    else
        propose_flags(proposals, CHANGE_FLAGS, option->name, "");
}

static void propose_hazard_flags(struct proposals *proposals)
{
    const struct toolchain *toolchain = proposals->world->toolchain;
    struct nvcc_line line = nvcc_parse(proposals->facts, proposals->arena, toolchain->flags);
    struct version edition = toolkit_edition(proposals->facts, toolchain->toolkit.version);
    strings tried = {0};
    EACH_ROW (row, proposals->facts, "host-hazards") {
        const char *remedy = row_text(row, "remedy");
        /* Each would have a tree's sources gone through again. */
        bool foreign = toolchain->tree && !range_holds(range_parse(row_text(row, "cuda")), edition);
        if (!remedy || foreign || strings_have(tried, remedy))
            continue;
        APPEND(proposals->arena, tried, remedy);
        propose_flags(proposals, row_text(row, "remedy_catch") ? CHANGE_RISKY_FLAGS : CHANGE_FLAGS,
                      strstr(remedy, "-std") && nvcc_has(&line, "--std") ? "--std" : "", remedy)
            ->row = row;
    }
}

/* The newest first. Packages hold a series' late releases. */
static void propose_gcc(struct proposals *proposals, enum change_kind kind, struct version glibc)
{
    const struct toolchain *toolchain = proposals->world->toolchain;
    struct toolchain with_gcc = *toolchain;
    with_gcc.host.kind = COMPILER_GCC;
    struct version most = host_bounds(proposals->facts, &with_gcc).most;
    /* Within the toolkit's bound, so that it needs no flag to be let through. */
    for (int major = most.count && most.field[0] < NEWEST_GCC ? most.field[0] : NEWEST_GCC;
         major >= OLDEST_GCC; major--)
        propose(proposals, kind, NEWEST_GCC - major)->compiler =
            (struct compiler){.kind = COMPILER_GCC,
                              .version = version_parse(label_printf("%d.4", major).text),
                              .glibc = glibc,
                              .cpu = toolchain->host.cpu,
                              .found_by = toolchain->host.found_by};
}

static void propose_compilers(struct proposals *proposals)
{
    const struct toolchain *toolchain = proposals->world->toolchain;
    const struct compiler *host = &toolchain->host;
    const char *distro = proposals->world->machine->host.distro;
    EACH (compiler, toolchain->compilers) {
        int rank = 0;
        EACH (other, toolchain->compilers)
            rank += other->kind == compiler->kind
                        ? version_compare(other->version, compiler->version) > 0
                        : other->kind < compiler->kind;
        struct change *change = propose(proposals, CHANGE_INSTALLED_COMPILER, rank < 9 ? rank : 9);
        change->compiler = *compiler;
        change->compiler.found_by = host->found_by;
    }
    if (host->kind != COMPILER_MSVC) {
        propose_gcc(proposals, CHANGE_COMPILER, version_parse(CONDA_GLIBC));
        if (!distro || has_word("debian ubuntu linuxmint pop", distro))
            propose_gcc(proposals, CHANGE_SYSTEM_COMPILER, host->glibc);
        return;
    }
    /* Visual Studio 2022's toolsets end at 14.44, and 2026's begin at 14.50. */
    for (int minor = host->version.field[1] - 1; minor >= 10; minor--) {
        if (minor > 44 && minor < 50)
            continue;
        struct change *change = propose(proposals, CHANGE_COMPILER, host->version.field[1] - minor);
        change->compiler = *host;
        change->compiler.version = msvc_version(1900 + minor);
    }
}

/* With no host compiler known, the rules would not see it. */
static bool may_fail_extensions(const struct proposals *proposals, int cuda)
{
    const struct toolchain *toolchain = proposals->world->toolchain;
    struct version torch = version_parse(cuda_label(toolchain->releases[API_TORCH]).text);
    if (toolchain->host.version.count || !toolchain->releases[API_TORCH])
        return false;
    EACH_ROW (row, proposals->facts, "host-hazards")
        if (row_text(row, "torch") && range_holds(range_parse(row_text(row, "torch")), torch) &&
            range_holds(range_parse(row_text(row, "cuda")), version_parse(cuda_label(cuda).text)))
            return true;
    return false;
}

/* Following a large tree again takes long, so the tables are asked first. */
static bool is_futile_for_tree(const struct proposals *proposals, int cuda)
{
    const struct finding *finding = proposals->finding;
    const struct source_fault *fault =
        finding->kind == FINDING_SOURCE_FAULT ? finding->fault : NULL;
    int present = cuda_of(proposals->world->toolchain->toolkit.version);
    if (cuda < FIRST_MEASURED_TOOLKIT)
        return true;
    /* What has gone does not come back. */
    if (fault && fault->kind == FAULT_ABSENT && fault->api && fault->api->library == API_CUDA)
        return fault->span.removed && present >= fault->span.removed && cuda >= present;
    return finding->kind == FINDING_UNTARGETABLE && cuda >= present &&
           same(finding->code, "arch-dropped-by-toolkit");
}

static void propose_release(struct proposals *proposals, int cuda, int *rank)
{
    const struct toolchain *toolchain = proposals->world->toolchain;
    int present = cuda_of(toolchain->toolkit.version);
    if ((toolchain->tree && is_futile_for_tree(proposals, cuda)) ||
        may_fail_extensions(proposals, cuda))
        return;
    struct change *change = propose(proposals, CHANGE_TOOLKIT, (*rank)++);
    change->toolkit = toolkit_of_release(cuda);
    /* A PyTorch that nobody named is taken to fit the toolkit at hand, and so no other major. */
    change->assumed = toolchain->tree && present && !toolchain->torch_cuda &&
                      cuda_major(cuda) != cuda_major(present) &&
                      tree_outcome_of(proposals->arena, proposals->world)->courses[0]->for_torch;
}

/* Upwards from the one at hand, then downwards; for PyTorch, from its own; with none at hand,
 * downwards from the driver's. */
static void propose_toolkits(struct proposals *proposals)
{
    const struct facts *facts = proposals->facts;
    const struct toolchain *toolchain = proposals->world->toolchain;
    int cuda = cuda_of(toolchain->toolkit.version), driver = proposals->world->machine->driver.cuda,
        rank = 0;
    int from =
        toolchain->torch_cuda && (proposals->finding->kind == FINDING_TORCH_MISMATCH || !cuda)
            ? toolchain->torch_cuda
            : cuda;
    EACH (toolkit, toolchain->installed.all)
        if ((*toolkit)->version.count && !same((*toolkit)->bin, toolchain->toolkit.bin))
            propose(proposals, CHANGE_INSTALLED_TOOLKIT, 0)->toolkit = **toolkit;
    EACH (release, facts->releases)
        if (release->has_toolkit && from && release->cuda >= from)
            propose_release(proposals, release->cuda, &rank);
    for (size_t i = facts->releases.len; i-- > 0;) {
        const struct release *release = &facts->releases.at[i];
        if (release->has_toolkit &&
            (from ? release->cuda < from : !driver || release->cuda <= driver))
            propose_release(proposals, release->cuda, &rank);
    }
}

void propose_toolchains(struct proposals *proposals)
{
    const struct finding *finding = proposals->finding;
    const struct toolchain *toolchain = proposals->world->toolchain;
    if (!toolchain || finding->package || (finding->doubt && finding_topic(finding) != TOPIC_HOST))
        return;
    switch (finding->kind) {
    case FINDING_HOST_OPTION:
        propose_flags(proposals, CHANGE_FLAGS, "", "-forward-unknown-to-host-compiler");
        return;
    case FINDING_HOST_IGNORED:
        propose_flags(proposals, CHANGE_FLAGS, "",
                      arena_printf(proposals->arena, "-ccbin %s",
                                   shell_word(proposals->arena, toolchain->host.path)));
        return;
    case FINDING_TARGETS_MISSPELT:
    case FINDING_BAD_PAIR:
        propose_targets(proposals, finding->dialect);
        return;
    case FINDING_OPTION_TOO_NEW:
    case FINDING_OPTION_VALUE:
        propose_for_option(proposals, finding->option);
        break;
    case FINDING_UNTARGETABLE:
    case FINDING_BUILT_FAILS:
        propose_targets(proposals, finding->dialect);
        if (finding->result.load.cause == CAUSE_ZSTD)
            propose_flags(proposals, CHANGE_FLAGS, "--compress-mode", "--compress-mode=speed");
        break;
    case FINDING_NO_NVCC:
    case FINDING_SOURCE_FAULT:
    case FINDING_TARGET_TOO_LOW:
    case FINDING_TORCH_MISMATCH:
        break;
    default:
        if (finding_topic(finding) != TOPIC_HOST && finding_topic(finding) != TOPIC_PARTS)
            return;
    }
    if (finding_topic(finding) == TOPIC_HOST) {
        propose_compilers(proposals);
        /* Taking the standard away would silence a compiler that is too old for it, and mend
         * nothing. */
        if (!same(finding->code, "host-compiler-too-old"))
            propose_hazard_flags(proposals);
    }
    propose_toolkits(proposals);
}
