/* What the parts of `pick` share. Internal to solve/pick. */
#ifndef CUVET_SOLVE_PICK_PICKING_H
#define CUVET_SOLVE_PICK_PICKING_H

#include "model/pick.h"
#include "solve/packages/offers.h"

/* What may be changed to see what else would fit. */
struct terms {
    struct python_platform platform;
    bool pypi_only, any_driver;
    bool lenient; /* a build of which only a part fails will do */
    bool any_sibling;
};

struct picking {
    struct arena *arena;
    const struct facts *facts;
    const struct pick_request *request;
    struct solver solver; /* its start is the machines as they are */
    const struct world *world;
    requirements bounds;  /* the constraints, and what is asked of packages outside the catalogue */
    strings failing;      /* the installed packages that have an error */
    struct map concerned; /* the packages that were asked for, and those that they require */
    struct map faults;    /* of each build by itself */
    struct map refused;   /* the obstacles of builds that failed in company */
};

static inline bool is_concerned(const struct picking *picking, const struct finding *finding)
{
    const struct package *package =
        finding->binaries.len ? finding->binaries.at[0]->package : finding->package;
    return package && map_get(&picking->concerned, package->name);
}

/* One way to meet the requirements. */
struct attempt {
    struct terms terms;
    requirements wanted;  /* with each family's member and extras filled in */
    requirements sources; /* those that have no wheel */
    struct resolution resolution;
};

/* families.c */
typedef LIST(requirements) readings;
/* The ways to read the requirements, one for each CUDA major that a family has, the latest first.
 */
readings read_families(struct picking *picking, requirements asked, const struct terms *terms);
/* Adds what the requirements need and do not name: the torch of an extension, and the packages that
 * data/dependents.tsv gives. */
void add_brought(struct picking *picking, requirements *known, requirements unknown);
/* Its row of data/source-builds.tsv, for the newest release; or NULL. */
const struct row *source_build_row(const struct picking *picking, const char *name);
/* Whether the catalogue knows of GPU builds that go by this name. */
bool is_pickable(struct picking *picking, const char *name);

/* attempts.c: false if no reading can be met. */
bool best_attempt(struct picking *picking, requirements asked, const struct terms *terms,
                  struct attempt *best);

/* obstacles.c */
/* What its own code has against the machines. */
struct obstacle own_obstacle(struct picking *picking, const struct build *build,
                             const struct terms *terms);
/* The same for all that it needs, were it the only thing asked for. */
struct obstacle obstacle_alone(struct picking *picking, const struct build *build, strings extras,
                               const struct terms *terms);
/* How far a build got before it; the more, the further. */
int obstacle_progress(struct obstacle obstacle);
struct obstacle obstacle_of_finding(const struct finding *finding);
/* The releases that `wanted` admits and that are later than `chosen`, which may be NULL. `company`
 * is what they would have to go with. */
void add_passed_over(struct picking *picking, passed_list *list, const struct attempt *attempt,
                     const struct requirement *wanted, const char *chosen, package_list company);

/* refusal.c: gives the report the finding that nothing fits. */
struct finding *add_refusal(struct picking *picking, struct report *report, requirements asked,
                            const struct terms *terms);

/* The releases of Python to try, the most used first, up to a NULL. */
extern const char *const usual_pythons[];

#endif
