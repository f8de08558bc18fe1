/* The files of a container image, which are packed here so that no checksum stops a mutation: its
 * configuration, and then each file as "\n==> PATH\nBYTES". "PATH>TARGET" is a link, and no path
 * starts another layer. This reaches the records of pip and conda, and the loader. */
#include <archive.h>
#include <archive_entry.h>

#include "packed.h"

static const char mark[] = "\n==> ";

static la_ssize_t add_bytes(struct archive *tar, void *out, const void *bytes, size_t length)
{
    (void)tar;
    buf_add(out, bytes, length);
    return (la_ssize_t)length;
}

static struct archive *tar_into(struct buf *out)
{
    struct archive *tar = archive_write_new();
    archive_write_set_format_gnutar(tar);
    archive_write_set_bytes_per_block(tar, 0);
    archive_write_open(tar, out, NULL, add_bytes, NULL);
    return tar;
}

static void add_file(struct archive *tar, const char *path, const char *target, const char *bytes,
                     size_t length)
{
    struct archive_entry *entry = archive_entry_new();
    archive_entry_set_pathname(entry, path);
    archive_entry_set_mode(entry, (target ? AE_IFLNK : AE_IFREG) | 0755);
    archive_entry_set_symlink(entry, target);
    archive_entry_set_size(entry, (la_int64_t)length);
    if (archive_write_header(tar, entry) >= ARCHIVE_WARN && !target)
        archive_write_data(tar, bytes, length);
    archive_entry_free(entry);
}

static const char *next_mark(const char *at, const char *end)
{
    const char *found = memmem(at, (size_t)(end - at), mark, strlen(mark));
    return found ? found : end;
}

/* `at` is on a mark. Gives the one that starts the next layer. */
static const char *pack_layer(struct buf *out, struct arena *arena, const char *at, const char *end)
{
    struct archive *tar = tar_into(out);
    for (bool more = true; more && at < end;) {
        const char *start = at + strlen(mark), *bytes;
        at = next_mark(start, end);
        bytes = memchr(start, '\n', (size_t)(at - start));
        char *target = arena_strndup(arena, start, (size_t)((bytes ? bytes : at) - start));
        const char *path = strsep(&target, ">");
        bytes = bytes ? bytes + 1 : at;
        if ((more = *path))
            add_file(tar, path, target, bytes, (size_t)(at - bytes));
    }
    archive_write_free(tar);
    return at;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char manifest[] =
        "[{\"Config\":\"c.json\",\"Layers\":[\"0/layer.tar\",\"1/layer.tar\"]}]";
    if (!size)
        return 0;
    const char *start = (const char *)data, *end = start + size, *at = next_mark(start, end);
    struct arena arena = {0};
    struct buf image = {0};
    struct archive *tar = tar_into(&image);
    add_file(tar, "manifest.json", NULL, manifest, strlen(manifest));
    add_file(tar, "c.json", NULL, start, (size_t)(at - start));
    for (int i = 0; i < 2; i++) {
        struct buf layer = {0};
        at = pack_layer(&layer, &arena, at, end);
        add_file(tar, label_printf("%d/layer.tar", i).text, NULL, layer.text, layer.len);
        buf_free(&layer);
    }
    archive_write_free(tar);
    fuzz_archive(image.text, image.len, fuzz_one_in(128, data, size));
    buf_free(&image);
    arena_free(&arena);
    return 0;
}
