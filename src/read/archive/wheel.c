#include "read/archive/wheel.h"

#include <archive_entry.h>
#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/buf.h"
#include "base/map.h"
#include "base/path.h"
#include "read/archive/stream.h"

enum { LONGEST_METADATA = 4 << 20 }; /* its headers come first; the rest is the README */

/* NAME-VERSION[-BUILD]-PYTHON-ABI-PLATFORM.whl */
static bool read_name(struct wheel *wheel, struct arena *arena)
{
    strings parts = split(arena, path_name(wheel->path), "-");
    if (!ends_with_any_case(wheel->path, ".whl") || parts.len < 5 || parts.len > 6)
        return false;
    const char **tag = parts.at + parts.len - 3;
    wheel->name = parts.at[0];
    wheel->version = parts.at[1];
    wheel->python = arena_printf(arena, "%s-%s", tag[0], tag[1]);
    wheel->platform = arena_strndup(arena, tag[2], strlen(tag[2]) - strlen(".whl"));
    return true;
}

static void read_metadata(struct wheel *wheel, struct arena *arena, struct archive *zip)
{
    struct buf text = {0};
    char block[4096];
    for (ssize_t got;
         text.len < LONGEST_METADATA && (got = archive_read_data(zip, block, sizeof block)) > 0;)
        buf_add(&text, block, (size_t)got);
    char *rest = (char *)skip_bom(buf_finish(&text, arena));
    for (char *value; (value = next_line(&rest)) && *value;) {
        const char *name = strsep(&value, ":");
        if (value && strcasecmp(name, "Requires-Dist") == 0)
            APPEND(arena, wheel->requirements, trim(value));
        else if (value && strcasecmp(name, "Provides-Extra") == 0)
            APPEND(arena, wheel->extras, trim(value));
        else if (value && strcasecmp(name, "Requires-Python") == 0)
            wheel->requires_python = trim(value);
    }
}

/* The name under which Python imports the top of this member's path, or NULL. */
static const char *import_name(struct arena *arena, const char *path)
{
    if (fnmatch("*.data/p*lib/*", path, FNM_PATHNAME | FNM_LEADING_DIR) == 0)
        path = strchr(strchr(path, '/') + 1, '/') + 1;
    size_t length = 0;
    while (isalnum((unsigned char)path[length]) || path[length] == '_')
        length++;
    bool code = ends_with(path, ".py") || ends_with(path, ".so") || ends_with(path, ".pyd");
    bool top = path[length] == '/' || (path[length] == '.' && !strchr(path, '/'));
    return code && top && length && !isdigit((unsigned char)*path)
               ? arena_strndup(arena, path, length)
               : NULL;
}

const char *wheel_read(struct wheel *wheel, struct arena *arena, const struct byte_source *bytes)
{
    if (!read_name(wheel, arena))
        return "it is not named as a wheel is: NAME-VERSION-PYTHON-ABI-PLATFORM.whl";
    struct quota quota;
    quota_start(&quota, NULL, bytes->size);
    struct stream file = {arena, &quota, .file = bytes};
    const char *why = NULL;
    struct archive *zip = stream_open(&file, PACKING_ZIP, &why);
    if (!zip)
        return why;
    struct map seen = {0};
    struct archive_entry *entry;
    bool described = false;
    for (const char *failure; stream_next_header(zip, &entry, arena, &failure);) {
        const char *path = archive_entry_pathname(entry);
        const char *name = path ? import_name(arena, path) : NULL;
        if (name && map_add(&seen, arena, name))
            APPEND(arena, wheel->imports, name);
        if (path && !described && fnmatch("*.dist-info/METADATA", path, FNM_PATHNAME) == 0) {
            read_metadata(wheel, arena, zip);
            described = true;
        }
    }
    stream_close(&file, zip);
    SORT(wheel->imports, compare_strings);
    return described ? NULL : "it has no METADATA file";
}
