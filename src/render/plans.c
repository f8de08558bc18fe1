#include "render/plans.h"

const char *plan_title(struct arena *arena, const struct plan_wording *plan, bool first)
{
    return arena_printf(arena, "%s, %s, %s", first ? "plan" : "or",
                        plan->checked ? "checked" : "not checked",
                        plan->needs_root ? "as root" : "with no root");
}

const char *plan_headline(struct arena *arena, const struct plan_wording *plan)
{
    return plan->steps.len == 1 ? plan->summary : arena_printf(arena, "%zu steps", plan->steps.len);
}

strings plan_lines(struct arena *arena, const struct plan_wording *plan)
{
    strings lines = {0};
    EACH (step, plan->steps) {
        if (plan->steps.len > 1)
            APPEND(arena, lines, arena_printf(arena, "# %s", step->summary));
        if (action_line(step))
            APPEND(arena, lines, step->command ? step->command : step->example);
    }
    EACH (error, plan->left)
        APPEND(arena, lines,
               arena_printf(arena, "# this is left, as cuvet knows no fix for it: %s", *error));
    return lines;
}

void text_plans(struct page *page, const struct report *report)
{
    plan_wordings plans = word_plans(report);
    if (plans.len)
        page_gap(page);
    EACH (plan, plans) {

        strings lines = plan_lines(report->arena, plan);
        page_printf(page, plan->checked ? GREEN : YELLOW,
                    "%s:", plan_title(report->arena, plan, plan == plans.at));
        page_line(page, PLAIN, " %s", plan_headline(report->arena, plan));
        page_commands(page, 2, lines);
    }
}

void json_plans(json_object *object, const struct report *report)
{
    json_object *array = json_put_array(object, "plans");
    plan_wordings plans = word_plans(report);
    EACH (plan, plans) {
        json_object *item = json_push_object(array);
        json_put_text(item, "summary", plan->summary);
        json_put_bool(item, "checked", plan->checked);
        json_put_bool(item, "needs_root", plan->needs_root);
        json_object *steps = json_put_array(item, "steps");
        EACH (step, plan->steps) {
            json_object *entry = json_push_object(steps);
            json_put_text(entry, "summary", step->summary);
            json_put_text(entry, "command", step->command);
            if (step->example)
                json_put_text(entry, "example", step->example);
        }
        if (plan->install.len)
            json_put_strings(item, "install", plan->install);
        if (plan->remove.len)
            json_put_strings(item, "remove", plan->remove);
        json_object *edits = plan->edits.len ? json_put_array(item, "edits") : NULL;
        EACH (edit, plan->edits) {
            json_object *entry = json_push_object(edits);
            json_put_text(entry, "file", edit->file->path);
            json_put_known(entry, "line", edit->line);
            json_put_text(entry, "old", edit->old_text);
            json_put_text(entry, "new", edit->new_text);
            if (edit->skipped)
                json_put_int(entry, "occurrence", edit->skipped + 1);
        }
        if (plan->driver)
            json_put_text(item, "driver", plan->driver);
        if (plan->left.len)
            json_put_strings(item, "left", plan->left);
    }
}
