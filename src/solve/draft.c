#include "solve/draft.h"

#include "base/buf.h"
#include "base/hostlist.h"
#include "model/apply_machine.h"
#include "solve/packages/merge.h"
#include "solve/propose.h"
#include "solve/search.h"

enum { MOST_STEPS = 40 };

struct drafting {
    struct solver *solver;
    const struct map *wanted;
    struct map hopeless;
    bool errors;
};

static bool is_wanted(const struct drafting *drafting, size_t node, const struct problem *problem)
{
    return map_get(drafting->wanted, problem->key) ||
           !node_has(drafting->solver->start->nodes[node], problem->key);
}

/* What no change mends on one node, none mends on another with the same GPUs. */
static const char *hope_key(struct arena *arena, const struct node_state *node,
                            const struct problem *problem)
{
    struct buf key = {0};
    buf_puts(&key, problem->key);
    EACH (gpu, node->gpus)
        buf_printf(&key, "\n%d", (*gpu)->product.cc);
    return buf_finish(&key, arena);
}

static bool is_hopeless(const struct drafting *drafting, const struct node_state *node,
                        const struct problem *problem)
{
    struct arena scratch = {0};
    bool hopeless = map_get(&drafting->hopeless, hope_key(&scratch, node, problem));
    arena_free(&scratch);
    return hopeless;
}

static const struct problem *next_problem(const struct drafting *drafting,
                                          const struct plan_state *state)
{
    struct solver *solver = drafting->solver;
    for (enum severity severity = SEVERITY_ERROR; severity <= SEVERITY_WARNING; severity++) {
        for (size_t i = 0; i < solver->node_count; i++) {
            const struct node_state *node = state->nodes[i];
            for (size_t at = 0; at < node->problems.len; at++) {
                const struct problem *problem = &node->problems.at[at];
                if (problem->finding->severity == severity && is_wanted(drafting, i, problem) &&
                    !is_hopeless(drafting, node, problem))
                    return &node_in_full(solver, solver->arena, node)->problems.at[at];
            }
        }
    }
    return NULL;
}

static struct change *by_hand(struct arena *arena, const struct finding *finding)
{
    struct change *change = NEW(arena, struct change);
    *change = (struct change){CHANGE_BY_HAND, .assumed = true, .finding = finding};
    return change;
}

static const struct plan_state *mend_all(struct drafting *drafting, change_kinds banned)
{
    const change_kinds dear = KIND_BIT(CHANGE_DRIVER) | KIND_BIT(CHANGE_SYSTEM_COMPILER) |
                              KIND_BIT(CHANGE_OTHER_BUILD) | KIND_BIT(CHANGE_FORWARD_COMPAT);
    struct solver *solver = drafting->solver;
    const struct plan_state *state = solver->start;
    for (const struct problem *problem; state->steps.len < MOST_STEPS && solver->work_left > 0 &&
                                        (problem = next_problem(drafting, state));) {
        bool error = problem->finding->severity == SEVERITY_ERROR;
        drafting->errors |= error;
        /* A warning is no reason to make the cure for an error need root, or go unchecked. */
        const struct plan_state *next =
            mend(solver, state, problem, banned | (!error && drafting->errors ? dear : 0));
        /* What lies behind a machine that does not start belongs in the same plan. */
        if (!next && finding_has(problem->finding, STOPS_ALL))
            next = state_after(solver, state, by_hand(solver->arena, problem->finding), problem);
        for (size_t i = 0; next && i < solver->node_count; i++)
            node_judged(solver, next->nodes[i]);
        if (next)
            state = next;
        else
            map_add(&drafting->hopeless, solver->arena,
                    hope_key(solver->arena, state->nodes[problem->node], problem));
        solver->work_left--;
    }
    return state;
}

/* Whether `other` has a problem that `state` has not. Those from the start go into `serves`. */
static bool is_worse(struct solver *solver, const struct plan_state *other,
                     const struct plan_state *state, struct map *serves)
{
    bool worse = false;
    for (size_t i = 0; i < solver->node_count; i++) {
        EACH (problem, other->nodes[i]->problems) {
            if (node_has(state->nodes[i], problem->key))
                continue;
            worse = true;
            if (node_has(solver->start->nodes[i], problem->key))
                map_add(serves, solver->arena, problem->key);
        }
    }
    return worse;
}

