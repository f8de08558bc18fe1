#include "read/archive/listing.h"

#include "read/extent.h"

enum { BYTES_PER_READER = 1 << 20 };

const char *listing_read_member(const struct listing *listing, struct member *member,
                                struct stream stream)
{
    struct quota own;
    stream.quota = listing->source->quota;
    /* A bomb that is kept for a test is refused by itself. */
    if (member->test_data && may_be_archive(member->name)) {
        quota_start(&own, stream.quota, member->size);
        stream.quota = &own;
    }
    listing->read(listing->level, member, member->name, &stream);
    if (stream.quota->refusal)
        member->error = stream.quota->refusal;
    if (!stream.error || stream.quota->refusal)
        return NULL;
    return arena_printf(stream.arena, "%s, in its member %s", stream.error, member->name);
}

size_t listing_readers(const struct listing *listing)
{
    return listing->level.depth > 1
               ? 1
               : size_at_most(listing->source->file->size / BYTES_PER_READER + 1,
                              listing->level.options->readers);
}

const char *listing_read_all(struct listing *listing, size_t count, size_t readers,
                             unpack_reader *reader, void *context)
{
    const struct unpack_options *options = listing->level.options;
    struct stream *source = listing->source;
    listing->errors = NEW_ARRAY(source->arena, const char *, count);
    options->run_readers(source->arena, readers, options->threads, reader, context);
    for (size_t i = 0; i < count; i++)
        if (listing->errors[i])
            return listing->errors[i];
    return NULL;
}
