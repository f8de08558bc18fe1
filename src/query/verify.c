#include "query/verify.h"

#include "rules/load/load.h"

enum { ERROR_INVALID_PTX = 218 };

static bool is_worth_trying(const struct setting *setting, const struct binary *binary,
                            const struct result *result, struct fatbin *fatbin)
{
    /* Relocatable code has symbols that only a link resolves. */
    if (binary->packed || fatbin->role == ROLE_RELOCATABLE || fatbin->role == ROLE_TRAILING)
        return false;
    /* What a library embeds by the thousand is input for its own linker. */
    if (fatbin->role == ROLE_EMBEDDED && (result->picks || binary_is_large(binary)))
        return false;
    return fatbin->role != ROLE_EMBEDDED || judge_fatbin(setting, binary, fatbin).image;
}

module_loads modules_to_try(const struct report *report, size_t gpu, struct verification *counts)
{
    struct setting setting =
        setting_of(report->world->facts, report->world->machine, report->gpus.at[gpu]);
    module_loads all = {0};
    EACH (file, report->files) {
        for (size_t i = 0; file->results.len && i < file->binary->fatbins.len; i++) {
            struct fatbin *fatbin = &file->binary->fatbins.at[i];
            if (!is_worth_trying(&setting, file->binary, &file->results.at[gpu], fatbin)) {
                counts->skipped++;
                continue;
            }
            struct load load = judge_fatbin(&setting, file->binary, fatbin);
            APPEND(report->arena, all,
                   ((struct module_load){file->binary, fatbin, MODULE_NOT_RUN,
                                         load.outcome == OUTCOME_JIT ? load.image->size : 0}));
        }
    }
    return all;
}

static void disagree(struct report *report, struct file_report *file, struct result *result,
                     const struct module_load *first, int predicted, size_t count, bool any_loaded)
{
    bool worse = !predicted && first->answer;
    struct finding *finding =
        report_add(report, FINDING_DRIVER_DISAGREES, worse ? SEVERITY_ERROR : SEVERITY_WARNING);
    if (worse && first->answer == ERROR_INVALID_PTX)
        finding->code = "invalid-ptx";
    finding->cc = result->cc;
    finding->count = count;
    finding->error = worse && first->answer > 0 ? first->answer : 0;
    finding->module.fatbin = first->fatbin;
    finding->module.predicted = predicted;
    finding->module.answer = first->answer;
    APPEND(report->arena, finding->binaries, file->binary);
    if (worse && result->load.outcome < OUTCOME_PARTIAL) {
        result->load.outcome = any_loaded ? OUTCOME_PARTIAL : OUTCOME_FAIL;
        result->load.error = finding->error;
    }
}

void compare_answers(struct report *report, size_t gpu, module_loads tried,
                     struct verification *counts)
{
    struct setting setting =
        setting_of(report->world->facts, report->world->machine, report->gpus.at[gpu]);
    size_t next = 0;
    EACH (file, report->files) {
        const struct module_load *first = NULL;
        int first_predicted = 0;
        size_t differing = 0;
        bool any_loaded = false;
        for (; next < tried.len && tried.at[next].binary == file->binary; next++) {
            const struct module_load *trial = &tried.at[next];
            struct load load = judge_fatbin(&setting, file->binary, trial->fatbin);
            any_loaded |= !trial->answer && trial->fatbin->role != ROLE_LINKED;
            if (trial->answer == MODULE_NOT_RUN || load.outcome == OUTCOME_UNKNOWN) {
                counts->skipped++;
            } else if (trial->answer == load.error) {
                counts->agreed++;
            } else if (!differing++ || (first_predicted && !load.error)) {
                first = trial;
                first_predicted = load.error;
            }
        }
        counts->disagreed += differing;
        if (first)
            disagree(report, file, &file->results.at[gpu], first, first_predicted, differing,
                     any_loaded);
    }
}
