/* Walks the headers of fatbins, without touching their payloads. */
#include <elf.h>
#include <stdlib.h>

#include "read/binary/reader.h"

enum {
    CONTAINER_HEADER = 16,
    SMALLEST_ENTRY_HEADER = 48,
    FULL_ENTRY_HEADER = 64,
    LARGEST_ENTRY_HEADER = 32 * 1024,
    MAGIC_SIZE = 4,
    KIND_PTX = 1,
    KIND_CUBIN = 2,
    KIND_LTO = 8,
    FLAG_DEBUG = 0x2,
    FLAG_OLD_COMPRESSION = 0x1000,
    FLAG_LZ4 = 0x2000,
    FLAG_ZSTD = 0x8000,
    FLAG_SCRAMBLED = 0x10000,
    FLAG_ARCH = 0x100000,
    FLAG_FAMILY = 0x200000,
};

static const unsigned char container_magic[] = {0x50, 0xed, 0x55, 0xba};
static const unsigned char zstd_magic[] = {0x28, 0xb5, 0x2f, 0xfd};

/* The entries of the fatbin being read; reused, since most fatbins of a file are alike. */
struct fatbin_walk {
    struct reader *reader;
    LIST(struct image) images;
    uint64_t entries_left; /* bounds the work that false starts in a data section can cause */
};

bool is_fatbin(const unsigned char *start, size_t length)
{
    return length >= MAGIC_SIZE && memcmp(start, container_magic, MAGIC_SIZE) == 0;
}

static enum image_kind kind_of(uint64_t raw_kind)
{
    switch (raw_kind) {
    case KIND_PTX:
        return IMAGE_PTX;
    case KIND_CUBIN:
        return IMAGE_SASS;
    case KIND_LTO:
        return IMAGE_LTO;
    default:
        return IMAGE_OTHER;
    }
}

static const char *decode_storage(const unsigned char *header, size_t header_size,
                                  struct image *image)
{
    uint64_t flags = little_endian(header + 40, 8);
    bool full = header_size >= FULL_ENTRY_HEADER;
    image->debug = flags & FLAG_DEBUG;
    image->opaque =
        flags & (FLAG_SCRAMBLED | FLAG_OLD_COMPRESSION) || (full && little_endian(header + 48, 8));
    image->size = image->stored;
    if (!(flags & (FLAG_LZ4 | FLAG_ZSTD)))
        return NULL;
    uint64_t compressed = little_endian(header + 16, 4);
    if (!full || !compressed || compressed > image->stored)
        return "an entry's compressed size is impossible";
    image->compression = flags & FLAG_ZSTD ? COMPRESSION_ZSTD : COMPRESSION_LZ4;
    image->stored = compressed;
    image->size = little_endian(header + 56, 8);
    return NULL;
}

static const char *check_payload_magic(const unsigned char *start, const struct image *image)
{
    if (image->opaque || image->kind >= IMAGE_LTO)
        return NULL;
    if (image->stored < MAGIC_SIZE)
        return "an entry is empty";
    if (image->compression == COMPRESSION_ZSTD)
        return memcmp(start, zstd_magic, MAGIC_SIZE) != 0 ? "an entry is not the zstd it claims"
                                                          : NULL;
    bool plain_cubin = image->kind == IMAGE_SASS && image->compression == COMPRESSION_NONE;
    return plain_cubin && memcmp(start, ELFMAG, SELFMAG) != 0 ? "a cubin has no ELF header" : NULL;
}

