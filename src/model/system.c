#include "model/system.h"

#include <ctype.h>
#include <string.h>

#include "facts/arch.h"
#include "facts/jetson.h"
#include "model/world.h"

static bool set_cuda(struct machine *machine, char *word)
{
    struct version version = version_parse(word);
    machine->system_cuda = same(word, "none") ? NO_SYSTEM_CUDA : cuda_of(version);
    return same(word, "none") || (version.count && version.field[0] > 0 && version.field[0] < 100);
}

/* 3.13t is the free-threaded build. */
static bool set_python(struct machine *machine, char *word)
{
    word = trim(word + (starts_with(word, "python") ? strlen("python") : 0));
    struct version version =
        version_parse(label_printf("%.*s", (int)strlen(word) - ends_with(word, "t"), word).text);
    machine->python = word;
    return version.count > 1 && version.count < 4 && version.field[0] == 3 && strlen(word) < 12;
}

static bool set_glibc(struct machine *machine, char *word)
{
    machine->platform_given = true;
    machine->host.glibc = version_parse(word);
    return machine->host.glibc.count > 1 && machine->host.glibc.field[0] == 2;
}

const char *cpu_named(const char *word)
{
    return !word                                       ? NULL
           : has_word("x86_64 x86-64 amd64 x64", word) ? "x86_64"
           : has_word("aarch64 arm64", word)           ? "aarch64"
                                                       : word;
}

const char *container_mode_named(const char *word)
{
    return has_word("cdi jit-cdi", word) ? "cdi" : has_word("legacy csv", word) ? "legacy" : NULL;
}

static bool set_cpu(struct machine *machine, char *word)
{
    machine->platform_given = true;
    machine->host.cpu = cpu_named(word);
    return has_word("x86_64 aarch64", machine->host.cpu);
}

static bool set_os(struct machine *machine, char *word)
{
    enum host_os os = same(word, "linux")          ? OS_LINUX
                      : has_word("wsl wsl2", word) ? OS_WSL
                      : same(word, "windows")      ? OS_WINDOWS
                                                   : OS_UNKNOWN;
    machine->host.os = os;
    machine->os_given = true;
    machine->host.wsl = tri_of(os == OS_WSL);
    machine->driver.windows |= os >= OS_WSL;
    return os != OS_UNKNOWN;
}

static bool set_container_mode(struct machine *machine, char *word)
{
    machine->host.container_mode = container_mode_named(word);
    return machine->host.container_mode;
}

static const struct {
    const char *name;
    bool (*set)(struct machine *machine, char *word);
    const char *expected;
} options[] = {
    {"cuda", set_cuda, "a CUDA release such as 12.4, or none"},
    {"python-version", set_python, "a version of Python, such as 3.12"},
    {"glibc", set_glibc, "a version of glibc, such as 2.35"},
    {"cpu", set_cpu, "x86_64 or aarch64"},
    {"os", set_os, "linux, wsl or windows"},
    {"container-mode", set_container_mode, "legacy or cdi"},
};

bool is_system_option(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(options); i++)
        if (same(options[i].name, name))
            return true;
    return false;
}

const char *machine_set_system(struct machine *machine, struct arena *arena, const char *name,
                               const char *text)
{
    char *word = trim(arena_strdup(arena, text));
    for (char *at = word; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    for (size_t i = 0; i < COUNT_OF(options); i++)
        if (same(options[i].name, name) && !options[i].set(machine, word))
            return arena_printf(arena, "--%s: \"%s\" is not %s", name, text, options[i].expected);
    return NULL;
}

void machine_keep_system(struct machine *machine, const struct machine *from)
{
    machine->system_cuda = from->system_cuda;
    machine->python = from->python;
    machine->platform_given = from->platform_given;
    machine->host.glibc = from->host.glibc;
    machine->host.cpu = from->host.cpu;
    machine->host.container_mode = from->host.container_mode;
    machine->host.os = from->host.os;
    machine->os_given = from->os_given;
}

/* The processor that every GPU is made with, or NULL. */
static const char *cpu_of_gpus(const struct machine *machine)
{
    const char *cpu = machine->gpus.len ? machine->gpus.at->product.cpu : NULL;
    EACH (gpu, machine->gpus)
        cpu = same(gpu->product.cpu, cpu) ? cpu : NULL;
    return cpu;
}

int machine_tegra(const struct facts *facts, const struct machine *machine)
{
    EACH (gpu, machine->gpus) {
        const struct arch *arch = arch_of_cc(facts, gpu->product.cc);
        if (!arch || !arch->tegra || arch->target.cc != machine->gpus.at->product.cc)
            return 0;
    }
    return machine->gpus.len ? machine->gpus.at->product.cc : 0;
}

void machine_infer_system(struct machine *machine, const struct facts *facts)
{
    struct host *host = &machine->host;
    struct driver *driver = &machine->driver;
    int tegra = machine_tegra(facts, machine);
    if (!host->jetson.count && driver->jetpack)
        host->jetson = driver->l4t;
    if (!host->jetson.count && tegra && driver->cuda && machine->gpus.at->product.name) {
        int major = row_int(jetpack_at_most(facts, tegra, driver->cuda), "l4t");
        host->jetson = version_parse(major ? label_printf("%d", major).text : NULL);
    }
    if (!host->cpu)
        host->cpu = host->jetson.count ? "aarch64" : cpu_of_gpus(machine);
    if (host->jetson.count && !driver->cuda && !machine_was_examined(machine))
        *driver = driver_of_l4t(facts, host->jetson);
    if (!host->glibc.count && driver->jetpack)
        host->glibc = row_version(driver->jetpack, "glibc");
}
