#include "solve/search.h"

#include <limits.h>
#include <stdlib.h>

#include "solve/propose.h"

enum {
    DEPTH = 2, /* a cure may need a cure, which may need one */
    LEAST_COST = 100,
    NEWER_STILL = 50, /* a later driver, where the plan installs one anyway */
    SAME_COMMAND = 2, /* more packages, where the plan installs some anyway */
    WARNING_LEFT = 2000,
    ERROR_LEFT = 20000,
    REFUSED = INT_MAX / 4,
};

static proposer *const proposers[] = {propose_variables,  propose_search_paths, propose_packages,
                                      propose_toolchains, propose_for_tree,     propose_rebuilds,
                                      propose_drivers};

/* What a project's files ask for is changed in those files. */
static proposer *const for_manifests[] = {propose_edits, propose_drivers};

static int cost_in(const struct plan_state *state, const struct change *change, size_t node)
{
    EACH (step, state->steps) {
        if (change->kind != (*step)->kind)
            continue;
        if (change->kind == CHANGE_PACKAGES)
            return SAME_COMMAND + change->rank;
        if ((change->kind == CHANGE_DRIVER || change->kind == CHANGE_FORWARD_COMPAT) &&
            change_reaches(*step, node))
            return NEWER_STILL + change->rank;
    }
    return change_cost(change);
}

/* Whether its subject was known not to work, or could not be judged for another fault. */
static bool was_failing(const struct node_state *before, const struct problem *problem)
{
    if (finding_topic(problem->finding) == TOPIC_MACHINE)
        return false;
    EACH (other, before->problems)
        if (other->finding->kind == FINDING_NO_NVCC ||
            (other->finding->severity == SEVERITY_ERROR && same(other->subject, problem->subject)))
            return true;
    EACH (file, before->report->files)
        EACH (result, file->results)
            if (file->binary == problem->binary && result->load.outcome == OUTCOME_FAIL)
                return true;
    return false;
}

/* Whether the machine has come to lack a driver for one of its GPUs. */
static bool loses_driver(const struct node_state *before, const struct problem *problem)
{
    const struct machine *machine = problem->finding->world->machine;
    bool other =
        version_compare(machine->driver.version, before->world->machine->driver.version) != 0;
    return (other && problem->finding->kind == FINDING_GPU_UNSUPPORTED) ||
           machine->host.libcuda_kind == LIBCUDA_ABSENT;
}

/* What it costs to leave a problem that the cure for `cured` brought. */
static int cost_of_leaving(const struct node_state *before, const struct problem *problem,
                           const struct problem *cured)
{
    const struct finding *finding = problem->finding;
    /* Behind a machine that does not start, every fault of the software was there already. A GPU
     * that nobody named stays unknown whatever is done. */
    if (finding->result.load.cause == CAUSE_UNKNOWN_GPU ||
        (finding_has(cured->finding, STOPS_ALL) && !loses_driver(before, problem)))
        return 0;
    /* A tree that was not read to its end only seems to have lost its faults. */
    if (finding->kind == FINDING_TREE_GAP && finding->build_gap->kind == BUILD_LIMIT)
        return REFUSED;
    if (same(problem->subject, cured->subject) && cured->finding->kind != FINDING_NO_NVCC)
        return REFUSED;
    if (finding->severity == SEVERITY_WARNING && !finding->doubt)
        return WARNING_LEFT;
    return was_failing(before, problem) ? ERROR_LEFT : REFUSED;
}

static bool is_brought(const struct node_state *before, const struct problem *problem,
                       const struct map *left)
{
    return !node_has(before, problem->key) && !map_get(left, problem->key);
}

/* A problem that `after` has, and that neither `before` has nor `left` names; or NULL. `*cost` is
 * that of leaving it. */
static const struct problem *brought(struct solver *solver, const struct plan_state *before,
                                     struct plan_state *after, const struct problem *cured,
                                     const struct map *left, int *cost)
{
    for (size_t i = 0; i < solver->node_count; i++) {
        const struct node_state *was = before->nodes[i], *is = after->nodes[i];
        bool any = false;
        if (was == is)
            continue;
        EACH (problem, node_judged(solver, is)->problems)
            any = any || is_brought(node_judged(solver, was), problem, left);
        if (!any)
            continue;
        was = node_in_full(solver, &after->arena, was);
        is = node_in_full(solver, &after->arena, is);
        EACH (problem, is->problems)
            if (is_brought(was, problem, left) && (*cost = cost_of_leaving(was, problem, cured)))
                return problem;
    }
    return NULL;
}

