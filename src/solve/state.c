#include "solve/state.h"

#include "base/buf.h"
#include "model/apply.h"
#include "model/apply_machine.h"
#include "model/installation.h"
#include <string.h>

/* A search may judge the worlds so many times over, and small ones more. */
enum { JUDGINGS = 60, LEAST_WORK = 12000 };

static const char *subject_of(struct arena *arena, const struct finding *finding,
                              const struct binary *binary)
{
    enum topic topic = finding_topic(finding);
    const struct package *package = binary ? binary->package : finding->package;
    const struct world *world = finding->world;
    if (package && world->inside && world->environment)
        return arena_printf(arena, "%s %s", package->name, world->environment->prefix);
    if (package)
        return package->name;
    if (binary && topic != TOPIC_BUILT)
        return binary->path;
    if (finding->container)
        return finding->container->path;
    return arena_printf(arena, "\n%d %d %s", topic, finding->dialect,
                        topic == TOPIC_OPTIONS ? finding->name : "");
}

void add_problems(struct arena *arena, struct node_state *node, const struct finding *finding,
                  size_t index)
{
    if (finding->severity == SEVERITY_NOTE || finding_topic(finding) == TOPIC_INPUT)
        return;
    /* With machine code ignored, the same error has another reason. */
    bool forced = finding->result.load.cause > CAUSE_RUNTIME_TOO_NEW &&
                  machine_forcing_jit(finding->world->machine);
    const char *stem =
        arena_printf(arena, "%d %d %s %d %d %d %d %s", forced, finding->kind, finding->code,
                     finding->severity, finding->result.load.cause, finding->cc,
                     finding->kind == FINDING_UNTARGETABLE ? finding->target.cc : 0,
                     finding->name ? finding->name : "");
    for (size_t i = 0; i == 0 || i < finding->binaries.len; i++) {
        struct problem problem = {finding, index,
                                  finding->binaries.len ? finding->binaries.at[i] : NULL};
        problem.subject = subject_of(arena, finding, problem.binary);
        if (finding->installation)
            problem.subject =
                arena_printf(arena, "%s\n%s\n%s", finding->installation->manifest->file->path,
                             finding->compile ? finding->compile->key : "", problem.subject);
        problem.key = join(arena, (strings){(const char *[]){stem, problem.subject}, 2, 2}, " ");
        /* A library that has been installed, and is still not loaded, is a step further. */
        if (finding->kind == FINDING_LIBRARY_MISSING && finding->link && finding->link->elsewhere &&
            finding->link->elsewhere->package)
            problem.key = arena_printf(arena, "%s\nunloaded", problem.key);
        if (map_add(&node->by_key, arena, problem.key))
            APPEND(arena, node->problems, problem);
    }
}

static int64_t work_of(const struct world *world)
{
    /* A tree's build is followed again for most changes. */
    enum { TREE_WORK = 40 };
    size_t binaries = world->binaries.len;
    EACH (installation, world->installations)
        binaries +=
            64 + (*installation)->software.binaries.len + 16 * (*installation)->compiles.len;
    return (world->toolchain && world->toolchain->tree ? TREE_WORK : 1) +
           (int64_t)(binaries / 8 + world->links.len / 256 +
                     (world->toolchain ? 2 + world->toolchain->flags.len / 8 : 0));
}

static const struct node_state *node_new(struct solver *solver, struct plan_state *state,
                                         const struct world *world, size_t index)
{
    struct node_state node = {world, machine_gpus(&state->arena, world->machine), index, state};
    solver->work_left -= work_of(world);
    return arena_copy(&state->arena, &node, sizeof node);
}

static void judge_into(struct solver *solver, struct arena *arena, struct node_state *node)
{
    *node = (struct node_state){node->world, node->gpus, node->index, node->made_in};
    node->report = judge_world(arena, node->world, &solver->cache);
    EACH (finding, node->report->findings)
        add_problems(arena, node, *finding, node->index);
}

/* The first node of its state with the same problems, which may be itself. */
static const struct node_state *lender_for(struct node_state *node)
{
    struct buf keys = {0};
    buf_puts(&keys, "\n");
    EACH (problem, node->problems) {
        buf_puts(&keys, problem->key);
        buf_puts(&keys, problem->finding->doubt ? "\t?\n" : "\t\n");
    }
    void **slot = map_slot(&node->made_in->lenders, &node->made_in->arena, keys.text);
    buf_free(&keys);
    return *slot = *slot ? *slot : node;
}

const struct node_state *node_judged(struct solver *solver, const struct node_state *node)
{
    struct node_state *filled = (struct node_state *)node;
    if (node->report)
        return node;
    if (!solver->lends) {
        judge_into(solver, &node->made_in->arena, filled);
        return node;
    }
    struct arena own = {0};
    judge_into(solver, &own, filled);
    const struct node_state *lender = lender_for(filled);
    if (lender == node) {
        ((struct report *)node->report)->arena = &node->made_in->arena;
        arena_adopt(&node->made_in->arena, &own);
        return node;
    }
    arena_free(&own);
    filled->report = lender->report;
    filled->problems = lender->problems;
    filled->by_key = lender->by_key;
    filled->borrowed = true;
    return node;
}

const struct node_state *node_in_full(struct solver *solver, struct arena *arena,
                                      const struct node_state *node)
{
    if (!node_judged(solver, node)->borrowed)
        return node;
    struct node_state *copy = arena_copy(arena, node, sizeof *node);
    judge_into(solver, arena, copy);
    return copy;
}

static struct plan_state *state_new(struct solver *solver)
{
    struct arena arena = {0};
    struct plan_state *state = NEW(&arena, struct plan_state);
    state->arena = arena;
    APPEND(solver->arena, solver->states, state);
    return state;
}

