/* What the words of data/vocabulary.tsv mean. */
#ifndef CUVET_READ_LOG_VOCABULARY_H
#define CUVET_READ_LOG_VOCABULARY_H

#include "facts/facts.h"

/* A set of the table's notions, a bit for each. */
typedef uint64_t notions;

enum { MOST_NOTIONS = 64, LONGEST_WORD = 40, LONGEST_PHRASE = 4 /* words */ };

/* What a word does to those around it. The table names them as `roles` in vocabulary.c does. */
enum {
    ROLE_NEGATES_NEXT = 1,
    ROLE_NEGATES_LAST = 2,
    ROLE_SUPPOSES = 4,
    ROLE_JOINS = 8,
    ROLE_FILLS = 16,
};

struct word_meaning {
    notions affirmed, denied; /* "found" affirms what "missing" denies */
    unsigned roles;
    bool starts_phrase;
};

const struct vocabulary *vocabulary_of(const struct facts *facts);
/* None if the table has no such notion, or only past the first MOST_NOTIONS. */
notions notion_named(const struct vocabulary *vocabulary, const char *name);
/* Of a word or phrase in lower case, or of what is left without its English ending; or NULL. */
const struct word_meaning *meaning_of(const struct vocabulary *vocabulary, const char *word);
bool starts_phrase(const struct vocabulary *vocabulary, const char *word);

#endif
