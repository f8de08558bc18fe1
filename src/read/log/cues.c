#include "read/log/cues.h"

#include <endian.h>
#include <string.h>

#include "read/log/flat.h"

/* The filter looks at GRAM bytes in every STRIDE, so it knows STRIDE overlapping parts of a cue. */
enum { GRAM = 6, STRIDE = 3, HASH_BITS = 23, CHAIN_BITS = 13 };
enum { MANY_MISSES = 100 };
_Static_assert(SHORTEST_CUE == GRAM + STRIDE - 1, "a cue has STRIDE grams");

/* A literal without which one alternative of a pattern cannot match. */
struct cue {
    const char *text;
    size_t length, pattern;
    size_t anchor; /* where the grams that are looked for begin */
    size_t number;
    /* In a watch's own index: */
    bool indexed;
    size_t moves, best_anchor;
    unsigned fewest_misses;
    struct gram {
        const struct cue *cue;
        size_t at, hash;
        const struct gram *next;
    } grams[STRIDE];
};

/* By a gram's hash. The filter stays in the first-level cache. */
struct cue_index {
    uint32_t filter[1 << CHAIN_BITS];
    const struct gram *chains[1 << CHAIN_BITS];
    LIST(struct cue *) cues;
};

static uint64_t word_at(const char *bytes)
{
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return le64toh(word);
}

/* Reads eight bytes, of which the multiplier leaves the first GRAM. */
static size_t hash_at(const char *gram)
{
    return (size_t)(word_at(gram) * (0x9e3779b97f4a7c15 << (64 - 8 * GRAM)) >> (64 - HASH_BITS));
}

static size_t chain_of(size_t hash)
{
    return hash >> (HASH_BITS - CHAIN_BITS);
}

static void note_cues(struct cue_watch *watch, const struct cue_index *index, const char *flat,
                      size_t length, size_t at)
{
    size_t hash = hash_at(flat + at);
    for (const struct gram *gram = index->chains[chain_of(hash)]; gram; gram = gram->next) {
        if (gram->hash != hash)
            continue;
        const struct cue *cue = gram->cue;
        size_t start = at - gram->at;
        size_t tail = cue->length - sizeof(uint64_t);
        if (gram->at > at || start + cue->length > length ||
            word_at(flat + start) != word_at(cue->text) ||
            word_at(flat + start + tail) != word_at(cue->text + tail) ||
            memcmp(flat + start, cue->text, cue->length) != 0) {
            watch->misses[cue->number]++;
            continue;
        }
        struct pattern_use *use = &watch->uses[cue->pattern];
        use->first = use->cued ? use->first : (uint32_t)at;
        use->last = (uint32_t)at;
        use->cued = true;
    }
}

struct cue_watch cue_watch_new(struct arena *arena, const struct patterns *patterns)
{
    return (struct cue_watch){arena, patterns,
                              NEW_ARRAY(arena, struct pattern_use, patterns->all.len),
                              NEW_ARRAY(arena, unsigned, patterns->index->cues.len)};
}

void patterns_cue(struct cue_watch *watch, const char *flat, size_t length)
{
    for (size_t i = 0; i < watch->patterns->all.len; i++) {
        struct pattern_use *use = &watch->uses[i];
        use->cued = use->unwatched;
        use->first = 0;
        use->last = (uint32_t)length;
    }
    const struct cue_index *index = watch->tuned ? watch->tuned : watch->patterns->index;
    const uint32_t *filter = index->filter;
#pragma GCC unroll 4
    for (size_t at = 0; at + GRAM <= length; at += STRIDE) {
        size_t hash = hash_at(flat + at);
        if (__builtin_expect(filter[chain_of(hash)] >> (hash & 31) & 1, 0))
            note_cues(watch, index, flat, length, at);
    }
}

