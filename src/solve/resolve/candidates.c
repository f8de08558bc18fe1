/* The builds that could take a package's place, and how far each is from what is there. */
#include <string.h>

#include "facts/jetson.h"
#include "solve/resolve/slot.h"

/* The same release is nearest, from whichever index. For another, PyPI is worth a series more. */
enum {
    OTHER_VARIANT = 1,
    OTHER_RELEASE = 3,
    LATER_SERIES = 4,
    EARLIER_SERIES = 5,
    OTHER_INDEX = 6,
    NOTHING_KNOWN = 1000,
};

static bool is_same_index(const char *a, const char *b)
{
    size_t length = strlen(a) - ends_with(a, "/");
    return b && length == strlen(b) - ends_with(b, "/") && !strncmp(a, b, length);
}

/* PyTorch's indexes hold copies of the packages of PyPI that their builds need. */
static bool is_served(const struct indexes *indexes, build_list builds, const struct build *build)
{
    strings urls = indexes->urls;
    bool pypi = !indexes->without_pypi;
    EACH (own, indexes->own) {
        if (!same(own->package, build->name))
            continue;
        urls = (strings){&own->url, 1, 1};
        pypi = false;
    }
    bool has_own = false;
    EACH (url, urls) {
        if (is_same_index(*url, build->index))
            return true;
        EACH (other, builds)
            has_own |= is_same_index(*url, (*other)->index);
    }
    return build_is_on_pypi(build) && (pypi || !has_own);
}

static bool is_constrained(const struct resolver *resolver, const struct build *build)
{
    EACH (constraint, resolver->setup.constraints)
        if (same(constraint->name, build->name) &&
            requirement_applies(resolver, constraint, NULL) &&
            !specifiers_admit(constraint->specifiers, &build->version))
            return true;
    return false;
}

/* Before JetPack 7, a Jetson takes a wheel with CUDA in it only if that was built for a Tegra too.
 */
static bool is_for_arm_servers(const struct resolver_setup *setup, const struct build *build)
{
    if (!setup->l4t || setup->l4t >= FIRST_UNIFIED_L4T || build->l4t || !build->cpu)
        return false;
    if (starts_with(build->name, "nvidia-"))
        return true;
    EACH (module, build->modules)
        EACH (group, module->units)
            EACH (image, group->images)
                if (is_early_tegra(setup->facts, image->target.cc))
                    return false;
    return build->cuda;
}

/* An installer takes a release's source only if none of its wheels fits. */
static bool has_wheel(const struct resolver_setup *setup, build_list builds,
                      const struct build *source)
{
    for (size_t i = 0; source->is_source && i < builds.len; i++) {
        const struct build *other = builds.at[i];
        if (!other->is_source && build_is_on_pypi(other) &&
            !pep440_compare(&other->version, &source->version) &&
            !build_misfit(other, &setup->platform))
            return true;
    }
    return false;
}

static bool is_installable(const struct resolver *resolver, const struct slot *slot,
                           build_list builds, const struct build *build)
{
    const struct resolver_setup *setup = &resolver->setup;
    bool conda = slot->like ? is_conda(slot->like->installed) : setup->conda;
    if (build_misfit(build, &setup->platform) || (build->l4t && build->l4t != setup->l4t) ||
        conda != (build->channel != NULL) || is_constrained(resolver, build))
        return false;
    if (setup->as_installer)
        return conda ||
               (is_served(setup->as_installer, builds, build) && !has_wheel(setup, builds, build));
    if (is_for_arm_servers(setup, build))
        return false;
    /* Commands name conda-forge alone; PyTorch's own channel ended with 2.5.1. */
    if (build->yanked || build->is_source ||
        bound_against(resolver->arena, setup->facts, build, setup->constraints) ||
        bound_against(resolver->arena, setup->facts, build,
                      undeclared_needs(resolver->arena, setup->facts, build)) ||
        (conda && !same(build->channel, "conda-forge")))
        return false;
    /* A wheel's address names its Python. */
    return build_is_on_pypi(build) ||
           (!setup->pypi_only && (!build->url || setup->platform.python));
}

/* Makers put their PyPI build on their own index too, and an installer takes the first wheel. */
static bool repeats(const struct candidate *earlier, const struct candidate *later)
{
    const struct build *build = later->build;
    if (!earlier || pep440_compare_public(&earlier->version, &later->version) || build->l4t)
        return false;
    if (earlier->installed && !earlier->build && !earlier->installed->prebuilt &&
        !is_conda(earlier->installed))
        return false;
    if (!pep440_compare(&earlier->version, &later->version))
        return earlier->installed || !earlier->build->l4t;
    return !build->url && earlier->cuda && earlier->cuda == later->cuda &&
           (earlier->installed || build_is_on_pypi(earlier->build));
}

