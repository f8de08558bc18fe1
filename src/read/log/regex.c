#include "read/log/regex.h"

#include <stdlib.h>
#include <string.h>

#include "facts/derived.h"
#include "read/log/pattern.h"

enum { SLOTS = 251, MOST_GROUPS = 8 };

/* Threads share it, and set each member once, atomically. */
struct regex {
    const char *source;
    pcre2_code *code[2]; /* interpreted, and as machine code */
};

struct regexes {
    struct arena *scratch;
    struct regex *slots;
    size_t searched[SLOTS];
    pcre2_match_data *match;
    const char *text;
    int groups;
};

static void *make_slots(struct arena *arena, const struct facts *facts, const char *name)
{
    (void)facts;
    (void)name;
    return NEW_ARRAY(arena, struct regex, SLOTS);
}

static void release_slots(void *made)
{
    struct regex *slots = made;
    for (size_t i = 0; i < SLOTS; i++)
        for (size_t form = 0; form < COUNT_OF(slots->code); form++)
            pcre2_code_free(slots[i].code[form]);
}

struct regexes *regexes_new(struct arena *scratch, const struct facts *facts)
{
    static const struct derivation slots = {make_slots, release_slots};
    struct regexes *regexes = calloc(1, sizeof *regexes);
    if (!regexes || !(regexes->match = pcre2_match_data_create(MOST_GROUPS, NULL)))
        out_of_memory();
    regexes->scratch = scratch;
    regexes->slots = derived_get(facts->derived, &slots, "");
    return regexes;
}

void regexes_free(struct regexes *regexes)
{
    pcre2_match_data_free(regexes->match);
    free(regexes);
}

/* Whether the slot is this source's, which takes it if it is free. */
static bool take_slot(struct regex *regex, const char *source)
{
    const char *known = __atomic_load_n(&regex->source, __ATOMIC_RELAXED);
    return (!known && __atomic_compare_exchange_n(&regex->source, &known, source, false,
                                                  __ATOMIC_RELAXED, __ATOMIC_RELAXED)) ||
           known == source;
}

static const pcre2_code *compiled(struct regexes *regexes, const char *source, size_t length)
{
    size_t slot = (uintptr_t)source % SLOTS;
    while (!take_slot(&regexes->slots[slot], source))
        slot = (slot + 1) % SLOTS;
    regexes->searched[slot] += length;
    bool hot = regexes->searched[slot] >= WORTH_MACHINE_CODE;
    pcre2_code **place = &regexes->slots[slot].code[hot];
    pcre2_code *code = __atomic_load_n(place, __ATOMIC_ACQUIRE);
    if (code)
        return code;
    int error;
    size_t offset;
    code = pcre2_compile((PCRE2_SPTR)source, PCRE2_ZERO_TERMINATED, 0, &error, &offset, NULL);
    if (!code) /* the sources are constants, which the tests compile */
        out_of_memory();
    return share_code(place, code, hot);
}

bool regex_next(struct regexes *regexes, const char *source, const char *text, size_t *offset)
{
    size_t length = strlen(text);
    regexes->text = text;
    regexes->groups = pcre2_match(compiled(regexes, source, length), (PCRE2_SPTR)text, length,
                                  *offset, 0, regexes->match, NULL);
    if (regexes->groups == PCRE2_ERROR_NOMEMORY)
        out_of_memory();
    if (regexes->groups > 0)
        *offset = pcre2_get_ovector_pointer(regexes->match)[1];
    return regexes->groups > 0;
}

bool regex_find(struct regexes *regexes, const char *source, const char *text)
{
    size_t offset = 0;
    return regex_next(regexes, source, text, &offset);
}

char *regex_group(struct regexes *regexes, size_t group)
{
    const size_t *span = pcre2_get_ovector_pointer(regexes->match) + 2 * group;
    if ((int)group >= regexes->groups || span[0] == PCRE2_UNSET)
        return NULL;
    return arena_strndup(regexes->scratch, regexes->text + span[0], span[1] - span[0]);
}
