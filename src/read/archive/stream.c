#include "read/archive/stream.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "read/extent.h"

enum {
    FIRST_BLOCK = 2048, /* after a seek, where only a header may be wanted */
#ifdef CUVET_FUZZ       /* whose short inputs must cross from block to block too */
    BLOCK = 4 * 1024,
#else
    BLOCK = 128 * 1024,
#endif
    TAR_MAGIC_AT = 257,
    SIF_MAGIC_AT = 32,
};

static const struct filter {
    const char *magic;
    size_t length;
    int code;
    int (*enable)(struct archive *);
} filters[] = {
    {"\x1f\x8b\x08", 3, ARCHIVE_FILTER_GZIP, archive_read_support_filter_gzip},
    {"BZh", 3, ARCHIVE_FILTER_BZIP2, archive_read_support_filter_bzip2},
    {"\xfd\x37zXZ", 6, ARCHIVE_FILTER_XZ, archive_read_support_filter_xz},
    {"\x28\xb5\x2f\xfd", 4, ARCHIVE_FILTER_ZSTD, archive_read_support_filter_zstd},
    {"\x50\x2a\x4d\x18", 4, ARCHIVE_FILTER_ZSTD, archive_read_support_filter_zstd}, /* pzstd */
    {"\x04\x22\x4d\x18", 4, ARCHIVE_FILTER_LZ4, archive_read_support_filter_lz4},
    {"LZIP", 4, ARCHIVE_FILTER_LZIP, archive_read_support_filter_lzip},
    {"\x5d\0\0", 3, ARCHIVE_FILTER_LZMA, archive_read_support_filter_lzma},
    {"\x1f\x9d", 2, ARCHIVE_FILTER_COMPRESS, archive_read_support_filter_compress},
};

static char *new_block(void)
{
    char *block = malloc(BLOCK);
    if (!block)
        out_of_memory();
    return block;
}

const char *stream_failure(struct arena *arena, struct archive *archive)
{
    const char *said = archive_error_string(archive);
    /* archive_read_has_encrypted_entries crashes on an archive that failed to open. */
    if (said && (strcasestr(said, "crypt") || strcasestr(said, "passphrase")))
        return "it is encrypted";
    if (!said || strcasestr(said, "truncated"))
        return "it is cut off";
    return arena_printf(arena, "it is damaged or cut off (%s)", trim(arena_strdup(arena, said)));
}

static ssize_t fail(struct stream *stream, const char *why)
{
    stream->error = stream->error ? stream->error : why;
    return -1;
}

static ssize_t read_file(struct stream *stream, char *to, size_t length)
{
    const struct byte_source *file = stream->file;
    if (stream->at >= file->size)
        return 0;
    length = size_at_most(file->size - stream->at, length);
    const char *why = file->read_at(file, to, stream->at, length);
    if (why)
        return fail(stream, why);
    if (stream->meter.add)
        stream->meter.add(stream->meter.context, length);
    return (ssize_t)length;
}

static ssize_t read_some(struct stream *stream, char *to, size_t length)
{
    if (stream->at < stream->head_len) {
        length = size_at_most(stream->head_len - stream->at, length);
        memcpy(to, stream->head + stream->at, length);
        return (ssize_t)length;
    }
    if (!stream->archive)
        return read_file(stream, to, length);
    ssize_t got = archive_read_data(stream->archive, to, length);
    if (got < 0)
        return fail(stream, stream_failure(stream->arena, stream->archive));
    if (!quota_spend(stream->quota, stream->arena, COST_BYTES, stream->expands ? (uint64_t)got : 0))
        return fail(stream, stream->quota->refusal);
    return got;
}

ssize_t stream_read(struct stream *stream, void *to, size_t length)
{
    size_t done = 0;
    for (ssize_t got = 1; got && done < length; done += (size_t)got) {
        if (stream->error || (got = read_some(stream, (char *)to + done, length - done)) < 0)
            return -1;
        if (stream->digest)
            digest_add(stream->digest, stream->at, (char *)to + done, (size_t)got);
        stream->at += (uint64_t)got;
    }
    return (ssize_t)done;
}

