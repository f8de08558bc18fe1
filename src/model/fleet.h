/* Many machines, in groups that are alike. docs/machines.md lists the inputs. */
#ifndef CUVET_MODEL_FLEET_H
#define CUVET_MODEL_FLEET_H

#include "base/map.h"
#include "model/machine.h"

enum kubernetes_label {
    LABEL_CC_MAJOR,
    LABEL_CC_MINOR,
    LABEL_PRODUCT,
    LABEL_COUNT,
    LABEL_PRESENT,
    LABEL_CPU,
    LABEL_CUDA_MAJOR,
    LABEL_CUDA_MINOR,
    LABEL_OLD_CUDA_MAJOR,
    LABEL_OLD_CUDA_MINOR,
    LABEL_OLD_DRIVER_MAJOR,
    LABEL_OLD_DRIVER_MINOR,
    LABEL_OLD_DRIVER_REVISION,
    LABEL_DRIVER_MAJOR,
    LABEL_DRIVER_MINOR,
    LABEL_DRIVER_REVISION,
    LABEL_DRIVER,
    LABELS
};

extern const char *const kubernetes_labels[LABELS];

enum { MOST_NODES = 1000000 };

struct node {
    const char *name;
    bool nameless; /* `name` only says where it was read */
};

struct node_group {
    struct machine *machine;
    LIST(struct node) nodes;
    const char **labels; /* from Kubernetes: a value or NULL for each of kubernetes_labels */
};

struct bad_line {
    const char *source;
    size_t line; /* 0 if the whole source is bad */
    const char *why;
    const char *node; /* the one that it came from, if it says */
};

struct fleet {
    struct arena *arena;
    const struct facts *facts;
    LIST(struct node_group *) groups;
    size_t node_count;
    LIST(struct bad_line) bad;
    strings without_gpus; /* Kubernetes nodes that show no sign of one */
    bool kubernetes;
    struct map by_text, by_kind, names, members, products;
};

/* The group of the machines whose description is `kind`. A new one has no `machine` yet. */
struct node_group *fleet_group(struct fleet *fleet, const char *kind);
/* Does nothing if the group has a node of that name, as when several tasks ran on one. */
void fleet_add(struct fleet *fleet, struct node_group *group, struct node node);
/* "line 7: it is not a snapshot" */
const char *bad_line_text(struct arena *arena, const struct bad_line *bad);
/* The nodes that gave a bad line and no snapshot. */
strings fleet_silent_nodes(const struct fleet *fleet);

#endif
