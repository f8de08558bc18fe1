#include "os/linux/inventory.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "os/linux/parallel.h"
#include "os/linux/read_file.h"
#include "os/linux/walk.h"
#include "read/archive/collect.h"

/* Each reader of an archive costs a few megabytes, and temporary room for one member. */
enum { MOST_READERS = 8, LARGE_ARCHIVE = 16 << 20 };

struct scan_job {
    const struct found_file *file;
    struct member *result;
    struct scan *scan;
    uint64_t done; /* of its bytes */
};

struct scan {
    const struct scan_options *options;
    LIST(struct scan_job) jobs;
    size_t readers;
    pthread_mutex_t lock;
    uint64_t done, total;
};

static bool may_be_binary(const char *name)
{
    return !is_source_name(name);
}

static void advance(void *context, uint64_t bytes)
{
    struct scan_job *job = context;
    struct scan *scan = job->scan;
    const struct progress *progress = &scan->options->progress;
    if (!progress->show)
        return;
    pthread_mutex_lock(&scan->lock);
    if (bytes > job->file->size - job->done)
        bytes = job->file->size - job->done;
    job->done += bytes;
    scan->done += bytes;
    progress->show(progress->context, scan->done, scan->total, job->file->path);
    pthread_mutex_unlock(&scan->lock);
}

static bool is_unpacked(const struct found_file *file)
{
    return !file->error &&
           (file->named || may_be_archive(file->path) || may_be_manifest(file->path));
}

static void read_one(void *context, size_t index, struct arena *arena)
{
    struct scan *scan = context;
    struct scan_job *job = &scan->jobs.at[index];
    const struct found_file *file = job->file;
    const struct scan_options *options = scan->options;
    if (is_unpacked(file)) {
        struct unpack_options unpack = {
            &options->read, options->threads, scan->readers, {advance, job}};
        unpack_file(job->result, arena, unpack);
    } else {
        struct binary binary = {.path = file->path, .error = file->error, .named = file->named};
        if (!binary.error)
            binary_read_path(&binary, file->path, arena, &options->read);
        if (binary.error || binary.format != FORMAT_UNKNOWN)
            job->result->binary = arena_copy(arena, &binary, sizeof binary);
    }
    advance(job, file->size);
}

static int larger_first(const void *left, const void *right)
{
    const struct found_file *a = ((const struct scan_job *)left)->file,
                            *b = ((const struct scan_job *)right)->file;
    return (a->size < b->size) - (a->size > b->size);
}

void inventory_read(struct inventory *inventory, struct arena *arena, strings paths,
                    const struct scan_options *options)
{
    found_files files = walk(
        arena, paths, options->libraries_only ? is_library_name : may_be_binary, options->threads);
    struct scan_options lending = *options;
    lending.read.helpers = (struct helpers){parallel_threads(options->threads), parallel_for};
    struct scan scan = {.options = &lending, .lock = PTHREAD_MUTEX_INITIALIZER};
    members results = {0};
    size_t large = 0;
    EACH (file, files) {
        /* Tests keep broken links on purpose, and nothing loads a linker's stubs. */
        if (file->error && file->is_link &&
            is_unloaded_path(file->path + strlen(paths.at[file->argument])))
            continue;
        struct member *result = NEW(arena, struct member);
        *result = (struct member){file->path, .named = file->named};
        result->test_data = !file->named && is_unpacked(file) &&
                            is_test_data(file->path, strlen(paths.at[file->argument]));
        APPEND(arena, results, result);
        APPEND(arena, scan.jobs, ((struct scan_job){file, result, &scan}));
        scan.total += file->size;
        large += file->size > LARGE_ARCHIVE && may_be_archive(file->path);
    }
    scan.readers = large < MOST_READERS ? MOST_READERS / (large ? large : 1) : 1;
    SORT(scan.jobs, larger_first);
    parallel_for(arena, scan.jobs.len, options->threads, read_one, &scan);
    EACH (job, scan.jobs)
        if (job->result->binary)
            job->result->binary->unloaded =
                is_unloaded_path(job->file->path + strlen(paths.at[job->file->argument]));
    inventory_collect(inventory, arena, results);
}
