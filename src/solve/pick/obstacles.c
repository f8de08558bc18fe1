/* Why a build cannot be taken. */
#include <string.h>

#include "model/metadata.h"
#include "solve/pick/picking.h"

/* vllm, its torch, torch's cuda-toolkit, and that one's cuBLAS. */
enum { DEEPEST = 3 };

struct obstacle obstacle_of_finding(const struct finding *finding)
{
    const struct load *load = &finding->result.load;
    const struct binary *binary = finding->binaries.len ? finding->binaries.at[0] : NULL;
    const struct facts *facts = finding->world->facts;
    int cc = finding->gpu ? finding->gpu->product.cc : finding->target.cc;
    int cuda = finding->kind == FINDING_IMPORT_LACKING          ? finding->cuda
               : finding->kind == FINDING_COMPILER_TOO_NEW      ? cuda_major(finding->cuda) * 1000
               : load->cause == CAUSE_RUNTIME_TOO_NEW && binary ? cuda_major(binary->runtime) * 1000
               : load->cause == CAUSE_PTX_TOO_NEW && load->image
                   ? cuda_for_ptx(facts, image_ptx(load->image)).value
                   : 0;
    if (cuda)
        return (struct obstacle){OBSTACLE_DRIVER, .cuda = cuda};
    if (cc && (load->cause == CAUSE_NO_IMAGE || finding->kind == FINDING_UNTARGETABLE))
        return (struct obstacle){OBSTACLE_NO_CODE, .cc = cc};
    return (struct obstacle){OBSTACLE_FAILS, .cc = cc, .code = finding->code};
}

struct fault {
    struct obstacle obstacle;
    bool partial;
};

static const struct fault *fault_of(struct picking *picking, const struct build *build,
                                    bool any_driver)
{
    struct label key = label_printf("%p %d", (void *)build, any_driver);
    struct fault *fault = map_get(&picking->faults, key.text);
    if (fault)
        return fault;
    *map_slot(&picking->faults, picking->arena, key.text) = fault =
        NEW(picking->arena, struct fault);
    struct map seen = {0};
    struct arena scratch = {0};
    for (size_t i = 0; i < picking->solver.node_count; i++) {
        const struct node_state *node = picking->solver.start->nodes[i];
        struct machine machine = machine_essence(node->world->machine, any_driver);
        if (!map_add(&seen, &scratch, essence_key(&scratch, &machine)))
            continue;
        int runtime = runtime_beyond_driver(picking->facts, &machine, build);
        const struct finding *finding =
            runtime ? NULL : build_fault(&scratch, picking->facts, &machine, build);
        if (runtime)
            *fault = (struct fault){{OBSTACLE_DRIVER, .cuda = runtime}};
        else if (finding)
            *fault =
                (struct fault){obstacle_of_finding(finding), finding->severity != SEVERITY_ERROR};
        if (fault->obstacle.kind && !fault->partial)
            break;
    }
    arena_free(&scratch);
    return fault;
}

struct obstacle own_obstacle(struct picking *picking, const struct build *build,
                             const struct terms *terms)
{
    const struct obstacle *refused =
        map_get(&picking->refused, label_printf("%p", (void *)build).text);
    if (refused && !(terms->any_driver && refused->kind == OBSTACLE_DRIVER))
        return *refused;
    const struct fault *fault = fault_of(picking, build, terms->any_driver);
    return fault->partial && terms->lenient ? (struct obstacle){0} : fault->obstacle;
}

struct obstacle_search {
    struct picking *picking;
    const struct attempt *attempt;
    package_list company;
    strings extras; /* of the package in question */
    bool has_chosen;
};

static bool applies(const struct obstacle_search *search, const struct requirement *requirement,
                    strings extras)
{
    const struct python_platform *platform = &search->attempt->terms.platform;
    struct marker_environment markers = {platform->python, platform->os, platform->cpu,
                                         .extras = extras};
    return marker_evaluate(requirement->marker, &markers) != MARKER_FALSE;
}

static struct obstacle release_obstacle(const struct obstacle_search *search, build_list builds,
                                        size_t *at, strings extras, int depth);

/* None if some release that it admits has none; else that of the newest. */
static struct obstacle required_obstacle(const struct obstacle_search *search,
                                         const struct requirement *requirement, int depth)
{
    build_list builds = catalogue_builds(search->picking->solver.catalogue, requirement->name);
    bool library = is_vendor_package(search->picking->facts, &(struct package){requirement->name});
    struct obstacle first = {0};
    for (size_t at = 0; at < builds.len;) {
        if (!specifiers_admit(requirement->specifiers, &builds.at[at]->version)) {
            at++;
            continue;
        }
        struct obstacle obstacle =
            release_obstacle(search, builds, &at, requirement->extras, depth);
        if (!obstacle.kind || (obstacle.kind == OBSTACLE_UNREAD && (library || !first.kind)))
            return (struct obstacle){0};
        first = first.kind ? first : obstacle;
    }
    first.via = first.via ? first.via : requirement->name;
    if (!first.kind && builds.len && !library)
        return (struct obstacle){OBSTACLE_UNRELEASED, .other = requirement->name};
    return first;
}

