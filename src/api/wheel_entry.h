/* Makes a wheel's entry of the catalogue. See docs/data.md. */
#ifndef CUVET_API_WHEEL_ENTRY_H
#define CUVET_API_WHEEL_ENTRY_H

#include "base/buf.h"
#include "facts/facts.h"

/* Adds to `rows`, as catalogue_rows does. Gives NULL, or why the wheel can have no entry. */
const char *wheel_entry(struct buf *rows, struct arena *arena, const struct facts *facts,
                        const char *path, bool symbols);

#endif
