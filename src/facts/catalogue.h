/* The builds of packages that bear on the GPU: data/catalogue/. See docs/data.md. */
#ifndef CUVET_FACTS_CATALOGUE_H
#define CUVET_FACTS_CATALOGUE_H

#include "facts/build.h"
#include "facts/facts.h"

/* One thread uses it at a time. A package's rows are read once for all that share the facts. */
struct catalogue;

/* Costs nothing. It and all that it gives live as long as `arena` and `facts`. */
struct catalogue *catalogue_new(struct arena *arena, const struct facts *facts);

/* The day on which the index was last listed, as 2026-12-26. */
const char *catalogue_date(const struct facts *facts);
/* Every package's normalised name, sorted. */
strings catalogue_names(struct catalogue *catalogue);

/* For every platform and index; none for an unknown package. `name` may be spelt in any way.
 * The newest release is first. Within a release: a user's rows, then PyPI's builds (wheels before
 * the source archive, the newest glibc first, as pip prefers them), then variants from the highest.
 */
build_list catalogue_builds(struct catalogue *catalogue, const char *name);
/* The first that fits `platform` (which may be NULL) and has just this version, so that 2.5.1 is
 * not 2.5.1+cu118; or NULL. Jetson's builds are left out, as they share PyPI's versions. */
const struct build *catalogue_find(struct catalogue *catalogue, const char *name,
                                   const char *version, const struct python_platform *platform);
/* PyPI's measured build of the same release and platform, which may be `build` itself; or NULL. */
const struct build *catalogue_twin(struct catalogue *catalogue, const struct build *build);
enum source_release { SOURCE_UNLISTED, SOURCE_NONE, SOURCE_ON_PYPI };
/* Whether a release, in any variant, has a source archive. One that is not listed, or a NULL
 * `version`, is taken to be like the newest. */
enum source_release catalogue_source(struct catalogue *catalogue, const char *name,
                                     const char *version);
/* The builds that hold a library of this soname, by package and then as in catalogue_builds.
 * It unpacks every package that has not been read, which takes a few milliseconds. */
build_list catalogue_suppliers(struct catalogue *catalogue, const char *soname);

#endif
