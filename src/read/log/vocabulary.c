#include "read/log/vocabulary.h"

#include <string.h>

#include "base/map.h"
#include "facts/derived.h"

struct vocabulary {
    struct arena *arena;
    struct map meanings;
    strings names; /* of the notions, by bit */
};

enum { SHORTEST_STEM = 3 };

static const char *const roles[] = {"negates-next", "negates-last", "supposes", "joins", "fills"};

notions notion_named(const struct vocabulary *vocabulary, const char *name)
{
    for (size_t i = 0; i < vocabulary->names.len && i < MOST_NOTIONS; i++)
        if (same(vocabulary->names.at[i], name))
            return (notions)1 << i;
    return 0;
}

static struct word_meaning meaning_of_row(struct vocabulary *vocabulary, const char *name)
{
    for (unsigned i = 0; i < COUNT_OF(roles); i++)
        if (same(roles[i], name))
            return (struct word_meaning){.roles = 1U << i};
    bool denies = *name == '-';
    strings_add_once(vocabulary->arena, &vocabulary->names, name + denies);
    notions notion = notion_named(vocabulary, name + denies);
    return (struct word_meaning){denies ? 0 : notion, denies ? notion : 0};
}

static struct word_meaning *entry_of(struct vocabulary *vocabulary, const char *phrase)
{
    void **slot = map_slot(&vocabulary->meanings, vocabulary->arena, phrase);
    return *slot ? *slot : (*slot = NEW(vocabulary->arena, struct word_meaning));
}

static void add_phrase(struct vocabulary *vocabulary, const char *phrase,
                       struct word_meaning meaning)
{
    struct word_meaning *entry = entry_of(vocabulary, phrase);
    entry->affirmed |= meaning.affirmed;
    entry->denied |= meaning.denied;
    entry->roles |= meaning.roles;
    if (strchr(phrase, ' '))
        entry_of(vocabulary, arena_strndup(vocabulary->arena, phrase, strcspn(phrase, " ")))
            ->starts_phrase = true;
}

static void *load_vocabulary(struct arena *arena, const struct facts *facts, const char *name)
{
    (void)name;
    struct vocabulary *vocabulary = NEW(arena, struct vocabulary);
    vocabulary->arena = arena;
    EACH_ROW (row, facts, "vocabulary") {
        if (!row_text(row, "notion"))
            continue;
        struct word_meaning meaning = meaning_of_row(vocabulary, row_text(row, "notion"));
        strings phrases = split(arena, row_text(row, "words"), ",");
        EACH (phrase, phrases)
            add_phrase(vocabulary, *phrase + strspn(*phrase, " "), meaning);
    }
    return vocabulary;
}

const struct vocabulary *vocabulary_of(const struct facts *facts)
{
    static const struct derivation vocabulary = {load_vocabulary};
    return derived_get(facts->derived, &vocabulary, "");
}

const struct word_meaning *meaning_of(const struct vocabulary *vocabulary, const char *word)
{
    static const char *const endings[][2] = {{"", ""},   {"s", ""},   {"es", ""},  {"ies", "y"},
                                             {"ed", ""}, {"ed", "e"}, {"ing", ""}, {"ing", "e"}};
    char stem[LONGEST_PHRASE * (LONGEST_WORD + 1)];
    size_t length = strlen(word);
    for (size_t i = 0; i < COUNT_OF(endings) && length < sizeof stem; i++) {
        size_t cut = strlen(endings[i][0]);
        if (!ends_with(word, endings[i][0]) ||
            (cut && length + strlen(endings[i][1]) < cut + SHORTEST_STEM))
            continue;
        memcpy(stem, word, length - cut);
        memcpy(stem + length - cut, endings[i][1], strlen(endings[i][1]) + 1);
        const struct word_meaning *meaning = map_get(&vocabulary->meanings, stem);
        if (meaning && (meaning->affirmed || meaning->denied || (meaning->roles && !cut)))
            return meaning;
    }
    return NULL;
}

bool starts_phrase(const struct vocabulary *vocabulary, const char *word)
{
    const struct word_meaning *meaning = map_get(&vocabulary->meanings, word);
    return meaning && meaning->starts_phrase;
}
