/* What a snapshot keeps of a machine, for its reader and its writer. See docs/machines.md. */
#ifndef CUVET_MODEL_SNAPSHOT_H
#define CUVET_MODEL_SNAPSHOT_H

#include "model/machine.h"

enum { SNAPSHOT_VERSION = 1 };

enum field_type {
    FIELD_TEXT,
    FIELD_VERSION,
    FIELD_TRI,
    FIELD_FLAG,
    FIELD_NUMBER,
    FIELD_CUDA,
    FIELD_PTX,
    FIELD_CC,
    FIELD_LIBCUDA
};

/* A member of a struct and its key. Unknown values are left out of a snapshot. */
struct snapshot_field {
    const char *key;
    enum field_type type;
    size_t offset;
};

/* Each ends with a NULL key. */
extern const struct snapshot_field gpu_fields[], driver_fields[], host_fields[];
extern const char *const libcuda_kinds[LIBCUDA_COMPAT + 1];

/* The value of a field that is written as a string, in `label` if need be; NULL if unknown. */
const char *field_text(const struct snapshot_field *field, const void *member, struct label *label);
bool snapshot_keeps_variable(const struct variable *variable);
/* Without the paths of a sound NVML and PTX compiler. */
struct host host_brief(const struct host *host);
/* Equal for machines whose brief snapshots differ at most in their names. */
const char *snapshot_key(struct arena *arena, const struct machine *machine);

#endif
