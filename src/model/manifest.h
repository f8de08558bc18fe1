/* What a project's files ask to have installed and built. See docs/pick.md. */
#ifndef CUVET_MODEL_MANIFEST_H
#define CUVET_MODEL_MANIFEST_H

#include "base/map.h"
#include "base/pep508.h"

struct text_file {
    const char *path;
    const char *key;   /* the same for any spelling of the path */
    const char *text;  /* UTF-8 with no BOM; NULL with an error */
    const char *error; /* why it cannot be read */
    bool utf16;        /* as it is stored */
};

/* Some text, just as it stands on one line of a file. A zeroed one is absent. */
struct excerpt {
    const struct text_file *file;
    int line;
    const char *text; /* NULL if it spans lines, or is not spelt out */
};
typedef LIST(struct excerpt) excerpts;

/* A word of a command or a file, with its quotes and variables undone. */
struct typed_word {
    const char *text;
    struct excerpt written;
    excerpts values; /* those of the variables in it, where they were set */
    bool unknown;    /* part of it comes from a command, or from a variable that is not set here */
};
typedef LIST(struct typed_word) typed_words;

enum notation {
    NOTATION_PEP508, /* torch==2.5.1 */
    NOTATION_SHELL,  /* the same, as a word of a command */
    NOTATION_POETRY, /* only the version: "^2.5" */
    NOTATION_CONDA,  /* pytorch=2.5.1=*cuda* */
    NOTATION_RECORD, /* a lock or a listing, which nobody edits */
};

/* What a checkout's setup.py shows of how it is built. */
struct setup_script {
    bool cuda_extension; /* it has PyTorch's CUDAExtension */
    bool guarded;        /* it looks for CUDA first, and may do without */
    bool own_targets;    /* it chooses its targets itself */
};

/* One requirement of a file. */
struct declared {
    struct requirement requirement; /* a wheel's address has become a pin, and stays in `url` */
    struct typed_word word;
    enum notation notation;
    const char *index;       /* it comes from this index or conda channel alone; or NULL */
    struct excerpt index_at; /* the address of that index */
    const char *checkout;    /* a repository, folder or source archive to build it from; or NULL */
    const char *build;       /* conda's build string, which may have "*"; or NULL */
    const char *group;       /* the extra or group that asks for it, or NULL */
    strings wheels;          /* the file names that alone may be taken, if any are given */
    bool has_source;         /* beside `wheels`, a source archive may be */
    bool generated;          /* a tool compiled its file from another, or gave it hashes */
    const char *stray;       /* options on its line that name an index, which pip ignores there */
    const char *stray_index;
    struct setup_script setup;
};
typedef LIST(struct declared) declared_list;

enum step_kind {
    STEP_PIP,
    STEP_UV,
    STEP_POETRY,
    STEP_CONDA,
    STEP_SYSTEM,    /* apt, dnf: `words` are the packages */
    STEP_UNINSTALL, /* `words` likewise */
    STEP_INDEX,     /* pip is set to use `index` from here on */
    STEP_NVCC,      /* `words` are its arguments */
    STEP_CMAKE,     /* likewise */
    STEP_MAKE,      /* likewise */
    STEP_PYTHON,    /* a new environment; `python` may be set */
    STEP_COPY,      /* of the paths `words`, from the stage `from` or from another image */
    STEP_OPAQUE, /* a script or command that may bring a toolkit or a Python; `words` hint at it */
};

/* One run of an installer or a compiler. Each kind uses the fields that it needs. */
struct step {
    enum step_kind kind;
    struct excerpt at;
    int run_line; /* in a Dockerfile, where its RUN begins */
    typed_words words;
    const struct stage *from;
    const char *build_file; /* the Makefile or CMakeLists.txt on this host, or NULL */
    bool looks_for_cuda;    /* that may do without a toolkit */
    typed_words env;        /* NAME=VALUE, the later outranking the earlier */

