#include "rules/load/load.h"

#include "facts/arch.h"
#include "facts/jetson.h"

enum { FIRST_MINOR_COMPATIBLE = 11000, FIRST_LAZY_DRIVER = 12020 };

static int machine_error(const struct machine *machine)
{
    const struct host *host = &machine->host;
    if (host->init_error || host->initialised == YES)
        return host->init_error;
    if (host->libcuda_kind == LIBCUDA_ABSENT || host->libcuda.error)
        return 35;
    return host->libcuda_kind == LIBCUDA_STUB ? 34 : machine_visibility_error(machine);
}

struct setting setting_of(const struct facts *facts, const struct machine *machine,
                          const struct gpu *gpu)
{
    const char *loading = machine_env(machine, "CUDA_MODULE_LOADING");
    int cuda = machine->driver.cuda;
    /* A host with no GPU is not where the software is to run. */
    bool runs = machine->platform_given || machine->origin != ORIGIN_PROBED || machine->gpus.len;
    const char *cpu = machine->host.cpu || !gpu ? machine->host.cpu : gpu->product.cpu;
    return (struct setting){
        .facts = facts,
        .cpu = runs ? cpu : NULL,
        .os = machine->os_given ? machine->host.os : OS_UNKNOWN,
        .glibc = runs ? glibc_number(machine->host.glibc) : 0,
        .l4t = machine->host.jetson.field[0],
        .here = machine->origin == ORIGIN_PROBED && !machine->platform_given,
        .cc = gpu ? gpu->product.cc : 0,
        .listed = gpu && gpu->listed,
        .unconfirmed = gpu && gpu->product.unconfirmed,
        .driver = machine->driver,
        .force_jit = machine_forcing_jit(machine),
        .disable_jit = machine_forbidding_jit(machine),
        .eager =
            same(loading, "EAGER") || (!same(loading, "LAZY") && cuda && cuda < FIRST_LAZY_DRIVER),
        .jit_missing = machine->host.jit_present == NO,
        .machine_error = machine_error(machine),
    };
}

struct load load_because(enum cause cause, struct fatbin *fatbin, struct image *image)
{
    static const int errors[CAUSE_NEWER_SASS] = {
        [CAUSE_DRIVER_PREDATES_GPU] = 100, [CAUSE_GPU_DROPPED] = 100,
        [CAUSE_RUNTIME_TOO_NEW] = 35,      [CAUSE_ZSTD] = 200,
        [CAUSE_PTX_TOO_NEW] = 222,         [CAUSE_NO_IMAGE] = 209,
        [CAUSE_NOTHING_TO_LINK] = 500,     [CAUSE_HALF_TO_LINK] = 300,
        [CAUSE_JIT_DISABLED] = 223,        [CAUSE_JIT_MISSING] = 221,
        [CAUSE_PTX_UNRELEASED] = 222,      [CAUSE_PTX_TARGET] = 218,
        [CAUSE_PTX_TOO_OLD] = 218,         [CAUSE_MISLABELLED] = 300,
    };
    if (cause >= CAUSE_NEWER_SASS)
        return (struct load){OUTCOME_UNKNOWN, cause, 0, fatbin, image};
    return (struct load){OUTCOME_FAIL, cause, errors[cause], fatbin, image};
}

void want(const struct setting *setting, struct image *image, enum depth depth)
{
    if (setting->asking && image->wanted < depth)
        image->wanted = (uint8_t)depth;
}

