/* The releases of one package, each judged by itself with what it requires. */
#ifndef CUVET_SOLVE_PICK_RELEASES_H
#define CUVET_SOLVE_PICK_RELEASES_H

#include "facts/catalogue.h"
#include "model/grid.h"

/* Only the world's machine and its demands count. */
struct release_setting {
    const struct world *world;
    struct catalogue *catalogue;
    struct python_platform platform;
};

/* Those of the whole family, such as cupy or jax. None for a name that `pick` does not know. */
release_list list_releases(struct arena *arena, const struct release_setting *setting,
                           const char *name);
/* Sets its `obstacle` and `in_part`. */
void judge_listed(struct arena *arena, const struct release_setting *setting,
                  struct listed_build *listed);

#endif
