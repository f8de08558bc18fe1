/* The files that describe a host and a toolkit. Form feeds divide an input into those of `paths`,
 * which are written under a temporary root. Nothing there is run. */
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>

#include "fuzz.h"
#include "os/linux/files.h"
#include "os/linux/ldcache.h"
#include "os/linux/system.h"
#include "os/linux/toolkit.h"

static const char *const paths[] = {
    "proc/sys/kernel/osrelease",
    "proc/driver/nvidia/version",
    "sys/module/nvidia/version",
    "sys/bus/pci/devices/0/vendor",
    "sys/bus/pci/devices/0/class",
    "sys/bus/pci/devices/0/device",
    "sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c",
    "lib/modules/6.8/modules.dep",
    "etc/os-release",
    "etc/nv_tegra_release",
    "etc/nvidia-container-runtime/config.toml",
    "cuda/bin/nvcc",
    "cuda/version.json",
    "cuda/version.txt",
    "cuda/include/cuda_runtime_api.h",
    "cuda/include/crt/host_config.h",
    "cuda/include/crt/math_functions.h",
    "etc/ld.so.cache", /* takes the rest, form feeds and all */
};
static int files[COUNT_OF(paths)];
static char root[PATH_MAX];

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status;
    (void)type;
    (void)place;
    return remove(path);
}

static void remove_root(void)
{
    nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static void make_root(struct arena *arena)
{
    const char *folder = getenv("TMPDIR");
    snprintf(root, sizeof root, "%s/cuvet-fuzz-XXXXXX", folder && *folder ? folder : "/tmp");
    if (!mkdtemp(root) || atexit(remove_root) != 0)
        abort();
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        const char *path = path_join(arena, root, paths[i]);
        for (const char *slash = path + strlen(root); (slash = strchr(slash + 1, '/'));)
            mkdir(arena_strndup(arena, path, (size_t)(slash - path)), 0700);
        files[i] = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    }
}

static void write_files(const uint8_t *data, size_t size)
{
    for (size_t i = 0, at = 0; i < COUNT_OF(paths); i++) {
        const uint8_t *end = i + 1 < COUNT_OF(paths) ? memchr(data + at, '\f', size - at) : NULL;
        size_t length = end ? (size_t)(end - data) - at : size - at;
        if (pwrite(files[i], data + at, length, 0) != (ssize_t)length ||
            ftruncate(files[i], (off_t)length) != 0)
            abort();
        at += length + (end != NULL);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!size)
        return 0;
    struct fuzzed it;
    fuzz_world(&it, fuzz_facts(), NULL, NULL);
    if (!*root)
        make_root(&it.arena);
    write_files(data, size);
    it.machine.origin = ORIGIN_PROBED;
    system_read(&it.machine, &it.arena, it.world.facts, root);
    ldcache_read(&(struct map){0}, &it.arena, path_join(&it.arena, root, "etc/ld.so.cache"));
    struct toolkit *toolkit =
        toolkit_at(&it.arena, path_join(&it.arena, root, "cuda/bin/nvcc"), "PATH", false);
    toolkit_examine(&it.arena, toolkit, false);
    struct toolchain toolchain = {*toolkit};
    it.world.toolchain = &toolchain;
    it.world.demands.machine = MACHINE_SOUND;
    bool judged = fuzz_one_in(8, data, size);
    fuzz_finish(&it, judged ? fuzz_judge(&it, fuzz_one_in(256, data, size)) : NULL);
    return 0;
}
