/* Files as bytes for the readers. They are read with pread, never mapped: one that shrinks
 * meanwhile is an error, not SIGBUS. The kernel is left to read ahead, which on a cold cache
 * saves more waits than it costs. */
#ifndef CUVET_OS_LINUX_FILE_SOURCE_H
#define CUVET_OS_LINUX_FILE_SOURCE_H

#include "read/archive/spool.h"

struct file_source {
    struct byte_source bytes;
    int fd;
};

/* Opens a regular file. Gives NULL, or why it cannot. */
const char *file_source_open(struct file_source *file, const char *path);
void file_source_close(struct file_source *file);

/* A spool_opener: a file without a name in TMPDIR. */
struct spool *temporary_spool(struct arena *arena, const char **why);

#endif
