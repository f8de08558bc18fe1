/* Reads a machine from versioned JSON. docs/machines.md describes the format. */
#ifndef CUVET_READ_SNAPSHOT_SNAPSHOT_H
#define CUVET_READ_SNAPSHOT_SNAPSHOT_H

#include "base/json.h"
#include "model/machine.h"

/* Fills a zeroed machine from a snapshot, or from any command's --json output.
 * Gives NULL, or what is wrong. */
const char *snapshot_read(struct machine *machine, struct arena *arena, const struct facts *facts,
                          json_object *snapshot);

#endif
