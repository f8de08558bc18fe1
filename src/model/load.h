/* What becomes of a file on one GPU. rules/load works it out. */
#ifndef CUVET_MODEL_LOAD_H
#define CUVET_MODEL_LOAD_H

#include "facts/arch.h"
#include "facts/release.h"
#include "model/binary.h"

/* From best to worst. */
enum outcome {
    OUTCOME_NONE,
    OUTCOME_NATIVE,
    OUTCOME_JIT,
    OUTCOME_UNKNOWN,
    OUTCOME_PARTIAL,
    OUTCOME_FAIL
};

enum cause {
    CAUSE_NONE,
    CAUSE_MACHINE, /* no program can use this machine's GPUs */
    CAUSE_DRIVER_PREDATES_GPU,
    CAUSE_GPU_DROPPED,
    CAUSE_WRONG_CPU,
    CAUSE_GLIBC_TOO_OLD,
    CAUSE_SERVER_ARM, /* one of NVIDIA's libraries for Arm servers, on a Jetson */
    CAUSE_RUNTIME_TOO_NEW,
    CAUSE_ZSTD,
    CAUSE_PTX_TOO_NEW,
    CAUSE_NO_IMAGE,
    CAUSE_NOTHING_TO_LINK,
    CAUSE_HALF_TO_LINK,
    CAUSE_JIT_DISABLED,
    CAUSE_JIT_MISSING,
    CAUSE_PTX_UNRELEASED,
    CAUSE_PTX_TARGET,
    CAUSE_PTX_TOO_OLD,
    CAUSE_MISLABELLED,
    /* These leave the outcome unknown. */
    CAUSE_NEWER_SASS,
    CAUSE_BEYOND_TABLES,
    CAUSE_UNKNOWN_KIND,
    CAUSE_NOT_LINKED,
    CAUSE_MAYBE_SERVER_ARM, /* a published wheel for Arm, with nothing that is made for a Jetson */
    CAUSE_UNKNOWN_GPU,
    CAUSE_UNCONFIRMED,
};

/* Whether it is the host's code that does not fit, whatever the GPU and the driver. */
static inline bool cause_is_platform(enum cause cause)
{
    return cause >= CAUSE_WRONG_CPU && cause <= CAUSE_SERVER_ARM;
}

struct load {
    enum outcome outcome;
    enum cause cause;
    int error;
    struct fatbin *fatbin;
    struct image *image; /* the one that the driver chose */
};

/* Why a file's failure does not fail the software around it. */
enum spare {
    SPARE_NO,
    SPARE_OTHER_RELEASE,  /* a build of it for another CUDA release lies beside it, and works */
    SPARE_ON_DEMAND,      /* frameworks call it only on the GPUs that it supports */
    SPARE_OTHER_GPUS,     /* it is specialised for other GPUs, and the rest of its package works */
    SPARE_NOT_CHOSEN,     /* its package loads the build for torch's CUDA release instead */
    SPARE_UNASKED,        /* it is loaded only for a feature that a program has to ask for */
    SPARE_FALLBACK,       /* on this GPU its package prefers another module */
    SPARE_LEFTOVER,       /* its package is for a CUDA major that nothing else there uses */
    SPARE_DATA,           /* it is input for a linker or a compiler, or for other GPUs */
    SPARE_FEW_KERNELS,    /* one of NVIDIA's libraries, which calls only the kernels that fit */
    SPARE_OTHER_PLATFORM, /* a build of it for this processor and C library was given too */
    SPARE_UNLOADED,       /* in an image or an environment, it is for a linker or for tests */
};

struct result {
    int cc;
    struct load load;      /* the file's outcome, with the fatbin that explains it best */
    size_t units, failing; /* fatbins with kernels, and those of them that do not load */
    bool picks;            /* the failing ones are for other GPUs, and are chosen by the library */
    bool spreads;          /* one fatbin's failure stops the runtime for all (rule 11) */
    enum spare optional;
};

/* How a file fares on the GPUs of one compute capability. */
struct reach {
    const struct arch *gpu;
    enum outcome outcome;        /* on `driver` */
    const struct driver *driver; /* the oldest on which it works; NULL if none does */
};

typedef LIST(struct reach) reaches;

/* A partial file's kernels are named up to this many. */
enum { MOST_KERNELS_NAMED = 64 };

const char *outcome_name(enum outcome outcome);

static inline bool outcome_works(enum outcome outcome)
{
    return outcome <= OUTCOME_JIT;
}
/* The code of the finding that a cause gives. */
const char *cause_code(enum cause cause);
/* Whether `a` is worse. A failure that its package never meets is better than any other result. */
bool result_is_worse(const struct result *a, const struct result *b);
/* The newest PTX that the driver compiles; 0 if unknown. An estimate is a lower bound. */
struct estimate driver_ptx(const struct facts *facts, const struct driver *driver);

#endif
