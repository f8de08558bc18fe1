/* Writes a machine as versioned JSON. docs/machines.md describes the format. */
#ifndef CUVET_RENDER_SNAPSHOT_H
#define CUVET_RENDER_SNAPSHOT_H

#include "base/json.h"
#include "model/machine.h"

/* The caller releases it. */
json_object *snapshot_of(const struct machine *machine);
/* A shorter one: GPUs that are alike are written once, and device attributes and the paths of a
 * sound NVML and PTX compiler are left out. */
json_object *snapshot_brief(const struct machine *machine);
/* A copy with nothing in it that names a person or a device: `home` becomes "~", and `user` and
 * UUIDs are left out. Either may be NULL. */
struct machine *machine_anonymous(struct arena *arena, const struct machine *machine,
                                  const char *home, const char *user);

#endif
