/* Reads the catalogue's rows. See docs/data.md. */
#ifndef CUVET_FACTS_BUILD_ROWS_H
#define CUVET_FACTS_BUILD_ROWS_H

#include "facts/build.h"

/* Adds to `builds`. `text` is cut up in place. Gives NULL, or what is wrong and where in `path`. */
const char *builds_parse(build_list *builds, struct arena *arena, const char *path, char *text);

#endif
