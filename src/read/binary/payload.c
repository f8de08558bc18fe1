/* Unpacks an image, or just its start, and has it parsed. */
#include <lz4.h>
#include <stdlib.h>
#include <zstd.h>

#include "read/binary/reader.h"

enum {
    PTX_START = 2 * 1024,
    LONGEST_PTX_PREAMBLE = 1 << 20,
    LARGEST_UNPACKED = 64 << 20, /* a larger image is read only at its start */
    MOST_UNPACKED = 512 << 20,   /* likewise, once this much of a file has been unpacked */
    ZSTD_WINDOW_LOG = 27,
    ZSTD_CHUNK = 16 * 1024,
};

static bool unpack_lz4(struct reader *reader, const struct image *image, char *to, size_t length)
{
    /* LZ4 never grows data by more than one byte in 255, but a run of literals must be whole. */
    for (size_t take = 2 * length + 128;; take *= 16) {
        take = size_at_most(image->stored, take);
        char *packed = take <= LZ4_MAX_INPUT_SIZE ? malloc(take) : NULL;
        bool read = packed && reader_read(reader, packed, image->offset, take);
        int got = read
                      ? LZ4_decompress_safe_partial(packed, to, (int)take, (int)length, (int)length)
                      : -1;
        free(packed);
        if (got == (int)length || !read || take == image->stored || take > LARGEST_UNPACKED)
            return got == (int)length;
    }
}

/* `to` has room for one byte more, which shows an image that is longer than it claims. */
static bool unpack_zstd(struct reader *reader, const struct image *image, char *to, size_t length)
{
    if (!reader->zstd) {
        if (!(reader->zstd = ZSTD_createDCtx()))
            out_of_memory();
        ZSTD_DCtx_setParameter(reader->zstd, ZSTD_d_windowLogMax, ZSTD_WINDOW_LOG);
    }
    ZSTD_DCtx_reset(reader->zstd, ZSTD_reset_session_only);
    bool whole = length == image->size;
    ZSTD_outBuffer out = {to, length + whole, 0};
    for (uint64_t done = 0; done < image->stored && out.pos < out.size;) {
        size_t take = size_at_most(image->stored - done, ZSTD_CHUNK);
        ZSTD_inBuffer in = {reader_peek(reader, image->offset + done, take), take, 0};
        if (!in.src)
            return false;
        size_t left = ZSTD_decompressStream(reader->zstd, &out, &in);
        if (ZSTD_isError(left))
            return false;
        if (!left)
            return out.pos == length;
        done += in.pos;
    }
    return !whole && out.pos == length;
}

/* The first `length` bytes, terminated, for the caller to free; NULL after reader_fail. */
static char *unpack(struct reader *reader, const struct image *image, size_t length)
{
    char *bytes = malloc(length + 1);
    if (!bytes)
        out_of_memory();
    reader->unpacked += length;
    bool ok = image->compression == COMPRESSION_ZSTD ? unpack_zstd(reader, image, bytes, length)
              : image->compression == COMPRESSION_LZ4
                  ? unpack_lz4(reader, image, bytes, length)
                  : reader_read(reader, bytes, image->offset, length);
    bytes[length] = '\0';
    if (ok)
        return bytes;
    free(bytes);
    reader_fail(reader, "its %s image at byte %llu is damaged: it does not decompress",
                image_label(image).text, (unsigned long long)image->offset);
    return NULL;
}

static const char *parse(struct arena *arena, const struct image *image, char *bytes, size_t length,
                         struct payload *payload)
{
    payload->whole = length == image->size;
    if (image->kind == IMAGE_SASS)
        return payload->whole ? cubin_parse(arena, bytes, length, payload)
                              : cubin_parse_start((unsigned char *)bytes, length, payload);
    if (!ptx_parse_start(bytes, payload))
        return "it does not begin with .version and .target";
    return payload->whole ? ptx_parse(arena, bytes, payload) : NULL;
}

bool payload_read(struct reader *reader, struct image *image, enum depth depth)
{
    image->depth = (uint8_t)depth;
    if (image->opaque || image->kind >= IMAGE_LTO || (image->payload && image->payload->whole))
        return true;
    size_t length = image->kind == IMAGE_SASS ? CUBIN_START : PTX_START;
    if (depth == DEPTH_WHOLE && image->size <= LARGEST_UNPACKED && reader->unpacked < MOST_UNPACKED)
        length = (size_t)image->size;
    struct payload *payload = NEW(reader->arena, struct payload);
    const char *why = NULL;
    for (;; length *= 16) {
        length = size_at_most(image->size, length);
        char *bytes = unpack(reader, image, length);
        if (!bytes)
            return false;
        why = parse(reader->arena, image, bytes, length, payload);
        free(bytes);
        /* Comments may put a PTX header further in. */
        if (!why || image->kind == IMAGE_SASS || payload->whole || length >= LONGEST_PTX_PREAMBLE)
            break;
    }
    image->payload = payload;
    if (why && !image->offset)
        return reader_fail(reader, "it is not valid %s: %s",
                           image->kind == IMAGE_SASS ? "as a cubin" : "PTX", why);
    return !why || reader_fail(reader, "its %s image at byte %llu is damaged: %s",
                               image_label(image).text, (unsigned long long)image->offset, why);
}

void payload_finish(struct reader *reader)
{
    ZSTD_freeDCtx(reader->zstd);
    reader->zstd = NULL;
}
