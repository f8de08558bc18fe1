#include "solve/pick/releases.h"

#include <stdlib.h>
#include <string.h>

#include "facts/sibling.h"
#include "solve/pick/picking.h"

static void picking_open(struct picking *picking, struct arena *arena,
                         const struct release_setting *setting)
{
    const struct world *like = setting->world;
    struct world *bare = NEW(arena, struct world);
    struct pick_request *request = NEW(arena, struct pick_request);
    const struct world **worlds = NEW(arena, const struct world *);
    *bare =
        (struct world){like->facts, like->machine, .environment = NEW(arena, struct environment)};
    bare->demands.machine = MACHINE_STARTS;
    *worlds = bare;
    request->like = package_like(arena, NULL, "", NULL);
    *picking = (struct picking){arena, like->facts, request, .world = bare};
    solver_open(&picking->solver, arena, (world_list){worlds, 1, 1});
    picking->solver.catalogue = setting->catalogue;
}

/* The capability of a GPU that the driver does not run; or 0. */
static int unsupported_gpu(const struct picking *picking)
{
    EACH (problem, picking->solver.start->nodes[0]->problems)
        if (problem->finding->kind == FINDING_GPU_UNSUPPORTED)
            return problem->finding->gpu->product.cc;
    return 0;
}

static void judge_with(struct picking *picking, const struct release_setting *setting,
                       struct listed_build *listed)
{
    int unsupported = unsupported_gpu(picking);
    struct terms terms = {setting->platform, setting->world->demands.pypi_only, unsupported};
    listed->obstacle = obstacle_alone(picking, listed->build, listed->extras, &terms);
    terms.lenient = true;
    struct obstacle fatal = listed->obstacle.kind
                                ? obstacle_alone(picking, listed->build, listed->extras, &terms)
                                : listed->obstacle;
    listed->in_part = listed->obstacle.kind && !fatal.kind;
    listed->obstacle = listed->in_part ? listed->obstacle : fatal;
    if (unsupported && !fatal.kind) {
        listed->obstacle = (struct obstacle){OBSTACLE_OTHER_DRIVER, .cc = unsupported};
        listed->in_part = false;
    }
}

void judge_listed(struct arena *arena, const struct release_setting *setting,
                  struct listed_build *listed)
{
    struct picking picking;
    picking_open(&picking, arena, setting);
    judge_with(&picking, setting, listed);
    solver_close(&picking.solver);
}

static int progress_of(const struct listed_build *listed)
{
    return 2 * obstacle_progress(listed->obstacle) +
           (listed->in_part || listed->obstacle.kind == OBSTACLE_OTHER_DRIVER);
}

/* Of the wheels of one variant for several Pythons and platforms, the one that gets furthest. */
static void add_listed(struct arena *arena, struct listed_release *release,
                       struct listed_build listed)
{
    size_t at = 0;
    for (; at < release->builds.len; at++) {
        const struct listed_build *other = &release->builds.at[at];
        if (same(other->build->name, listed.build->name) &&
            same(other->build->version.text, listed.build->version.text) &&
            other->extras.at == listed.extras.at)
            break;
    }
    if (at == release->builds.len)
        APPEND(arena, release->builds, listed);
    else if (progress_of(&listed) <= progress_of(&release->builds.at[at]))
        return;
    for (; at && progress_of(&listed) > progress_of(&release->builds.at[at - 1]); at--)
        release->builds.at[at] = release->builds.at[at - 1];
    release->builds.at[at] = listed;
}

static struct listed_release *release_for(struct arena *arena, release_list *all,
                                          const struct pep440 *version)
{
    EACH (release, *all)
        if (!pep440_compare_public(&release->version, version))
            return release;
    struct listed_release *release = PUSH(arena, *all);
    release->version =
        pep440_parse(arena_strndup(arena, version->text, strcspn(version->text, "+")));
    return release;
}

static int compare_newest_first(const void *a, const void *b)
{
    return pep440_compare_public(&((const struct listed_release *)b)->version,
                                 &((const struct listed_release *)a)->version);
}

/* An installer only warns of an extra that a release does not have, and brings nothing for it. */
static bool has_extras(const struct build *build, strings extras)
{
    EACH (extra, extras)
        if (build->evidence == EVIDENCE_MEASURED && !strings_have(build->extras, *extra))
            return false;
    return true;
}

static bool is_offered(const struct release_setting *setting, const struct build *build)
{
    const struct world *world = setting->world;
    return !build->yanked && !build->is_source && !build->channel &&
           (!build->l4t || build->l4t == world->machine->host.jetson.field[0]) &&
           (!world->demands.pypi_only || build_is_on_pypi(build));
}

release_list list_releases(struct arena *arena, const struct release_setting *setting,
                           const char *name)
{
    struct picking picking;
    struct requirement bare = {0};
    release_list all = {0};
    picking_open(&picking, arena, setting);
    struct terms terms = {setting->platform,
                          .any_sibling = sibling_of(picking.facts, name).major > 0};
    readings members = !requirement_parse(&bare, arena, name) && is_pickable(&picking, name)
                           ? read_families(&picking, (requirements){&bare, 1, 1}, &terms)
                           : (readings){0};
    EACH (member, members) {
        build_list builds = catalogue_builds(setting->catalogue, member->at->name);
        EACH (build, builds) {
            struct listed_build listed = {*build, member->at->extras};
            bool bare_build = !has_extras(*build, listed.extras);
            if (!is_offered(setting, *build) || (bare_build && !(*build)->cuda))
                continue;
            listed.extras = bare_build ? (strings){0} : listed.extras;
            judge_with(&picking, setting, &listed);
            add_listed(arena, release_for(arena, &all, &(*build)->version), listed);
        }
    }
    solver_close(&picking.solver);
    SORT(all, compare_newest_first);
    return all;
}
