#include "render/sheet.h"
#include "render/snapshot.h"

static void put_driver(json_object *object, const char *key, const char *cuda_key,
                       const struct driver *driver)
{
    json_put_text(object, key, driver && driver->version.count ? driver->version.text : NULL);
    json_put_text(object, cuda_key, driver && driver->cuda ? cuda_label(driver->cuda).text : NULL);
}

static void put_gate(json_object *gate, const struct survey *survey)
{
    json_put_text(gate, "require", survey->report->world->demands.native ? "native" : NULL);
    json_object *gpus = json_put_array(gate, "gpus");
    EACH (column, survey->columns) {
        if (!column->gpu)
            continue;
        json_object *gpu = json_push_object(gpus);
        int cc = column->gpu->product.cc;
        json_put_text(gpu, "gpu", cc ? sm_label(cc).text : "unknown");
        json_put_text(gpu, "name", column->gpu->product.name);
        put_driver(gpu, "driver", "driver_cuda", &column->report->world->machine->driver);
        json_put_bool(gpu, "driver_lifted", column->lifted);
        json_put_text(gpu, "verdict", verdict_name(column->verdict));
    }
}

static void put_group(json_object *group, const struct column *column, const char *home,
                      const char *user)
{
    json_put_text(group, "verdict", verdict_name(column->verdict));
    json_put_int(group, "count", (int64_t)column->group->nodes.len);
    json_put_text(group, "hostlist", column->hosts);
    json_object *nodes = json_put_array(group, "nodes");
    EACH (node, column->group->nodes)
        json_object_array_add(nodes, json_text(node->name));
    struct arena scratch = {0};
    struct machine *machine =
        machine_anonymous(&scratch, column->report->world->machine, home, user);
    machine->name = NULL;
    json_object_object_add(group, "machine", snapshot_of(machine));
    arena_free(&scratch);
    json_object *files = json_put_array(group, "files");
    EACH (file, column->report->files) {
        json_object *item = json_push_object(files);
        json_put_text(item, "path", file->binary->path);
        json_object *results = json_put_array(item, "results");
        EACH (result, file->results)
            json_result(json_push_object(results), result);
    }
    json_object *findings = json_put_array(group, "findings");
    EACH (finding, column->findings)
        json_object_array_add(findings, json_finding(column->report->arena, *finding));
}

static void put_affinity(json_object *affinity, const struct placement *placement)
{
    json_object *terms =
        json_put_array(json_put_object(json_put_object(affinity, "nodeAffinity"),
                                       "requiredDuringSchedulingIgnoredDuringExecution"),
                       "nodeSelectorTerms");
    EACH (term, placement->affinity) {
        json_object *matches = json_put_array(json_push_object(terms), "matchExpressions");
        EACH (match, **term) {
            json_object *item = json_push_object(matches);
            json_put_text(item, "key", match->key);
            json_put_text(item, "operator", match->values.len ? "In" : "DoesNotExist");
            if (match->values.len)
                json_put_strings(item, "values", match->values);
        }
    }
}

static void put_fleet(json_object *fleet, const struct survey *survey, const char *home,
                      const char *user)
{
    const struct placement *placement = &survey->placement;
    json_put_int(fleet, "nodes", (int64_t)survey->fleet->node_count);
    for (enum verdict verdict = VERDICT_OK; verdict <= VERDICT_UNKNOWN; verdict++)
        json_put_int(fleet, verdict_name(verdict), (int64_t)placement->nodes[verdict]);
    json_put_text(fleet, "slurm_exclude", placement->exclude);
    if (placement->affinity.len)
        put_affinity(json_put_object(fleet, "kubernetes_affinity"), placement);
    else
        json_put_text(fleet, "kubernetes_affinity", NULL);
    json_put_strings(fleet, "silent_nodes", placement->silent);
    json_put_strings(fleet, "skipped_nodes", survey->fleet->without_gpus);
    json_object *lines = json_put_array(fleet, "bad_lines");
    EACH (bad, survey->fleet->bad) {
        json_object *line = json_push_object(lines);
        json_put_text(line, "source", bad->source);
        json_put_known(line, "line", (int64_t)bad->line);
        json_put_text(line, "node", bad->node);
        json_put_text(line, "reason", bad->why);
    }
    json_object *groups = json_put_array(fleet, "groups");
    EACH (column, survey->columns)
        put_group(json_push_object(groups), column, home, user);
}

json_object *json_survey(const struct survey *survey, const char *home, const char *user)
{
    json_object *object = json_report(survey->report);
    if (survey->fleet)
        put_fleet(json_put_object(object, "fleet"), survey, home, user);
    else
        put_gate(json_put_object(object, "gate"), survey);
    return object;
}

static void put_support(json_object *object, const struct support *support)
{
    json_put_text(object, "outcome", outcome_name(support->outcome));
    put_driver(object, "oldest_driver", "oldest_driver_cuda", support->driver);
}

json_object *json_diff(const struct diff *diff)
{
    json_object *object = json_report(diff->report), *member = json_put_object(object, "diff");
    json_put_text(member, "old", diff->old_path);
    json_put_text(member, "new", diff->new_path);
    json_object *lost = json_put_array(member, "lost"), *gained = json_put_array(member, "gained");
    json_object *gpus = json_put_array(member, "gpus");
    EACH (gpu, diff->gpus) {
        json_object *item = json_push_object(gpus);
        json_put_text(item, "gpu", sm_label(gpu->cc).text);
        json_put_text(item, "generation", gpu->family);
        json_put_text(item, "change", shift_name(gpu->shift));
        put_support(json_put_object(item, "old"), &gpu->old);
        put_support(json_put_object(item, "new"), &gpu->new);
        if (gpu->shift == SHIFT_LOST || gpu->shift == SHIFT_GAINED)
            json_object_array_add(gpu->shift == SHIFT_LOST ? lost : gained,
                                  json_text(sm_label(gpu->cc).text));
    }
    return object;
}
