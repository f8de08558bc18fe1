/* One machine, whether probed, described by flags, loaded from a snapshot or read from a log.
 * Any field may be unknown, which is its zero. */
#ifndef CUVET_MODEL_MACHINE_H
#define CUVET_MODEL_MACHINE_H

#include "facts/product.h"
#include "facts/release.h"

enum tri { MAYBE, NO, YES };

static inline enum tri tri_of(bool yes)
{
    return yes ? YES : NO;
}

/* A CU_DEVICE_ATTRIBUTE_ number and its value. */
struct attribute {
    int id, value;
};

struct gpu {
    struct product product;
    int pci_id;
    const char *kernel_driver; /* what it is bound to: nvidia, nouveau, vfio-pci */
    bool listed;               /* the driver itself lists it, and so supports it */
    bool hidden;               /* from programs, by CUDA_VISIBLE_DEVICES or a container */
    enum tri mig;
    enum tri mig_instances;
    LIST(struct attribute) attributes;
};

enum libcuda_kind { LIBCUDA_UNKNOWN, LIBCUDA_ABSENT, LIBCUDA_DRIVER, LIBCUDA_STUB, LIBCUDA_COMPAT };

/* One of the driver's libraries, as ld.so finds it. */
struct driver_library {
    const char *path;
    const char *found_by; /* LD_LIBRARY_PATH, the ld.so cache... */
    struct version version;
    const char *shadowed; /* a copy further down the search that fits the kernel module */
    const char *error;    /* from dlopen */
};

enum host_os { OS_UNKNOWN, OS_LINUX, OS_WSL, OS_WINDOWS };

/* The driver's installation, and the system around it. */
struct host {
    const char *cpu;    /* x86_64, aarch64 */
    const char *distro; /* ID in os-release */
    struct version glibc;
    struct version jetson; /* the L4T release */
    enum tri container, wsl, secure_boot;
    enum tri module_loaded, module_installed, module_open, nouveau;
    struct version module_version;
    enum libcuda_kind libcuda_kind;
    struct driver_library libcuda, nvml, jit;
    enum tri jit_present;
    bool unasked;         /* the driver has not been loaded: all comes from files */
    enum tri initialised; /* whether cuInit succeeded; MAYBE if it was not called */
    int init_error, nvml_error;
    const char *hung_in, *crashed_in; /* the driver call that did */
    const char *node_missing, *node_denied, *node_group;
    enum tri nvswitch, fabric_manager;
    enum host_os os;
    const char *container_mode; /* of NVIDIA's container toolkit: legacy or cdi */
};

struct variable {
    const char *name, *value;
};

enum origin { ORIGIN_DESCRIBED, ORIGIN_PROBED, ORIGIN_SNAPSHOT, ORIGIN_LOG };

struct machine {
    enum origin origin;
    const char *name; /* in a fleet */
    LIST(struct gpu) gpus;
    bool gpus_uncounted; /* it has at least these, and their number is unknown */
    struct driver driver;
    LIST(struct variable) env;
    struct host host;
    int system_cuda;     /* the toolkit outside any environment, as --cuda gives it; or 0 */
    const char *python;  /* as --python-version gives it: 3.12, 3.12.4 or 3.13t; or NULL */
    strings toolkits;    /* the releases of those that are installed, where a snapshot has them */
    strings packages;    /* likewise NAME==VERSION, for each of its Python environment */
    bool offers_no_gpu;  /* Kubernetes gives its pods none */
    bool platform_given; /* by --cpu or --glibc, so that it counts even where there is no GPU */
    bool os_given; /* by --os. Without it, files for any system are judged by their GPU code. */
};

enum { NO_SYSTEM_CUDA = -1 };

/* These take the words of --gpu, --driver and --env. Each gives NULL, or what is wrong. */
const char *machine_add_gpu(struct machine *machine, struct arena *arena, const struct facts *facts,
                            const char *text);
const char *machine_set_driver(struct machine *machine, struct arena *arena,
                               const struct facts *facts, const char *text);
const char *machine_add_variable(struct machine *machine, struct arena *arena, const char *text);

/* NULL if it is not set. */
const char *machine_env(const struct machine *machine, const char *name);
/* A NULL value unsets it. */
void machine_setenv(struct machine *machine, struct arena *arena, const char *name,
                    const char *value);
/* Whether a variable changes what CUDA programs do, and so belongs in a snapshot. */
bool variable_matters(const char *name);

/* Sets each GPU's `hidden` from CUDA_VISIBLE_DEVICES, unless the driver has said. */
void machine_apply_visibility(struct machine *machine);
/* The error that CUDA_VISIBLE_DEVICES makes cuInit give (100 or 101), or 0. */
int machine_visibility_error(const struct machine *machine);

/* A copy that can be changed without changing `machine`. */
struct machine *machine_copy(struct arena *arena, const struct machine *machine);

/* "GeForce RTX 4090 (sm_89)" */
const char *gpu_title(struct arena *arena, const struct gpu *gpu);
/* "8 x H100 (sm_90)" */
const char *gpus_title(struct arena *arena, const struct machine *machine);
/* "driver 525.116.04 (CUDA 12.0)" */
const char *driver_title(struct arena *arena, const struct machine *machine);
/* "8 x H100 (sm_90), driver 580.95.05 (CUDA 13.0)" */
const char *machine_title(struct arena *arena, const struct machine *machine);

#endif
