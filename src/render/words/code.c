/* Code that does not load. */
#include "model/installation.h"
#include "render/words/words.h"

enum { KERNELS_SHOWN = 5, FILES_SHOWN = 4, TARGETS_SHOWN = 16, PATHS_SHOWN = 8 };

/* What is said of the subject, which may be several files. */
static const char *predicate(const struct words *words, bool several)
{
    const char *s = several ? "" : "s", *has = several ? "have" : "has";
    struct arena *arena = words->arena;
    struct label driver = driver_label(&words->machine->driver);
    switch (words->finding->result.load.cause) {
    case CAUSE_WRONG_CPU:
    case CAUSE_GLIBC_TOO_OLD:
    case CAUSE_SERVER_ARM:
    case CAUSE_MAYBE_SERVER_ARM:
        return platform_predicate(words, several);
    case CAUSE_RUNTIME_TOO_NEW:
    case CAUSE_ZSTD:
    case CAUSE_PTX_TOO_NEW:
        return arena_printf(arena, "need%s a newer driver than %s", s, driver.text);
    case CAUSE_NO_IMAGE:
    case CAUSE_NOTHING_TO_LINK:
    case CAUSE_HALF_TO_LINK:
        return arena_printf(arena, "%s no code that %s can run", has, the_gpu(words));
    case CAUSE_JIT_DISABLED:
        return arena_printf(arena, "need%s PTX compiled, which is switched off", s);
    case CAUSE_JIT_MISSING:
        return arena_printf(arena, "need%s PTX compiled, but the driver's compiler is missing", s);
    case CAUSE_PTX_UNRELEASED:
    case CAUSE_PTX_TARGET:
    case CAUSE_PTX_TOO_OLD:
        return arena_printf(arena, "%s PTX that does not compile for %s", has, the_gpu(words));
    case CAUSE_MISLABELLED:
        return arena_printf(arena, "%s machine code under the wrong label", has);
    case CAUSE_NEWER_SASS:
        return arena_printf(arena, "may need a newer driver than %s", driver.text);
    default:
        return arena_printf(arena, "cannot be judged for %s", the_gpu(words));
    }
}

static const char *targets_of(struct arena *arena, const struct fatbin *fatbin,
                              enum image_kind kind)
{
    strings targets = {0};
    EACH (image, fatbin->images)
        if (image->kind == kind && targets.len <= TARGETS_SHOWN)
            strings_add_once(arena, &targets, arena_strdup(arena, image_label(image).text));
    return targets.len ? join(arena, targets, " ") : NULL;
}

static void say_what_it_holds(const struct words *words, const struct binary *binary,
                              const struct load *load)
{
    const char *sass = targets_of(words->arena, load->fatbin, IMAGE_SASS),
               *ptx = targets_of(words->arena, load->fatbin, IMAGE_PTX),
               *lto = targets_of(words->arena, load->fatbin, IMAGE_LTO);
    const char *holder = load->outcome == OUTCOME_PARTIAL || load->cause == CAUSE_HALF_TO_LINK
                             ? "one such unit"
                             : "it";
    const char *forcing = machine_forcing_jit(words->machine);
    const struct arch *arch = arch_of_cc(words->facts, words->finding->cc);
    if (binary->assumed && !forcing && binary->toolkit)
        detail(words, "it was built with CUDA %s, and no such build has machine code for %s",
               cuda_label(binary->toolkit).text, sm_label(words->finding->cc).text);
    else if (sass && !binary->assumed)
        detail(words, "%s holds machine code for %s and %s%s", holder, sass,
               ptx ? "PTX for " : "no PTX", ptx ? ptx : "");
    else if (!binary->assumed)
        detail(words, "%s holds %s%s", holder,
               ptx ? "only PTX, for " : "neither machine code nor PTX", ptx ? ptx : "");
    if (forcing && sass)
        detail(words, "%s=1 makes the driver ignore machine code", forcing);
    else if (sass && arch && arch->tegra)
        detail(words, "a Tegra GPU needs machine code for exactly %s",
               sm_label(words->finding->cc).text);
    else if (sass)
        detail(words, "machine code runs only on its own or a later GPU of the same major version");
    if (ptx)
        detail(words, "PTX compiles only for its own or a later GPU; with an a or f suffix, only "
                      "for that GPU or family");
    if (lto)
        detail(words, "its LTO-IR (%s) is input for a linker; the driver does not load it", lto);
    if (load->cause == CAUSE_HALF_TO_LINK)
        detail(
            words,
            "the driver would link its relocatable units from PTX, but not all have any that fits");
}

