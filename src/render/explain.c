#include "render/explain.h"

#include <string.h>

#include "model/log_facts.h"
#include "render/plans.h"

static const char nothing_known[] = "Nothing in this text is a CUDA problem that cuvet recognises.";

/* NULL if the log does not state it. */
static const char *shown_value(struct arena *arena, const struct log *pasted, size_t index)
{
    const char *name = log_facts[index].clue;
    int cuda = log_facts[index].is_release ? clue_cuda(pasted->clues, name) : 0;
    const struct listed_package *listed = same(name, "torch") ? log_package(pasted, name) : NULL;
    struct version version =
        version_scan(listed && listed->version ? listed->version : clue_value(pasted->clues, name));
    if (cuda && same(name, "toolkit") && cuda == clue_cuda(pasted->clues, "nvcc"))
        return NULL;
    if (cuda && version.count < 2)
        return arena_strdup(arena, cuda_label(cuda).text);
    return version.count ? arena_strdup(arena, version.text) : NULL;
}

/* "GeForce RTX 4090 (sm_89), driver 525.116.04 (CUDA 12.0), nvcc 12.3.52", or "". */
static const char *facts_line(const struct report *report, const struct log *pasted)
{
    struct arena *arena = report->arena;
    strings parts = {0};
    EACH (gpu, report->gpus)
        APPEND(arena, parts, gpu_title(arena, *gpu));
    if (report->world->machine->driver.cuda)
        APPEND(arena, parts, driver_title(arena, report->world->machine));
    for (size_t i = 0; log_facts[i].clue; i++)
        if (shown_value(arena, pasted, i))
            APPEND(arena, parts,
                   arena_printf(arena, "%s %s", log_facts[i].title, shown_value(arena, pasted, i)));
    return join(arena, parts, ", ");
}

void text_explain(struct page *page, const struct report *report, const struct log *pasted)
{
    const char *facts = facts_line(report, pasted);
    if (*facts)
        page_line(page, BOLD, "%s", facts);
    text_findings(page, report);
    if (!report->undecided ||
        (report->findings.len && report->findings.at[0]->kind != FINDING_UNKNOWN_IN_ROW))
        return;
    page_gap(page);
    page_line(page, YELLOW, "%s", nothing_known);
    page_line(page, PLAIN, "Give the whole log, or run `cuvet doctor` on the machine that fails.");
}

static size_t longest_backticks(const char *text)
{
    size_t longest = 0;
    for (size_t run; (text = strchr(text, '`')); text += run) {
        run = strspn(text, "`");
        longest = run > longest ? run : longest;
    }
    return longest;
}

/* Fenced by more backticks than it holds, so that no text can end the block. */
static void code_block(struct page *page, struct arena *arena, const char *indent,
                       const char *language, strings lines)
{
    size_t length = longest_backticks(join(arena, lines, " ")) + 3;
    char *fence = memset(arena_alloc(arena, length + 1), '`', length);
    page_gap(page);
    page_line(page, PLAIN, "%s%s%s", indent, fence, language);
    EACH (line, lines)
        page_line(page, PLAIN, "%s%s", indent, *line);
    page_line(page, PLAIN, "%s%s", indent, fence);
    page_gap(page);
}

/* Text that stays text: it makes no markup or HTML, and mentions nobody. Code spans are kept. */
static const char *prose(struct arena *arena, const char *text)
{
    struct buf out = {0};
    for (; *text; text++) {
        size_t code = *text == '`' ? strcspn(text + 1, "`") : 0;
        if (code && text[code + 1]) {
            buf_add(&out, text, code + 2);
            text += code + 1;
        } else if (*text == '@' || *text == '#') {
            buf_printf(&out, "%c<!---->", *text);
        } else {
            buf_printf(&out, "%s%c", strchr("\\`*_[]<>&~|!", *text) ? "\\" : "", *text);
        }
    }
    return buf_finish(&out, arena);
}

static void markdown_finding(struct page *page, const struct report *report,
                             const struct finding *finding)
{
    struct arena *arena = report->arena;
    struct wording wording = word_finding(arena, finding);
    page_gap(page);
    page_line(page, PLAIN, "**%s** (%s)", prose(arena, wording.message),
              prose(arena, arena_printf(arena, "`%s`", finding->code)));
    if (wording.quotes.len)
        code_block(page, arena, "", "text", wording.quotes);
    page_gap(page);
    EACH (remark, wording.evidence)
        page_line(page, PLAIN, "- %s", prose(arena, *remark));
    page_gap(page);
    if (!wording.fixes.len || plans_cover(report, finding))
        return;
    page_line(page, PLAIN, wording.fixes.len > 1 ? "Try one of these:" : "To fix it:");
    page_gap(page);
    EACH (fix, wording.fixes) {
        const char *line = action_line(fix);
        page_line(page, PLAIN, "%d. %s%s", (int)(fix - wording.fixes.at) + 1,
                  prose(arena, fix->summary), fix->needs_root ? " (needs root)" : "");
        if (line)
            code_block(page, arena, "   ", "sh", (strings){&line, 1, 1});
    }
}

static void markdown_plans(struct page *page, const struct report *report)
{
    struct arena *arena = report->arena;
    plan_wordings plans = word_plans(report);
    EACH (plan, plans) {
        strings lines = plan_lines(arena, plan);
        page_gap(page);
        page_line(page, PLAIN, "**%s:** %s", plan_title(arena, plan, plan == plans.at),
                  prose(arena, plan_headline(report->arena, plan)));
        if (lines.len)
            code_block(page, arena, "", "sh", lines);
    }
}

void markdown_explain(struct page *page, const struct report *report, const struct log *pasted)
{
    struct arena *arena = report->arena;
    const char *facts = facts_line(report, pasted);
    EACH (finding, report->findings)
        markdown_finding(page, report, *finding);
    markdown_plans(page, report);
    if (report->undecided)
        page_line(page, PLAIN, "%s Please post the whole log, and the output of `cuvet doctor`.",
                  nothing_known);
    page_gap(page);
    if (*facts)
        page_line(page, PLAIN, "This goes by: %s.", prose(arena, facts));
}

static void json_symptom(json_object *item, const struct symptom *symptom)
{
    json_put_text(item, "symptom", row_text(symptom->row, "symptom"));
    if (symptom->signature && !symptom->error)
        json_put_text(item, "software", row_text(symptom->signature, "software"));
    json_put_known(item, "error", row_int(symptom->error, "code"));
    json_put_known(item, "line", (int64_t)symptom->line);
    json_put_text(item, "quote", symptom->quote);
}

json_object *json_explain(const struct report *report, const struct log *pasted)
{
    json_object *object = json_report(report), *log = json_put_object(object, "log");
    json_object *versions = json_put_object(log, "versions");
    for (size_t i = 0; log_facts[i].clue; i++)
        if (shown_value(report->arena, pasted, i))
            json_put_text(versions, log_facts[i].member, shown_value(report->arena, pasted, i));
    static const char *const systems[] = {
        [OS_LINUX] = "linux", [OS_WSL] = "wsl", [OS_WINDOWS] = "windows"};
    json_put_text(log, "os", systems[report->world->machine->host.os]);
    json_put_text(log, "python", pasted->python.count ? pasted->python.text : NULL);
    json_object *symptoms = json_put_array(log, "symptoms");
    EACH (symptom, pasted->symptoms)
        if (!row_is(symptom->row, "symptom", "failure"))
            json_symptom(json_push_object(symptoms), symptom);
    json_object *gists = json_put_array(log, "gists");
    EACH (gist, pasted->gists)
        json_symptom(json_push_object(gists), gist);
    return object;
}