bool stream_peek(struct stream *stream)
{
    ssize_t got = stream_read(stream, stream->head, SNIFFED);
    stream->head_len = got < 0 ? 0 : (size_t)got;
    stream->at = 0;
    return got >= 0;
}

bool stream_drain(struct stream *stream)
{
    char *block = new_block();
    while (stream_read(stream, block, BLOCK) == BLOCK) {
    }
    free(block);
    return !stream->error;
}

const char *stream_digest(struct stream *stream)
{
    if (!stream->archive)
        stream->at = stream->digest->taken;
    const char *sum = stream_drain(stream) ? digest_finish(stream->digest, stream->arena) : NULL;
    stream->digest = NULL;
    return sum;
}

bool stream_ends_in_zeros(struct stream *stream, uint64_t at, uint64_t *zeros)
{
    bool only = true;
    if (!stream->archive)
        stream->at = at;
    else if (at >= stream->block_at && at < stream->block_at + stream->block_filled)
        only = is_zeros(stream->block + (at - stream->block_at),
                        stream->block_filled - (size_t)(at - stream->block_at));
    char *block = new_block();
    for (ssize_t got; only && (got = stream_read(stream, block, BLOCK)) > 0;)
        only = is_zeros(block, (size_t)got);
    free(block);
    *zeros = stream->at > at ? stream->at - at : 0;
    return only && !stream->error;
}

struct spool *stream_spool(struct stream *stream, spool_opener *open_spool)
{
    const char *why = NULL;
    struct spool *spool = open_spool(stream->arena, &why);
    char *block = new_block();
    for (ssize_t got; !why && (got = stream_read(stream, block, BLOCK)) > 0;)
        why = spool->append(spool, stream->arena, block, (size_t)got);
    free(block);
    if (why) {
        fail(stream, why);
        quota_give_up(stream->quota, stream->error);
    }
    if (stream->error && spool)
        spool->close(spool);
    return stream->error ? NULL : spool;
}

static const struct filter *filter_of(const struct stream *stream)
{
    for (size_t i = 0; i < COUNT_OF(filters); i++)
        if (stream->head_len >= filters[i].length &&
            memcmp(stream->head, filters[i].magic, filters[i].length) == 0)
            return &filters[i];
    return NULL;
}

enum packing stream_packing(const struct stream *stream)
{
    const char *head = stream->head;
    if (starts_with(head, "PK\3\4") || starts_with(head, "PK\5\6"))
        return PACKING_ZIP;
    if (starts_with(head, "!<arch>\ndebian-binary"))
        return PACKING_DEB;
    if (starts_with(head, "hsqs"))
        return PACKING_SQUASHFS;
    if (same(head + SIF_MAGIC_AT, "SIF_MAGIC"))
        return PACKING_SIF;
    const char *magic = head + TAR_MAGIC_AT;
    if (same(magic, "ustar") || same(magic, "ustar  "))
        return PACKING_TAR;
    return filter_of(stream) ? PACKING_COMPRESSED : PACKING_NONE;
}

static la_ssize_t on_read(struct archive *archive, void *context, const void **block)
{
    (void)archive;
    struct stream *stream = context;
    size_t doubled = stream->block_len ? 2 * stream->block_len : FIRST_BLOCK;
    stream->block_len = doubled < BLOCK ? doubled : BLOCK;
    *block = stream->block;
    stream->block_at = stream->at;
    ssize_t got = stream_read(stream, stream->block, stream->block_len);
    stream->block_filled = got < 0 ? 0 : (size_t)got;
    if (got || !stream->pad)
        return got;
    stream->pad = false;
    memset(stream->block, 0, TAR_BLOCK);
    return (la_ssize_t)((TAR_BLOCK - stream->at % TAR_BLOCK) % TAR_BLOCK);
}

static la_int64_t on_seek(struct archive *archive, void *context, la_int64_t offset, int whence)
{
    (void)archive;
    struct stream *stream = context;
    uint64_t from = whence == SEEK_SET ? 0 : whence == SEEK_CUR ? stream->at : stream->file->size;
    uint64_t to = from + (uint64_t)offset;
    if (to > stream->file->size)
        return ARCHIVE_FATAL;
    stream->at = to;
    stream->block_len = 0;
    return (la_int64_t)to;
}

