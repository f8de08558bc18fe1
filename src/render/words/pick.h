/* Why `pick` passed over some releases. */
#ifndef CUVET_RENDER_WORDS_PICK_H
#define CUVET_RENDER_WORDS_PICK_H

#include "model/pick.h"

/* "needs driver 580"; for more than `one` release, "need driver 580". */
const char *word_obstacle(struct arena *arena, const struct world *world,
                          const struct python_platform *platform, const struct obstacle *obstacle,
                          bool one);
/* "torch 2.11.0 and later need driver 580" */
const char *word_passed_over(struct arena *arena, const struct world *world,
                             const struct python_platform *platform,
                             const struct passed_over *passed);

#endif
