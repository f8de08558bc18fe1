/* Reads one file of any supported format. */
#ifndef CUVET_READ_BINARY_READ_H
#define CUVET_READ_BINARY_READ_H

#include "facts/facts.h"
#include "model/binary.h"
#include "read/byte_source.h"
#include "read/helpers.h"

enum { SNIFFED = 1024 }; /* the bytes by which a file is recognised */

struct read_options {
    const struct facts *facts; /* without them, the runtime is left unknown */
    bool search_all;           /* search every data section, even where no verdict depends on it */
    bool links_only;           /* read what ld.so needs, and no GPU code */
    bool symbols;              /* list the dynamic symbols too */
    bool keep_symbols;         /* in an image, those that are compared once it has been read */
    /* Called with the headers read, and again for as long as it raises some image's `wanted`
     * above its `depth`. May be NULL; may be called on any thread. */
    void (*want)(struct binary *binary, void *context);
    void *context;
    struct helpers helpers;
};

/* Fills `binary`, whose `path` and `named` are set. Leaves FORMAT_UNKNOWN with no error for a file
 * that is none of cuvet's business. */
void binary_read(struct binary *binary, const struct byte_source *bytes, struct arena *arena,
                 const struct read_options *options);

/* Whether `options->want` asks for more of a file than was read. */
bool binary_wants_more(struct binary *binary, const struct read_options *options);

/* Whether binary_read would make anything of a file in a folder with this name and these first
 * bytes, which are terminated. */
bool binary_is_likely(const char *path, const char *start, size_t length);

/* Nine files in ten of a Python environment are source text, which is not opened in a folder. */
bool is_source_name(const char *name);
/* libx.so or libx.so.1.2 */
bool is_library_name(const char *path);

#endif
