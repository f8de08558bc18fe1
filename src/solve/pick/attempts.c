/* Resolves each reading of the requirements, and keeps the best. */
#include "facts/sibling.h"
#include "rules/load/load.h"
#include "solve/pick/picking.h"

struct judge {
    struct picking *picking;
    struct terms terms;
};

static int penalty(void *context, const struct build *build)
{
    struct judge *judge = context;
    return own_obstacle(judge->picking, build, &judge->terms).kind ? BUILD_REFUSED : 0;
}

/* Whether the only way to get it, in any release that may be taken, is to compile it. */
static bool is_source_only(struct picking *picking, const struct requirement *wanted,
                           const struct terms *terms)
{
    bool source = false;
    build_list builds = catalogue_builds(picking->solver.catalogue, wanted->name);
    EACH (item, builds) {
        const struct build *build = *item;
        if (!specifiers_admit(wanted->specifiers, &build->version))
            continue;
        if (build->evidence != EVIDENCE_LISTED && !build->is_source &&
            (build_is_on_pypi(build) ||
             (!terms->pypi_only && !build_misfit(build, &terms->platform))))
            return false;
        source |= build->is_source;
    }
    return source && !environment_package(picking->world->environment, wanted->name);
}

/* Of a source archive, only the CUDA major in its name and its oldest target are known. */
static bool machines_take(struct picking *picking, const struct requirement *source,
                          const struct terms *terms)
{
    int major = sibling_of(picking->facts, source->name).major;
    int oldest =
        target_parse(row_version(source_build_row(picking, source->name), "targets").text).cc;
    for (size_t i = 0; i < picking->solver.node_count; i++) {
        EACH (gpu, picking->solver.start->nodes[i]->report->gpus)
            if ((*gpu)->product.cc && (*gpu)->product.cc < oldest)
                return false;
        struct setting setting =
            setting_of(picking->facts, picking->solver.start->nodes[i]->world->machine, NULL);
        if (major > 0 && !terms->any_driver && judge_runtime(&setting, major * 1000).cause)
            return false;
    }
    return true;
}

static const struct choice *choice_named(const struct attempt *attempt, const char *name)
{
    EACH (choice, attempt->resolution.choices)
        if (same(choice->name, name))
            return choice;
    return NULL;
}

static struct pep440 version_of(const struct choice *choice)
{
    return choice && choice->build ? choice->build->version
                                   : pep440_parse(choice ? choice->before->version : NULL);
}

static size_t disturbed(const struct attempt *attempt)
{
    size_t count = attempt->resolution.removes.len;
    EACH (choice, attempt->resolution.choices)
        count += choice->build && choice->before;
    return count;
}

static int majors_in(const struct picking *picking, const struct attempt *attempt)
{
    const struct package *torch = environment_torch(picking->world->environment);
    const struct choice *next = choice_named(attempt, "torch");
    uint64_t majors = torch && !(next && next->build) ? 1ULL << cuda_major(torch->cuda) % 64 : 0;
    EACH (choice, attempt->resolution.choices)
        if (choice->contents && choice->contents->cuda)
            majors |= 1ULL << cuda_major(choice->contents->cuda) % 64;
    return __builtin_popcountll(majors);
}

static bool brings_gpu_code(const struct attempt *attempt, const struct build *build)
{
    EACH (requirement, build->requirements) {
        const struct choice *choice = choice_named(attempt, requirement->name);
        if (choice && (choice->contents ? choice->contents->cuda : choice->before != NULL))
            return true;
    }
    return false;
}

/* A family's extra is no use where its markers leave nothing of it, as on Windows. */
static bool has_its_extras(const struct attempt *attempt)
{
    EACH (wanted, attempt->wanted) {
        const struct choice *choice = choice_named(attempt, wanted->name);
        if (choice && choice->contents && !choice->contents->cuda && wanted->extras.len &&
            !brings_gpu_code(attempt, choice->contents) &&
            same(attempt->terms.platform.os, "windows"))
            return false;
    }
    return true;
}

/* What is installed stays; then the newest, in the order of the request; then one CUDA for all. */
static bool is_better(const struct picking *picking, const struct attempt *a,
                      const struct attempt *b)
{
    if (disturbed(a) != disturbed(b))
        return disturbed(a) < disturbed(b);
    for (size_t i = 0; i < a->wanted.len && i < b->wanted.len; i++) {
        struct pep440 first = version_of(choice_named(a, a->wanted.at[i].name)),
                      second = version_of(choice_named(b, b->wanted.at[i].name));
        int order = pep440_compare_public(&first, &second);
        if (order)
            return order > 0;
    }
    return majors_in(picking, a) < majors_in(picking, b);
}

bool best_attempt(struct picking *picking, requirements asked, const struct terms *terms,
                  struct attempt *best)
{
    struct arena *arena = picking->arena;
    const struct world *world = picking->world;
    struct judge judge = {picking, *terms};
    struct resolver_setup setup = {picking->facts,
                                   picking->solver.catalogue,
                                   terms->platform,
                                   world->machine->host.jetson.field[0],
                                   terms->pypi_only,
                                   world->environment->packages,
                                   world->binaries,
                                   penalty,
                                   &judge,
                                   .conda = is_conda(picking->request->like),
                                   .constraints = picking->bounds,
                                   .failing = picking->failing,
                                   .newest = true};
    struct resolver *resolver = resolver_new(arena, &setup);
    readings all = read_families(picking, asked, terms);
    bool found = false;
    EACH (reading, all) {
        struct attempt attempt = {*terms};
        bool possible = true;
        EACH (wanted, *reading) {
            bool source = is_source_only(picking, wanted, terms);
            APPEND(arena, *(source ? &attempt.sources : &attempt.wanted), *wanted);
            possible = possible && (!source || machines_take(picking, wanted, terms));
        }
        if (possible && resolve_all(resolver, attempt.wanted, &attempt.resolution) &&
            has_its_extras(&attempt) && (!found || is_better(picking, &attempt, best))) {
            *best = attempt;
            found = true;
        }
    }
    return found;
}
