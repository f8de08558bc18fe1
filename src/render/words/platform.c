/* Host code for another processor, another C library, or Arm servers. */
#include "render/words/words.h"

static const struct binary *newest_glibc(binary_list binaries)
{
    const struct binary *newest = binaries.at[0];
    EACH (binary, binaries)
        newest = (*binary)->glibc > newest->glibc ? *binary : newest;
    return newest;
}

/* Its processor fits, so it is the system that does not. */
static bool is_for_other_system(const struct finding *finding)
{
    return !finding->value || same(finding->binaries.at[0]->cpu, finding->value);
}

static const char *system_name(bool windows)
{
    return windows ? "Windows" : "Linux";
}

const char *platform_predicate(const struct words *words, bool several)
{
    const struct finding *finding = words->finding;
    const char *is = several ? "are" : "is";
    switch (finding->result.load.cause) {
    case CAUSE_WRONG_CPU:
        if (is_for_other_system(finding))
            return arena_printf(words->arena, "%s built for %s, not for %s", is,
                                system_name(finding->binaries.at[0]->windows),
                                system_name(!finding->binaries.at[0]->windows));
        return arena_printf(words->arena, "%s built for %s, not for %s", is,
                            finding->binaries.at[0]->cpu, finding->value);
    case CAUSE_GLIBC_TOO_OLD:
        return arena_printf(words->arena, "need%s a newer C library than glibc %s",
                            several ? "" : "s", finding->version.text);
    case CAUSE_SERVER_ARM:
        return arena_printf(words->arena, "%s built for Arm servers, not for a Jetson", is);
    default:
        return "may be built for Arm servers, not for a Jetson";
    }
}

static void say_processor(const struct words *words)
{
    const struct finding *finding = words->finding;
    if (finding->gpu && finding->gpu->product.cpu)
        detail(words, "%s comes only with %s cores", the_gpu(words), finding->value);
}

static void say_wrong_cpu(const struct words *words)
{
    const struct finding *finding = words->finding;
    const struct binary *binary = finding->binaries.at[0];
    if (!is_for_other_system(finding))
        say_processor(words);
    if (finding->result.optional)
        return;
    if (is_for_other_system(finding))
        advise(words, NULL, "take or make its build for %s%s", system_name(!binary->windows),
               binary->windows ? "" : ", or run it in WSL 2");
    else if (binary->packed && !binary->container)
        advise(words, NULL, "take or make its build for %s", finding->value);
    else if (binary->package && !binary->package->source)
        advise(words, NULL, "make the environment again on an %s machine", finding->value);
    else
        advise(words, NULL, "build it again for %s", finding->value);
}

static void say_glibc(const struct words *words)
{
    const struct binary *binary = newest_glibc(words->finding->binaries);
    detail(words, "%s needs glibc 2.%d", binary_short_path(binary), binary->glibc % 100);
    if (words->finding->result.optional)
        return;
    if (!binary->packed)
        foresee(words, "\"version `GLIBC_2.%d' not found\"", binary->glibc % 100);
    advise(words, NULL, "build it on a system with glibc %s or earlier, or run it in a container",
           words->finding->version.text);
}

void say_platform(const struct words *words)
{
    enum cause cause = words->finding->result.load.cause;
    if (cause == CAUSE_WRONG_CPU) {
        say_wrong_cpu(words);
    } else if (cause == CAUSE_GLIBC_TOO_OLD) {
        say_glibc(words);
    } else {
        detail(words, "before JetPack 7, a Jetson's CUDA is not that of Arm servers (SBSA)");
        if (cause == CAUSE_MAYBE_SERVER_ARM)
            detail(words, "it is a published wheel with no machine code for any Tegra GPU");
        if (!words->finding->result.optional)
            advise(words, NULL, "use JetPack's own libraries, and builds that are made for it");
    }
}

void word_image_wrong_cpu(const struct words *words)
{
    const struct finding *finding = words->finding;
    claim(words, "%s is an image for %s, not for %s", finding->container->path,
          finding->container->cpu, finding->value);
    say_processor(words);
    foresee(words, "\"exec format error\"");
    advise(words, NULL, "pull or build the image for linux/%s",
           same(finding->value, "aarch64")  ? "arm64"
           : same(finding->value, "x86_64") ? "amd64"
                                            : finding->value);
}

void word_cpu_lost(const struct words *words)
{
    const struct finding *finding = words->finding;
    claim(words, "the new release no longer runs on %s", finding->value);
    detail(words, "it is built for %s",
           join_some(words->arena, finding->names, finding->names.len));
    advise(words, NULL, "build it for %s too, or compare two builds for one processor",
           finding->value);
}
