/* A text as sentences, each a list of what its words affirm and deny. */
#ifndef CUVET_READ_LOG_SENTENCES_H
#define CUVET_READ_LOG_SENTENCES_H

#include "read/log/vocabulary.h"

struct sense {
    notions affirmed, denied;
    const char *number; /* the version or count that follows the word, or NULL */
    size_t place;       /* how many words come before it, without those that only fill */
    size_t start, end;  /* in the text */
};

struct sentence {
    LIST(struct sense) senses;
    notions named; /* affirmed or denied by any of them */
};
typedef LIST(struct sentence) sentences;

/* Adds those that have a word of the vocabulary, in the lines of a marked block's text that start
 * between two offsets. Gives where the next line starts. */
size_t add_sentences(sentences *all, struct arena *arena, const struct vocabulary *vocabulary,
                     const char *text, size_t from, size_t to);

#endif
