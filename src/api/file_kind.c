/* cuvet_file_kind_of: which question a file is for, by what the readers make of it. */
#include <string.h>
#include <unistd.h>

#include "api/api.h"
#include "api/gather/manifests.h"
#include "os/linux/abandon.h"
#include "os/linux/files.h"
#include "os/linux/fleet.h"
#include "read/archive/member.h"
#include "read/archive/stream.h"
#include "read/extent.h"
#include "read/log/scan.h"
#include "read/manifest/manifest.h"

enum { LOOKED_AT = 64 << 10 };

struct sniffing {
    const struct facts *facts;
    const char *path;
    struct arena arena;
    cuvet_file_kind kind;
};

/* The first bytes of a file, decompressed as a log's are. */
struct start {
    const char *text; /* terminated; NULL if it cannot be read */
    size_t length;
    bool compressed;
};

static struct start start_of(struct arena *arena, const char *path)
{
    struct stat status;
    const char *why;
    struct start start = {0};
    char *text = arena_alloc(arena, LOOKED_AT + 1);
    struct archive *archive = decompressor_new();
    struct archive_entry *entry;
    int fd = file_open(path, &status, &why);
    if (fd >= 0 && !status.st_size) {
        start.text = text;
    } else if (fd >= 0 && archive_read_open_fd(archive, fd, LOOKED_AT) == ARCHIVE_OK &&
               archive_read_next_header(archive, &entry) == ARCHIVE_OK) {
        la_ssize_t got = archive_read_data(archive, text, LOOKED_AT);
        if (got >= 0)
            start = (struct start){text, (size_t)got, archive_filter_count(archive) > 1};
    }
    archive_read_free(archive);
    if (fd >= 0)
        close(fd);
    return start;
}

static bool is_text(struct start start)
{
    return starts_with(start.text, "\xff\xfe") || starts_with(start.text, "\xfe\xff") ||
           !memchr(start.text, 0, size_at_most(start.length, SNIFFED));
}

/* A damaged one counts by its name, so that `check` says what is wrong with it. */
static bool is_binary(struct arena *arena, const char *path, struct start start)
{
    struct stream stream = {.head_len = size_at_most(start.length, SNIFFED)};
    memcpy(stream.head, start.text, stream.head_len);
    return !is_text(start) || stream_packing(&stream) || is_package_name(path) ||
           is_archive_name(path) || is_squashfs_name(path) ||
           binary_is_likely(name_uncompressed(arena, path), stream.head, stream.head_len);
}

/* Whether it holds a message or a machine, as a pasted report does and a list of packages not. */
static bool is_report(struct sniffing *sniffing, const char *text, size_t length)
{
    struct log_reader *reader = log_open(&sniffing->arena, sniffing->facts);
    log_feed(reader, text, length);
    const struct log *log = log_close(reader);
    return log->symptoms.len || log->gpus.len || clue_value(log->clues, "driver");
}

static bool holds_machines(struct sniffing *sniffing, const char *path, struct start start)
{
    if (!start.text || start.compressed ||
        (!strstr(start.text, "\"snapshot\"") && !strstr(start.text, "\"apiVersion\"")))
        return false;
    if (starts_with(skip_bom(start.text), "{\"snapshot\""))
        return true;
    struct fleet fleet = {&sniffing->arena, .facts = sniffing->facts};
    fleet_read(&fleet, path);
    if (fleet.node_count != 1)
        return fleet.node_count || fleet.without_gpus.len;
    /* One snapshot may be part of a report, whose message then matters more. */
    const char *opening = strchr(start.text, '{'), *closing = strrchr(start.text, '}');
    return !opening || !closing ||
           (!is_report(sniffing, start.text, (size_t)(opening - start.text)) &&
            !is_report(sniffing, closing, strlen(closing)));
}

static cuvet_file_kind kind_of_folder(struct sniffing *sniffing)
{
    strings paths = path_glob(&sniffing->arena, sniffing->path, "*");
    bool machines = paths.len;
    for (size_t i = 0; i < paths.len && machines; i++) {
        machines = holds_machines(sniffing, paths.at[i], start_of(&sniffing->arena, paths.at[i]));
    }
    return machines ? CUVET_FILE_SNAPSHOTS : CUVET_FILE_SOFTWARE;
}

static cuvet_file_kind kind_of_text(struct sniffing *sniffing, struct start start)
{
    const char *path = sniffing->path;
    if (manifest_kind_by_name(path))
        return CUVET_FILE_MANIFEST;
    if (has_word("CMakeLists.txt CMakeCache.txt GNUmakefile Makefile makefile setup.py",
                 path_name(path)))
        return CUVET_FILE_BUILD;
    if (is_source_name(path_name(path)) ||
        (starts_with(start.text, "#!") && (ends_with(path, ".sh") || access(path, X_OK) == 0)))
        return CUVET_FILE_SOURCE;
    if (holds_machines(sniffing, path, start))
        return CUVET_FILE_SNAPSHOTS;
    const struct manifest *manifest = manifest_at(&sniffing->arena, sniffing->facts, path);
    /* The readers of listings and freezes pass over what is pasted around the packages. */
    bool whole = manifest && !manifest->error && manifest->kind != MANIFEST_LISTING &&
                 manifest->kind != MANIFEST_FREEZE;
    return whole || (manifest && !is_report(sniffing, start.text, start.length))
               ? CUVET_FILE_MANIFEST
               : CUVET_FILE_LOG;
}

static cuvet_file_kind kind_of(struct sniffing *sniffing)
{
    const char *path = sniffing->path;
    if (!same(path, "-") && access(path, F_OK) != 0)
        return CUVET_FILE_MISSING;
    if (is_folder(path))
        return kind_of_folder(sniffing);
    /* A pipe cannot be read twice. */
    if (same(path, "-") || !is_file(path))
        return CUVET_FILE_LOG;
    struct start start = start_of(&sniffing->arena, path);
    return !start.text || is_binary(&sniffing->arena, path, start) ? CUVET_FILE_SOFTWARE
                                                                   : kind_of_text(sniffing, start);
}

static void sniff(void *argument)
{
    struct sniffing *sniffing = argument;
    sniffing->kind = kind_of(sniffing);
}

cuvet_file_kind cuvet_file_kind_of(const cuvet_context *context, const char *path)
{
    struct sniffing sniffing = {context->facts, path ? path : ""};
    call_abandonable(sniff, &sniffing);
    arena_free(&sniffing.arena);
    return sniffing.kind;
}
