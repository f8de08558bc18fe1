/* A page on a plain static host has no threads. */
#include "os/linux/parallel.h"

void parallel_for(struct arena *arena, size_t count, int threads, parallel_job *job, void *context)
{
    (void)threads;
    for (size_t index = 0; index < count; index++)
        job(context, index, arena);
}

size_t parallel_threads(int threads)
{
    (void)threads;
    return 1;
}
