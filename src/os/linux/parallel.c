#include "os/linux/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#include "os/linux/abandon.h"

enum { MOST_THREADS = 32, STACK_SIZE = 1 << 20 };

struct pool {
    parallel_job *job;
    void *context;
    size_t count;
    atomic_size_t next;
    atomic_bool abandoned;
};

struct worker {
    struct pool *pool;
    struct arena arena;
    pthread_t thread;
};

static void take_jobs(void *argument)
{
    struct worker *worker = argument;
    struct pool *pool = worker->pool;
    for (size_t index; (index = atomic_fetch_add(&pool->next, 1)) < pool->count;)
        pool->job(pool->context, index, &worker->arena);
}

/* Threads use their starter's stack, so it may not be abandoned before they have ended. */
static void *work(void *argument)
{
    struct pool *pool = ((struct worker *)argument)->pool;
    if (!call_abandonable(take_jobs, argument)) {
        pool->abandoned = true;
        pool->next = pool->count;
    }
    return NULL;
}

size_t parallel_threads(int threads)
{
    cpu_set_t allowed;
    if (threads <= 0 && sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        threads = CPU_COUNT(&allowed);
    return threads > 0 && threads < MOST_THREADS ? (size_t)threads : MOST_THREADS;
}

void parallel_for(struct arena *arena, size_t count, int threads, parallel_job *job, void *context)
{
    struct pool pool = {.job = job, .context = context, .count = count};
    struct worker workers[MOST_THREADS] = {{.pool = &pool}};
    size_t wanted = parallel_threads(threads);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    size_t started = 1;
    for (; started < wanted && started < count; started++) {
        workers[started].pool = &pool;
        if (pthread_create(&workers[started].thread, &attributes, work, &workers[started]) != 0)
            break;
    }
    pthread_attr_destroy(&attributes);
    work(&workers[0]);
    for (size_t i = 0; i < started; i++) {
        if (i)
            pthread_join(workers[i].thread, NULL);
        arena_adopt(arena, &workers[i].arena);
    }
    if (pool.abandoned) {
        abandon_call();
        out_of_memory();
    }
}
