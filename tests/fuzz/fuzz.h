/* What every fuzz target has. scripts/fuzz runs them. */
#ifndef CUVET_TESTS_FUZZ_H
#define CUVET_TESTS_FUZZ_H

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "facts/load.h"
#include "render/json.h"
#include "render/text.h"
#include "rules/rules.h"
#include "solve/solve.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline const struct facts *fuzz_facts(void)
{
    static const struct facts *facts;
    if (!facts)
        facts = facts_new(NULL);
    return facts;
}

/* Whether this input is the one in `count` that goes on to a stage far slower than the parser. Its
 * bytes decide, so that a find comes again; and whatever is replayed goes all the way. */
static inline bool fuzz_one_in(unsigned count, const uint8_t *data, size_t size)
{
#ifndef CUVET_FUZZ
    count = 1;
#endif
    uint64_t hash = size, word;
    for (size_t at = 0; at < size; at += sizeof word) {
        word = 0;
        if (size - at >= sizeof word)
            memcpy(&word, data + at, sizeof word);
        else
            memcpy(&word, data + at, size - at);
        hash = (hash ^ hash >> 32 ^ word) * 0x9e3779b97f4a7c15U;
    }
    return (hash >> 32) % count == 0;
}

/* The path of a file that has these bytes until the next call. */
static inline const char *fuzz_file(struct arena *arena, const void *bytes, size_t size)
{
    static int fd = -1;
    fd = fd < 0 ? memfd_create("input", MFD_CLOEXEC) : fd;
    if (pwrite(fd, bytes, size, 0) != (ssize_t)size || ftruncate(fd, (off_t)size) != 0)
        abort();
    return arena_printf(arena, "/proc/self/fd/%d", fd);
}

/* A world with a machine of its own, which is empty at first. */
struct fuzzed {
    struct arena arena;
    struct machine machine;
    struct world world;
};

static inline void fuzz_world(struct fuzzed *fuzzed, const struct facts *facts, const char *gpu,
                              const char *driver)
{
    *fuzzed = (struct fuzzed){.world = {facts, &fuzzed->machine}};
    if (gpu)
        machine_add_gpu(&fuzzed->machine, &fuzzed->arena, facts, gpu);
    if (driver)
        machine_set_driver(&fuzzed->machine, &fuzzed->arena, facts, driver);
}

static inline struct report *fuzz_judge(struct fuzzed *fuzzed, bool with_plans)
{
    return with_plans ? judge_and_solve(&fuzzed->arena, &fuzzed->world)
                      : judge_world(&fuzzed->arena, &fuzzed->world, NULL);
}

/* Puts all of a report, if there is one, into words, and frees the world. */
static inline void fuzz_finish(struct fuzzed *fuzzed, const struct report *report)
{
    struct page page = {0};
    if (report) {
        text_findings(&page, report);
        json_print(&page.buf, json_report(report), true);
    }
    buf_free(&page.buf);
    arena_free(&fuzzed->arena);
}

#endif