static struct obstacle build_obstacle(const struct obstacle_search *search,
                                      const struct build *build, strings extras, int depth)
{
    static const enum obstacle_kind kinds[] = {[MISFIT_GLIBC] = OBSTACLE_GLIBC,
                                               [MISFIT_PYTHON] = OBSTACLE_PYTHON,
                                               [MISFIT_PLATFORM] = OBSTACLE_PLATFORM};
    struct picking *picking = search->picking;
    const struct terms *terms = &search->attempt->terms;
    enum misfit misfit = build_misfit(build, &terms->platform);
    if (misfit)
        return (struct obstacle){kinds[misfit], .glibc = build->glibc};
    if (build->is_source || build->evidence == EVIDENCE_LISTED)
        return (struct obstacle){build->is_source ? OBSTACLE_SOURCE_ONLY : OBSTACLE_UNREAD};
    if (build_is_for_cpu(catalogue_builds(picking->solver.catalogue, build->name), build))
        return (struct obstacle){OBSTACLE_CPU_ONLY};
    struct obstacle obstacle = own_obstacle(picking, build, terms);
    /* To speak of the driver would send the user after one that does not help. */
    if (obstacle.kind == OBSTACLE_DRIVER && fault_of(picking, build, true)->obstacle.kind)
        return fault_of(picking, build, true)->obstacle;
    EACH (requirement, build->requirements)
        if (!obstacle.kind && depth && applies(search, requirement, extras))
            obstacle = required_obstacle(search, requirement, depth - 1);
    return obstacle;
}

struct obstacle obstacle_alone(struct picking *picking, const struct build *build, strings extras,
                               const struct terms *terms)
{
    struct attempt attempt = {*terms};
    return build_obstacle(&(struct obstacle_search){picking, &attempt}, build, extras, DEEPEST);
}

int obstacle_progress(struct obstacle obstacle)
{
    static const enum obstacle_kind order[] = {
        OBSTACLE_PLATFORM, OBSTACLE_SOURCE_ONLY, OBSTACLE_PYTHON, OBSTACLE_GLIBC,
        OBSTACLE_CPU_ONLY, OBSTACLE_UNREAD,      OBSTACLE_NO_CODE};
    int progress = 0;
    while (progress < (int)COUNT_OF(order) && order[progress] != obstacle.kind)
        progress++;
    return progress + !obstacle.kind;
}

/* That of the release's build that gets furthest. It moves `*at` on to the next release. */
static struct obstacle release_obstacle(const struct obstacle_search *search, build_list builds,
                                        size_t *at, strings extras, int depth)
{
    const struct pep440 *release = &builds.at[*at]->version;
    int l4t = search->picking->world->machine->host.jetson.field[0];
    struct obstacle best = {OBSTACLE_PLATFORM};
    for (; *at < builds.len && !pep440_compare_public(&builds.at[*at]->version, release); ++*at) {
        const struct build *build = builds.at[*at];
        if (!best.kind || (build->l4t && build->l4t != l4t) ||
            (search->attempt->terms.pypi_only && !build_is_on_pypi(build)))
            continue;
        struct obstacle obstacle = build_obstacle(search, build, extras, depth);
        if (obstacle_progress(obstacle) > obstacle_progress(best) ||
            (obstacle.kind == OBSTACLE_DRIVER && best.kind == OBSTACLE_DRIVER &&
             obstacle.cuda < best.cuda))
            best = obstacle;
    }
    return best;
}

static bool is_held(const struct obstacle_search *search, const struct requirement *requirement,
                    const struct build *build)
{
    return same(requirement->name, build->name) && applies(search, requirement, (strings){0}) &&
           !specifiers_admit(requirement->specifiers, &build->version);
}

/* One that only came with the chosen release would have given way to a later one's. */
static bool is_fixed(const struct obstacle_search *search, const struct package *package)
{
    bool fixed = !search->has_chosen || is_torch(package) ||
                 environment_package(search->picking->world->environment, package->name) == package;
    EACH (wanted, search->attempt->wanted)
        fixed |= same(wanted->name, package->name);
    return fixed;
}

