/* What sentences say in any words: the shapes of data/shapes.tsv. See docs/explain-tables.md. */
#ifndef CUVET_READ_LOG_GISTS_H
#define CUVET_READ_LOG_GISTS_H

#include "facts/facts.h"
#include "model/log.h"
#include "read/log/clean.h"

/* Fills the log's `gists` from its last block. */
void gists_read(struct log *log, struct arena *arena, const struct facts *facts,
                const struct block *block);

#endif
