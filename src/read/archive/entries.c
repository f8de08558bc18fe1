#include "read/archive/entries.h"

#include <archive_entry.h>
#include <stdlib.h>
#include <string.h>

#include "base/path.h"

enum { MOST_SHARED_MEMBERS = 100000 }; /* each reader of a zip holds its whole directory */

/* A member whose bytes are to be read. */
struct entry_job {
    uint64_t size;
    int member, place; /* its number among the members, and among the archive's headers */
};

struct entries {
    struct listing *listing;
    LIST(struct entry_job) jobs;
    size_t large; /* the jobs at the start that are out of order */
    int headers;
    uint64_t declared; /* the bytes that a zip's members say they hold */
};

static bool is_layer(const struct listing *listing)
{
    return listing->contents->kind == CONTENTS_LAYER;
}

static bool spend(struct stream *stream, enum cost cost, uint64_t amount)
{
    return quota_spend(stream->quota, stream->arena, cost, amount);
}

static bool covers(struct stream *stream, uint64_t bytes)
{
    return quota_covers(stream->quota, stream->arena, COST_BYTES, bytes);
}

static struct member *new_member(struct stream *source, struct archive_entry *entry,
                                 const char *name)
{
    const char *hard = archive_entry_hardlink(entry);
    const char *link = hard ? hard : archive_entry_symlink(entry);
    struct member *member = member_new(source->arena, source->quota, name, link);
    if (!member)
        return NULL;
    member->kind = hard                                        ? MEMBER_HARD_LINK
                   : link                                      ? MEMBER_SYMLINK
                   : archive_entry_filetype(entry) == AE_IFDIR ? MEMBER_FOLDER
                                                               : MEMBER_FILE;
    return member;
}

/* Gives the member, if its bytes are worth a look. */
static struct member *list_entry(struct entries *entries, struct archive_entry *entry)
{
    struct listing *listing = entries->listing;
    struct stream *source = listing->source;
    const char *name = archive_entry_pathname(entry);
    uint64_t size = (uint64_t)archive_entry_size(entry);
    int place = entries->headers++;
    if (!name || !*name)
        name = arena_printf(source->arena, "(member %d)", place + 1);
    if (strlen(name) >= LONGEST_PATH)
        quota_refuse(source->quota, "a member's name is longer than any path can be");
    /* Refuse what is promised before unpacking any of it. */
    if (!spend(source, COST_MEMBERS, 1) || !covers(source, size))
        return NULL;
    entries->declared += listing->packing == PACKING_ZIP ? size : 0;
    bool regular = archive_entry_filetype(entry) == AE_IFREG;
    bool whiteout = starts_with(path_name(name), ".wh.");
    if (!covers(source, entries->declared) ||
        (regular && !whiteout && !member_matters(name, is_layer(listing))))
        return NULL;
    struct member *member = new_member(source, entry, name);
    if (!member)
        return NULL;
    member->size = size;
    bool wanted = regular && !whiteout && member->kind == MEMBER_FILE;
    if (wanted && !source->archive)
        APPEND(source->arena, entries->jobs,
               ((struct entry_job){size, (int)listing->contents->members.len, place}));
    APPEND(source->arena, listing->contents->members, member);
    return wanted ? member : NULL;
}

static struct stream stream_of(const struct listing *listing, struct archive *archive,
                               struct archive_entry *entry, struct arena *arena)
{
    return (struct stream){arena, .archive = archive,
                           .expands = listing->packing == PACKING_ZIP ||
                                      archive_entry_sparse_count(entry)};
}

static int compare_largest_first(const void *a, const void *b)
{
    const struct entry_job *one = a, *other = b;
    return one->size != other->size ? (one->size < other->size ? 1 : -1)
                                    : one->place - other->place;
}

/* Whoever began a very large member late would end long after the others, so those come first. The
 * rest stay in order, as a reader has to start over to go back. */
static void put_large_first(struct entries *entries, size_t readers)
{
    uint64_t total = 0;
    EACH (job, entries->jobs)
        total += job->size;
    struct entry_job *jobs = entries->jobs.at;
    for (size_t i = 0; i < entries->jobs.len; i++) {
        struct entry_job job = jobs[i];
        if (job.size <= total / (2 * readers))
            continue;
        memmove(jobs + entries->large + 1, jobs + entries->large,
                (i - entries->large) * sizeof job);
        jobs[entries->large++] = job;
    }
    if (entries->large)
        qsort(jobs, entries->large, sizeof *jobs, compare_largest_first);
}

