/* The patterns of data/signatures.tsv and data/clues.tsv, and the filter in front of them.
 * docs/explain-tables.md gives their syntax. */
#ifndef CUVET_READ_LOG_PATTERN_H
#define CUVET_READ_LOG_PATTERN_H

#include "read/log/cues.h"

/* The bytes that a pattern searches in one log. A fuzzer's many logs pay for it together. */
#ifdef CUVET_FUZZ
enum { WORTH_MACHINE_CODE = 1 };
#else
enum { WORTH_MACHINE_CODE = 16 << 10 };
#endif

/* They are indexed once for the facts, and none is compiled until it is needed. */
const struct patterns *patterns_of(const struct facts *facts);
/* Likewise for data/wordings.tsv. */
const struct patterns *wordings_of(const struct facts *facts);
/* NULL, with what is wrong in `*error`, for a faulty pattern. `hot` asks for machine code. */
const pcre2_code *pattern_code(struct pattern *pattern, bool hot, struct arena *arena,
                               const char **error);
/* Puts `own` in an empty `place` that threads share, or else frees it. Gives what is there. */
const pcre2_code *share_code(pcre2_code **place, pcre2_code *own, bool hot);

#endif
