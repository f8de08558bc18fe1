/* The threads that the host lends to a reader. */
#ifndef CUVET_READ_HELPERS_H
#define CUVET_READ_HELPERS_H

#include "base/arena.h"

/* Zeroed, it lends none. */
struct helpers {
    size_t count; /* that can work at once */
    /* Calls `job` for each index below `jobs`, with its thread's own arena. What they allocate ends
     * up in `arena`. */
    void (*run)(struct arena *arena, size_t jobs, int threads,
                void (*job)(void *context, size_t index, struct arena *arena), void *context);
};

#endif
