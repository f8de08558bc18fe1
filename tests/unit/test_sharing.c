/* What is derived from the facts is made once, whichever threads ask for it. */
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "facts/catalogue.h"
#include "facts/load.h"
#include "read/log/scan.h"

/* Long enough for the filter to be tuned, and for the patterns to become machine code. */
enum { THREADS = 4, LINES = 40000 };

struct asker {
    const struct facts *facts;
    pthread_barrier_t *start;
    struct arena arena;
    build_list builds;
    const struct log *log;
};

static void *ask(void *context)
{
    static const char line[] = "step 1 of the driver version of the CUDA runtime library\n",
                      last[] = "CUDA error: no kernel image is available for execution\n";
    struct asker *asker = context;
    pthread_barrier_wait(asker->start);
    struct log_reader *reader = log_open(&asker->arena, asker->facts);
    asker->builds = catalogue_builds(catalogue_new(&asker->arena, asker->facts), "Torch");
    for (int i = 0; i < LINES; i++)
        log_feed(reader, line, strlen(line));
    log_feed(reader, last, strlen(last));
    asker->log = log_close(reader);
    return NULL;
}

static void threads_get_the_same_answers(void **state)
{
    (void)state;
    struct facts *facts = facts_new(NULL);
    pthread_barrier_t start;
    pthread_barrier_init(&start, NULL, THREADS);
    pthread_t threads[THREADS];
    struct asker askers[THREADS];
    for (size_t i = 0; i < THREADS; i++) {
        askers[i] = (struct asker){facts, &start};
        assert_int_equal(pthread_create(&threads[i], NULL, ask, &askers[i]), 0);
    }
    for (size_t i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        assert_true(askers[i].builds.len > 0);
        assert_ptr_equal(askers[i].builds.at, askers[0].builds.at);
        assert_int_equal(askers[i].log->symptoms.len > 0, true);
        assert_int_equal(askers[i].log->symptoms.at[0].line, LINES + 1);
        arena_free(&askers[i].arena);
    }
    pthread_barrier_destroy(&start);
    facts_free(facts);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(threads_get_the_same_answers)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
