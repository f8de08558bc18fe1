#include "rules/load/platform.h"

#include <string.h>

#include "base/path.h"
#include "facts/jetson.h"
#include "facts/library.h"

bool cpu_fits(const char *built_for, const char *cpu)
{
    return !built_for || !cpu || same(built_for, cpu) ||
           (same(built_for, "i386") && same(cpu, "x86_64"));
}

/* Only what was named counts, or is in a wheel for one platform: a package may carry tools for
 * other systems, and Windows runs Linux images, as WSL does Windows programs. */
static bool system_fits(enum host_os os, const struct binary *binary)
{
    const char *wheel =
        binary->packed && !binary->container ? strstr(binary->path, ".whl!/") : NULL;
    if (!os || !binary->cpu ||
        (wheel ? strstr(binary->path, "-any.whl!/") != NULL : !binary->named))
        return true;
    return binary->windows ? os == OS_WINDOWS || (os == OS_WSL && !wheel) : os != OS_WINDOWS;
}

static bool has_tegra_code(const struct facts *facts, const struct binary *binary)
{
    EACH (fatbin, binary->fatbins)
        EACH (image, fatbin->images)
            if (is_early_tegra(facts, image->target.cc))
                return true;
    return false;
}

/* Up to CUDA 12, NVIDIA builds its libraries once for Arm servers (SBSA) and once for Jetsons. Only
 * the first are on PyPI, and only the second have machine code for a Tegra. */
static enum cause jetson_misfit(const struct setting *setting, const struct binary *binary)
{
    const struct package *package = binary->package;
    if (!setting->l4t || setting->l4t >= FIRST_UNIFIED_L4T || !same(binary->cpu, "aarch64") ||
        !binary->fatbins.len || binary->assumed)
        return CAUSE_NONE;
    if (strstr(binary->path, "/targets/sbsa-linux/"))
        return CAUSE_SERVER_ARM;
    if (has_tegra_code(setting->facts, binary))
        return CAUSE_NONE;
    if (bundled_library_of(setting->facts, path_name(binary->path)))
        return CAUSE_SERVER_ARM;
    return package && package->prebuilt ? CAUSE_MAYBE_SERVER_ARM : CAUSE_NONE;
}

enum cause platform_misfit(const struct setting *setting, const struct binary *binary)
{
    if (!cpu_fits(binary->cpu, setting->cpu) || !system_fits(setting->os, binary))
        return CAUSE_WRONG_CPU;
    /* An image has a C library of its own. */
    if (setting->glibc && binary->glibc > setting->glibc && !binary->container &&
        (binary->packed || !setting->here))
        return CAUSE_GLIBC_TOO_OLD;
    return jetson_misfit(setting, binary);
}

static bool is_misfit(const struct file_report *file, size_t gpu)
{
    return gpu < file->results.len && cause_is_platform(file->results.at[gpu].load.cause);
}

/* Equal for the builds of one thing: the wheels of a package, or else files of one name. */
static const char *counterpart_key(struct arena *arena, const struct binary *binary)
{
    const char *name = path_name(binary->path);
    if (binary->package)
        return binary->package->name;
    /* An extension's name has its platform after the first dot. */
    return arena_printf(arena, "/%.*s", (int)strcspn(name, "."), name);
}

bool image_has_counterpart(const struct world *world, const struct container *container,
                           const char *cpu)
{
    EACH (other, world->containers)
        if ((*other)->cpu && cpu_fits((*other)->cpu, cpu) &&
            same((*other)->archive, container->archive))
            return true;
    return false;
}

void mark_other_platforms(struct report *report, size_t gpu)
{
    struct arena *arena = report->arena;
    const struct world *world = report->world;
    struct setting setting = setting_of(world->facts, world->machine, report->gpus.at[gpu]);
    const char *cpu = setting.cpu;
    struct map too_new = {0}, fitting = {0}, for_its_cpu = {0};
    bool any = false;
    EACH (file, report->files) {
        any |= is_misfit(file, gpu);
        /* One file that needs a later C library spoils its wheel. */
        if (is_misfit(file, gpu) && file->results.at[gpu].load.cause != CAUSE_WRONG_CPU &&
            file->binary->package)
            map_add(&too_new, arena, label_printf("%p", (const void *)file->binary->package).text);
    }
    EACH (file, report->files) {
        if (!any || !file->binary->cpu || !file->results.len || !cpu_fits(file->binary->cpu, cpu) ||
            !system_fits(setting.os, file->binary))
            continue;
        map_add(&for_its_cpu, arena, counterpart_key(arena, file->binary));
        if (!is_misfit(file, gpu) &&
            !map_get(&too_new, label_printf("%p", (const void *)file->binary->package).text))
            map_add(&fitting, arena, counterpart_key(arena, file->binary));
    }
    EACH (file, report->files) {
        const struct container *container = file->binary->container;
        if (!is_misfit(file, gpu))
            continue;
        /* Toolkits and profilers bring tools for other targets into an image. */
        bool other_cpu = file->results.at[gpu].load.cause == CAUSE_WRONG_CPU;
        bool spare = container && container->cpu && other_cpu
                         ? image_has_counterpart(world, container, cpu)
                         : map_get(other_cpu ? &for_its_cpu : &fitting,
                                   counterpart_key(arena, file->binary)) != NULL;
        if (spare)
            file->results.at[gpu].optional = SPARE_OTHER_PLATFORM;
    }
}

static bool is_foreign(const struct world *world, const struct file_report *file)
{
    if (file->binary->container != world->inside && !file->binary->error)
        return true;
    bool foreign = file->results.len;
    for (size_t gpu = 0; gpu < file->results.len; gpu++)
        foreign &= is_misfit(file, gpu) && (file->results.at[gpu].optional ||
                                            file->results.at[gpu].load.cause == CAUSE_WRONG_CPU);
    return foreign;
}

const struct world *world_of_platform(const struct judging *judging)
{
    binary_list kept = {0};
    bool any = false;
    EACH (file, judging->report->files)
        any |= is_foreign(judging->world, file);
    if (!any)
        return judging->world;
    EACH (file, judging->report->files)
        if (!is_foreign(judging->world, file))
            APPEND(judging->arena, kept, file->binary);
    struct world *world = arena_copy(judging->arena, judging->world, sizeof *world);
    world->binaries = kept;
    return world;
}
