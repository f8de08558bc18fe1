#include "os/linux/file_source.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/text.h"
#include "os/linux/files.h"

static int fd_of(const struct byte_source *source)
{
    return ((const struct file_source *)source)->fd;
}

static const char *read_file(const struct byte_source *source, void *to, uint64_t at, size_t length)
{
    for (size_t done = 0; done < length;) {
        ssize_t got = TEMP_FAILURE_RETRY(
            pread(fd_of(source), (char *)to + done, length - done, (off_t)(at + done)));
        if (got <= 0)
            return got ? strerror(errno) : "it shrank while it was read";
        done += (size_t)got;
    }
    return NULL;
}

static struct file_source source_of(int fd, uint64_t size)
{
    return (struct file_source){{size, read_file}, fd};
}

const char *file_source_open(struct file_source *file, const char *path)
{
    struct stat status;
    const char *why = NULL;
    int fd = file_open(path, &status, &why);
    *file = source_of(fd, fd < 0 ? 0 : (uint64_t)status.st_size);
    return why;
}

void file_source_close(struct file_source *file)
{
    if (file->fd >= 0)
        close(file->fd);
    file->fd = -1;
}

struct file_spool {
    struct spool spool;
    struct file_source file;
};

static const char *temporary_folder(void)
{
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}

static const char *no_room(struct arena *arena, int error)
{
    return arena_printf(arena,
                        "a temporary file cannot be written in %s: %s; set TMPDIR to a "
                        "folder with room for the archive's largest members",
                        temporary_folder(), strerror(error));
}

/* A block of zeros is left as a hole. */
static const char *append_block(struct spool *spool, struct arena *arena, const char *block,
                                size_t length)
{
    struct file_source *file = &((struct file_spool *)spool)->file;
    uint64_t at = file->bytes.size;
    file->bytes.size += length;
    /* Passing this limit would end the process with SIGXFSZ. */
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && at + length > limit.rlim_cur)
        return no_room(arena, EFBIG);
    if (is_zeros(block, length))
        return ftruncate(file->fd, (off_t)(at + length)) == 0 ? NULL : no_room(arena, errno);
    for (size_t done = 0; done < length;) {
        ssize_t put =
            TEMP_FAILURE_RETRY(pwrite(file->fd, block + done, length - done, (off_t)(at + done)));
        if (put < 0)
            return no_room(arena, errno);
        done += (size_t)put;
    }
    return NULL;
}

static void close_spool(struct spool *spool)
{
    file_source_close(&((struct file_spool *)spool)->file);
    free(spool);
}

struct spool *temporary_spool(struct arena *arena, const char **why)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/cuvet-XXXXXX", temporary_folder());
    int fd = mkostemp(path, O_CLOEXEC);
    if (fd < 0) {
        *why = no_room(arena, errno);
        return NULL;
    }
    unlink(path);
    struct file_spool *made = malloc(sizeof *made);
    if (!made)
        out_of_memory();
    *made = (struct file_spool){{&made->file.bytes, append_block, close_spool}, source_of(fd, 0)};
    return &made->spool;
}