static void say_why_jit(const struct words *words, const struct binary *binary,
                        const struct image *image)
{
    struct label target = image_label(image);
    const char *forcing = machine_forcing_jit(words->machine);
    if (binary->format == FORMAT_PTX)
        detail(words, "it is PTX for %s, which the driver must compile", target.text);
    else if (forcing)
        detail(words, "%s=1 makes the driver compile its %s PTX", forcing, target.text);
    else
        detail(words, "it holds no machine code for %s, so the driver must compile its %s PTX",
               sm_label(words->finding->cc).text, target.text);
}

static void say_ptx_versions(const struct words *words, int ptx)
{
    const struct driver *driver = &words->machine->driver;
    struct estimate cuda = cuda_for_ptx(words->facts, ptx),
                    limit = driver_ptx(words->facts, driver);
    detail(words, "that PTX is ISA %s (CUDA %s%s); this driver reads %s %s (CUDA %s)",
           ptx_label(ptx).text, cuda_label(cuda.value).text, cuda.estimated ? ", estimated" : "",
           limit.estimated ? "at least" : "up to", ptx_label(limit.value).text,
           cuda_label(driver->cuda).text);
}

static void say_runtime(const struct words *words, const struct binary *binary)
{
    static const char *const how[] = {[RUNTIME_SHARED] = "it needs",
                                      [RUNTIME_STATIC] = "it has linked into it",
                                      [RUNTIME_AT_LINK] = "it will be linked with"};
    const struct driver *driver = &words->machine->driver;
    int major = cuda_major(binary->runtime);
    bool whole_major = (binary->linkage == RUNTIME_SHARED || binary->assumed) && major >= 11;
    detail(words, "%s the CUDA %s runtime; this driver supports CUDA %s",
           how[binary->size ? binary->linkage : RUNTIME_SHARED],
           whole_major ? label_printf("%d", major).text : cuda_label(binary->runtime).text,
           cuda_label(driver->cuda).text);
    const struct release *release = release_at_most(words->facts, binary->runtime);
    if (release && release->linux_floor.count && cuda_major(release->cuda) == major &&
        !words->machine->host.jetson.count)
        detail(words, "CUDA %d programs run on driver %s or later", major,
               (driver->windows ? &release->windows_floor : &release->linux_floor)->text);
}

static void say_invalid(const struct words *words, enum cause cause, const struct image *image)
{
    struct target target = image->payload ? image->payload->target : image->target;
    struct label ptx = ptx_label(image_ptx(image)), name = target_label("sm_", target);
    if (cause == CAUSE_PTX_UNRELEASED)
        detail(words, "it says .version %s, which no CUDA release has", ptx.text);
    else if (cause == CAUSE_PTX_TARGET)
        detail(words, "it says .target %s, which %s cannot run", name.text,
               sm_label(words->finding->cc).text);
    else if (cause == CAUSE_PTX_TOO_OLD)
        detail(words, "it says .version %s, but its target %s needs %s", ptx.text, name.text,
               ptx_label(arch_of(words->facts, target)->first_ptx).text);
    else
        detail(words, "the entry labelled %s holds code for %s, and the driver tries no other",
               image_label(image).text, name.text);
}

