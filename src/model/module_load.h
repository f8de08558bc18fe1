/* What the real driver did with one module. */
#ifndef CUVET_MODEL_MODULE_LOAD_H
#define CUVET_MODEL_MODULE_LOAD_H

#include "model/binary.h"

enum { MODULE_NOT_RUN = -1, MODULE_CRASHED = -2, MODULE_HUNG = -3 };

struct module_load {
    const struct binary *binary;
    struct fatbin *fatbin;
    int answer;        /* what cuModuleLoadData gave, or one of the above */
    uint64_t compiled; /* the bytes of PTX that the driver is expected to compile */
};

typedef LIST(struct module_load) module_loads;

#endif