/* Never past the end, so that libarchive notices a file that is cut off. */
static la_int64_t on_skip(struct archive *archive, void *context, la_int64_t request)
{
    const struct stream *stream = context;
    la_int64_t left = (la_int64_t)(stream->file->size - stream->at);
    request = request < left ? request : left;
    return on_seek(archive, context, request, SEEK_CUR) < 0 ? 0 : request;
}

/* One filter, by name: left to choose, libarchive stacks them, and their work goes uncounted. */
static bool enable_filter(struct archive *archive, const struct filter *filter)
{
    archive_read_support_format_raw(archive);
    archive_read_support_format_empty(archive);
    /* Anything short of ARCHIVE_OK means that it would run a program. The filter for compress(1)
     * reads as it is appended, when there is nothing to read from, so it has to be chosen. */
    return filter->enable(archive) == ARCHIVE_OK &&
           (filter->code == ARCHIVE_FILTER_COMPRESS ||
            archive_read_append_filter(archive, filter->code) == ARCHIVE_OK);
}

/* Whether libarchive would choose the filter for compress(1) just once. After the magic number come
 * flags, and then nine bits that are the first byte of what was compressed. */
static bool is_compressed_once(const char *head)
{
    return !(head[2] & 0x60) && head[3] != head[0] && !(head[4] & 1);
}

struct archive *decompressor_new(void)
{
    struct archive *archive = archive_read_new();
    if (!archive)
        out_of_memory();
    archive_read_support_format_raw(archive);
    if (archive_zlib_version())
        archive_read_support_filter_gzip(archive);
    if (archive_bzlib_version())
        archive_read_support_filter_bzip2(archive);
    if (archive_liblzma_version())
        archive_read_support_filter_xz(archive);
    if (archive_libzstd_version())
        archive_read_support_filter_zstd(archive);
    return archive;
}

struct archive *stream_open(struct stream *stream, enum packing packing, const char **why)
{
    struct archive *archive = archive_read_new();
    if (!archive)
        out_of_memory();
    stream->block = new_block();
    stream->block_len = 0;
    *why = NULL;
    if (packing == PACKING_ZIP && starts_with(stream->head, "PK\5\6"))
        *why = "it holds no files";
    else if (packing == PACKING_ZIP)
        archive_read_support_format_zip_seekable(archive);
    else if (packing == PACKING_TAR)
        archive_read_support_format_tar(archive);
    else if (packing == PACKING_DEB)
        archive_read_support_format_ar(archive);
    else if (filter_of(stream)->code == ARCHIVE_FILTER_COMPRESS &&
             !is_compressed_once(stream->head))
        *why = "its start is damaged, or it was compressed before compress(1) packed it";
    else if (!enable_filter(archive, filter_of(stream)))
        *why = "its compression is not built into this libarchive";
    if (!stream->archive) {
        archive_read_set_seek_callback(archive, on_seek);
        archive_read_set_skip_callback(archive, on_skip);
    }
    archive_read_set_read_callback(archive, on_read);
    archive_read_set_callback_data(archive, stream);
    if (!*why && archive_read_open1(archive) != ARCHIVE_OK)
        *why = packing == PACKING_ZIP ? "it is cut off: the zip directory at its end is missing"
                                      : stream_failure(stream->arena, archive);
    /* Where a decompressor fails at once, the format "empty" takes what it gave. */
    else if (!*why && packing == PACKING_COMPRESSED && archive_error_string(archive))
        *why = stream_failure(stream->arena, archive);
    if (*why)
        stream_close(stream, archive);
    return *why ? NULL : archive;
}

bool stream_next_header(struct archive *archive, struct archive_entry **entry, struct arena *arena,
                        const char **why)
{
    /* On a name that ends inside a character, libarchive exits if errno still says ENOMEM. */
    errno = 0;
    int status = archive_read_next_header(archive, entry);
    if (status == ARCHIVE_OK || status == ARCHIVE_WARN)
        return true;
    if (status != ARCHIVE_EOF)
        *why = stream_failure(arena, archive);
    return false;
}

void stream_close(struct stream *stream, struct archive *archive)
{
    archive_read_free(archive);
    free(stream->block);
    stream->block = NULL;
}
