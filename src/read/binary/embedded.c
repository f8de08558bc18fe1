/* Searches a data section for fatbins. cuFFT has 24,000, and each header tells where the next one
 * is, so parts of the section are searched at once and then joined where their chains meet. */
#include "read/binary/reader.h"

enum { SMALLEST_PART = 8 << 20, MOST_PARTS = 16 };

struct section_part {
    uint64_t at, stop; /* `at` is its start, and then where its search ended */
    struct binary found;
};

struct section_search {
    const struct reader *reader;
    const char *section;
    uint64_t end;
    struct section_part parts[MOST_PARTS];
};

static void search_part(void *context, size_t index, struct arena *arena)
{
    struct section_search *search = context;
    struct section_part *part = &search->parts[index];
    unsigned char window[WINDOW_SIZE];
    struct reader reader = {search->reader->bytes,
                            search->reader->size,
                            arena,
                            &part->found,
                            .member = search->reader->member,
                            .window = window};
    /* Together they stay within the file's limit. One that meets its share is searched again. */
    part->found.image_count =
        MOST_IMAGES - (MOST_IMAGES - search->reader->binary->image_count) / MOST_PARTS;
    fatbins_search(&reader, &part->at, part->stop, search->end, search->section);
}

/* Takes what one search from `*at` would have found. False if the part cannot tell, as when it
 * began inside a fatbin and took bytes of that for another. */
static bool take_part(struct reader *reader, const struct section_part *part, uint64_t *at)
{
    struct binary *binary = reader->binary;
    const struct binary *found = &part->found;
    size_t images = 0;
    EACH (fatbin, found->fatbins)
        images += fatbin->images.len;
    if (found->error || (found->fatbins.len && found->fatbins.at->offset < *at) ||
        binary->image_count + images > MOST_IMAGES ||
        binary->fatbins.len + found->fatbins.len > MOST_IMAGES)
        return false;
    EACH (fatbin, found->fatbins)
        APPEND(reader->arena, binary->fatbins, *fatbin);
    binary->image_count += images;
    *at = part->at > *at ? part->at : *at;
    return true;
}

bool embedded_read(struct reader *reader, struct extent span, const char *section)
{
    uint64_t at = span.at, end = span.at + span.size;
    size_t count = size_at_most(span.size / SMALLEST_PART, MOST_PARTS);
    if (count < 2 || reader->helpers.count < 2)
        return fatbins_search(reader, &at, end, end, section);
    struct section_search search = {reader, section, end};
    for (size_t i = 0; i < count; i++) {
        search.parts[i].at = i ? search.parts[i - 1].stop : at;
        search.parts[i].stop = i + 1 < count ? search.parts[i].at + span.size / count : end;
    }
    reader->helpers.run(reader->arena, count, (int)reader->helpers.count, search_part, &search);
    struct binary *binary = reader->binary;
    __typeof__(binary->fatbins) earlier = binary->fatbins;
    size_t total = earlier.len;
    for (size_t i = 0; i < count; i++)
        total += search.parts[i].found.fatbins.len;
    RESERVE(reader->arena, binary->fatbins, total);
    if (earlier.len)
        memcpy(binary->fatbins.at, earlier.at, earlier.len * sizeof *earlier.at);
    for (size_t i = 0; i < count; i++)
        if (!take_part(reader, &search.parts[i], &at) &&
            !fatbins_search(reader, &at, search.parts[i].stop, end, section))
            return false;
    return true;
}