/* Drops the steps that later ones made needless, and learns what each of the others is for. */
static const struct plan_state *prune(struct solver *solver, const struct plan_state *state,
                                      struct draft *draft)
{
    draft->serves = NEW_ARRAY(solver->arena, struct map, state->steps.len);
    for (size_t at = 0; at < state->steps.len;) {
        size_t alive = solver->states.len;
        const struct plan_state *without =
            state->steps.len == 1 ? solver->start : state_replayed(solver, state->steps, at);
        if (is_worse(solver, without, state, &draft->serves[at])) {
            solver_unwind(solver, alive);
            at++;
            continue;
        }
        state = without;
        draft->serves = NEW_ARRAY(solver->arena, struct map, state->steps.len);
        at = 0;
    }
    return state;
}

static bool is_same_driver(const struct change *a, const struct change *b)
{
    const struct machine *first = a->finding->world->machine, *second = b->finding->world->machine;
    return !version_compare(a->driver.version, b->driver.version) && a->newest == b->newest &&
           get_driver_alike(a->finding->world->facts, first, second, &a->driver) &&
           !first->driver.cuda == !second->driver.cuda && a->finding->world->nodes.len;
}

static bool is_alike(const struct change *a, const struct change *b)
{
    if (a->kind == b->kind && (a->kind == CHANGE_DRIVER || a->kind == CHANGE_FORWARD_COMPAT))
        return is_same_driver(a, b);
    bool loose = a->kind == CHANGE_REBUILD && b->kind == CHANGE_REBUILD &&
                 !a->binaries.at[0]->package && !b->binaries.at[0]->package &&
                 needs_torch(a->binaries.at[0]) == needs_torch(b->binaries.at[0]);
    return (loose || (a->kind == CHANGE_OTHER_BUILD && b->kind == CHANGE_OTHER_BUILD)) &&
           a->cuda == b->cuda && a->images.len == b->images.len && same(a->value, b->value);
}

static const struct change *joined(struct arena *arena, const struct change *a,
                                   const struct change *b)
{
    struct change *both = arena_copy(arena, a, sizeof *a);
    both->binaries = both->makes = (binary_list){0};
    const struct change *parts[] = {a, b};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        EACH (binary, parts[i]->binaries)
            APPEND(arena, both->binaries, *binary);
        EACH (binary, parts[i]->makes)
            APPEND(arena, both->makes, *binary);
    }
    both->nodes = (integers){0};
    for (size_t i = 0, j = 0; i < a->nodes.len || j < b->nodes.len;) {
        bool first = j == b->nodes.len || (i < a->nodes.len && a->nodes.at[i] < b->nodes.at[j]);
        APPEND(arena, both->nodes, first ? a->nodes.at[i++] : b->nodes.at[j++]);
    }
    return both;
}

/* Files that are to be built in the same way make one step, as do nodes that get one driver. */
static const struct plan_state *join_steps(struct solver *solver, const struct plan_state *state)
{
    change_list steps = {0};
    EACH (step, state->steps) {
        const struct change **like = NULL;
        EACH (earlier, steps)
            like = !like && is_alike(*earlier, *step) ? earlier : like;
        if (like)
            *like = joined(solver->arena, *like, *step);
        else
            APPEND(solver->arena, steps, *step);
    }
    return steps.len < state->steps.len ? state_replayed(solver, steps, SIZE_MAX) : state;
}

/* An installer is best told everything at once. It follows pruning, which takes whole steps. */
static const struct plan_state *join_installs(struct solver *solver, const struct plan_state *state,
                                              struct draft *draft)
{
    change_list steps =
        settings_last(solver->arena, merge_package_steps(solver->arena, state->steps));
    return steps.at == state->steps.at
               ? state
               : prune(solver, state_replayed(solver, steps, SIZE_MAX), draft);
}

static bool rests_on_assumption(const struct world *world)
{
    EACH (binary, world->binaries)
        if ((*binary)->assumed || (*binary)->error)
            return true;
    return world->seen || (world->toolchain && world->toolchain->assumed);
}

