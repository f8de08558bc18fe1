#include "facts/api.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "base/fatal.h"
#include "facts/derived.h"
#include "facts/embedded.h"

enum { SLOT_BITS = 16, SLOTS = 1 << SLOT_BITS, COLUMNS = 5 };

struct api_table {
    LIST(struct api) all;
    integers measured[API_LIBRARIES];
    /* Every word of a source tree is looked up, so most must be turned away by one load. */
    struct {
        uint16_t place, check; /* `place` counts from 1 */
    } slots[SLOTS];
};

static const char *const library_keys[] = {"cuda", "cudnn", "tensorrt", "torch"};
static const char *const kind_keys[] = {"function",  "type",     "constant", "macro", "member",
                                        "namespace", "overload", "header",   "folder"};

const char *api_library_name(enum api_library library)
{
    static const char *const names[] = {"CUDA", "cuDNN", "TensorRT", "PyTorch"};
    return names[library];
}

static unsigned key_index(const char *const *keys, unsigned count, const char *text)
{
    for (unsigned i = 0; i < count; i++)
        if (*keys[i] == *text && strcmp(keys[i], text) == 0)
            return i;
    internal_error("the table of APIs is damaged at \"%s\"", text);
}

static uint32_t word_hash(const char *word, size_t length)
{
    uint64_t hash = length, piece = 0;
    for (; length > sizeof piece; word += sizeof piece, length -= sizeof piece) {
        memcpy(&piece, word, sizeof piece);
        hash = (hash ^ piece) * 0x9e3779b97f4a7c15U;
        hash ^= hash >> 29;
    }
    for (piece = 0; length--;)
        piece = piece << 8 | (unsigned char)word[length];
    return (uint32_t)(((hash ^ piece) * 0x9e3779b97f4a7c15U) >> 32);
}

/* The word's slot, or the empty one that it would take. */
static size_t slot_of(const struct api_table *table, const char *word, size_t length, uint32_t hash)
{
    size_t slot = hash >> SLOT_BITS;
    for (; table->slots[slot].place; slot = (slot + 1) % SLOTS) {
        if (table->slots[slot].check != (uint16_t)hash)
            continue;
        const char *known = table->all.at[table->slots[slot].place - 1].word;
        if (strncmp(known, word, length) == 0 && (!known[length] || known[length] == '('))
            break;
    }
    return slot;
}

static void index_words(struct api_table *table)
{
    if (table->all.len >= SLOTS / 2)
        internal_error("the table of APIs has outgrown its index");
    for (size_t i = table->all.len; i-- > 0;) {
        struct api *api = &table->all.at[i];
        size_t length = api->kind == API_OVERLOAD ? strcspn(api->word, "(") : strlen(api->word);
        uint32_t hash = word_hash(api->word, length);
        size_t slot = slot_of(table, api->word, length, hash);
        api->next = table->slots[slot].place ? &table->all.at[table->slots[slot].place - 1] : NULL;
        table->slots[slot].place = (uint16_t)(i + 1);
        table->slots[slot].check = (uint16_t)hash;
    }
}

/* "# cudnn: 7.6 8.0" */
static void read_measured(struct api_table *table, struct arena *arena, const char *line)
{
    strings words = split(arena, line, "#: ");
    integers *releases = &table->measured[key_index(library_keys, API_LIBRARIES, words.at[0])];
    for (size_t i = 1; i < words.len; i++)
        APPEND(arena, *releases, cuda_of(version_parse(words.at[i])));
}

static struct api read_row(char *line)
{
    char *cells[COLUMNS] = {line};
    for (size_t i = 1; i < COLUMNS; i++) {
        if (!(line = strchr(line, '\t')))
            internal_error("the table of APIs is damaged at \"%s\"", cells[0]);
        *line++ = 0;
        cells[i] = line;
    }
    const char *colon = strrchr(cells[0], ':');
    return (struct api){cells[0],
                        colon ? colon + 1 : cells[0],
                        *cells[3] == '-' ? NULL : cells[3],
                        cells[4],
                        key_index(kind_keys, API_KINDS, cells[1]),
                        key_index(library_keys, API_LIBRARIES, cells[2])};
}

