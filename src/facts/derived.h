/* What is worked out from the tables once, when it is first asked for, and kept as long as they
 * are. Threads share it, and take no lock: those that race to make it all get the winner's. */
#ifndef CUVET_FACTS_DERIVED_H
#define CUVET_FACTS_DERIVED_H

#include "base/arena.h"

struct facts;

/* Its address tells one kind from another. */
struct derivation {
    void *(*make)(struct arena *arena, const struct facts *facts, const char *name);
    void (*release)(void *made); /* of what it holds outside the arena; may be NULL */
};

struct derived_set *derived_new(struct arena *arena, const struct facts *facts);
/* Only for facts that have all their rows. `name` is "" where there is one of the kind. */
void *derived_get(struct derived_set *set, const struct derivation *kind, const char *name);
/* Hands the memory of all that was made to `arena`, and releases the rest. */
void derived_close(struct derived_set *set, struct arena *arena);

#endif
