/* Everything that cuvet knows about CUDA. Threads may share it once it is made. */
#ifndef CUVET_FACTS_FACTS_H
#define CUVET_FACTS_FACTS_H

#include "facts/table.h"

/* Most commands use few of the tables, so each is parsed when it is first asked for. */
struct lazy_table {
    const char *name, *text;
    struct parsed_table *parsed; /* set once, atomically */
};

struct facts {
    struct arena arena;
    LIST(struct lazy_table) tables;
    struct derived_set *derived;   /* facts/derived.h */
    LIST(struct release) releases; /* one per CUDA release, oldest first */
    LIST(struct driver) drivers;   /* those worth installing, oldest first */
    LIST(struct arch) archs;       /* in the order of their targets */
    const struct arch **arch_index;
    LIST(const struct build *) user_builds; /* from a user's catalogue.tsv */
    int first_zstd;    /* the first driver that reads zstd entries, as a CUDA release */
    bool extended;     /* it has rows that are not built in */
    const char *error; /* what is wrong with the user's rows, or NULL */
};

/* facts/load.h makes them. */
void facts_free(struct facts *facts);
/* Frees them, but for their text, which then lives as long as `arena`. */
void facts_hand_over(struct facts *facts, struct arena *arena);

/* `name` is a file of data/ without its ending. Any other is a programming error. */
const struct table *facts_table(const struct facts *facts, const char *name);
/* EACH would look the table up again for every row. */
#define EACH_ROW(item, facts, name)                                                                \
    for (const struct row *item = facts_table(facts, name)->rows.at,                               \
                          *item##_end = item ? item + facts_table(facts, name)->rows.len : NULL;   \
         item != item##_end; item++)
/* A table to add rows to, before any other thread has the facts. */
struct table *facts_table_to_extend(struct facts *facts, const char *name);
/* A value of data/about.tsv. */
const char *facts_about(const struct facts *facts, const char *fact);
/* The day on which the tables were last checked, as 2026-12-25. */
const char *facts_date(const struct facts *facts);
/* The runtime's message for an error number, or NULL. */
const char *cuda_error_text(const struct facts *facts, int error);

#endif
