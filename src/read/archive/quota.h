/* What one archive, with all that is nested in it, may cost. docs/limits.md states the limits. */
#ifndef CUVET_READ_ARCHIVE_QUOTA_H
#define CUVET_READ_ARCHIVE_QUOTA_H

#include <stdatomic.h>
#include <stdint.h>

#include "base/arena.h"

enum cost { COST_BYTES, COST_MEMBERS, COST_MEMORY, COST_KINDS };

/* Shared by threads. Once it has a refusal, nothing more can be spent. */
struct quota {
    struct quota *parent; /* pays for everything too */
    uint64_t limit[COST_KINDS];
    _Atomic uint64_t spent[COST_KINDS];
    _Atomic(const char *) refusal;
    atomic_bool host_failed; /* the refusal is no fault of the archive */
};

/* For an archive of `size` bytes. */
void quota_start(struct quota *quota, struct quota *parent, uint64_t size);
/* These give false, and leave a refusal, past a limit. The first spends nothing. */
bool quota_covers(struct quota *quota, struct arena *arena, enum cost cost, uint64_t amount);
bool quota_spend(struct quota *quota, struct arena *arena, enum cost cost, uint64_t amount);
void quota_refuse(struct quota *quota, const char *why);
/* Refuses the outermost archive, for want of something on this host. */
void quota_give_up(struct quota *quota, const char *why);

#endif