/* For a release that would run by itself. */
static struct obstacle company_obstacle(const struct obstacle_search *search,
                                        const struct build *build)
{
    struct arena *arena = search->picking->arena;
    EACH (constraint, search->picking->request->constraints)
        if (is_held(search, constraint, build))
            return (struct obstacle){OBSTACLE_HELD,
                                     .bounds = specifiers_text(arena, constraint->specifiers)};
    const struct requirement *bound =
        bound_against(arena, search->picking->facts, build, search->picking->bounds);
    if (bound)
        return (struct obstacle){OBSTACLE_REQUIRES, .other = bound->name, .bounds = bound->text};
    EACH (package, search->company)
        for (size_t i = 0; (*package)->metadata && i < (*package)->metadata->requirements.len;
             i++) {
            const struct requirement *requirement = &(*package)->metadata->requirements.at[i];
            if ((*package)->version && is_held(search, requirement, build))
                return (struct obstacle){
                    OBSTACLE_HELD, .bounds = specifiers_text(arena, requirement->specifiers),
                    .other = arena_printf(arena, "%s %s", (*package)->name, (*package)->version)};
        }
    EACH (requirement, build->requirements)
        EACH (package, search->company) {
            struct pep440 version = pep440_parse((*package)->version);
            if (same(requirement->name, (*package)->name) && version.text &&
                applies(search, requirement, search->extras) &&
                !specifiers_admit(requirement->specifiers, &version) && is_fixed(search, *package))
                return (struct obstacle){OBSTACLE_REQUIRES, .other = (*package)->name,
                                         .bounds = (*package)->version};
        }
    bool torch = is_torch(&(struct package){build->name});
    EACH (choice, search->attempt->resolution.choices)
        if (torch && choice->contents && !same(choice->name, build->name) &&
            build_binds_torch(choice->contents))
            return (struct obstacle){OBSTACLE_OTHER_TORCH, .other = choice->name};
    return (struct obstacle){!torch && build_binds_torch(build) ? OBSTACLE_OTHER_TORCH
                                                                : OBSTACLE_COMPANY};
}

static bool is_same_obstacle(const struct obstacle *a, const struct obstacle *b)
{
    return a->kind == b->kind && a->cc == b->cc && a->cuda == b->cuda && same(a->via, b->via) &&
           same(a->code, b->code) && same(a->other, b->other) &&
           !version_compare(a->kind == OBSTACLE_GLIBC ? a->glibc : b->glibc, b->glibc);
}

static const struct build *best_known(build_list builds, size_t from, size_t to)
{
    const struct build *best = builds.at[from];
    for (size_t i = from; i < to; i++)
        best = builds.at[i]->evidence < best->evidence ? builds.at[i] : best;
    return best;
}

static bool fails_on_pypi(const struct obstacle_search *search, build_list builds, size_t at)
{
    struct attempt attempt = *search->attempt;
    attempt.terms.pypi_only = true;
    struct obstacle_search there = *search;
    there.attempt = &attempt;
    return release_obstacle(&there, builds, &at, search->extras, DEEPEST).kind;
}

void add_passed_over(struct picking *picking, passed_list *list, const struct attempt *attempt,
                     const struct requirement *wanted, const char *chosen, package_list company)
{
    struct arena *arena = picking->arena;
    struct obstacle_search search = {picking, attempt, company, wanted->extras, chosen};
    build_list builds = catalogue_builds(picking->solver.catalogue, wanted->name);
    struct pep440 floor = pep440_parse(chosen);
    size_t first = list->len;
    for (size_t at = 0, from; at < builds.len;) {
        const struct build *build = builds.at[from = at];
        if (chosen && pep440_compare_public(&build->version, &floor) <= 0)
            break;
        if (build->yanked || !specifiers_admit(wanted->specifiers, &build->version)) {
            at++;
            continue;
        }
        struct obstacle obstacle = release_obstacle(&search, builds, &at, wanted->extras, DEEPEST);
        if (!obstacle.kind)
            obstacle = company_obstacle(&search, best_known(builds, from, at));
        if ((obstacle.kind == OBSTACLE_COMPANY || obstacle.kind == OBSTACLE_OTHER_TORCH ||
             obstacle.kind == OBSTACLE_REQUIRES) &&
            chosen && !floor.local && fails_on_pypi(&search, builds, from))
            obstacle = (struct obstacle){OBSTACLE_OTHER_INDEX};
        const char *text = build->version.text;
        text = arena_strndup(arena, text, strcspn(text, "+"));
        struct passed_over *last = list->len > first ? &list->at[list->len - 1] : NULL;
        struct pep440 above = pep440_parse(last ? last->oldest : NULL);
        /* A patch release that was not read, or one with no wheel, is not worth a line of its own.
         */
        bool slight =
            obstacle.kind == OBSTACLE_PLATFORM || obstacle.kind == OBSTACLE_SOURCE_ONLY ||
            (obstacle.kind == OBSTACLE_UNREAD && pep440_same_series(&above, &build->version));
        if (last && is_same_obstacle(&last->obstacle, &obstacle))
            last->oldest = text;
        else if (!last || !slight)
            APPEND(arena, *list, ((struct passed_over){wanted->name, text, text, !from, obstacle}));
    }
}
