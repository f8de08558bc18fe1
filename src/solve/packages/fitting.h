/* Which builds suit a machine of which a text may say little. */
#ifndef CUVET_SOLVE_PACKAGES_FITTING_H
#define CUVET_SOLVE_PACKAGES_FITTING_H

#include "model/world.h"

/* The PyTorch index, as cu128, whose newest build is surest to run there; NULL if none does. With a
 * `release`, it is the build of that. */
const char *fitting_torch_variant(struct arena *arena, const struct world *world,
                                  const char *release);

#endif
