/* Reads bytes as a file, then judges and renders them as check and inspect do. */
#ifndef CUVET_TESTS_FUZZ_BINARY_H
#define CUVET_TESTS_FUZZ_BINARY_H

#include "api/gather/files.h"
#include "fuzz.h"
#include "query/overview.h"
#include "render/inspect.h"

static inline int fuzz_binary(const char *path, const uint8_t *data, size_t size)
{
    struct memory_source source = memory_source(data, size);
    struct fuzzed it;
    fuzz_world(&it, fuzz_facts(), size % 2 ? "sm_90" : "sm_87", size % 3 ? "580" : "535");
    struct binary *binary = &(struct binary){.path = path, .named = true};
    struct read_options read =
        reading_for(&it.arena, it.world.facts, (machine_list){&it.world.machine, 1, 1});
    binary_read(binary, &source.bytes, &it.arena, &read);
    world_add_binaries(&it.world, &it.arena, &binary, 1);
    struct report *report = fuzz_judge(&it, fuzz_one_in(16, data, size));
    struct page page = {0};
    text_check(&page, report, true);
    if (fuzz_one_in(32, data, size)) {
        add_reaches(report);
        text_inspect(&page, report, true);
    }
    buf_free(&page.buf);
    fuzz_finish(&it, report);
    return 0;
}

#endif
