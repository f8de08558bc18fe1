/* The worlds after some changes, and what is then wrong in them. Internal to solve/. */
#ifndef CUVET_SOLVE_STATE_H
#define CUVET_SOLVE_STATE_H

#include "rules/rules.h"

/* An error or a warning, for one of its subjects: a package, a file, a stage of a build. */
struct problem {
    const struct finding *finding;
    size_t node;
    struct binary *binary; /* the subject's first, or NULL */
    const char *subject;
    const char *key; /* equal for the same problem, in any world and after any change */
};

/* A change to the software reaches every node, but most changes are given up at the first. So a
 * node is judged when node_judged is first called: those of the start, of a replayed state and of
 * a draft's all are. */
struct node_state {
    const struct world *world;
    gpu_list gpus;
    size_t index;
    struct plan_state *made_in;

    const struct report *report; /* NULL until it is judged */
    LIST(struct problem) problems;
    struct map by_key;
    bool borrowed; /* those three are another node's, whose problems have the same keys */
};

struct plan_state {
    struct arena arena;
    const struct node_state **nodes;
    change_list steps;
    int cost;           /* of the steps, and of what they leave worse */
    struct map lenders; /* from the keys of a node's problems to the first that has just those */
};

struct solver {
    struct arena *arena; /* holds the changes */
    const struct facts *facts;
    size_t node_count;
    bool lends; /* nodes may be `borrowed` */
    struct plan_state *start;
    LIST(struct plan_state *) states; /* all that are alive, the newest last */
    struct load_cache cache;
    struct catalogue *catalogue;
    struct stock *stock;  /* the builds that solve/packages has made and judged */
    struct map revisions; /* those that solve/manifest has worked out */
    int64_t work_left;    /* so that the search takes a bounded multiple of one judging */
};

void add_problems(struct arena *arena, struct node_state *node, const struct finding *finding,
                  size_t index);

static inline bool node_has(const struct node_state *node, const char *key)
{
    return map_get(&node->by_key, key);
}
const struct node_state *node_judged(struct solver *solver, const struct node_state *node);
/* Judged and not borrowed: `node`, or else a copy in `arena`. */
const struct node_state *node_in_full(struct solver *solver, struct arena *arena,
                                      const struct node_state *node);

void solver_open(struct solver *solver, struct arena *arena, world_list worlds);
/* The same in little memory, for a caller that reads only the keys of the nodes' problems. */
void solver_open_lending(struct solver *solver, struct arena *arena, world_list worlds);
/* Hands what is still alive to the solver's arena. */
void solver_close(struct solver *solver);
/* Frees the states that were made since there were `count`. */
void solver_unwind(struct solver *solver, size_t count);

/* One change further, or NULL if that leaves the problem. A local change is made on every node
 * where it mends that problem too. */
struct plan_state *state_after(struct solver *solver, const struct plan_state *state,
                               const struct change *change, const struct problem *problem);
/* From the start, with these steps but the one at `left_out`. */
struct plan_state *state_replayed(struct solver *solver, change_list steps, size_t left_out);

#endif
