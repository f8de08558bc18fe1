/* Regular expressions that stand in the code, each compiled when it is first used and then kept
 * with the facts. */
#ifndef CUVET_READ_LOG_REGEX_H
#define CUVET_READ_LOG_REGEX_H

#include "facts/facts.h"

/* Groups are copied into `scratch`. */
struct regexes *regexes_new(struct arena *scratch, const struct facts *facts);
void regexes_free(struct regexes *regexes);

/* `source` is a string constant: its address finds the compiled form. */
bool regex_find(struct regexes *regexes, const char *source, const char *text);
/* Searches from `*offset`, and moves that past the match. */
bool regex_next(struct regexes *regexes, const char *source, const char *text, size_t *offset);
/* Of the last search, which matched. NULL for a group that took no part. */
char *regex_group(struct regexes *regexes, size_t group);

#endif
