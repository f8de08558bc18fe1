#include "os/linux/broken_link.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "facts/library.h"
#include "os/linux/files.h"
#include "read/archive/member.h"
#include "read/binary/read.h"

/* Conda and distributions ship a link in one package and its target in another. */
static bool is_managed(struct arena *arena, const char *folder)
{
    for (const char *slash = folder; slash; slash = strchr(slash + 1, '/')) {
        const char *root = arena_strndup(arena, folder, (size_t)(slash - folder) + 1);
        bool of_system = starts_with(slash, "/lib") || starts_with(slash, "/usr/lib") ||
                         starts_with(slash, "/usr/local/cuda") || starts_with(slash, "/etc/");
        if (is_folder(path_join(arena, root, "conda-meta")) ||
            is_file(path_join(arena, root, "info/index.json")) ||
            (of_system && is_file(path_join(arena, root, "etc/os-release"))))
            return true;
    }
    return false;
}

/* A wheel cannot hold a link, so one among its files leads to an installer's cache. */
static bool is_usual(struct arena *arena, const char *path)
{
    const char *real = path_real(arena, path_folder(arena, path));
    const char *folder = arena_printf(arena, "%s/", real ? real : "");
    return is_driver_library(path_name(path)) ||
           (!strstr(folder, "/site-packages/") && is_managed(arena, folder));
}

const char *broken_link_error(struct arena *arena, const char *path, int error)
{
    bool absent = error == ENOENT || error == ENOTDIR;
    /* What lies behind a closed folder may be anything. */
    bool promising = is_library_name(path) || is_package_name(path) || is_archive_name(path) ||
                     is_squashfs_name(path) || error == EACCES;
    if (!promising || (absent && is_usual(arena, path)))
        return NULL;
    char target[PATH_MAX] = "";
    if (readlink(path, target, sizeof target - 1) < 0)
        return strerror(errno);
    return absent ? arena_printf(arena, "it is a link to %s, which does not exist", target)
                  : arena_printf(arena, "it is a link to %s: %s", target, strerror(error));
}