static struct plan_state *search(struct solver *solver, const struct plan_state *state,
                                 const struct problem *problem, change_kinds banned, int depth,
                                 int bound);

/* Mends what the change brought about, or pays for leaving it. NULL if that passes `bound`. */
static struct plan_state *settle(struct solver *solver, const struct plan_state *before,
                                 struct plan_state *after, const struct problem *cured,
                                 enum change_kind kind, change_kinds banned, int depth, int bound)
{
    struct map left = {0};
    for (const struct problem *problem; after->cost < bound;) {
        int leaving = 0;
        if (!(problem = brought(solver, before, after, cured, &left, &leaving)))
            return node_has(after->nodes[cured->node], cured->key) ? NULL : after;
        leaving += after->cost;
        /* Another change of the same kind would only undo this one. */
        bool several = kind == CHANGE_TARGETS || kind == CHANGE_SETTING ||
                       kind == CHANGE_SOURCE_EDIT || kind == CHANGE_PACKAGES ||
                       kind == CHANGE_REBUILD || kind == CHANGE_OTHER_BUILD;
        bool adds = !same(problem->subject, cured->subject) ||
                    (kind == CHANGE_PACKAGES && same(problem->finding->code, "library-missing"));
        change_kinds undoing = (several && adds) || kind == CHANGE_EDIT ? 0 : KIND_BIT(kind);
        struct plan_state *mended = depth ? search(solver, after, problem, banned | undoing,
                                                   depth - 1, leaving < bound ? leaving : bound)
                                          : NULL;
        if (mended) {
            after = mended;
        } else if (leaving < REFUSED) {
            after->cost = leaving;
            map_add(&left, &after->arena, problem->key);
        } else {
            return NULL;
        }
    }
    return NULL;
}

static void sort_by_cost(struct proposals *proposals)
{
    struct change **all = proposals->changes.at;
    size_t node = proposals->problem->node;
    for (size_t i = 1; i < proposals->changes.len; i++) {
        struct change *change = all[i];
        size_t at = i;
        for (; at && cost_in(proposals->state, all[at - 1], node) >
                         cost_in(proposals->state, change, node);
             at--)
            all[at] = all[at - 1];
        all[at] = change;
    }
}

/* The changes that do by themselves are tried first, as they bound the search among the rest. */
/* The node's machine as it is outside any image, with the software that the problem lies in. */
static const struct world *world_for_proposers(struct arena *arena, const struct plan_state *state,
                                               const struct problem *problem)
{
    const struct world *outer = state->nodes[problem->node]->world;
    const struct environment *own = problem->finding->world->environment;
    EACH (part, outer->image_parts)
        if (own && part->environment && same(part->environment->prefix, own->prefix))
            return world_of_image_part(arena, outer, part);
    return outer;
}

static struct plan_state *search(struct solver *solver, const struct plan_state *state,
                                 const struct problem *problem, change_kinds banned, int depth,
                                 int bound)
{
    struct proposals proposals = {solver,
                                  solver->arena,
                                  solver->facts,
                                  state,
                                  problem,
                                  problem->finding,
                                  world_for_proposers(solver->arena, state, problem),
                                  banned};
    bool edits = problem->finding->installation;
    size_t count = edits ? COUNT_OF(for_manifests) : COUNT_OF(proposers);
    for (size_t i = 0; i < count && state->cost + SAME_COMMAND < bound; i++)
        (edits ? for_manifests : proposers)[i](&proposals);
    sort_by_cost(&proposals);
    struct plan_state *best = NULL;
    for (int alone = 1; alone >= 0; alone--) {
        EACH (change, proposals.changes) {
            int cost = *change ? state->cost + cost_in(state, *change, problem->node) : bound;
            int least = *change && (*change)->kind == CHANGE_PACKAGES ? SAME_COMMAND : LEAST_COST;
            if (cost + (alone ? 0 : least) >= bound || solver->work_left <= 0)
                continue;
            size_t alive = solver->states.len;
            struct plan_state *next = state_after(solver, state, *change, problem);
            if (!next) {
                *change = NULL;
                continue;
            }
            next->cost = cost;
            if (alone)
                next = brought(solver, state, next, problem, &(struct map){0}, &(int){0}) ? NULL
                                                                                          : next;
            else
                next = settle(solver, state, next, problem, (*change)->kind, banned, depth, bound);
            if (next) {
                best = next;
                bound = next->cost;
            } else {
                solver_unwind(solver, alive);
            }
        }
    }
    return best;
}

struct plan_state *mend(struct solver *solver, const struct plan_state *state,
                        const struct problem *problem, change_kinds banned)
{
    return search(solver, state, problem, banned, DEPTH, REFUSED);
}
