#include "facts/catalogue.h"

#include <stdlib.h>
#include <string.h>

#include "base/fatal.h"
#include "base/map.h"
#include "facts/build_rows.h"
#include "facts/derived.h"
#include "facts/embedded.h"
#include "facts/pytorch.h"

struct catalogue {
    struct arena *arena;
    const struct facts *facts;
    struct map packages; /* a build_list for each name that was asked for */
};

struct catalogue *catalogue_new(struct arena *arena, const struct facts *facts)
{
    return arena_copy(arena, &(struct catalogue){arena, facts}, sizeof(struct catalogue));
}

const char *catalogue_date(const struct facts *facts)
{
    return facts_about(facts, "catalogue-date");
}

strings catalogue_names(struct catalogue *catalogue)
{
    strings names = {0};
    struct map seen = {0};
    for (const struct embedded_package *file = embedded_catalogue; file->name; file++)
        if (map_add(&seen, catalogue->arena, file->name))
            APPEND(catalogue->arena, names, file->name);
    EACH (build, catalogue->facts->user_builds)
        if (map_add(&seen, catalogue->arena, (*build)->name))
            APPEND(catalogue->arena, names, (*build)->name);
    SORT(names, compare_strings);
    return names;
}

/* NULL for a package that is not built in. */
static const struct embedded_package *built_in(const char *name)
{
    for (const struct embedded_package *file = embedded_catalogue; file->name; file++)
        if (same(file->name, name))
            return file;
    return NULL;
}

static bool has_user_rows(const struct facts *facts, const char *name)
{
    EACH (build, facts->user_builds)
        if (same((*build)->name, name))
            return true;
    return false;
}

struct ranked_build {
    const struct build *build;
    size_t place; /* in the order of reading */
    bool users;
};

static int compare_ranked(const void *left, const void *right)
{
    const struct ranked_build *x = left, *y = right;
    const struct build *a = x->build, *b = y->build;
    int order = pep440_compare_public(&b->version, &a->version);
    if (order)
        return order;
    const int orders[] = {
        y->users - x->users,
        build_is_on_pypi(b) - build_is_on_pypi(a),
        pep440_compare(&b->version, &a->version),
        a->is_source - b->is_source,
        version_compare(b->glibc, a->glibc),
    };
    for (size_t i = 0; i < COUNT_OF(orders); i++)
        if (orders[i])
            return orders[i];
    return (x->place > y->place) - (x->place < y->place);
}

static void *read_package(struct arena *arena, const struct facts *facts, const char *name)
{
    build_list builds = {0}, users = {0};
    const struct embedded_package *file = built_in(name);
    const char *error =
        file ? builds_parse(&builds, arena, name, embedded_text(arena, file)) : NULL;
    if (error)
        internal_error("the built-in catalogue is damaged: %s", error);
    EACH (build, facts->user_builds)
        if (same((*build)->name, name))
            APPEND(arena, users, *build);
    if (same(name, "torch"))
        pytorch_rows_apply(&builds, &users, arena, facts);
    LIST(struct ranked_build) all = {0};
    EACH (build, users)
        APPEND(arena, all, ((struct ranked_build){*build, all.len, true}));
    EACH (build, builds)
        APPEND(arena, all, ((struct ranked_build){*build, all.len}));
    SORT(all, compare_ranked);
    build_list sorted = {0};
    EACH (ranked, all)
        APPEND(arena, sorted, ranked->build);
    /* With no room to spare, a caller that appends to the list gets a copy of its own. */
    sorted.cap = sorted.len;
    return arena_copy(arena, &sorted, sizeof sorted);
}

build_list catalogue_builds(struct catalogue *catalogue, const char *name)
{
    const build_list *known = map_get(&catalogue->packages, name);
    const char *normal = known ? name : package_name_normal(catalogue->arena, name);
    if (known || (known = map_get(&catalogue->packages, normal)))
        return *known;
    static const struct derivation package = {read_package};
    /* Only listed names are kept, so that what is asked of a context cannot make it grow. */
    build_list *builds = built_in(normal) || has_user_rows(catalogue->facts, normal)
                             ? derived_get(catalogue->facts->derived, &package, normal)
                             : NEW(catalogue->arena, build_list);
    *map_slot(&catalogue->packages, catalogue->arena, normal) = builds;
    return *builds;
}

const struct build *catalogue_find(struct catalogue *catalogue, const char *name,
                                   const char *version, const struct python_platform *platform)
{
    struct pep440 wanted = pep440_parse(version);
    build_list builds = catalogue_builds(catalogue, name);
    EACH (build, builds)
        if (pep440_compare(&(*build)->version, &wanted) == 0 && !(*build)->l4t &&
            !(platform && build_misfit(*build, platform)))
            return *build;
    return NULL;
}

enum source_release catalogue_source(struct catalogue *catalogue, const char *name,
                                     const char *version)
{
    struct pep440 wanted = pep440_parse(version);
    build_list builds = catalogue_builds(catalogue, name);
    const struct build *nearest = NULL;
    EACH (build, builds)
        if (build_is_on_pypi(*build) &&
            (!nearest || !pep440_compare_public(&(*build)->version, &wanted)))
            nearest = *build;
    return !nearest ? SOURCE_UNLISTED : nearest->has_source ? SOURCE_ON_PYPI : SOURCE_NONE;
}

/* Whether the text has it as the end of a path or as a soname, and not only as a need. */
static bool may_supply(const char *text, const char *soname)
{
    size_t length = strlen(soname);
    for (const char *at = text; length && (at = strstr(at, soname)); at += length)
        if (at > text && strchr("/\t=", at[-1]) && strchr("\t\n", at[length]))
            return true;
    return false;
}

static bool is_worth_reading(const struct catalogue *catalogue, const char *name,
                             const char *soname)
{
    if (map_get(&catalogue->packages, name) || has_user_rows(catalogue->facts, name))
        return true;
    struct arena scratch = {0};
    bool worth = may_supply(embedded_text(&scratch, built_in(name)), soname);
    arena_free(&scratch);
    return worth;
}

build_list catalogue_suppliers(struct catalogue *catalogue, const char *soname)
{
    build_list suppliers = {0};
    strings names = catalogue_names(catalogue);
    EACH (name, names) {
        if (!is_worth_reading(catalogue, *name, soname))
            continue;
        build_list builds = catalogue_builds(catalogue, *name);
        EACH (build, builds)
            if (build_library(*build, soname))
                APPEND(catalogue->arena, suppliers, *build);
    }
    return suppliers;
}

const struct build *catalogue_twin(struct catalogue *catalogue, const struct build *build)
{
    if (build->evidence == EVIDENCE_MEASURED)
        return build;
    build_list builds = catalogue_builds(catalogue, build->name);
    EACH (other, builds)
        if ((*other)->evidence == EVIDENCE_MEASURED && same((*other)->os, build->os) &&
            same((*other)->cpu, build->cpu) &&
            !pep440_compare_public(&(*other)->version, &build->version))
            return *other;
    return NULL;
}
