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

/* Those from `offset` on, in a marked block's text, that have a word of the vocabulary. */
sentences sentences_of(struct arena *arena, const struct vocabulary *vocabulary, const char *text,
                       size_t offset);

#endif
