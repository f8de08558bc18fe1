/* A user's rows: the first line names the table, and what is accepted is then put to use. */
#include "fuzz.h"
#include "query/overview.h"

static void use(const struct facts *facts, size_t size, bool with_plans)
{
    struct fuzzed it;
    fuzz_world(&it, facts, size % 2 ? "H100" : "no such", size % 3 ? "535" : "14.1");
    product_of_pci(facts, 0x2330);
    struct image ptx = {.kind = IMAGE_PTX, .target = {80, SUFFIX_NONE}, .ptx = 904};
    struct environment environment = {0};
    struct package torch = {"torch", "2.8.0+cpu", .cpu_only = true};
    APPEND(&it.arena, environment.packages, &torch);
    APPEND(&it.arena, it.world.binaries, binary_imagined(&it.arena, 12080, &ptx, 1));
    it.world.environment = &environment;
    it.world.demands.machine = MACHINE_SOUND;
    struct report *report = fuzz_judge(&it, with_plans);
    add_reaches(report);
    fuzz_finish(&it, report);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    char *text = arena_strndup(&arena, size ? (const char *)data : "", size);
    const char *table = next_line(&text);
    struct facts *facts = facts_new_with(table ? table : "", text);
    if (!facts->error && fuzz_one_in(16, data, size))
        use(facts, size, fuzz_one_in(256, data, size));
    facts_free(facts);
    arena_free(&arena);
    return 0;
}
