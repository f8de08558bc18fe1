/* What only a package's source tells: data/loading.tsv, modules.tsv and run-time-compilers.tsv. */
#ifndef CUVET_FACTS_LOADING_H
#define CUVET_FACTS_LOADING_H

#include "facts/build.h"
#include "facts/facts.h"

/* Whether a row of those tables is about this release. `version` may be NULL. */
bool row_covers_package(const struct row *row, const char *name, const char *version);
bool row_covers_gpu(const struct row *row, int cc);
/* Whether one of the patterns in a cell matches `word`. */
bool row_lists(const struct row *row, const char *column, const char *word);

/* A package's row of data/loading.tsv, or NULL. A user's rows come first. */
const struct row *loading_of(const struct facts *facts, const char *name, const char *version);
/* Whether it refuses to be imported with a torch that was built with another CUDA minor. */
bool checks_cuda_minor(const struct facts *facts, const char *name, const char *version);
/* The row of data/modules.tsv for a path below site-packages, or NULL. */
const struct row *module_row(const struct facts *facts, const char *name, const char *version,
                             const char *path);
/* The sonames that a row of data/loading.tsv opens, in a build for this CUDA major. */
strings opened_sonames(struct arena *arena, const struct facts *facts, const struct row *loading,
                       int major);
/* Gives NULL, or what is wrong with a user's row. */
const char *loading_check(struct facts *facts, const struct table *table);

/* Whether data/run-time-compilers.tsv says that it holds one, whose CUDA is then what counts. */
bool build_compiles_at_run_time(const struct facts *facts, const struct build *build);

#endif