struct load judge_gpu(const struct setting *setting)
{
    const struct arch *arch = arch_of_cc(setting->facts, setting->cc);
    int branch = driver_branch(setting->facts, &setting->driver);
    if (arch && arch->tegra && !setting->listed && !setting->driver.estimated &&
        !jetpack_supports(setting->driver.jetpack, setting->cc)) {
        bool later = jetpack_reaching(setting->facts, setting->cc, 0, setting->driver.l4t);
        return load_because(later ? CAUSE_DRIVER_PREDATES_GPU : CAUSE_GPU_DROPPED, NULL, NULL);
    }
    if (branch && setting->cc && !setting->listed) {
        /* A GPU above the tables is newer than every driver in them. */
        const struct arch *newest = &setting->facts->archs.at[setting->facts->archs.len - 1];
        bool beyond = !arch && setting->cc > newest->target.cc;
        if (branch < (arch ? arch->first_branch : beyond * newest->first_branch))
            return load_because(CAUSE_DRIVER_PREDATES_GPU, NULL, NULL);
        if (arch && arch->last_branch && branch > arch->last_branch && !arch->tegra)
            return load_because(CAUSE_GPU_DROPPED, NULL, NULL);
    }
    if (setting->machine_error)
        return (struct load){OUTCOME_FAIL, CAUSE_MACHINE, setting->machine_error, NULL, NULL};
    return (struct load){0};
}

struct load judge_runtime(const struct setting *setting, int runtime)
{
    const struct driver *driver = &setting->driver;
    if (!driver->cuda || !runtime)
        return (struct load){0};
    bool fits = driver->cuda >= runtime;
    if (!fits && runtime >= FIRST_MINOR_COMPATIBLE &&
        cuda_major(runtime) == cuda_major(driver->cuda)) {
        const struct release *release = release_at_most(setting->facts, runtime);
        struct version floor = driver->windows ? release->windows_floor : release->linux_floor;
        /* Over a kernel module of an earlier branch, the libcuda is a forward-compatibility one.
         * That is past the floor, as is any above the major's first release. */
        bool forward =
            !driver->windows && driver->version.count && driver->version.field[0] < floor.field[0];
        fits =
            forward || driver->cuda % 1000 || version_compare_common(driver->version, floor) >= 0;
    }
    if (fits)
        return (struct load){0};
    bool may_be_newer = driver->estimated && driver->cuda >= setting->facts->releases.at[0].cuda;
    return load_because(may_be_newer ? CAUSE_BEYOND_TABLES : CAUSE_RUNTIME_TOO_NEW, NULL, NULL);
}

static bool among(integers ccs, int cc)
{
    EACH (other, ccs)
        if (*other == cc)
            return true;
    return false;
}

/* Whether the GPU has the instruction set of `target`. */
static bool same_instructions(const struct setting *setting, struct target target)
{
    if (target.cc == setting->cc)
        return true;
    const struct arch *code = arch_of(setting->facts, target);
    const struct arch *gpu = arch_of_cc(setting->facts, setting->cc);
    if (code && among(code->runs_on, setting->cc))
        return true;
    if (target.suffix == SUFFIX_ARCH || (code && code->tegra) || (gpu && gpu->tegra))
        return false;
    return target.cc / 10 == setting->cc / 10 && target.cc < setting->cc;
}

bool sass_fits(const struct setting *setting, struct target target)
{
    if (same_instructions(setting, target))
        return true;
    const struct arch *gpu = arch_of_cc(setting->facts, setting->cc);
    return gpu && gpu->widened_from && setting->driver.cuda >= gpu->widened_from &&
           target.suffix == SUFFIX_NONE && among(gpu->also_runs, target.cc);
}

bool ptx_fits(const struct setting *setting, struct target target)
{
    return target.suffix == SUFFIX_NONE ? target.cc <= setting->cc
                                        : same_instructions(setting, target);
}

/* Rules 1, 2 and 4. */
static struct image *choose(const struct setting *setting, const struct fatbin *fatbin,
                            enum image_kind kind)
{
    struct image *best = NULL;
    EACH (image, fatbin->images) {
        if (image->kind != kind || !(kind == IMAGE_SASS ? sass_fits(setting, image->target)
                                                        : ptx_fits(setting, image->target)))
            continue;
        int order = best ? target_compare(image->target, best->target) : 1;
        bool last_wins = kind == IMAGE_PTX && image->target.cc == setting->cc &&
                         image->target.suffix == SUFFIX_NONE;
        if (order > 0 || (order == 0 && last_wins))
            best = image;
    }
    return best;
}

static bool needs_zstd(const struct setting *setting, const struct image *image)
{
    return image->compression == COMPRESSION_ZSTD && setting->driver.cuda &&
           setting->driver.cuda < setting->facts->first_zstd;
}

