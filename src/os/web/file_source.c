/* Files and spools in a browser. `fd` is a handle of bytes.js. */
#include "os/linux/file_source.h"

#include <stdlib.h>
#include <unistd.h>

#include "os/linux/files.h"

/* JavaScript's numbers hold any size that a file has. */
int web_open_file(int fd);
int web_open_spool(void);
double web_size(int handle);
bool web_read(int handle, void *to, double at, size_t length);
bool web_append(int handle, const void *from, size_t length);
void web_close(int handle);

static const char *read_file(const struct byte_source *source, void *to, uint64_t at, size_t length)
{
    return web_read(((const struct file_source *)source)->fd, to, (double)at, length)
               ? NULL
               : "the browser could not read it; it has changed, or there is no room to unpack it";
}

static struct file_source source_of(int handle)
{
    return (struct file_source){{handle < 0 ? 0 : (uint64_t)web_size(handle), read_file}, handle};
}

const char *file_source_open(struct file_source *file, const char *path)
{
    struct stat status;
    const char *why = NULL;
    int fd = file_open(path, &status, &why);
    *file = source_of(fd < 0 ? -1 : web_open_file(fd));
    if (fd >= 0)
        close(fd);
    return why;
}

void file_source_close(struct file_source *file)
{
    if (file->fd >= 0)
        web_close(file->fd);
    file->fd = -1;
}

struct web_spool {
    struct spool spool;
    struct file_source file;
};

static const char *append_block(struct spool *spool, struct arena *arena, const char *block,
                                size_t length)
{
    (void)arena;
    struct file_source *file = &((struct web_spool *)spool)->file;
    file->bytes.size += length;
    return web_append(file->fd, block, length) ? NULL : "the browser has no room to unpack it";
}

static void close_spool(struct spool *spool)
{
    file_source_close(&((struct web_spool *)spool)->file);
    free(spool);
}

struct spool *temporary_spool(struct arena *arena, const char **why)
{
    (void)arena, (void)why;
    struct web_spool *made = malloc(sizeof *made);
    if (!made)
        out_of_memory();
    *made = (struct web_spool){{&made->file.bytes, append_block, close_spool},
                               source_of(web_open_spool())};
    return &made->spool;
}
