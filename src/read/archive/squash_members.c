#include "read/archive/squash_members.h"

#include "read/archive/sif.h"
#include "read/archive/squash_file.h"

struct squashed {
    struct listing *listing;
    struct squashfs image;
};

static void read_squashed(void *context, size_t reader, struct arena *arena)
{
    (void)reader;
    const struct squashed *squashed = context;
    struct listing *listing = squashed->listing;
    const struct squashfs *image = &squashed->image;
    struct quota *quota = listing->source->quota;
    struct meter meter = listing->source->meter;
    struct squash_cursor cursor;
    squash_cursor_open(&cursor, image, arena, quota);
    for (size_t i; !quota->refusal && (i = listing->next++) < image->files.len;) {
        const struct squash_file *file = &image->files.at[i];
        squash_cursor_seek(&cursor, file);
        listing_read_member(listing, file->member, (struct stream){arena, .file = &cursor.bytes});
        if (meter.add)
            meter.add(meter.context, cursor.starts[file->block_count] - file->start);
        if (!cursor.error)
            continue;
        listing->errors[i] =
            arena_printf(arena, "%s, in its member %s", cursor.error, file->member->name);
        break;
    }
    squash_cursor_close(&cursor);
}

const char *squash_members_read(struct listing *listing)
{
    struct stream *source = listing->source;
    struct sif sif = {{0, source->file->size}};
    const char *why = listing->packing == PACKING_SIF ? sif_read(&sif, source->file) : NULL;
    listing->contents->cpu = sif.cpu;
    struct squashed squashed = {listing, {source->file, sif.root.at, sif.root.size}};
    if (!why)
        why = squashfs_list(&squashed.image, source->arena, source->quota, listing->contents);
    return why || source->quota->refusal
               ? why
               : listing_read_all(listing, squashed.image.files.len, listing_readers(listing),
                                  read_squashed, &squashed);
}
