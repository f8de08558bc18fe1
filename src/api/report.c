#include "api/api.h"

_Static_assert((int)CUVET_FAIL == EXIT_FAILS && (int)CUVET_BAD_INPUT == EXIT_BAD_INPUT &&
                   (int)CUVET_UNKNOWN == EXIT_CANNOT_TELL && (int)CUVET_NOTE == SEVERITY_NOTE,
               "the public numbers are the inner ones");

cuvet_report *api_report_new(void)
{
    struct arena arena = {0};
    cuvet_report *made = NEW(&arena, cuvet_report);
    made->arena = arena;
    return made;
}

void api_report_fill(cuvet_report *answer, const struct report *report)
{
    const struct finding *cause = report_find(report, "bad-input");
    EACH (finding, report->findings) {
        struct wording wording = word_finding(&answer->arena, *finding);
        APPEND(&answer->arena, answer->findings,
               ((cuvet_finding){wording, all_evidence(&answer->arena, &wording)}));
        if (!answer->reason && answer->status != CUVET_OK && (!cause || cause == *finding))
            answer->reason = wording.message;
    }
    answer->reason = answer->reason ? answer->reason : "";
    plan_wordings plans = word_plans(report);
    EACH (plan, plans)
        PUSH(&answer->arena, answer->plans)->wording = *plan;
}

void cuvet_report_free(cuvet_report *report)
{
    if (!report)
        return;
    struct arena arena = report->arena;
    cuvet_machine_free(report->machine);
    arena_free(&arena);
}

cuvet_status cuvet_report_status(const cuvet_report *report)
{
    return report->status;
}

const char *cuvet_report_reason(const cuvet_report *report)
{
    return report->reason;
}

const char *cuvet_report_refusal(const cuvet_report *report)
{
    return report->refusal;
}

const char *cuvet_report_instead(const cuvet_report *report)
{
    return report->instead;
}

const char *cuvet_report_text(const cuvet_report *report)
{
    return report->text;
}

const char *cuvet_report_json(const cuvet_report *report)
{
    return report->json;
}

const char *cuvet_report_html(const cuvet_report *report)
{
    return report->html;
}

const char *cuvet_report_output(const cuvet_report *report)
{
    return report->output;
}

const char *cuvet_report_remarks(const cuvet_report *report)
{
    return report->remarks;
}

const cuvet_finding *cuvet_report_finding(const cuvet_report *report, size_t index)
{
    return index < report->findings.len ? &report->findings.at[index] : NULL;
}

static const char *string_at(strings all, size_t index)
{
    return index < all.len ? all.at[index] : NULL;
}

static const struct action *action_at(action_list all, size_t index)
{
    static const struct action none;
    return index < all.len ? &all.at[index] : &none;
}

const char *cuvet_finding_code(const cuvet_finding *finding)
{
    return finding->wording.finding->code;
}

cuvet_severity cuvet_finding_severity(const cuvet_finding *finding)
{
    return (cuvet_severity)finding->wording.finding->severity;
}

const char *cuvet_finding_message(const cuvet_finding *finding)
{
    return finding->wording.message;
}

const char *cuvet_finding_evidence(const cuvet_finding *finding, size_t index)
{
    return string_at(finding->evidence, index);
}

const char *cuvet_finding_fix(const cuvet_finding *finding, size_t index)
{
    return action_at(finding->wording.fixes, index)->summary;
}

const char *cuvet_finding_fix_command(const cuvet_finding *finding, size_t index)
{
    return action_line(action_at(finding->wording.fixes, index));
}

bool cuvet_finding_fix_needs_root(const cuvet_finding *finding, size_t index)
{
    return action_at(finding->wording.fixes, index)->needs_root;
}

const cuvet_plan *cuvet_report_plan(const cuvet_report *report, size_t index)
{
    return index < report->plans.len ? &report->plans.at[index] : NULL;
}

const char *cuvet_plan_summary(const cuvet_plan *plan)
{
    return plan->wording.summary;
}

bool cuvet_plan_checked(const cuvet_plan *plan)
{
    return plan->wording.checked;
}

bool cuvet_plan_needs_root(const cuvet_plan *plan)
{
    return plan->wording.needs_root;
}

const char *cuvet_plan_step(const cuvet_plan *plan, size_t index)
{
    return action_at(plan->wording.steps, index)->summary;
}

const char *cuvet_plan_step_command(const cuvet_plan *plan, size_t index)
{
    return action_at(plan->wording.steps, index)->command;
}