static void say_cause(const struct words *words, const struct binary *binary,
                      const struct load *load)
{
    const struct image *image = load->image;
    if (image && image->kind == IMAGE_PTX)
        say_why_jit(words, binary, image);
    switch (load->cause) {
    case CAUSE_WRONG_CPU:
    case CAUSE_GLIBC_TOO_OLD:
    case CAUSE_SERVER_ARM:
    case CAUSE_MAYBE_SERVER_ARM:
        say_platform(words);
        break;
    case CAUSE_RUNTIME_TOO_NEW:
        say_runtime(words, binary);
        break;
    case CAUSE_ZSTD:
        if (image)
            detail(words,
                   "its %s entry is compressed with zstd, which drivers read from CUDA %s on",
                   image_label(image).text, cuda_label(words->facts->first_zstd).text);
        break;
    case CAUSE_PTX_TOO_NEW:
        if (image)
            say_ptx_versions(words, image_ptx(image));
        break;
    case CAUSE_NO_IMAGE:
    case CAUSE_NOTHING_TO_LINK:
    case CAUSE_HALF_TO_LINK:
        say_what_it_holds(words, binary, load);
        break;
    case CAUSE_JIT_DISABLED:
        detail(words, "%s=1 forbids that, unless the JIT cache holds the result",
               machine_forbidding_jit(words->machine));
        break;
    case CAUSE_JIT_MISSING:
        detail(words,
               "libnvidia-ptxjitcompiler.so.1 is not on the library path, or cannot be loaded");
        advise_root(words, NULL, "install libnvidia-ptxjitcompiler beside libcuda");
        break;
    case CAUSE_PTX_UNRELEASED:
    case CAUSE_PTX_TARGET:
    case CAUSE_PTX_TOO_OLD:
    case CAUSE_MISLABELLED:
        if (image)
            say_invalid(words, load->cause, image);
        break;
    case CAUSE_NEWER_SASS:
        detail(words,
               "its machine code is from CUDA %s; NVIDIA promises it only on drivers of CUDA %d or "
               "later",
               cuda_label(binary->toolkit).text, cuda_major(binary->toolkit));
        break;
    case CAUSE_BEYOND_TABLES:
        if (image)
            say_ptx_versions(words, image_ptx(image));
        detail(words, "the driver is newer than cuvet's tables of %s; see cuvet audit",
               facts_date(words->facts));
        break;
    case CAUSE_UNKNOWN_KIND:
        detail(words,
               "no SASS or PTX fits, but it also holds entries of a kind that cuvet does not know");
        break;
    case CAUSE_NOT_LINKED:
        detail(words,
               "its LTO-IR becomes machine code only when it is linked; check what the link makes");
        break;
    case CAUSE_UNKNOWN_GPU:
        detail(words, "the GPU's compute capability is not known; name it with --gpu");
        break;
    default:
        detail(words, "the answer would rest on a value that cuvet's tables mark as unconfirmed");
    }
}

static void say_extent(const struct words *words, const struct result *result)
{
    strings kernels = words->finding->names;
    if (result->load.outcome == OUTCOME_PARTIAL)
        detail(words, "%zu of its %zu units will fail%s%s%s", result->failing, result->units,
               kernels.len ? ": " : "", join_some(words->arena, kernels, KERNELS_SHOWN),
               kernels.len >= MOST_KERNELS_NAMED ? " at least" : "");
    else if (result->spreads)
        detail(words, "that unit is loaded as the runtime starts, so every CUDA call fails");
    else if (result->failing && result->failing < result->units)
        detail(words, "only %zu of its %zu units load, and not those that every GPU needs",
               result->units - result->failing, result->units);
}

/* In an environment, what fails is named by package; NULL where a file says more. */
static const char *failing_packages(const struct words *words, size_t *count)
{
    const struct finding *finding = words->finding;
    strings own = {0}, nvidias = {0};
    if (!finding->world->environment || finding->result.optional ||
        finding->result.load.outcome == OUTCOME_PARTIAL)
        return NULL;
    EACH (binary, finding->binaries) {
        const struct package *package = (*binary)->package;
        if (!package || (*binary)->assumed)
            return NULL;
        strings_add_once(words->arena, is_vendor_package(words->facts, package) ? &nvidias : &own,
                         package_title(words->arena, package));
    }
    *count = own.len ? own.len : nvidias.len;
    return join_some(words->arena, own.len ? own : nvidias, FILES_SHOWN);
}

