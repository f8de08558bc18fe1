/* One archive's members, as the readers of its format fill them in. Internal to archive/. */
#ifndef CUVET_READ_ARCHIVE_LISTING_H
#define CUVET_READ_ARCHIVE_LISTING_H

#include "read/archive/member.h"
#include "read/archive/unpack_options.h"

struct nesting_level {
    const struct unpack_options *options;
    int depth, compressions;
    bool in_image;
};

typedef void member_reader(struct nesting_level level, struct member *member, const char *name,
                           struct stream *stream);

struct listing {
    struct nesting_level level;
    struct stream *source;
    enum packing packing;
    struct contents *contents;
    member_reader *read;
    atomic_size_t next;  /* the member that the next free reader takes */
    const char **errors; /* for each member, where they are read after the listing */
};

/* Gives NULL, or why the archive that holds the member cannot be read. */
const char *listing_read_member(const struct listing *listing, struct member *member,
                                struct stream stream);
/* How many can usefully read its file at once. */
size_t listing_readers(const struct listing *listing);
/* Runs `reader` on that many threads, and gives the first of `count` errors. */
const char *listing_read_all(struct listing *listing, size_t count, size_t readers,
                             unpack_reader *reader, void *context);

#endif