static const char *decode_entry(struct arena *arena, const unsigned char *header,
                                size_t header_size, struct image *image)
{
    uint64_t cc = little_endian(header + 28, 4), flags = little_endian(header + 40, 8);
    image->raw_kind = (uint16_t)little_endian(header, 2);
    image->kind = (uint8_t)kind_of(image->raw_kind);
    if ((cc >= CC_LIMIT || !cc) && image->kind != IMAGE_OTHER)
        return "an entry's architecture is impossible";
    image->target.cc = cc < CC_LIMIT ? (uint16_t)cc : 0;
    if (flags & (FLAG_ARCH | FLAG_FAMILY))
        image->target.suffix = flags & FLAG_ARCH ? SUFFIX_ARCH : SUFFIX_FAMILY;
    if (image->kind == IMAGE_PTX)
        image->ptx = (uint16_t)ptx_of((struct version){
            .field = {(int)little_endian(header + 26, 2), (int)little_endian(header + 24, 2)}});
    uint64_t label_at = little_endian(header + 32, 4), label_size = little_endian(header + 36, 4);
    if (label_size && fits(label_at, label_size, header_size))
        image->label = arena_strndup(arena, (const char *)header + label_at, (size_t)label_size);
    const char *why = decode_storage(header, header_size, image);
    return why ? why : check_payload_magic(header + header_size, image);
}

/* Reads the entry at `*at` and steps past it. Gives NULL, or what is wrong. */
static const char *read_entry(struct fatbin_walk *walk, uint64_t *at, uint64_t end)
{
    static const char overrun[] = "an entry runs past the end of its fatbin";
    if (!fits(*at, SMALLEST_ENTRY_HEADER, end))
        return overrun;
    const unsigned char *header = reader_peek(walk->reader, *at, SMALLEST_ENTRY_HEADER);
    if (!header)
        return overrun;
    size_t header_size = (size_t)little_endian(header + 4, 4);
    uint64_t padded = little_endian(header + 8, 8);
    if (header_size < SMALLEST_ENTRY_HEADER || header_size > LARGEST_ENTRY_HEADER)
        return "an entry's header size is impossible";
    if (!fits(*at + header_size, padded, end))
        return overrun;
    header = reader_peek(walk->reader, *at, header_size + (padded < MAGIC_SIZE ? 0 : MAGIC_SIZE));
    if (!header)
        return overrun;
    struct image *image = PUSH(walk->reader->arena, walk->images);
    image->offset = *at + header_size;
    image->stored = padded;
    *at += header_size + padded;
    return decode_entry(walk->reader->arena, header, header_size, image);
}

/* Reads the fatbin whose magic is at `*at` into walk->images, and steps past it. */
static const char *read_container(struct fatbin_walk *walk, uint64_t *at, uint64_t end)
{
    struct reader *reader = walk->reader;
    const unsigned char *header =
        fits(*at, CONTAINER_HEADER, end) ? reader_peek(reader, *at, CONTAINER_HEADER) : NULL;
    if (!header)
        return "it is cut off inside a header";
    uint64_t header_size = (size_t)little_endian(header + 6, 2),
             size = little_endian(header + 8, 8);
    if (little_endian(header + 4, 2) != 1 || header_size < CONTAINER_HEADER)
        return "its version or header size is impossible";
    uint64_t next = *at + header_size;
    if (!fits(next, size, end))
        return "it is cut off, or claims more bytes than there are";
    walk->images.len = 0;
    for (end = next + size; next < end;) {
        if (!walk->entries_left--)
            reader_fail(reader, "it has more than %d fatbin entries, the limit", MOST_IMAGES);
        const char *why = reader->binary->error ? "" : read_entry(walk, &next, end);
        if (why)
            return why;
    }
    *at = end;
    return NULL;
}

static bool keep(struct fatbin_walk *walk, uint64_t offset, const char *section, enum role role)
{
    struct reader *reader = walk->reader;
    struct binary *binary = reader->binary;
    if (binary->fatbins.len >= MOST_IMAGES)
        return reader_fail(reader, "it has more than %d fatbins, the limit", MOST_IMAGES);
    struct fatbin fatbin = {role, section, reader->member, offset, {NULL, walk->images.len}};
    fatbin.images.at =
        arena_copy(reader->arena, walk->images.at, walk->images.len * sizeof(struct image));
    APPEND(reader->arena, binary->fatbins, fatbin);
    binary->image_count += walk->images.len;
    return true;
}

