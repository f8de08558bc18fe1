#include "facts/facts.h"

#include <stdlib.h>

#include "base/fatal.h"
#include "facts/derived.h"

struct parsed_table {
    struct arena arena; /* in which this struct lives too */
    struct table table;
};

static void parsed_free(struct parsed_table *parsed)
{
    struct arena arena = parsed ? parsed->arena : (struct arena){0};
    arena_free(&arena);
}

void facts_free(struct facts *facts)
{
    if (!facts)
        return;
    derived_close(facts->derived, &facts->arena);
    EACH (lazy, facts->tables)
        parsed_free(lazy->parsed);
    arena_free(&facts->arena);
    free(facts);
}

void facts_hand_over(struct facts *facts, struct arena *arena)
{
    derived_close(facts->derived, arena);
    EACH (lazy, facts->tables)
        if (lazy->parsed)
            arena_adopt(arena, &lazy->parsed->arena);
    arena_adopt(arena, &facts->arena);
    free(facts);
}

/* Threads that race to parse a table all end up with the winner's. */
static struct table *table_of(struct lazy_table *lazy)
{
    struct parsed_table *known = __atomic_load_n(&lazy->parsed, __ATOMIC_ACQUIRE);
    if (known)
        return &known->table;
    struct arena arena = {0};
    struct parsed_table *own = NEW(&arena, struct parsed_table);
    own->table.name = lazy->name;
    const char *error = table_parse(&own->table, &arena, arena_strdup(&arena, lazy->text));
    if (error)
        internal_error("data/%s.tsv: %s", lazy->name, error);
    own->arena = arena;
    if (__atomic_compare_exchange_n(&lazy->parsed, &known, own, false, __ATOMIC_ACQ_REL,
                                    __ATOMIC_ACQUIRE))
        return &own->table;
    parsed_free(own);
    return &known->table;
}

static struct table *table_named(const struct facts *facts, const char *name)
{
    EACH (lazy, facts->tables)
        if (*lazy->name == *name && same(lazy->name, name))
            return table_of(lazy);
    internal_error("there is no table \"%s\"", name);
}

const struct table *facts_table(const struct facts *facts, const char *name)
{
    return table_named(facts, name);
}

struct table *facts_table_to_extend(struct facts *facts, const char *name)
{
    facts->extended = true;
    return table_named(facts, name);
}

const char *facts_about(const struct facts *facts, const char *fact)
{
    const char *value = row_text(table_find(facts_table(facts, "about"), "fact", fact), "value");
    return value ? value : "";
}

const char *facts_date(const struct facts *facts)
{
    return facts_about(facts, "date");
}

const char *cuda_error_text(const struct facts *facts, int error)
{
    return row_text(
        table_find(facts_table(facts, "errors"), "code", label_printf("%d", error).text), "text");
}