static void copy_nodes(struct solver *solver, struct plan_state *state,
                       const struct plan_state *from)
{
    state->nodes =
        arena_copy(&state->arena, from->nodes, solver->node_count * sizeof *state->nodes);
}

static void start_solver(struct solver *solver, struct arena *arena, world_list worlds, bool lends)
{
    *solver =
        (struct solver){arena, worlds.at[0]->facts, worlds.len, lends, .work_left = LEAST_WORK};
    solver->catalogue = catalogue_new(arena, solver->facts);
    struct plan_state *start = solver->start = state_new(solver);
    start->nodes = NEW_ARRAY(&start->arena, const struct node_state *, worlds.len);
    for (size_t i = 0; i < worlds.len; i++) {
        start->nodes[i] = node_judged(solver, node_new(solver, start, worlds.at[i], i));
        solver->work_left += JUDGINGS * work_of(worlds.at[i]);
    }
}

void solver_open(struct solver *solver, struct arena *arena, world_list worlds)
{
    start_solver(solver, arena, worlds, false);
}

void solver_open_lending(struct solver *solver, struct arena *arena, world_list worlds)
{
    start_solver(solver, arena, worlds, worlds.len > 1);
}

void solver_unwind(struct solver *solver, size_t count)
{
    while (solver->states.len > count) {
        struct arena arena = solver->states.at[--solver->states.len]->arena;
        arena_free(&arena);
    }
}

void solver_close(struct solver *solver)
{
    EACH (state, solver->states)
        arena_adopt(solver->arena, &(*state)->arena);
    arena_free(&solver->cache.arena);
}

static bool sets_libcuda(const struct change *change)
{
    return change->kind == CHANGE_DRIVER || change->kind == CHANGE_FORWARD_COMPAT;
}

/* A node gets one driver: the later step takes it out of the earlier. */
static void add_step(struct solver *solver, struct plan_state *state, change_list before,
                     const struct change *step)
{
    bool *taken = NEW_ARRAY(&state->arena, bool, solver->node_count);
    EACH (node, step->nodes)
        taken[*node] = true;
    EACH (earlier, before) {
        const struct change *kept = *earlier;
        if (sets_libcuda(kept) && (step->kind == kept->kind || step->kind == CHANGE_DRIVER)) {
            struct change *rest = arena_copy(&state->arena, kept, sizeof *kept);
            rest->nodes = (integers){0};
            EACH (node, kept->nodes)
                if (!taken[*node])
                    APPEND(&state->arena, rest->nodes, *node);
            kept = rest->nodes.len ? rest : NULL;
        }
        if (kept)
            APPEND(&state->arena, state->steps, kept);
    }
    APPEND(&state->arena, state->steps, step);
}

static bool has_new_machine_error(const struct node_state *before, const struct node_state *after)
{
    EACH (problem, after->problems)
        if (finding_topic(problem->finding) == TOPIC_MACHINE &&
            problem->finding->severity == SEVERITY_ERROR && !node_has(before, problem->key))
            return true;
    return false;
}

struct plan_state *state_after(struct solver *solver, const struct plan_state *state,
                               const struct change *change, const struct problem *problem)
{
    struct plan_state *next = state_new(solver);
    struct arena *arena = &next->arena;
    const struct node_state *own =
        node_new(solver, next, change_apply(arena, state->nodes[problem->node]->world, change),
                 problem->node);
    if (node_has(node_judged(solver, own), problem->key)) {
        solver_unwind(solver, solver->states.len - 1);
        return NULL;
    }
    struct change *step = arena_copy(arena, change, sizeof *change);
    bool local = change_is_local(change);
    copy_nodes(solver, next, state);
    for (size_t i = 0; i < solver->node_count; i++) {
        const struct node_state *before = state->nodes[i], *after = own;
        if (i != problem->node) {
            if (local && !node_has(node_judged(solver, before), problem->key))
                continue;
            if (sets_libcuda(change) &&
                !get_driver_alike(solver->facts, state->nodes[problem->node]->world->machine,
                                  before->world->machine, &change->driver))
                continue;
            after = node_new(solver, next, change_apply(arena, before->world, change), i);
            if (local && (node_has(node_judged(solver, after), problem->key) ||
                          has_new_machine_error(before, after)))
                continue;
        }
        next->nodes[i] = after;
        if (local)
            APPEND(arena, step->nodes, (int)i);
    }
    add_step(solver, next, state->steps, step);
    next->cost = state->cost;
    return next;
}

struct plan_state *state_replayed(struct solver *solver, change_list steps, size_t left_out)
{
    struct plan_state *state = state_new(solver);
    struct arena *arena = &state->arena;
    const struct world **worlds = NEW_ARRAY(arena, const struct world *, solver->node_count);
    for (size_t i = 0; i < solver->node_count; i++)
        worlds[i] = solver->start->nodes[i]->world;
    for (size_t at = 0; at < steps.len; at++) {
        const struct change *step = steps.at[at];
        bool local = change_is_local(step);
        if (at == left_out)
            continue;
        APPEND(arena, state->steps, step);
        for (size_t i = 0; i < (local ? step->nodes.len : solver->node_count); i++) {
            size_t node = local ? (size_t)step->nodes.at[i] : i;
            worlds[node] = change_apply(arena, worlds[node], step);
        }
    }
    copy_nodes(solver, state, solver->start);
    for (size_t i = 0; i < solver->node_count; i++)
        if (worlds[i] != state->nodes[i]->world)
            state->nodes[i] = node_judged(solver, node_new(solver, state, worlds[i], i));
    return state;
}
