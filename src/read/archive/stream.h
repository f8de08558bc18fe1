/* The bytes of a file or of an archive's member, and libarchive on top of them. */
#ifndef CUVET_READ_ARCHIVE_STREAM_H
#define CUVET_READ_ARCHIVE_STREAM_H

#include <archive.h>

#include "read/archive/digest.h"
#include "read/archive/quota.h"
#include "read/archive/spool.h"
#include "read/binary/read.h"

enum { TAR_BLOCK = 512 };

/* Told of the bytes of a file that have been read, on any thread. */
struct meter {
    void (*add)(void *context, uint64_t bytes);
    void *context;
};

struct stream {
    struct arena *arena;
    struct quota *quota;
    struct archive *archive; /* gives the bytes of its current member; if NULL, `file` gives them */
    const struct byte_source *file;
    bool expands; /* its bytes come out of a decompressor, and are paid for */
    bool pad;     /* add zeros up to a whole tar block */
    struct meter meter;
    const char *error;
    struct digest *digest; /* is given the bytes as they pass, or NULL */

    uint64_t at;
    size_t head_len;
    char head[SNIFFED + 1]; /* terminated */
    char *block;            /* what libarchive was last handed */
    size_t block_len;
    uint64_t block_at; /* where in the stream that starts */
    size_t block_filled;
};

/* Fills `head`. Reading still starts at the first byte. */
bool stream_peek(struct stream *stream);
/* Fewer bytes than `length` only at the end; -1, with `error` set, on failure. */
ssize_t stream_read(struct stream *stream, void *to, size_t length);
/* Reads on to the end, where a decompressor finds out whether it was cut off. */
bool stream_drain(struct stream *stream);
/* Reads what `digest` has not had, and finishes it; NULL on a failure. */
const char *stream_digest(struct stream *stream);
/* Goes back to `at`, to which a reader has come, and counts the zeros from there. False if anything
 * else follows them, or on a failure. */
bool stream_ends_in_zeros(struct stream *stream, uint64_t at, uint64_t *zeros);
/* Copies it into a spool, for the caller to close; or gives NULL, with `error` set. */
struct spool *stream_spool(struct stream *stream, spool_opener *open_spool);

enum packing {
    PACKING_NONE,
    PACKING_COMPRESSED,
    PACKING_TAR,
    PACKING_ZIP,
    PACKING_DEB,
    PACKING_SQUASHFS,
    PACKING_SIF
};

/* By the head. */
enum packing stream_packing(const struct stream *stream);
/* A reader; or NULL, with the cause in `why`. A zip needs a file. */
struct archive *stream_open(struct stream *stream, enum packing packing, const char **why);
/* False at the end, and on a failure, which sets `why`. */
bool stream_next_header(struct archive *archive, struct archive_entry **entry, struct arena *arena,
                        const char **why);
void stream_close(struct stream *stream, struct archive *archive);
/* A reader of one file's bytes, which undoes gzip, bzip2, xz and zstd where it can without running
 * a program. The caller opens and frees it. */
struct archive *decompressor_new(void);
/* Why a reader failed. */
const char *stream_failure(struct arena *arena, struct archive *archive);

#endif
