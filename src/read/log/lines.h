/* Reads what takes more than one pattern to understand: lists of GPUs and of packages, and
 * variables. It is many times slower than the matcher, so it is shown only some blocks. */
#ifndef CUVET_READ_LOG_LINES_H
#define CUVET_READ_LOG_LINES_H

#include "facts/facts.h"
#include "model/log.h"
#include "read/log/clean.h"

struct line_reader *lines_open(struct arena *arena, const struct facts *facts, struct log *log);
/* Reads the whole lines of a marked block that it has not read before. `unmarked` is the same text
 * without the marks, and `position` is where it starts in the cleaned log. */
void lines_read(struct line_reader *reader, const struct block *block, const char *unmarked,
                uint64_t position, bool is_last);
/* Whether the last block ended inside a list. */
bool lines_want_more(const struct line_reader *reader);
/* Puts what was read in the log, and releases the reader. */
void lines_close(struct line_reader *reader);

#endif