    declared_list requirements, constraints, overrides;
    declared_list projects;  /* checkouts that have no name here, or only that of their folder */
    declared_list optional;  /* of the extras and groups that are not asked for */
    struct typed_word index; /* in place of PyPI; its text may be NULL */
    struct typed_word torch_backend; /* uv's: cu126, cpu or auto; likewise */
    typed_words extra_indexes, find_links, channels;
    typed_words last_resorts; /* indexes for what the others lack */
    strings no_binary;        /* names, or :all: */
    specifiers requires_python;
    struct typed_word python; /* the version that it asks for; its text may be NULL */
    bool no_deps, no_index, prereleases, upgrade, reinstall, no_build_isolation;
    bool may_fail;   /* the command goes on without it */
    bool best_match; /* uv is told to look at every index, as pip does */
    bool locked;     /* `requirements` are all that is installed, in a lock or a listing */
};
typedef LIST(struct step) step_list;

/* A stage of a Dockerfile; any other file is one stage with no image. */
struct stage {
    const char *name;
    struct typed_word image;    /* its text is NULL outside a Dockerfile */
    const struct stage *parent; /* the stage that `image` names, or NULL */
    const char *cpu;            /* from --platform, or NULL */
    step_list steps;
    typed_words env; /* that its containers get */
};

enum gap_kind {
    GAP_REMOTE,    /* a file at an address */
    GAP_ABSENT,    /* a file that is not beside the Dockerfile */
    GAP_PROJECT,   /* a checkout whose requirements only its setup.py or its server knows */
    GAP_SCRIPT,    /* a script that a build runs */
    GAP_VARIABLE,  /* a word that only the build knows */
    GAP_CONDITION, /* an install that only the build knows whether to run */
    GAP_STRAY,     /* an option that counts only on a line of its own */
};

/* Something that a file refers to, and that could not be read. */
struct gap {
    enum gap_kind kind;
    struct excerpt at;
    const char *what;
    const struct stage *stage; /* in a Dockerfile */
};

enum manifest_kind {
    MANIFEST_NONE,
    MANIFEST_REQUIREMENTS,
    MANIFEST_FREEZE,
    MANIFEST_LISTING,
    MANIFEST_PYPROJECT,
    MANIFEST_UV_LOCK,
    MANIFEST_PYLOCK,
    MANIFEST_POETRY_LOCK,
    MANIFEST_CONDA,
    MANIFEST_DOCKERFILE,
};

/* What the command line says of how files are to be read. */
struct manifest_choices {
    strings extras;       /* extras and groups, normalised */
    strings build_args;   /* NAME=VALUE */
    const char *target;   /* a Dockerfile's stage, or NULL for its last */
    const char *os, *cpu; /* as markers take them; NULL for linux and x86_64 */
};

/* On one line, puts `new_text` in the place of `old_text`. With no `old_text`, it adds a
 * line before that one, or at the end for line 0; with no `new_text`, it deletes the line. */
struct edit {
    const struct text_file *file;
    int line;
    const char *old_text, *new_text;
    int skipped; /* occurrences of `old_text` before the one that is meant */
};
typedef LIST(struct edit) edit_list;

struct manifest {
    enum manifest_kind kind;
    const struct text_file *file;
    struct manifest_choices choices;
    const char *error;       /* what is wrong with it, or NULL */
    struct excerpt error_at; /* its line may be 0 */
    LIST(struct stage *) stages;
    const struct stage *result; /* the one that is to run */
    LIST(struct gap) gaps;

    struct map files; /* every struct text_file that was asked for, by path */
    /* What would be read after these edits, whose lines are all numbered as they are now. */
    const struct manifest *(*edited)(struct arena *arena, const struct manifest *manifest,
                                     edit_list edits);
};

/* The last of `env` that sets `name`, or NULL. */
const struct typed_word *typed_variable(typed_words env, const char *name);
/* Its value, or NULL. */
const char *typed_value(typed_words env, const char *name);
/* "requirements.txt:12" */
const char *excerpt_place(struct arena *arena, struct excerpt at);
/* The whole line, without its end. */
const char *excerpt_line(struct arena *arena, struct excerpt at);
/* For an edit that has an `old_text`. */
const char *line_edited(struct arena *arena, const char *line, const struct edit *edit);
/* The file's text after those of the edits that are its own. */
const char *text_edited(struct arena *arena, const struct text_file *file, edit_list edits);

static inline bool step_installs(const struct step *step)
{
    return step->kind <= STEP_CONDA;
}

#endif