void word_code_fails(const struct words *words)
{
    static const char *const spares[] = {
        [SPARE_OTHER_RELEASE] = "a build of it for another CUDA release lies beside it, and works",
        [SPARE_ON_DEMAND] = "frameworks link it, but call it only on the GPUs that it supports",
        [SPARE_OTHER_GPUS] =
            "the rest of its package runs here; only what is specialised for other GPUs fails",
        [SPARE_NOT_CHOSEN] = "its package loads only the build for torch's CUDA release",
        [SPARE_UNASKED] = "its package loads it only for a feature that a program has to ask for",
        [SPARE_FALLBACK] =
            "on this GPU its package takes it only for jobs that its usual kernels cannot do",
        [SPARE_LEFTOVER] = "nothing else in the environment uses that CUDA major",
        [SPARE_DATA] = "it is data that its package links, compiles or loads only where it fits",
        [SPARE_FEW_KERNELS] = "NVIDIA's libraries call only the kernels that fit the GPU",
        [SPARE_OTHER_PLATFORM] =
            "this machine would take the build for its own platform, which is here too",
        [SPARE_UNLOADED] = "no program loads it: it is input for a linker, or data for a test",
    };
    const struct result *result = &words->finding->result;
    binary_list files = words->finding->binaries, others = {files.at + 1, files.len - 1, 0};
    bool partial = result->load.outcome == OUTCOME_PARTIAL;
    size_t count = 0;
    const char *packages = failing_packages(words, &count);
    if (packages) {
        claim(words, "%s %s", packages, predicate(words, count > 1));
        detail(words, "in %s%s:", binary_short_path(files.at[0]),
               others.len ? arena_printf(words->arena, ", and likewise in %zu more file%s",
                                         others.len, plural(others.len))
                          : "");
        others.len = 0;
    } else {
        claim(words, "%s%s%s %s", partial ? "part of " : "", binary_short_path(files.at[0]),
              others.len ? arena_printf(words->arena, " and %zu more", others.len) : "",
              predicate(words, others.len && !partial));
    }
    say_extent(words, result);
    say_cause(words, files.at[0], &result->load);
    if (others.len)
        detail(words, "likewise: %s", some_files(words->arena, others, FILES_SHOWN));
    if (result->optional)
        detail(words, "%s", spares[result->optional]);
}

void word_built_fails(const struct words *words)
{
    const struct finding *finding = words->finding;
    (finding->result.load.cause <= CAUSE_GPU_DROPPED ? word_gpu_unsupported
                                                     : word_code_fails)(words);
    if (finding->compile && finding->compile->own_targets)
        detail(words, "its setup.py chooses these targets");
    else if (finding->dialect)
        detail(words, "its targets come from %s", dialect_variable(finding->dialect));
    if (finding->target.cc)
        detail(words, "no target is given, so nvcc takes its default, %s",
               sm_label(finding->target.cc).text);
}

static const char no_driver_given[] = "no driver was given; add --driver to judge one";

void word_oldest_driver(const struct words *words)
{
    const struct driver *driver = words->finding->driver;
    claim(words, "on %s this needs driver %s (CUDA %s) or later", the_gpu(words),
          driver_label(driver).text, cuda_label(driver->cuda).text);
    detail(words, no_driver_given);
}

void word_no_driver_runs(const struct words *words)
{
    claim(words, "no driver in cuvet's tables both supports %s and runs this", the_gpu(words));
    detail(words, no_driver_given);
}

void word_not_native(const struct words *words)
{
    const struct finding *finding = words->finding;
    const struct load *load = &finding->result.load;
    claim(words, "%s lack%s machine code for %s, and native code is required",
          some_files(words->arena, finding->binaries, 3), finding->binaries.len == 1 ? "s" : "",
          the_gpu(words));
    if (load->outcome == OUTCOME_PARTIAL)
        detail(words, "some kernels cannot run at all");
    else
        detail(
            words, "it would run, once the driver has %s at the first start",
            load->image && load->image->kind == IMAGE_PTX
                ? arena_printf(words->arena, "compiled its %s PTX", image_label(load->image).text)
                : "linked its relocatable code");
}

void word_native_for_no_gpu(const struct words *words)
{
    claim(words, "native code is required, but for no GPU; name one with --gpu");
}

void word_no_gpu_code(const struct words *words)
{
    claim(words, "there is no GPU code in %s",
          join_some(words->arena, words->finding->names, PATHS_SHOWN));
}