static struct fatbin_walk walk_of(struct reader *reader)
{
    return (struct fatbin_walk){reader, .entries_left = MOST_IMAGES - reader->binary->image_count};
}

/* Steps to the next fatbin magic, or to `end`. The stride grows, as fatbins come in runs. */
static bool seek_magic(struct reader *reader, uint64_t *at, uint64_t end)
{
    for (size_t stride = 128; fits(*at, MAGIC_SIZE, end);) {
        size_t length = size_at_most(end - *at, stride);
        const unsigned char *bytes = reader_peek(reader, *at, length);
        if (!bytes)
            return false;
        /* The second byte is the rarest, and memchr is several times as fast as memmem. */
        const unsigned char *last = bytes + length - MAGIC_SIZE;
        for (const unsigned char *hit = bytes;
             (hit = memchr(hit + 1, container_magic[1], (size_t)(last + 1 - hit)));) {
            if (is_fatbin(hit - 1, MAGIC_SIZE)) {
                *at += (uint64_t)(hit - 1 - bytes);
                return true;
            }
        }
        *at += length - (MAGIC_SIZE - 1);
        stride = stride < WINDOW_SIZE / 4 ? stride * 4 : WINDOW_SIZE;
    }
    *at = end;
    return true;
}

/* Steps past zeros. */
static bool skip_padding(struct reader *reader, uint64_t *at, uint64_t end)
{
    for (size_t stride = 16; *at < end; stride = stride < WINDOW_SIZE ? stride * 2 : stride) {
        size_t length = size_at_most(end - *at, stride);
        const unsigned char *bytes = reader_peek(reader, *at, length);
        if (!bytes)
            return false;
        for (size_t i = 0; i < length; i++, ++*at)
            if (bytes[i])
                return true;
    }
    return true;
}

bool fatbins_read(struct reader *reader, struct extent span, const char *section, enum role role)
{
    struct fatbin_walk walk = walk_of(reader);
    uint64_t at = span.at, end = span.at + span.size;
    size_t before = reader->binary->fatbins.len;
    while (skip_padding(reader, &at, end) && at < end) {
        uint64_t start = at;
        const unsigned char *magic =
            fits(at, MAGIC_SIZE, end) ? reader_peek(reader, at, MAGIC_SIZE) : NULL;
        bool found = magic && is_fatbin(magic, MAGIC_SIZE);
        if (!found && role == ROLE_TRAILING)
            break;
        const char *why = found ? read_container(&walk, &at, end) : "its magic number is wrong";
        if (why)
            return reader_fail(reader, "the fatbin at byte %llu is damaged: %s",
                               (unsigned long long)start, why);
        if (!keep(&walk, start, section, role))
            return false;
        role = role == ROLE_MODULE ? ROLE_TRAILING : role;
    }
    if (span.size && reader->binary->fatbins.len == before)
        return reader_fail(reader, "its section %s is damaged: it holds only zeros", section);
    return !reader->binary->error;
}

bool fatbins_search(struct reader *reader, uint64_t *at, uint64_t stop, uint64_t end,
                    const char *section)
{
    struct fatbin_walk walk = walk_of(reader);
    uint64_t magics_end = end - stop < MAGIC_SIZE ? end : stop + MAGIC_SIZE - 1;
    while (!reader->binary->error && *at < stop && seek_magic(reader, at, magics_end)) {
        uint64_t start = *at;
        if (start >= stop)
            *at = stop;
        /* Programs that handle fatbins hold the magic number too. */
        else if (read_container(&walk, at, end) || !walk.images.len)
            *at = start + MAGIC_SIZE;
        else
            keep(&walk, start, section, ROLE_EMBEDDED);
    }
    return !reader->binary->error;
}
