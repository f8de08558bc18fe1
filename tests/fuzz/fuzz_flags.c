/* Lines: a toolkit, a host compiler, nvcc's flags, CUDAARCHS, TORCH_CUDA_ARCH_LIST, a GPU, and the
 * text of a host_config.h. */
#include "fuzz.h"
#include "os/linux/toolkit.h"
#include "query/builds.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct fuzzed it;
    fuzz_world(&it, fuzz_facts(), NULL, NULL);
    struct arena *arena = &it.arena;
    char *rest = arena_strndup(arena, (const char *)data, size);
    const char *lines[6];
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        const char *line = next_line(&rest);
        lines[i] = line ? line : "";
    }
    struct toolchain toolchain = {
        .toolkit = {.version = version_scan(lines[0]),
                    .bounds = host_config_bounds(rest ? rest : "")},
        .flags = command_words(arena, lines[2]),
        .cmake_archs = lines[3],
        .torch_archs = lines[4],
    };
    compiler_parse(lines[1], &toolchain.host);
    machine_add_gpu(&it.machine, arena, it.world.facts, lines[5]);
    it.world.toolchain = &toolchain;
    spell_targets(arena, toolchain_targets(arena, &it.world, &toolchain),
                  (enum dialect)(size % DIALECTS));
    fuzz_finish(&it, fuzz_judge(&it, fuzz_one_in(256, data, size)));
    return 0;
}