static void *read_table(struct arena *arena, const struct facts *facts, const char *name)
{
    (void)facts;
    (void)name;
    struct api_table *table = NEW(arena, struct api_table);
    char *rest = embedded_text(arena, embedded_apis);
    size_t lines = 1;
    for (const char *at = rest; (at = strchr(at, '\n')); at++)
        lines++;
    table->all.at = NEW_ARRAY(arena, struct api, lines);
    char *line;
    while ((line = next_line(&rest)) && *line == '#')
        read_measured(table, arena, line);
    while ((line = next_line(&rest)) && *line)
        table->all.at[table->all.len++] = read_row(line);
    index_words(table);
    return table;
}

const struct api_table *apis_of(const struct facts *facts)
{
    static const struct derivation table = {read_table};
    return derived_get(facts->derived, &table, "");
}

const struct api *api_at(const struct api_table *table, size_t index)
{
    return index < table->all.len ? &table->all.at[index] : NULL;
}

const struct api *api_with_word(const struct api_table *table, const char *word, size_t length)
{
    size_t place = table->slots[slot_of(table, word, length, word_hash(word, length))].place;
    return place ? &table->all.at[place - 1] : NULL;
}

const struct api *api_named(const struct api_table *table, const char *name)
{
    const char *colon = strrchr(name, ':'), *word = colon ? colon + 1 : name;
    for (const struct api *api = api_with_word(table, word, strcspn(word, "(")); api;
         api = api->next)
        if (same(api->name, name))
            return api;
    return NULL;
}

/* The text of the state that holds in a measured release, or of the first if none does yet. */
static const char *state_text(const struct api *api, int release)
{
    const char *state = strchr(api->history, '=') + 1;
    for (const char *at = api->history; (at = strchr(at, ' '));)
        if (cuda_of(version_scan(++at)) <= release)
            state = strchr(at, '=') + 1;
    return state;
}

static struct api_state state_of(const char *text)
{
    struct api_state state = {.absent = *text == '-', .value = -1};
    char *end;
    if (*text == '(')
        state.calls = text + 1;
    if (*text == '#')
        state.value = strtoll(text + 1, NULL, 10);
    if (starts_with(text, "sm")) {
        state.least_cc = (int)strtol(text + strlen("sm"), &end, 10);
        state.most_cc = end[2] == ' ' ? 0 : (int)strtol(end + strlen(".."), NULL, 10);
    }
    if (starts_with(text, "c++")) {
        state.standard = (int)strtol(text + strlen("c++"), &end, 10);
        text = end + (*end == ',');
    }
    state.in_cccl = starts_with(text, "cccl");
    return state;
}

void api_states(const struct api_table *table, const struct api *api, int release,
                struct api_state states[2])
{
    int after = release;
    EACH (measured, table->measured[api->library]) {
        after = *measured;
        if (after >= release)
            break;
    }
    states[0] = state_of(state_text(api, release));
    states[1] = after > release ? state_of(state_text(api, after)) : states[0];
}

struct api_span api_span(const struct api_table *table, const struct api *api)
{
    struct api_span span = {0};
    const char *before = NULL;
    bool seen = false;
    EACH (release, table->measured[api->library]) {
        const char *state = state_text(api, *release);
        if (*state == '-' && seen && !span.removed)
            span.removed = *release;
        if (*state != '-') {
            span.first = !seen && before ? *release : span.first;
            span.changed = before && *before == '(' && state != before ? *release : span.changed;
            span.last = *release;
            span.removed = 0;
            seen = true;
        }
        before = state;
    }
    span.last = span.removed ? span.last : 0;
    return span;
}

const struct row *api_replacement(const struct facts *facts, const struct api *api)
{
    EACH_ROW (row, facts, "api-replacements")
        if (row_text(row, "name") && fnmatch(row_text(row, "name"), api->name, 0) == 0)
            return row;
    return NULL;
}