static void index_cue(struct cue_index *index, struct cue *cue)
{
    for (size_t i = 0; i < STRIDE; i++) {
        size_t hash = hash_at(cue->text + cue->anchor + i);
        const struct gram **chain = &index->chains[chain_of(hash)];
        cue->grams[i] = (struct gram){cue, cue->anchor + i, hash, *chain};
        *chain = &cue->grams[i];
        index->filter[chain_of(hash)] |= 1U << (hash & 31);
    }
}

/* Tries each anchor of a cue whose parts the text is full of, and then keeps the best. */
static bool move_anchor(struct cue *cue, unsigned misses)
{
    size_t anchors = cue->length - SHORTEST_CUE + 1;
    if (misses <= MANY_MISSES || cue->moves >= anchors)
        return false;
    if (!cue->moves || misses < cue->fewest_misses) {
        cue->fewest_misses = misses;
        cue->best_anchor = cue->anchor;
    }
    cue->anchor = ++cue->moves < anchors ? (cue->anchor + 1) % anchors : cue->best_anchor;
    return true;
}

void patterns_tune(struct cue_watch *watch)
{
    if (!watch->tuned) {
        watch->tuned = cue_index_new(watch->arena);
        EACH (cue, watch->patterns->index->cues)
            APPEND(watch->arena, watch->tuned->cues, arena_copy(watch->arena, *cue, sizeof **cue));
    }
    struct cue_index *index = watch->tuned;
    bool changed = false;
    EACH (item, index->cues) {
        struct cue *cue = *item;
        bool unwatched = watch->uses[cue->pattern].unwatched;
        changed |= move_anchor(cue, watch->misses[cue->number]) || cue->indexed == unwatched;
        cue->indexed = !unwatched;
        watch->misses[cue->number] = 0;
    }
    if (!changed)
        return;
    memset(index->filter, 0, sizeof index->filter);
    memset((void *)index->chains, 0, sizeof index->chains);
    EACH (cue, index->cues)
        if ((*cue)->indexed)
            index_cue(index, *cue);
}

/* A copy with a blank over each word that healthy logs are full of. */
static char *rare_part(struct arena *arena, const char *literal, size_t length)
{
    static const char *const common[] = {"cuda",    "driver", "version", "error",  "library",
                                         "runtime", "nvidia", "device",  "memory", "kernel",
                                         "torch",   "compil", "dynamic", "include"};
    char *rare = arena_strndup(arena, literal, length);
    for (size_t i = 0; i < COUNT_OF(common); i++)
        for (char *at = rare; (at = strstr(at, common[i]));)
            memset(at, ' ', strlen(common[i]));
    return rare;
}

static size_t rarity(const char *rare, size_t length)
{
    size_t count = 0;
    for (size_t i = 0; i < length; i++)
        count += rare[i] != ' ';
    return count;
}

void add_cue(struct patterns *patterns, const char *literal, size_t length)
{
    size_t index = patterns->all.len - 1;
    if (length < SHORTEST_CUE) {
        patterns->all.at[index].uncued = true;
        return;
    }
    char *text = memcpy(arena_alloc(patterns->arena, length + FLAT_SLACK), literal, length);
    const char *rare = rare_part(patterns->arena, text, length);
    size_t best = 0;
    for (size_t at = 1; at + SHORTEST_CUE <= length; at++)
        if (rarity(rare + at, SHORTEST_CUE) > rarity(rare + best, SHORTEST_CUE))
            best = at;
    struct cue *cue = NEW(patterns->arena, struct cue);
    *cue = (struct cue){text, length, index, best, patterns->index->cues.len};
    APPEND(patterns->arena, patterns->index->cues, cue);
    index_cue(patterns->index, cue);
}

size_t cue_merit(struct arena *arena, const char *literal, size_t length)
{
    return length < SHORTEST_CUE ? 0 : 1 + rarity(rare_part(arena, literal, length), length);
}

struct cue_index *cue_index_new(struct arena *arena)
{
    return NEW(arena, struct cue_index);
}
