#include "solve/solve.h"

#include "base/buf.h"
#include "solve/draft.h"

/* A report shows three plans, and a finding may name a few more fixes. */
enum { MOST_PLANS = 3, MOST_DRAFTS = 5 };

typedef LIST(struct draft) draft_list;

static bool comes_before(const struct draft *a, const struct draft *b)
{
    if (a->unmended != b->unmended)
        return a->unmended < b->unmended;
    if (a->checked != b->checked)
        return a->checked;
    return a->needs_root != b->needs_root ? b->needs_root : a->cost < b->cost;
}

static size_t typed_steps(const struct draft *draft)
{
    size_t count = 0;
    EACH (step, draft->steps)
        count += (*step)->kind != CHANGE_BY_HAND;
    return count;
}

/* Each further plan does without one more kind of change than the one before it. */
static draft_list draft_plans(struct solver *solver, const struct map *wanted, change_kinds banned)
{
    draft_list drafts = {0};
    struct draft last = draft_plan(solver, wanted, banned);
    APPEND(solver->arena, drafts, last);
    change_kinds needed = KIND_BIT(CHANGE_BY_HAND);
    for (size_t at = 0; at < last.steps.len && drafts.len < MOST_DRAFTS && solver->work_left > 0;) {
        change_kinds kind = KIND_BIT(last.steps.at[at++]->kind);
        if (kind & needed)
            continue;
        struct draft other = draft_plan(solver, wanted, banned | kind);
        if (other.unmended > drafts.at[0].unmended || !typed_steps(&other) ||
            solver->work_left <= 0) {
            needed |= kind;
            continue;
        }
        struct draft *place = PUSH(solver->arena, drafts);
        for (; place > drafts.at && comes_before(&other, place - 1); place--)
            *place = place[-1];
        *place = last = other;
        banned |= kind;
        at = 0;
    }
    return drafts;
}

static bool serves(const struct draft *draft, size_t at, strings own, size_t node)
{
    const struct change *step = draft->steps.at[at];
    if (!change_reaches(step, node))
        return false;
    EACH (key, own)
        if (map_get(&draft->serves[at], *key))
            return true;
    return false;
}

static void add_to_key(struct buf *key, const struct change *step)
{
    buf_printf(key, "%d %d %s %s %s %s %s\n", step->kind, step->cuda, step->driver.version.text,
               step->toolkit.version.text, step->compiler.version.text,
               step->name ? step->name : "", step->value ? step->value : "");
    buf_printf(key, "%p", (const void *)step->revision);
    EACH (install, step->installs)
        buf_puts(key, install->requirement);
}

/* The steps of a plan that a finding needs. A step that no first problem needs follows from the one
 * before it. With `from_start`, the steps before those come too, so that the fix begins as the plan
 * does. Where steps overlap, so that none of them alone is needed, all count. */
static change_list steps_for(struct arena *arena, const struct draft *draft,
                             const struct finding *finding, strings own, bool from_start)
{
    change_list steps = {0}, all = {0};
    size_t needed = 0;
    bool follows = false;
    for (size_t at = 0; at < draft->steps.len; at++) {
        const struct change *step = draft->steps.at[at];
        bool typed = step->kind != CHANGE_BY_HAND;
        follows =
            typed && (draft->serves[at].len ? serves(draft, at, own, finding->node) : follows);
        bool wanted = follows && change_reaches(step, finding->node);
        if (wanted || (typed && from_start))
            APPEND(arena, steps, step);
        if (typed && change_reaches(step, finding->node))
            APPEND(arena, all, step);
        needed = wanted ? steps.len : needed;
    }
    steps.len = needed;
    return needed || node_has(draft->end->nodes[finding->node], *own.at) ? steps : all;
}

