/* What `pick` chose, and why it passed over the rest. */
#ifndef CUVET_MODEL_PICK_H
#define CUVET_MODEL_PICK_H

#include "model/report.h"

struct pick_request {
    requirements requirements, constraints;
    const char *python;         /* what a project's file says, for a machine that says nothing */
    specifiers requires_python; /* likewise */
    strings left_out;           /* of its requirements, as they cannot be passed on */
    const struct package *like; /* gives the installer, and the environment's folders if known */
};

enum obstacle_kind {
    OBSTACLE_NONE,
    OBSTACLE_NO_CODE, /* for the GPU `cc` */
    OBSTACLE_DRIVER,  /* it needs one for `cuda` */
    OBSTACLE_FAILS,   /* in another way, which `code` names */
    OBSTACLE_PYTHON,
    OBSTACLE_GLIBC,
    OBSTACLE_PLATFORM,
    OBSTACLE_CPU_ONLY,
    OBSTACLE_SOURCE_ONLY,
    OBSTACLE_UNREAD,     /* the catalogue only lists it */
    OBSTACLE_UNRELEASED, /* it requires a release of `other` that the catalogue lacks */
    OBSTACLE_HELD,       /* `other` requires `bounds` of it */
    OBSTACLE_REQUIRES,   /* it requires another release of `other` */
    OBSTACLE_OTHER_TORCH,
    OBSTACLE_OTHER_INDEX,  /* PyPI has one that is nearly as new */
    OBSTACLE_OTHER_DRIVER, /* it would work, but the driver does not run the GPU `cc` */
    OBSTACLE_COMPANY,      /* it cannot be installed with the rest */
};

/* Why a build cannot be taken. */
struct obstacle {
    enum obstacle_kind kind;
    const char *via; /* the package that it requires and that has the obstacle; NULL for itself */
    int cc, cuda;
    const char *code, *other, *bounds;
    struct version glibc;
};

/* Releases in a row that have one obstacle. */
struct passed_over {
    const char *name, *oldest, *newest;
    bool to_the_end; /* there is no later one */
    struct obstacle obstacle;
};
typedef LIST(struct passed_over) passed_list;

struct picked {
    const struct package *package;
    const struct build *build; /* NULL for one that is installed, and stays */
    const char *requirement;   /* that gets just this build */
    bool asked;                /* rather than required by another */
    bool named;                /* in the command */
};

/* One of two requirements on a package that no release meets both of. */
struct clashing {
    const char *by, *version; /* NULL for the user's own */
    const struct requirement *requirement;
};

/* Where nothing fits: why, and each change to the question with which something would. */
struct refusal {
    strings wanted; /* the fewest of the requirements that cannot be met together */
    passed_list reasons;
    struct clashing clash[2]; /* in their place, for several that each work alone */
    struct python_platform platform;
    const char *python, *sibling, *release;
    struct version glibc;
    bool other_index, on_linux, from_source;
};

struct pick {
    struct python_platform platform;
    bool python_assumed;
    bool works; /* something was picked, and needs no change to a machine */
    LIST(struct picked) picked;
    passed_list passed;
    requirements unknown;  /* left to the installer */
    requirements sources;  /* that the installer compiles */
    struct report *report; /* its first plan installs all that */
};

#endif
