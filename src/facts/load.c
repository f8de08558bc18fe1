#include "facts/load.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/path.h"
#include "facts/arch.h"
#include "facts/build_rows.h"
#include "facts/derived.h"
#include "facts/embedded.h"
#include "facts/loading.h"
#include "facts/product.h"
#include "facts/release.h"

static struct facts *built_in(void)
{
    struct facts *facts = calloc(1, sizeof *facts);
    if (!facts)
        out_of_memory();
    facts->derived = derived_new(&facts->arena, facts);
    for (const struct embedded_table *file = embedded_tables; file->name; file++)
        APPEND(&facts->arena, facts->tables,
               ((struct lazy_table){file->name, (const char *)file->text}));
    return facts;
}

static const char *extend_catalogue(struct facts *facts, const char *path, char *text)
{
    build_list builds = {0};
    const char *error = builds_parse(&builds, &facts->arena, path, text);
    EACH (build, builds)
        APPEND(&facts->arena, facts->user_builds, *build);
    return error;
}

/* A spreadsheet writes the capability 12.0 as 12, which would be read as sm_12. */
static void restore_decimals(struct table *table, struct arena *arena)
{
    for (size_t i = 0; i < table->columns.len; i++) {
        if (!has_word("compute_capability min_cc only_cc", table->columns.at[i]))
            continue;
        EACH (row, table->rows) {
            if (!row->origin)
                continue;
            strings ccs = split(arena, row->cells[i].text, " ");
            EACH (cc, ccs)
                if (version_parse(*cc).count == 1 && version_parse(*cc).field[0] < 20)
                    *cc = arena_printf(arena, "%s.0", *cc);
            if (ccs.len)
                row->cells[i].text = join(arena, ccs, " ");
        }
    }
}

static const char *extend_table(struct facts *facts, const char *name, const char *path, char *text)
{
    struct table *table = facts_table_to_extend(facts, name);
    const char *error = table_extend(table, &facts->arena, path, text);
    restore_decimals(table, &facts->arena);
    if (!error && same(name, "gpus"))
        error = products_check(facts);
    return error ? error : loading_check(facts, table);
}

static const char *extend(struct facts *facts, const char *path, const char *name, char *text)
{
    if (strcasecmp(name, "catalogue") == 0)
        return extend_catalogue(facts, path, text);
    strings names = {0};
    APPEND(&facts->arena, names, "catalogue");
    EACH (table, facts->tables) {
        if (strcasecmp(table->name, name) == 0)
            return extend_table(facts, table->name, path, text);
        APPEND(&facts->arena, names, table->name);
    }
    return arena_printf(&facts->arena, "%s: there is no such table; they are %s", path,
                        join(&facts->arena, names, ", "));
}

static const char *extend_from(struct facts *facts, const struct user_tables *tables)
{
    struct arena *arena = &facts->arena;
    EACH (file, tables->files) {
        const char *path = file->path, *name = path_name(path);
        if (file->error)
            return arena_printf(arena, "%s: %s", path, file->error);
        if (starts_with(file->text, "\xff\xfe") || starts_with(file->text, "\xfe\xff"))
            return arena_printf(arena, "%s: it is UTF-16; save it as UTF-8", path);
        size_t stem = strlen(name) - (ends_with_any_case(name, ".tsv") ? strlen(".tsv") : 0);
        const char *error =
            extend(facts, path, arena_strndup(arena, name, stem), arena_strdup(arena, file->text));
        if (error)
            return error;
    }
    return NULL;
}

static struct facts *indexed(struct facts *facts, const char *error)
{
    const char *bad_release = releases_index(facts);
    const char *bad_arch = archs_index(facts);
    const struct row *zstd = table_find(facts_table(facts, "features"), "feature", "zstd-fatbin");
    facts->first_zstd = cuda_of(row_version(zstd, "min_driver_cuda"));
    facts->error = error ? error : bad_release;
    if (!facts->error)
        facts->error = bad_arch;
    return facts;
}

struct facts *facts_new(const struct user_tables *tables)
{
    struct facts *facts = built_in();
    return indexed(facts, tables ? extend_from(facts, tables) : NULL);
}

struct facts *facts_new_with(const char *table, const char *text)
{
    struct facts *facts = built_in();
    return indexed(facts, extend(facts, table, table, arena_strdup(&facts->arena, text)));
}
