/* Bytes that can be read at any offset. Readers take these, so that they touch only the parts of
 * a file that they need and make no system call. os/ supplies those that are files. */
#ifndef CUVET_READ_BYTE_SOURCE_H
#define CUVET_READ_BYTE_SOURCE_H

#include <stdint.h>

#include "base/arena.h"

/* The first member of whatever implements it. */
struct byte_source {
    uint64_t size;
    /* Reads all of a range that lies inside `size`, on any thread. Gives NULL, or why it cannot. */
    const char *(*read_at)(const struct byte_source *source, void *to, uint64_t at, size_t length);
};

struct memory_source {
    struct byte_source bytes;
    const void *data;
};

/* `data` is not copied. */
struct memory_source memory_source(const void *data, size_t size);

#endif
