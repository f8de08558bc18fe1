/* The tab-separated tables of data/, and a user's additions to them. See docs/data.md. */
#ifndef CUVET_FACTS_TABLE_H
#define CUVET_FACTS_TABLE_H

#include "base/version.h"

struct cell {
    const char *text; /* NULL for "-", "unknown" or nothing */
    bool unconfirmed; /* it ended in "?", which `text` leaves out */
};

struct row {
    const struct table *table;
    struct cell *cells;
    const char *origin; /* "FILE:LINE" for a user's row, else NULL */
};

struct table {
    const char *name;
    strings columns;
    strings key; /* a new row replaces the row that agrees with it in these columns */
    LIST(struct row) rows;
    struct table_index *index;
};

/* A built-in table, whose `text` is kept and changed. Gives NULL, or what is wrong with it. */
const char *table_parse(struct table *table, struct arena *arena, char *text);
/* Adds a user's rows from the file `path`. Gives NULL, or what is wrong with them. */
const char *table_extend(struct table *table, struct arena *arena, const char *path, char *text);

/* Below, a `column` that the table lacks is a programming error, which aborts. A user's rows
 * always have the built-in columns. */

/* The first row whose `column` is `text`, case apart; or NULL. */
const struct row *table_find(const struct table *table, const char *column, const char *text);

/* A NULL row, or "" for the column, gives an empty cell. */
const char *row_text(const struct row *row, const char *column);
bool row_is(const struct row *row, const char *column, const char *text);
bool row_unconfirmed(const struct row *row, const char *column);
struct version row_version(const struct row *row, const char *column);
/* 0 if the cell does not start with a number. */
int row_int(const struct row *row, const char *column);

#endif
