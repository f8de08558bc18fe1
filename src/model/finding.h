/* What a rule found: a kind, a subject, the facts used and the error that it predicts. It holds
 * no words; render/words gives them. */
#ifndef CUVET_MODEL_FINDING_H
#define CUVET_MODEL_FINDING_H

#include "model/kinds.h"
#include "model/load.h"
#include "model/log.h"
#include "model/manifest.h"
#include "model/world.h"

enum severity { SEVERITY_ERROR, SEVERITY_WARNING, SEVERITY_NOTE };

/* How nodes with the same GPUs may differ. */
enum node_trait {
    TRAIT_MODEL,
    TRAIT_GPU_COUNT,
    TRAIT_DRIVER,
    TRAIT_LIBCUDA,
    TRAIT_MODULE,
    TRAIT_MIG,
    TRAIT_JIT,
    TRAIT_TOOLKITS,
    TRAIT_PACKAGES,
    TRAIT_SYSTEM,
    NODE_TRAITS
};

/* Why nvcc refuses a pair of arch= and code=. */
enum pair_fault {
    PAIR_SOUND,
    PAIR_OTHER_PTX,
    PAIR_OLDER_CODE,
    PAIR_ARCH_SUFFIX,
    PAIR_OTHER_FAMILY
};

/* A row of data/remedies.tsv that applies, with the values for the names in its braces. */
struct remedy {
    const struct row *row;
    const char *command; /* the row's, or that made safer; with its placeholders */
    const char *note;    /* what was made safer, or NULL */
    clues values;
    bool last_resort; /* it is only for a finding with no other fix */
    bool leads;       /* it is for this very message, and so comes before what the solver finds */
    bool typed;       /* it names packages for the solver to find, and has no words of its own */
};
typedef LIST(struct remedy) remedy_list;

/* What a log says for a finding. */
struct log_evidence {
    const struct log *log;
    const struct symptom *symptom; /* that speaks for it most; NULL if only the facts do */
    bool usual; /* it is that symptom's first cause, which its `says` describes */
    LIST(const struct symptom *) quotes;
    strings rivals; /* the codes that the text cannot rule out */
    bool rival;     /* it is one of those itself */
    bool unsure;    /* the text does not prove it */
    remedy_list remedies;
    clues values; /* for the names in the braces of its symptom's `says` */
};

typedef LIST(const struct change *) change_list;

struct plan {
    change_list steps;
    bool checked; /* applied to the world, it left no error, and nothing in it is supposed */
};
typedef LIST(struct plan) plan_list;

struct finding {
    enum finding_kind kind;
    const char *code; /* a row of data/findings.tsv */
    enum severity severity;
    bool doubt;                /* it leaves the verdict open */
    int error;                 /* the CUDA error that a program would get, or 0 */
    const struct world *world; /* as the rule saw it, which may be from inside an image */

    /* Its subject. Each kind uses those that it needs. */
    const struct gpu *gpu;
    int cc;               /* of the GPU that alone it is about, or 0 for all */
    binary_list binaries; /* the one that best stands for them first */
    const struct package *package;
    const struct container *container;
    const char *name;         /* a variable, an option, a library or a path */
    struct source_line place; /* in a source tree */

    const struct installation *installation; /* in which it was found, or NULL */
    const struct compile_step *compile;      /* the step of that which it is about, or NULL */
    excerpts places;                         /* the lines of a project's files that cause it */

    /* Its facts, likewise. */
    struct result result; /* of the first binary */
    int cuda, other_cuda;
    struct target target;
    enum dialect dialect;
    struct version version;
    size_t count, total;
    const char *value;
    strings names;
    const struct row *row;
    union {
        const struct link *link;
        const struct gap *gap;
        const struct unserved *unserved;
        const struct answer *answer;
        const struct nvcc_option *option;
        const struct driver *driver;
        const struct toolkit *toolkit;
        const struct correction *correction;
        struct support_change *support;
        package_list packages;
        const struct source_fault *fault;
        const struct build_gap *build_gap;
        struct {
            const struct finding *cause;     /* the error that there may be */
            const struct source_line *guess; /* a condition that decides it, or NULL */
        } open;
        const struct refusal *refusal;
        struct {
            struct gencode image;
            enum pair_fault fault;
        } pair;
        struct {
            enum node_trait trait;
            const struct machine *usual;
        } odd;
        struct {
            const struct fatbin *fatbin;
            int predicted, answer;
        } module;
    };
    const char *nvcc_said; /* the line with which a real nvcc failed */

    /* What the report that holds it adds. */
    size_t node;       /* the first of the report's worlds that has it */
    const char *hosts; /* in a fleet, all the nodes that do, as a host list */
    size_t host_count;
    strings sources;                     /* in a project, the files that it is about */
    const struct log_evidence *from_log; /* or NULL */
    plan_list fixes; /* the steps of each plan that mend it, the first plan's first */
};

typedef LIST(struct finding *) finding_list;

struct finding *finding_new(struct arena *arena, const struct world *world, enum finding_kind kind,
                            enum severity severity);
enum topic finding_topic(const struct finding *finding);
/* `trait` is STOPS_ALL or the like. */
bool finding_has(const struct finding *finding, int trait);
/* Whether it is about a function that a file takes from the driver. */
bool finding_is_of_import(const struct finding *finding);
/* The text that it is judged from, or NULL. */
const struct log *finding_log(const struct finding *finding);
/* Equal for the findings of several worlds that say the same. */
const char *finding_key(struct arena *arena, const struct finding *finding);
/* The errors first, and then the warnings; each keep their order. */
void findings_sort(struct arena *arena, finding_list findings);
const char *severity_name(enum severity severity);

#endif
