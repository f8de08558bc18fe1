/* Reads bytes as an archive, and if it is to be `judged`, judges and renders it as check does. */
#ifndef CUVET_TESTS_FUZZ_PACKED_H
#define CUVET_TESTS_FUZZ_PACKED_H

#include "api/gather/files.h"
#include "fuzz.h"

static inline void fuzz_archive(const void *bytes, size_t size, bool judged, bool with_plans)
{
    struct fuzzed it;
    fuzz_world(&it, fuzz_facts(), "sm_90", "535");
    machine_add_gpu(&it.machine, &it.arena, it.world.facts, "sm_89");
    struct file_options options = {.threads = 1};
    APPEND(&it.arena, options.paths, fuzz_file(&it.arena, bytes, size));
    machine_list machines = {&it.world.machine, 1, 1};
    if (judged)
        gather_files(&it.world, &it.arena, &options, machines);
    else
        inventory_read(
            &(struct inventory){0}, &it.arena, options.paths,
            &(struct scan_options){reading_for(&it.arena, it.world.facts, machines), .threads = 1});
    fuzz_finish(&it, judged ? fuzz_judge(&it, with_plans) : NULL);
}

#endif
