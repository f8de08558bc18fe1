/* What the driver does with one fatbin. Rule numbers are those of docs/rules.md. */
#ifndef CUVET_RULES_LOAD_LOAD_H
#define CUVET_RULES_LOAD_LOAD_H

#include "model/load.h"
#include "model/world.h"

/* All that a verdict depends on, for one GPU. An unknown driver is taken to be new enough. */
struct setting {
    const struct facts *facts;
    int cc;
    bool listed, unconfirmed;
    struct driver driver;
    bool force_jit, disable_jit, eager, jit_missing;
    int machine_error;
    const char *cpu; /* the host's, or NULL */
    enum host_os os; /* only if it was given */
    int glibc, l4t;  /* the host's, and the major of a Jetson's; or 0 */
    bool here;       /* it is this host, on which ld.so's own search is judged */
    bool asking;     /* raise the `wanted` of images that should be read further */
};

/* `gpu` may be NULL. */
struct setting setting_of(const struct facts *facts, const struct machine *machine,
                          const struct gpu *gpu);

/* A load that ends for this cause, with the outcome and error number that go with it. */
struct load load_because(enum cause cause, struct fatbin *fatbin, struct image *image);

/* Whether the driver can run this GPU at all; the cause is CAUSE_NONE if so. */
struct load judge_gpu(const struct setting *setting);
/* Whether a CUDA runtime of the release `runtime` starts on this driver. */
struct load judge_runtime(const struct setting *setting, int runtime);

bool sass_fits(const struct setting *setting, struct target target);
bool ptx_fits(const struct setting *setting, struct target target);

struct load judge_fatbin(const struct setting *setting, const struct binary *binary,
                         struct fatbin *fatbin);

void want(const struct setting *setting, struct image *image, enum depth depth);

#endif