static enum cause sass_trouble(const struct setting *setting, const struct binary *binary,
                               struct image *image)
{
    /* Starting to unpack zstd costs a whole block, a hundred times the rest of the walk. */
    if (image->compression != COMPRESSION_ZSTD)
        want(setting, image, DEPTH_START);
    if (needs_zstd(setting, image))
        return CAUSE_ZSTD;
    const struct payload *payload = image->payload;
    if (payload && payload->target.cc != image->target.cc && !sass_fits(setting, payload->target))
        return CAUSE_MISLABELLED;
    int toolkit = payload && payload->toolkit ? payload->toolkit : binary->toolkit;
    if (setting->driver.cuda && cuda_major(toolkit) > cuda_major(setting->driver.cuda))
        return CAUSE_NEWER_SASS;
    const struct arch *gpu = arch_of_cc(setting->facts, setting->cc);
    bool widened = gpu && gpu->widened_from && !same_instructions(setting, image->target);
    return widened && row_unconfirmed(gpu->row, "widened_from") ? CAUSE_UNCONFIRMED : CAUSE_NONE;
}

/* Rules 5 to 7, 16 and 17, in the order in which the driver's errors were seen. */
static enum cause ptx_trouble(const struct setting *setting, const struct binary *binary,
                              struct image *image)
{
    want(setting, image, DEPTH_START);
    if (setting->disable_jit)
        return CAUSE_JIT_DISABLED;
    if (needs_zstd(setting, image))
        return CAUSE_ZSTD;
    if (setting->jit_missing)
        return CAUSE_JIT_MISSING;
    int ptx = image_ptx(image);
    struct estimate limit = driver_ptx(setting->facts, &setting->driver);
    if (limit.value && ptx > limit.value) {
        if (!limit.estimated)
            return CAUSE_PTX_TOO_NEW;
        /* Whatever its number, a driver reads the PTX of its own release. */
        int writer = image->payload ? image->payload->toolkit : binary->toolkit;
        if (!writer || writer > setting->driver.cuda)
            return CAUSE_BEYOND_TABLES;
    }
    if (ptx && !ptx_was_released(setting->facts, ptx))
        return CAUSE_PTX_UNRELEASED;
    struct target target = image->payload ? image->payload->target : image->target;
    if (!ptx_fits(setting, target))
        return CAUSE_PTX_TARGET;
    const struct arch *arch = arch_of(setting->facts, target);
    return ptx && arch && ptx < arch->first_ptx ? CAUSE_PTX_TOO_OLD : CAUSE_NONE;
}

static enum cause why_no_image(const struct setting *setting, const struct binary *binary,
                               const struct fatbin *fatbin)
{
    EACH (image, fatbin->images) {
        if (image->kind == IMAGE_OTHER)
            return CAUSE_UNKNOWN_KIND;
        if (image->kind == IMAGE_LTO && binary->linkage == RUNTIME_AT_LINK &&
            ptx_fits(setting, image->target))
            return CAUSE_NOT_LINKED;
    }
    return CAUSE_NO_IMAGE;
}

struct load judge_fatbin(const struct setting *setting, const struct binary *binary,
                         struct fatbin *fatbin)
{
    bool hide_sass = setting->force_jit && binary->format != FORMAT_CUBIN;
    struct image *image = hide_sass ? NULL : choose(setting, fatbin, IMAGE_SASS);
    if (!image)
        image =
            binary->format == FORMAT_PTX ? fatbin->images.at : choose(setting, fatbin, IMAGE_PTX);
    if (!image)
        return load_because(why_no_image(setting, binary, fatbin), fatbin, NULL);
    bool native = image->kind == IMAGE_SASS;
    enum cause cause = (native ? sass_trouble : ptx_trouble)(setting, binary, image);
    if (cause)
        return load_because(cause, fatbin, image);
    return (struct load){native ? OUTCOME_NATIVE : OUTCOME_JIT, CAUSE_NONE, 0, fatbin, image};
}
