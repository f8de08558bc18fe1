/* The state that the readers of one file share. Internal to binary/. */
#ifndef CUVET_READ_BINARY_READER_H
#define CUVET_READ_BINARY_READER_H

#include <string.h>

#include "model/binary.h"
#include "read/extent.h"
#include "read/helpers.h"

enum {
    WINDOW_SIZE = 128 * 1024,
    MOST_IMAGES = 1000 * 1000, /* in one file; cuFFT has 24,000 */
};

struct reader {
    const struct byte_source *bytes;
    uint64_t size;
    struct arena *arena;
    struct binary *binary;
    bool search_all; /* search every data section, even where no verdict depends on it */
    bool links_only;
    struct helpers helpers;
    const char *member; /* of the static archive being read */
    unsigned char *window;
    uint64_t window_at;
    size_t window_len;
    struct ZSTD_DCtx_s *zstd;
    uint64_t unpacked; /* bytes so far */
};

/* Records the first reason why the file cannot be judged. Gives false. */
bool reader_fail(struct reader *reader, const char *format, ...) PRINTF_LIKE(2);
bool reader_read(struct reader *reader, void *to, uint64_t at, size_t length);
/* `length` bytes, at most WINDOW_SIZE, valid until the next peek; NULL after reader_fail. */
const unsigned char *reader_peek(struct reader *reader, uint64_t at, size_t length);
/* A copy of the string at `offset` in `table`; NULL if it is not there. */
const char *reader_string(struct reader *reader, struct extent table, uint64_t offset);

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "CUDA hosts are little-endian");

/* fatbin.c */
bool is_fatbin(const unsigned char *start, size_t length);
/* Reads a span that holds nothing but fatbins and padding. */
bool fatbins_read(struct reader *reader, struct extent span, const char *section, enum role role);
/* Finds the fatbins among other data that start from `*at` and before `stop`, and lie before `end`.
 * Leaves `*at` where a further search would go on. */
bool fatbins_search(struct reader *reader, uint64_t *at, uint64_t stop, uint64_t end,
                    const char *section);

/* embedded.c: as fatbins_search on a whole section, of which a large one is shared out. */
bool embedded_read(struct reader *reader, struct extent span, const char *section);

/* payload.c */
bool payload_read(struct reader *reader, struct image *image, enum depth depth);
void payload_finish(struct reader *reader);

/* cubin.c: each gives NULL, or what is wrong. */
enum { CUBIN_START = 64 };
bool is_cubin(const unsigned char *start, size_t length);
const char *cubin_parse_start(const unsigned char *start, size_t length, struct payload *payload);
const char *cubin_parse(struct arena *arena, char *bytes, size_t length, struct payload *payload);

/* ptx.c: `text` is terminated. */
bool is_ptx(const char *text);
/* False if `text` does not begin with a whole .version and .target. */
bool ptx_parse_start(const char *text, struct payload *payload);
const char *ptx_parse(struct arena *arena, const char *text, struct payload *payload);

/* elf.c: `whole` is the file, or a member of a static archive. */
bool elf_read(struct reader *reader, struct extent whole);

/* static_archive.c: `start` is terminated. */
bool is_static_archive(const char *start);
bool static_archive_read(struct reader *reader);

/* pe.c: a Windows DLL or executable. */
bool is_pe(const unsigned char *start, size_t length);
bool pe_read(struct reader *reader);

/* dynamic.c */
struct elf_file;
bool dynamic_read(struct reader *reader, struct elf_file *elf);

/* host.c: what ELF and PE files have in common. */
struct host_section {
    const char *name;
    struct extent span;
    uint64_t address;
    enum { HOLDS_DATA, HOLDS_UNITS, HOLDS_RELOCATABLE, HOLDS_WRAPPERS } holds;
};
typedef LIST(struct host_section) host_sections;
bool host_sections_read(struct reader *reader, host_sections sections);
/* Sets the binary's `compat_note`, if the section at `span` holds one. */
void compat_note_read(struct reader *reader, struct extent span);

#endif
