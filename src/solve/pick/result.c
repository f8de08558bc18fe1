#include "solve/pick/result.h"

#include "facts/loading.h"
#include "facts/sibling.h"
#include "rules/load/usage.h"

bool may_drift(const struct picking *picking, const struct resolution *resolution,
               const struct choice *choice)
{
    if (!choice->loose || !choice->contents)
        return false;
    bool bears = build_only_gathers(choice->contents);
    EACH (module, choice->contents->modules)
        bears |= module->units.len > 0;
    /* A documented build pins more of NVIDIA's libraries than the catalogue knows. */
    EACH (other, resolution->choices)
        bears &= !other->build || !other->build->index ||
                 !is_library_package(picking->facts, &(struct package){choice->name});
    return bears || build_compiles_at_run_time(picking->facts, choice->build);
}

static bool was_asked(const struct attempt *attempt, const char *name)
{
    EACH (wanted, attempt->wanted)
        if (same(wanted->name, name))
            return true;
    return false;
}

/* What was asked for comes first, and what stays as it is needs no command. */
static const struct change *sorted_change(struct picking *picking, struct pick *pick,
                                          const struct outfit *outfit, const struct change *step)
{
    struct arena *arena = picking->arena;
    struct change *change = arena_copy(arena, step, sizeof *step);
    bool adds = false;
    change->installs = (__typeof__(change->installs)){0};
    EACH (wanted, outfit->attempt.wanted)
        EACH (install, step->installs)
            if (same(install->package->name, wanted->name) &&
                !installs_have(change, install->package->name))
                APPEND(arena, change->installs, *install);
    EACH (install, step->installs) {
        adds |= install->package != install->before;
        if (!installs_have(change, install->package->name))
            APPEND(arena, change->installs, *install);
    }
    EACH (install, change->installs)
        APPEND(arena, pick->picked,
               ((struct picked){install->package, install->build, install->requirement,
                                was_asked(&outfit->attempt, install->package->name),
                                !install->implied}));
    if (!adds)
        change->installs.len = 0;
    return change;
}

static void add_left_to_installer(struct picking *picking, struct pick *pick, struct change *change)
{
    struct arena *arena = picking->arena;
    const requirements *lists[] = {&pick->unknown, &pick->sources};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        EACH (requirement, *lists[i])
            APPEND(arena, change->installs,
                   ((struct install){
                       package_like(arena, picking->request->like, requirement->name, NULL),
                       requirement_without_marker(arena, requirement),
                       .compiled =
                           row_is(source_build_row(picking, requirement->name), "torch", "yes")}));
}

static void add_notes(struct picking *picking, struct pick *pick)
{
    struct arena *arena = picking->arena;
    strings known = pick->unknown.len ? catalogue_names(picking->solver.catalogue) : (strings){0};
    struct finding *others = NULL;
    EACH (requirement, pick->unknown) {
        bool odd = !requirement->url && !strings_have(known, requirement->name) &&
                   !sibling_of(picking->facts, requirement->name).family;
        const char *near = odd ? misspelling_of(requirement->name, known) : NULL;
        struct finding *finding = near ? NULL : others;
        if (!finding)
            finding = report_add(pick->report, FINDING_LEFT_TO_INSTALLER,
                                 near ? SEVERITY_WARNING : SEVERITY_NOTE);
        finding->value = near;
        strings_add_once(arena, &finding->names, requirement->name);
        others = near ? others : finding;
    }
    EACH (requirement, pick->sources) {
        struct finding *finding = report_add(pick->report, FINDING_ONLY_SOURCE, SEVERITY_WARNING);
        finding->name = requirement->name;
        finding->row = source_build_row(picking, requirement->name);
    }
    EACH (picked, pick->picked)
        if (picked->asked && picked->build && picked->build->evidence == EVIDENCE_LISTED)
            report_add(pick->report, FINDING_PICK_UNREAD, SEVERITY_WARNING)->package =
                picked->package;
    if (picking->request->left_out.len)
        report_add(pick->report, FINDING_LEFT_OUT, SEVERITY_NOTE)->names =
            picking->request->left_out;
    pick->report->undecided |= !pick->picked.len;
}

/* Of what an environment had before, only the errors of the machine and of what was asked for
 * count. */
static void add_findings(struct picking *picking, struct report *report,
                         const struct outfit *outfit)
{
    struct map seen = {0}, own = {0};
    for (size_t i = 0; i < picking->solver.node_count; i++) {
        EACH (finding, picking->solver.start->nodes[i]->report->findings) {
            bool told = finding_topic(*finding) == TOPIC_MACHINE &&
                        ((*finding)->severity == SEVERITY_ERROR || (*finding)->doubt);
            if (map_add(&seen, picking->arena, finding_key(picking->arena, *finding)) && told)
                APPEND(picking->arena, report->findings, *finding);
        }
        EACH (finding, outfit->end->nodes[i]->report->findings)
            if (((*finding)->severity != SEVERITY_NOTE ||
                 (*finding)->kind == FINDING_LIBRARY_MISSING) &&
                map_add(is_concerned(picking, *finding) ? &own : &seen, picking->arena,
                        finding_key(picking->arena, *finding)))
                APPEND(picking->arena, report->findings, *finding);
    }
    findings_sort(picking->arena, report->findings);
}

void tell_outfit(struct picking *picking, struct pick *pick, const struct outfit *outfit,
                 struct finding *refusal)
{
    struct arena *arena = picking->arena;
    const struct environment *environment = outfit->end->nodes[0]->world->environment;
    struct report *report = pick->report;
    struct plan plan = {.checked = outfit->plan.checked && !outfit->attempt.sources.len &&
                                   outfit->end->nodes[0]->report->gpus.len};
    struct change *packages = NULL;
    pick->platform = outfit->attempt.terms.platform;
    pick->sources = outfit->attempt.sources;
    EACH (step, outfit->plan.steps) {
        const struct change *next = *step;
        if (next->kind == CHANGE_PACKAGES)
            next = sorted_change(picking, pick, outfit, next);
        if (next->kind == CHANGE_PACKAGES && !packages)
            add_left_to_installer(picking, pick, packages = (struct change *)next);
        APPEND(arena, plan.steps, next);
    }
    /* An unknown package may bring others that use the GPU. */
    plan.checked &= pick->picked.len && !pick->unknown.len;
    APPEND(arena, report->plans, plan);
    add_findings(picking, report, outfit);
    EACH (finding, report->findings)
        if (*finding == refusal || ((*finding)->severity == SEVERITY_ERROR && plan.steps.at &&
                                    plan.steps.at[0] != packages))
            APPEND(arena, (*finding)->fixes, plan);
    add_notes(picking, pick);
    /* To offer a misspelt name for pasting is to offer whatever someone has published under it. */
    EACH (finding, report->findings)
        if ((*finding)->kind == FINDING_LEFT_TO_INSTALLER && (*finding)->value && !pick->picked.len)
            report->plans.len = 0;
    pick->works = !refusal && report_verdict(report) != VERDICT_FAIL;
    struct map told = {0};
    EACH (wanted, outfit->attempt.wanted) {
        const struct package *package = environment_package(environment, wanted->name);
        const struct package *before =
            environment_package(picking->world->environment, wanted->name);
        if (package && package != before && map_add(&told, arena, wanted->name))
            add_passed_over(picking, &pick->passed, &outfit->attempt, wanted, package->version,
                            environment->packages);
    }
}
