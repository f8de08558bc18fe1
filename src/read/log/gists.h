/* What sentences say in any words: the shapes of data/shapes.tsv. See docs/explain-tables.md. */
#ifndef CUVET_READ_LOG_GISTS_H
#define CUVET_READ_LOG_GISTS_H

#include "facts/facts.h"
#include "model/log.h"
#include "read/log/clean.h"

/* A row of data/wordings.tsv that matched in the last block. */
struct wording_seen {
    struct symptom symptom;
    size_t start;
    bool is_name; /* which tells of a fault only beside words of trouble */
};
typedef LIST(struct wording_seen) wordings_seen;

/* Fills the log's `gists` from its last block. */
void gists_read(struct log *log, struct arena *arena, const struct facts *facts,
                const struct block *block, wordings_seen wordings);

#endif