static const struct change *with_hosts(const struct solver *solver, const struct change *step)
{
    strings names = {0};
    EACH (node, step->nodes)
        EACH (name, solver->start->nodes[*node]->world->nodes)
            APPEND(solver->arena, names, *name);
    struct change *named = arena_copy(solver->arena, step, sizeof *step);
    named->hosts = names.len ? hostlist(solver->arena, names) : NULL;
    named->on_some = !names.len && step->nodes.len && step->nodes.len < solver->node_count;
    return named;
}

/* Findings that differ only in the GPU that they were found for have one advice. */
static const char *advice_key(struct arena *arena, const struct problem *problem)
{
    struct finding any_gpu = *problem->finding;
    any_gpu.gpu = NULL;
    return arena_printf(arena, "%s\n%s", problem->key, finding_key(arena, &any_gpu));
}

static bool is_unmended(const struct drafting *drafting, size_t node, const struct problem *problem)
{
    return problem->finding->severity == SEVERITY_ERROR && is_wanted(drafting, node, problem);
}

/* A step for each error that is left, with all the nodes that have it. */
static void add_by_hand(struct drafting *drafting, const struct plan_state *state,
                        struct draft *draft)
{
    struct solver *solver = drafting->solver;
    struct arena *arena = solver->arena;
    struct map said = {0}, by_advice = {0};
    LIST(struct change *) steps = {0};
    for (size_t i = 0; i < solver->node_count; i++) {
        const struct finding *last = NULL;
        bool fleet = solver->start->nodes[i]->world->nodes.len;
        bool any = false;
        EACH (problem, state->nodes[i]->problems)
            any = any || is_unmended(drafting, i, problem);
        if (!any)
            continue;
        struct arena own = {0};
        size_t known = steps.len;
        const struct node_state *node = node_in_full(solver, &own, state->nodes[i]);
        EACH (problem, node->problems) {
            if (!is_unmended(drafting, i, problem))
                continue;
            bool first = map_add(&said, arena, problem->key);
            draft->unmended += first;
            if (problem->finding == last || (!fleet && !first))
                continue;
            last = problem->finding;
            void **slot = map_slot(&by_advice, arena, advice_key(&own, problem));
            if (!*slot)
                APPEND(arena, steps, *slot = by_hand(arena, last));
            if (fleet)
                APPEND(arena, ((struct change *)*slot)->nodes, (int)i);
        }
        /* Of the steps that a plan has room for, each keeps its finding. */
        if (steps.len > known && known < MOST_STEPS)
            arena_adopt(arena, &own);
        arena_free(&own);
    }
    EACH (step, steps)
        if (draft->steps.len < MOST_STEPS)
            APPEND(arena, draft->steps, with_hosts(solver, *step));
}

/* Adds a step for each error that is left, and says whether the plan is checked. */
static void conclude(struct drafting *drafting, const struct plan_state *state, struct draft *draft)
{
    struct solver *solver = drafting->solver;
    draft->checked = true;
    draft->end = state;
    EACH (step, state->steps) {
        APPEND(solver->arena, draft->steps, with_hosts(solver, *step));
        draft->checked &= !(*step)->assumed;
        draft->needs_root |= change_needs_root(*step);
        draft->unmended += (*step)->kind == CHANGE_BY_HAND;
        draft->cost += change_cost(*step);
    }
    for (size_t i = 0; i < solver->node_count; i++) {
        const struct node_state *start = solver->start->nodes[i], *node = state->nodes[i];
        draft->checked &= !rests_on_assumption(start->world);
        EACH (problem, node->problems) {
            const struct finding *finding = problem->finding;
            bool error = finding->severity == SEVERITY_ERROR;
            draft->checked &= !error && (!finding->doubt || node_has(start, problem->key));
        }
    }
    add_by_hand(drafting, state, draft);
}

struct draft draft_plan(struct solver *solver, const struct map *wanted, change_kinds banned)
{
    struct drafting drafting = {solver, wanted};
    struct draft draft = {0};
    const struct plan_state *state =
        prune(solver, join_steps(solver, mend_all(&drafting, banned)), &draft);
    conclude(&drafting, join_installs(solver, state, &draft), &draft);
    return draft;
}
