/* The files of a container image, which are packed here so that no checksum stops a mutation: its
 * configuration, and then each file as "\n==> PATH\nBYTES". "PATH>TARGET" is a link, and no path
 * starts another layer. This reaches the records of pip and conda, and the loader. */
#include <stdio.h>

#include "packed.h"

enum { RECORD = 512, NAME = 100, SUM_AT = 148, TYPE_AT = 156, LINK_AT = 157, MAGIC_AT = 257 };

static const char mark[] = "\n==> ", zeros[2 * RECORD];

/* In the ustar format, at a fraction of what libarchive's writer takes. */
static void add_file(struct buf *tar, const char *path, const char *target, const char *bytes,
                     size_t length)
{
    char header[RECORD] = "";
    length = target ? 0 : length;
    memcpy(header, path, strnlen(path, NAME));
    snprintf(header + NAME, RECORD - NAME, "0000755 0000000 0000000 %011zo 00000000000 %8s", length,
             "");
    header[TYPE_AT] = target ? '2' : '0';
    if (target)
        memcpy(header + LINK_AT, target, strnlen(target, NAME));
    memcpy(header + MAGIC_AT, "ustar\00000", sizeof "ustar\00000");
    unsigned sum = 0;
    for (size_t i = 0; i < MAGIC_AT + sizeof "ustar\00000"; i++)
        sum += (unsigned char)header[i];
    snprintf(header + SUM_AT, TYPE_AT - SUM_AT, "%06o", sum & 0777777);
    buf_add(tar, header, RECORD);
    buf_add(tar, bytes, length);
    buf_add(tar, zeros, -length % RECORD);
}

static const char *next_mark(const char *at, const char *end)
{
    const char *found = memmem(at, (size_t)(end - at), mark, strlen(mark));
    return found ? found : end;
}

/* `at` is on a mark. Gives the one that starts the next layer. */
static const char *pack_layer(struct buf *tar, struct arena *arena, const char *at, const char *end)
{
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
    buf_add(tar, zeros, sizeof zeros);
    return at;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const manifests[] = {
        "[{\"Config\":\"config.json\",\"Layers\":[\"0/layer.tar\"]}]",
        "[{\"Config\":\"config.json\",\"Layers\":[\"0/layer.tar\",\"1/layer.tar\"]}]"};
    if (!size)
        return 0;
    const char *start = (const char *)data, *end = start + size, *at = next_mark(start, end);
    struct arena arena = {0};
    struct buf image = {0};
    struct buf *tar = &image;
    add_file(tar, "config.json", NULL, start, (size_t)(at - start));
    const char *manifest = NULL;
    for (size_t i = 0; !i || (i < COUNT_OF(manifests) && at < end); i++) {
        manifest = manifests[i];
        struct buf layer = {0};
        at = pack_layer(&layer, &arena, at, end);
        add_file(tar, label_printf("%zu/layer.tar", i).text, NULL, layer.text, layer.len);
        buf_free(&layer);
    }
    add_file(tar, "manifest.json", NULL, manifest, strlen(manifest));
    buf_add(tar, zeros, sizeof zeros);
    fuzz_archive(image.text, image.len, fuzz_one_in(16, data, size), fuzz_one_in(256, data, size));
    buf_free(&image);
    arena_free(&arena);
    return 0;
}
