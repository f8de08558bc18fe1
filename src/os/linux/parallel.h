/* Running independent jobs on every core. */
#ifndef CUVET_OS_LINUX_PARALLEL_H
#define CUVET_OS_LINUX_PARALLEL_H

#include "base/arena.h"

/* `arena` is the calling thread's own. */
typedef void parallel_job(void *context, size_t index, struct arena *arena);

/* Calls `job` for each index below `count` on up to `threads` threads (0: one per core).
 * What the jobs allocate ends up in `arena`. */
void parallel_for(struct arena *arena, size_t count, int threads, parallel_job *job, void *context);
/* The most threads that parallel_for uses for that `threads`. */
size_t parallel_threads(int threads);

#endif
