#include "facts/loading.h"

#include <fnmatch.h>
#include <string.h>

#include "base/specifier.h"
#include "facts/library.h"

bool row_lists(const struct row *row, const char *column, const char *word)
{
    const char *cell = row_text(row, column);
    if (!cell || !word || !strchr(cell, ' '))
        return cell && word && fnmatch(cell, word, 0) == 0;
    struct arena scratch = {0};
    strings patterns = split(&scratch, cell, " ");
    bool found = false;
    EACH (pattern, patterns)
        found |= fnmatch(*pattern, word, 0) == 0;
    arena_free(&scratch);
    return found;
}

bool row_covers_package(const struct row *row, const char *name, const char *version)
{
    if (!row_lists(row, "package", name))
        return false;
    const char *releases = row_text(row, "releases");
    struct pep440 release = pep440_parse(version);
    if (!releases || !release.text)
        return !releases;
    /* A nightly or a vendor's build of 2.6 behaves as 2.6 does. */
    release.pre = 0;
    release.dev = false;
    struct arena scratch = {0};
    specifiers range = {0};
    bool covered =
        !specifiers_parse(&range, &scratch, releases) && specifiers_admit(range, &release);
    arena_free(&scratch);
    return covered;
}

static int cc_in(const struct row *row, const char *column)
{
    struct version version = row_version(row, column);
    return version.field[0] * 10 + version.field[1];
}

bool row_covers_gpu(const struct row *row, int cc)
{
    return cc >= cc_in(row, "first_gpu") &&
           (!row_text(row, "last_gpu") || cc <= cc_in(row, "last_gpu"));
}

static const struct row *last_row(const struct table *table, const char *name, const char *version,
                                  const char *path)
{
    for (size_t i = table->rows.len; i-- > 0;) {
        const struct row *row = &table->rows.at[i];
        if (row_covers_package(row, name, version) && (!path || row_lists(row, "module", path)))
            return row;
    }
    return NULL;
}

const struct row *loading_of(const struct facts *facts, const char *name, const char *version)
{
    return last_row(facts_table(facts, "loading"), name, version, NULL);
}

const struct row *module_row(const struct facts *facts, const char *name, const char *version,
                             const char *path)
{
    return last_row(facts_table(facts, "modules"), name, version, path);
}

strings opened_sonames(struct arena *arena, const struct facts *facts, const struct row *loading,
                       int major)
{
    strings words = split(arena, row_text(loading, "opens"), " "), sonames = {0};
    EACH (word, words) {
        const struct row *library = table_find(facts_table(facts, "libraries"), "library", *word);
        const char *soname =
            library ? library_soname(arena, library, major) : arena_printf(arena, "lib%s", *word);
        if (soname)
            APPEND(arena, sonames, soname);
    }
    return sonames;
}

static const char *misspelt_cell(struct arena *arena, const struct row *row)
{
    static const char ways[] = "always gpu asked in-part torch-release torch-major";
    static const char *const bounds[] = {"first_gpu", "last_gpu"};
    const char *loaded = same(row->table->name, "modules") ? row_text(row, "loaded") : NULL;
    if (loaded && !has_word(ways, loaded))
        return arena_printf(arena, "loaded: \"%s\" is none of: %s", loaded, ways);
    for (size_t i = 0; !same(row->table->name, "loading") && i < COUNT_OF(bounds); i++)
        if (row_text(row, bounds[i]) && !row_version(row, bounds[i]).count)
            return arena_printf(arena, "%s: \"%s\" is no compute capability, such as 8.9",
                                bounds[i], row_text(row, bounds[i]));
    return NULL;
}

const char *loading_check(struct facts *facts, const struct table *table)
{
    if (!has_word("loading modules run-time-compilers", table->name))
        return NULL;
    EACH (row, table->rows) {
        const char *releases = row->origin ? row_text(row, "releases") : NULL;
        const char *error =
            releases ? specifiers_parse(&(specifiers){0}, &facts->arena, releases) : NULL;
        if (error)
            return arena_printf(&facts->arena, "%s: releases: %s", row->origin, error);
        if (row->origin && (error = misspelt_cell(&facts->arena, row)))
            return arena_printf(&facts->arena, "%s: %s", row->origin, error);
    }
    return NULL;
}

bool build_compiles_at_run_time(const struct facts *facts, const struct build *build)
{
    EACH_ROW (row, facts, "run-time-compilers")
        if (row_covers_package(row, build->name, build->version.text))
            return true;
    return false;
}

bool checks_cuda_minor(const struct facts *facts, const char *name, const char *version)
{
    return version && row_lists(loading_of(facts, name, version), "checks", "cuda-minor");
}
