#include <string.h>

#include "base/buf.h"
#include "facts/library.h"
#include "facts/sibling.h"
#include "model/build.h"
#include "model/metadata.h"
#include "rules/load/load.h"
#include "solve/packages/offers.h"

enum { ABOVE_DRIVER = 1, PARTLY_FAILS = 60 };

struct stock {
    struct map builds, penalties, memories;
};

static struct stock *stock_of(struct solver *solver)
{
    if (!solver->stock)
        solver->stock = NEW(solver->arena, struct stock);
    return solver->stock;
}

struct map *stock_memory(struct solver *solver, const struct python_platform *platform)
{
    void **slot = map_slot(&stock_of(solver)->memories, solver->arena,
                           arena_printf(solver->arena, "%s %s", platform->os, platform->cpu));
    return *slot = *slot ? *slot : NEW(solver->arena, struct map);
}

struct stocked stock_make(struct arena *arena, const struct choice *choice,
                          const struct package *like)
{
    struct package *package = package_like(arena, like, choice->name, choice->build->version.text);
    struct stocked stocked = {package};
    package->metadata =
        arena_copy(arena, &(struct metadata){choice->requirements}, sizeof(struct metadata));
    if (!choice->contents)
        return stocked;
    package->cuda = is_torch(package) ? choice->contents->cuda : 0;
    package->cpu_only = is_torch(package) && !package->cuda;
    struct inventory inventory = build_binaries(arena, choice->contents, package->root, package);
    EACH (binary, inventory.binaries)
        APPEND(arena, stocked.binaries, *binary);
    return stocked;
}

const struct stocked *stock_get(struct solver *solver, const struct choice *choice,
                                const struct package *like)
{
    struct arena *arena = solver->arena;
    const char *root = like ? like->root : NULL;
    void **slot = map_slot(&stock_of(solver)->builds, arena,
                           arena_printf(arena, "%p %s", (void *)choice->build, root ? root : ""));
    if (!*slot)
        *(struct stocked *)(*slot = NEW(arena, struct stocked)) = stock_make(arena, choice, like);
    return *slot;
}

static bool is_of_own_code(const struct finding *finding)
{
    return finding_topic(finding) == TOPIC_CODE ||
           (finding_topic(finding) == TOPIC_LINKS && finding->name &&
            is_driver_library(finding->name));
}

int runtime_beyond_driver(const struct facts *facts, const struct machine *machine,
                          const struct build *build)
{
    const char *variant = strstr(build->version.text, "+cu");
    int runtime = sibling_of(facts, build->name).major * 1000;
    if (runtime <= 0 && variant && build->evidence == EVIDENCE_LISTED)
        runtime = cuda_major(cuda_of_digits(variant + strlen("+cu"))) * 1000;
    struct setting setting = setting_of(facts, machine, NULL);
    return runtime > 0 && judge_runtime(&setting, runtime).cause ? runtime : 0;
}

const struct finding *build_fault(struct arena *arena, const struct facts *facts,
                                  const struct machine *machine, const struct build *build)
{
    struct package *package = package_like(arena, NULL, build->name, build->version.text);
    struct inventory inventory = build_binaries(arena, build, NULL, package);
    struct environment *environment = NEW(arena, struct environment);
    struct world *world = NEW(arena, struct world);
    APPEND(arena, environment->packages, package);
    *world = (struct world){facts, machine, .environment = environment};
    world_add_binaries(world, arena, inventory.binaries.at, inventory.binaries.len);
    const struct report *report = judge_world(arena, world, NULL);
    EACH (finding, report->findings)
        if ((*finding)->severity != SEVERITY_NOTE && is_of_own_code(*finding) &&
            (*finding)->result.load.cause != CAUSE_UNKNOWN_GPU)
            return *finding;
    /* Whether anything calls its compiler shows only in company. */
    EACH (finding, report->findings) {
        if ((*finding)->kind != FINDING_UNTARGETABLE &&
            (*finding)->kind != FINDING_COMPILER_TOO_NEW)
            continue;
        (*finding)->severity = SEVERITY_WARNING;
        return *finding;
    }
    return NULL;
}

int build_penalty(const struct facts *facts, const struct machine *machine,
                  const struct build *build)
{
    if (runtime_beyond_driver(facts, machine, build))
        return BUILD_REFUSED;
    struct arena scratch = {0};
    const struct finding *fault = build_fault(&scratch, facts, machine, build);
    bool above = machine->driver.cuda && build->cuda > machine->driver.cuda &&
                 !is_vendor_package(facts, &(struct package){build->name});
    int penalty = !fault                              ? (above ? ABOVE_DRIVER : 0)
                  : fault->severity == SEVERITY_ERROR ? BUILD_REFUSED
                                                      : PARTLY_FAILS;
    arena_free(&scratch);
    return penalty;
}

struct machine machine_essence(const struct machine *machine, bool any_driver)
{
    struct machine essence = {.gpus = machine->gpus, .host.os = machine->host.os};
    essence.host.cpu = machine->host.cpu;
    essence.host.jetson = machine->host.jetson;
    if (!any_driver)
        essence.driver = machine->driver;
    return essence;
}

const char *essence_key(struct arena *arena, const struct machine *essence)
{
    struct buf key = {0};
    buf_printf(&key, "%s %d", essence->driver.version.text, essence->driver.cuda);
    gpu_list gpus = machine_gpus(arena, essence);
    EACH (gpu, gpus)
        buf_printf(&key, " %d", (*gpu)->product.cc);
    return buf_finish(&key, arena);
}

static int penalty_of(struct proposals *proposals, const struct build *build, bool any_driver)
{
    struct solver *solver = proposals->solver;
    struct arena scratch = {0};
    int worst = 0;
    for (size_t i = 0; i < solver->node_count && worst != BUILD_REFUSED; i++) {
        struct machine machine =
            machine_essence(proposals->state->nodes[i]->world->machine, any_driver);
        void **slot = map_slot(
            &stock_of(solver)->penalties, solver->arena,
            arena_printf(&scratch, "%p %s", (void *)build, essence_key(&scratch, &machine)));
        if (!*slot)
            *slot = arena_copy(solver->arena, &(int){build_penalty(solver->facts, &machine, build)},
                               sizeof(int));
        int penalty = *(int *)*slot;
        /* Another node may be mended in another way. */
        if (penalty == BUILD_REFUSED && i != proposals->problem->node)
            penalty = PARTLY_FAILS;
        worst = penalty == BUILD_REFUSED || penalty > worst ? penalty : worst;
    }
    arena_free(&scratch);
    return worst;
}

int penalty_here(void *proposals, const struct build *build)
{
    return penalty_of(proposals, build, false);
}

int penalty_on_any_driver(void *proposals, const struct build *build)
{
    return penalty_of(proposals, build, true);
}