static void give_fixes(struct arena *arena, draft_list drafts, struct finding *finding, strings own,
                       bool first)
{
    struct map given = {0};
    EACH (draft, drafts) {
        change_list fix = steps_for(arena, draft, finding, own, first);
        struct buf key = {0};
        EACH (step, fix)
            add_to_key(&key, *step);
        if (fix.len && map_add(&given, arena, key.text))
            APPEND(arena, finding->fixes, ((struct plan){fix, draft->checked}));
        buf_free(&key);
    }
}

/* A step that is left to the user speaks of the report's own finding, which may know more. */
static const struct change *as_reported(struct arena *arena, const struct report *report,
                                        const struct change *step)
{
    if (step->kind != CHANGE_BY_HAND)
        return step;
    const char *key = finding_key(arena, step->finding);
    EACH (finding, report->findings) {
        if ((*finding)->kind != step->finding->kind || !same(key, finding_key(arena, *finding)))
            continue;
        struct change *own = arena_copy(arena, step, sizeof *step);
        own->finding = *finding;
        return own;
    }
    return step;
}

void plan_by_hand(struct arena *arena, struct plan *plan, const struct finding *finding)
{
    struct change step = {CHANGE_BY_HAND, .assumed = true, .finding = finding};
    APPEND(arena, plan->steps, arena_copy(arena, &step, sizeof step));
    plan->checked = false;
}

/* `foreign` are the errors that no rule gave, such as the real driver's word. */
static void add_plan(struct report *report, const struct draft *draft, finding_list foreign)
{
    struct arena *arena = report->arena;
    struct plan plan = {.checked = draft->checked};
    EACH (step, draft->steps)
        APPEND(arena, plan.steps, as_reported(arena, report, *step));
    EACH (finding, foreign)
        plan_by_hand(arena, &plan, *finding);
    if (plan.steps.len)
        APPEND(arena, report->plans, plan);
}

/* Gives the keys of a finding's problems. A fleet's findings have the same ones over and over. */
static strings add_wanted(struct arena *arena, struct map *wanted, const struct finding *finding)
{
    struct arena scratch = {0};
    struct node_state own = {0};
    add_problems(&scratch, &own, finding, 0);
    strings keys = {0};
    RESERVE(arena, keys, own.problems.len);
    EACH (problem, own.problems) {
        void **slot = map_slot(wanted, arena, problem->key);
        *slot = *slot ? *slot : arena_strdup(arena, problem->key);
        APPEND(arena, keys, *slot);
    }
    arena_free(&scratch);
    return keys;
}

void solve(struct report *report, world_list worlds, change_kinds banned)
{
    struct arena *arena = report->arena;
    strings *own = NEW_ARRAY(arena, strings, report->findings.len);
    struct map wanted = {0};
    for (size_t i = 0; i < report->findings.len; i++)
        own[i] = add_wanted(arena, &wanted, report->findings.at[i]);
    if (!wanted.len)
        return;
    /* These come from conda-forge. */
    if (worlds.at[0]->demands.pypi_only)
        banned |= KIND_BIT(CHANGE_FORWARD_COMPAT) | KIND_BIT(CHANGE_COMPILER);
    struct solver solver;
    solver_open_lending(&solver, arena, worlds);
    draft_list drafts = draft_plans(&solver, &wanted, banned);
    finding_list foreign = {0};
    for (size_t i = 0; i < report->findings.len; i++) {
        struct finding *finding = report->findings.at[i];
        if (own[i].len && node_has(solver.start->nodes[finding->node], *own[i].at))
            give_fixes(arena, drafts, finding, own[i], i == 0);
        else if (own[i].len && finding->severity == SEVERITY_ERROR)
            APPEND(arena, foreign, finding);
    }
    for (size_t i = 0; i < drafts.len && i < MOST_PLANS; i++)
        add_plan(report, &drafts.at[i], foreign);
    solver_close(&solver);
}

struct report *judge_and_solve(struct arena *arena, const struct world *world)
{
    struct report *report = judge_world(arena, world, NULL);
    solve(report, (world_list){&world, 1, 1}, 0);
    return report;
}
