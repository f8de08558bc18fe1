/* The Slurm exclude list and the Kubernetes node affinity that keep a job on nodes that fit. */
#include <string.h>

#include "base/buf.h"
#include "base/hostlist.h"
#include "query/fleet.h"

static bool has_host_code(const struct world *world)
{
    EACH (binary, world->binaries)
        if ((*binary)->cpu)
            return true;
    return world->containers.len;
}

/* The fewest labels that name a node's processor, capability and driver, so that nodes added later
 * match. */
static bool is_telling(const struct survey *survey, const char **labels,
                       enum kubernetes_label label)
{
    bool has_cc = labels[LABEL_CC_MAJOR] && labels[LABEL_CC_MINOR];
    if (!labels[label] || label == LABEL_COUNT || label == LABEL_PRESENT)
        return false;
    if (label == LABEL_CPU)
        return has_host_code(survey->report->world);
    if (label <= LABEL_PRODUCT)
        return has_cc == (label != LABEL_PRODUCT);
    if (labels[LABEL_DRIVER])
        return label == LABEL_DRIVER;
    if (labels[LABEL_DRIVER_MAJOR])
        return label >= LABEL_DRIVER_MAJOR;
    return !labels[LABEL_OLD_DRIVER_MAJOR] || label >= LABEL_OLD_DRIVER_MAJOR;
}

/* The labels that are telling for `chosen`, with the values that they have in `labels`. */
static const char *selection(const struct survey *survey, struct arena *arena, const char **chosen,
                             const char **labels)
{
    struct buf text = {0};
    buf_puts(&text, "labels");
    for (enum kubernetes_label label = 0; label < LABELS; label++) {
        if (is_telling(survey, chosen, label))
            buf_printf(&text, "\n%d", label);
        if (labels && labels[label] && is_telling(survey, chosen, label))
            buf_printf(&text, " %zu %s", strlen(labels[label]), labels[label]);
    }
    return buf_finish(&text, arena);
}

struct term_index {
    struct arena arena;
    struct map by_rest, values;
    struct map shapes;  /* the sets of labels for which `misfits` is filled */
    struct map misfits; /* the selections that take in a node that does not fit */
};

static bool selects_a_misfit(const struct survey *survey, struct term_index *index,
                             const char **labels)
{
    struct arena *arena = &index->arena;
    if (map_add(&index->shapes, arena, selection(survey, arena, labels, NULL)))
        EACH (column, survey->columns)
            if (column->group->labels && column->verdict != VERDICT_OK)
                map_add(&index->misfits, arena,
                        selection(survey, arena, labels, column->group->labels));
    return map_get(&index->misfits, selection(survey, arena, labels, labels));
}

/* Terms that differ only in their last label, the driver, become one. */
static void add_term(struct survey *survey, struct term_index *index, const char **labels)
{
    struct arena *arena = survey->report->arena;
    /* All the labels together tell any two groups apart. */
    bool exact = selects_a_misfit(survey, index, labels);
    selector term = {0};
    struct buf rest = {0};
    const char *last = NULL;
    for (enum kubernetes_label label = 0; label < LABELS; label++) {
        if (!exact && !is_telling(survey, labels, label))
            continue;
        buf_printf(&rest, "%s\n%d%c", last ? last : "", label, labels[label] ? '=' : '!');
        struct label_match *match = PUSH(arena, term);
        match->key = kubernetes_labels[label];
        if ((last = labels[label]))
            APPEND(arena, match->values, last);
    }
    if (!term.len)
        return;
    const char *key = buf_finish(&rest, &index->arena);
    bool is_new = last && map_add(&index->values, &index->arena,
                                  arena_printf(&index->arena, "%s%s", key, last));
    void **slot = map_slot(&index->by_rest, &index->arena, key);
    selector *known = *slot;
    if (!known) {
        *slot = arena_copy(arena, &term, sizeof term);
        APPEND(arena, survey->placement.affinity, *slot);
    } else if (is_new) {
        APPEND(arena, known->at[known->len - 1].values, last);
    }
}

void place_jobs(struct survey *survey)
{
    struct arena *arena = survey->report->arena;
    struct placement *placement = &survey->placement;
    struct term_index terms = {0};
    strings excluded = {0};
    placement->silent = fleet_silent_nodes(survey->fleet);
    EACH (name, placement->silent)
        APPEND(arena, excluded, *name);
    EACH (column, survey->columns) {
        const struct node_group *group = column->group;
        placement->nodes[column->verdict] += group->nodes.len;
        if (group->labels && column->verdict == VERDICT_OK)
            add_term(survey, &terms, group->labels);
        if (group->labels || column->verdict == VERDICT_OK)
            continue;
        EACH (node, group->nodes) {
            if (node->nameless || !is_host_name(node->name))
                placement->nameless++;
            else
                APPEND(arena, excluded, node->name);
        }
    }
    arena_free(&terms.arena);
    placement->exclude = excluded.len ? hostlist(arena, excluded) : NULL;
}