static bool is_repeated(const struct slot *slot, const struct candidate *candidate)
{
    EACH (earlier, slot->candidates)
        if (repeats(*earlier, candidate))
            return true;
    return repeats(slot->installed, candidate);
}

static int series_apart(build_list builds, const struct pep440 *low, const struct pep440 *high)
{
    int count = 0;
    const struct pep440 *last = high;
    EACH (build, builds) {
        const struct pep440 *version = &(*build)->version;
        if (pep440_compare_public(version, low) <= 0)
            break;
        if (pep440_compare_public(version, high) < 0 && !pep440_same_series(version, last)) {
            last = version;
            count++;
        }
    }
    return count + !pep440_same_series(last, low);
}

static int distance_of(const struct resolver *resolver, const struct slot *slot, build_list builds,
                       const struct candidate *candidate)
{
    bool known = slot->like && slot->like->version.text && !resolver->setup.newest;
    const struct pep440 *from = known ? &slot->like->version : &builds.at[0]->version;
    int order = pep440_compare_public(&candidate->version, from);
    int distance = order > 0 ? LATER_SERIES * series_apart(builds, from, &candidate->version)
                             : EARLIER_SERIES * series_apart(builds, &candidate->version, from);
    if (known && order)
        distance += OTHER_RELEASE + (order < 0 && !distance);
    if (!build_is_on_pypi(candidate->build) && !candidate->build->channel &&
        !(known && from->local))
        distance += known && !order ? OTHER_VARIANT : OTHER_INDEX;
    return distance + (candidate->contents ? 0 : NOTHING_KNOWN);
}

static bool comes_first(const struct resolver *resolver, const struct candidate *a,
                        const struct candidate *b)
{
    if (!resolver->setup.as_installer)
        return a->distance < b->distance;
    /* An installer takes a yanked release only if nothing else is admitted. */
    return a->build->yanked != b->build->yanked ? b->build->yanked
                                                : pep440_compare(&a->version, &b->version) > 0;
}

candidate_list candidates_of(struct resolver *resolver, struct slot *slot)
{
    /* What was built from a checkout is the user's own. */
    if (slot->has_candidates || (slot->installed && slot->installed->installed->source))
        return slot->candidates;
    slot->has_candidates = true;
    bool choosy = !resolver->setup.as_installer;
    build_list builds = catalogue_builds(resolver->setup.catalogue, slot->name);
    EACH (build, builds) {
        if (!is_installable(resolver, slot, builds, *build) ||
            (choosy && build_is_for_cpu(builds, *build)))
            continue;
        struct candidate *candidate = candidate_of_build(resolver, slot, *build);
        if (choosy && is_repeated(slot, candidate))
            continue;
        candidate->distance = distance_of(resolver, slot, builds, candidate);
        struct candidate **place = PUSH(resolver->arena, slot->candidates);
        for (; place > slot->candidates.at && comes_first(resolver, candidate, place[-1]); place--)
            *place = place[-1];
        *place = candidate;
    }
    return slot->candidates;
}

/* The first known build of its variant after it, or else the last before it; or NULL. */
static const struct build *known_neighbour(build_list builds, const struct build *build)
{
    const struct build *found = NULL;
    EACH (other, builds)
        if ((*other)->evidence != EVIDENCE_LISTED && !(*other)->is_source &&
            (build_is_on_pypi(build) ? (*other)->evidence == EVIDENCE_MEASURED
                                     : same((*other)->index, build->index)) &&
            same((*other)->os, build->os) && same((*other)->cpu, build->cpu) &&
            (!found || pep440_compare(&(*other)->version, &build->version) > 0))
            found = *other;
    return found;
}

/* A build of which nothing is known is not tried where its neighbour fails. */
bool candidate_is_refused(struct resolver *resolver, struct candidate *candidate)
{
    const struct resolver_setup *setup = &resolver->setup;
    if (candidate->has_penalty || candidate->installed || !setup->penalty)
        return candidate->penalty == BUILD_REFUSED;
    const struct build *build = candidate->contents;
    if (!build && (build_is_on_pypi(candidate->build) || candidate->build->index))
        build = known_neighbour(catalogue_builds(setup->catalogue, candidate->slot->name),
                                candidate->build);
    candidate->has_penalty = true;
    candidate->penalty = setup->penalty(setup->context, build ? build : candidate->build);
    return candidate->penalty == BUILD_REFUSED;
}