/* Where one reader is in the file. libarchive only goes forward. */
struct entry_cursor {
    struct stream file;
    struct archive *archive;
    struct archive_entry *entry;
    int place;
};

static void close_cursor(struct entry_cursor *cursor)
{
    if (cursor->archive)
        stream_close(&cursor->file, cursor->archive);
    cursor->archive = NULL;
}

static const char *read_job(const struct listing *listing, struct entry_cursor *cursor,
                            const struct entry_job *job, struct arena *arena)
{
    const char *why = NULL;
    if (!cursor->archive || cursor->place > job->place) {
        close_cursor(cursor);
        *cursor = (struct entry_cursor){{arena, listing->source->quota,
                                         .file = listing->source->file, .pad = is_layer(listing)},
                                        .place = -1};
        cursor->archive = stream_open(&cursor->file, listing->packing, &why);
    }
    cursor->file.meter = (struct meter){0};
    while (!why && cursor->place < job->place &&
           stream_next_header(cursor->archive, &cursor->entry, arena, &why))
        cursor->place++;
    cursor->file.meter = listing->source->meter;
    if (!why && cursor->place < job->place)
        why = "it changed while it was read";
    if (!why)
        why = listing_read_member(listing, listing->contents->members.at[job->member],
                                  stream_of(listing, cursor->archive, cursor->entry, arena));
    return why && cursor->file.error ? cursor->file.error : why;
}

/* One of the readers of a file. */
static void read_listed(void *context, size_t reader, struct arena *arena)
{
    (void)reader;
    const struct entries *entries = context;
    struct listing *listing = entries->listing;
    struct entry_cursor cursor = {0};
    for (size_t i; !listing->source->quota->refusal && (i = listing->next++) < entries->jobs.len;) {
        const struct entry_job *job = &entries->jobs.at[i];
        if (!(listing->errors[job->member] = read_job(listing, &cursor, job, arena)))
            continue;
        /* The error that is shown is the archive's first, however many read it. */
        if (i >= entries->large)
            break;
        close_cursor(&cursor);
    }
    close_cursor(&cursor);
}

/* Writers fill their last record, of 20 blocks unless they are told otherwise. */
static bool is_padding(uint64_t zeros, uint64_t size)
{
    enum { USUAL = 20 * TAR_BLOCK, FOR_TAPES = 126 * TAR_BLOCK, LARGEST = 16 << 20 };
    uint64_t power_of_two = size & -size;
    return zeros < USUAL || (size % FOR_TAPES == 0 && zeros < FOR_TAPES) ||
           (zeros < power_of_two && zeros < LARGEST);
}

/* libarchive takes a tar to end at its first block of zeros, or where it stops between members. */
static const char *bad_ending(struct stream *source, struct archive *archive)
{
    uint64_t end = (uint64_t)archive_filter_bytes(archive, 0), zeros;
    if (end - (uint64_t)archive_read_header_position(archive) < TAR_BLOCK)
        return "it is cut off: the blocks that end a tar are missing";
    if (!stream_ends_in_zeros(source, end, &zeros))
        return source->error ? source->error
                             : "it is damaged: more follows the blocks of zeros that end a tar";
    return is_padding(zeros, end + zeros)
               ? NULL
               : "it ends in zeros, as a copy does that was not finished";
}

/* A file is listed first and then read on many threads; anything else is read as it comes. */
const char *entries_read(struct listing *listing)
{
    struct entries entries = {listing};
    struct stream *source = listing->source;
    struct meter meter = source->meter;
    source->meter = (struct meter){0};
    source->pad = is_layer(listing);
    const char *why = NULL;
    struct archive *archive = stream_open(source, listing->packing, &why);
    if (!archive)
        return why;
    struct archive_entry *entry;
    while (!why && !source->quota->refusal &&
           stream_next_header(archive, &entry, source->arena, &why)) {
        struct member *member = list_entry(&entries, entry);
        if (member && source->archive)
            why = listing_read_member(listing, member,
                                      stream_of(listing, archive, entry, source->arena));
    }
    if (!why && !source->quota->refusal && listing->packing == PACKING_TAR)
        *(is_layer(listing) ? &listing->contents->bad_ending : &why) = bad_ending(source, archive);
    stream_close(source, archive);
    source->meter = meter;
    if (why || source->archive || source->quota->refusal)
        return why;
    size_t readers = entries.headers > MOST_SHARED_MEMBERS ? 1 : listing_readers(listing);
    if (readers > 1)
        put_large_first(&entries, readers);
    return listing_read_all(listing, listing->contents->members.len, readers, read_listed,
                            &entries);
}
