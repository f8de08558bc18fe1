/* Where some software works: GPU generations against driver branches. */
#ifndef CUVET_MODEL_GRID_H
#define CUVET_MODEL_GRID_H

#include "model/pick.h"

/* From best to worst. */
enum cell_state {
    CELL_ABSENT, /* that driver does not run that GPU */
    CELL_WORKS,
    CELL_JIT,
    CELL_WARNING,
    CELL_UNKNOWN,
    CELL_DRIVER,
    CELL_NO_CODE,
    CELL_FAILS,
};

struct grid_row {
    int cc;
    const struct arch *arch; /* NULL for a GPU that is newer than the tables */
    const struct gpu *own;   /* the user's, if it is of this capability */
    LIST(enum cell_state) cells;
};

/* Neighbouring branches that nothing tells apart share one. */
struct grid_column {
    struct driver first, last;
    bool own;
};

/* One build of a release, on the user's machine. */
struct listed_build {
    const struct build *build;
    strings extras;
    struct obstacle obstacle;
    bool in_part; /* the obstacle stops only some of its kernels */
};

struct listed_release {
    struct pep440 version;            /* with no variant */
    LIST(struct listed_build) builds; /* the one that gets furthest first */
};

typedef LIST(struct listed_release) release_list;

struct grid {
    LIST(struct grid_row) rows;
    LIST(struct grid_column) columns;

    /* For a package. With no `shown.build`, no release has a wheel to judge, and there are no rows.
     */
    const char *package;
    struct listed_build shown;
    release_list releases; /* the newest first */
};

typedef LIST(const struct grid *) grid_list;

#endif
