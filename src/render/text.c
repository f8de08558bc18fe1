#include "render/text.h"

#include "render/plans.h"
#include <stdlib.h>
#include <string.h>

enum { MOST_TROUBLED_SHOWN = 12, WIDEST_PATH = 60 };

enum tint outcome_tint(enum outcome outcome)
{
    static const enum tint tints[] = {DIM, GREEN, CYAN, YELLOW, YELLOW, RED};
    return tints[outcome];
}

enum tint severity_tint(enum severity severity)
{
    static const enum tint tints[] = {RED, YELLOW, CYAN};
    return tints[severity];
}

void text_wording(struct page *page, const struct wording *wording, bool with_fixes)
{
    const struct finding *finding = wording->finding;
    page_gap(page);
    page_printf(page, severity_tint(finding->severity), "%s[%s]", severity_name(finding->severity),
                finding->code);
    page_line(page, BOLD, ": %s", wording->message);
    EACH (line, wording->quotes)
        page_line(page, PLAIN, "  %s", *line);
    EACH (line, wording->evidence)
        page_line(page, PLAIN, "  %s", *line);
    for (size_t i = 0; with_fixes && i < wording->fixes.len; i++) {
        const struct action *fix = &wording->fixes.at[i];
        page_printf(page, GREEN, "%s", i ? "   or:" : "  fix:");
        page_line(page, PLAIN, " %s%s", fix->summary, fix->needs_root ? " (needs root)" : "");
        const char *line = action_line(fix);
        if (line)
            page_commands(page, 9, (strings){&line, 1, 1});
    }
}

void text_finding(struct page *page, const struct report *report, const struct finding *finding)
{
    struct wording wording = word_finding(report->arena, finding);
    text_wording(page, &wording, !plans_cover(report, finding));
}

void text_findings(struct page *page, const struct report *report)
{
    EACH (finding, report->findings)
        text_finding(page, report, *finding);
    text_plans(page, report);
}

struct line {
    const char *word, *path, *remark;
    enum tint tint;
};
typedef LIST(struct line) lines;

static const char *remark_on(struct arena *arena, const struct result *result)
{
    if (result->optional)
        return "is not for this machine";
    if (result->load.outcome == OUTCOME_NONE)
        return "no GPU code";
    if (result->picks && outcome_works(result->load.outcome))
        return "picks its code by GPU";
    return result->load.error ? arena_printf(arena, "error %d", result->load.error) : "";
}

/* A user's own libraries before NVIDIA's, and then by size. */
static int more_prominent_first(const void *left, const void *right)
{
    const struct binary *a = (*(const struct file_report *const *)left)->binary;
    const struct binary *b = (*(const struct file_report *const *)right)->binary;
    int vendor = (a->package && starts_with(a->package->name, "nvidia-")) -
                 (b->package && starts_with(b->package->name, "nvidia-"));
    if (vendor || a->size != b->size)
        return vendor ? vendor : a->size < b->size ? 1 : -1;
    return strcmp(a->path, b->path);
}

/* The lines for one outcome. */
static void add_lines(lines *all, const struct report *report, size_t gpu, enum outcome outcome,
                      bool optional, size_t most)
{
    struct arena *arena = report->arena;
    LIST(const struct file_report *) files = {0};
    EACH (file, report->files)
        if (gpu < file->results.len && file->results.at[gpu].load.outcome == outcome &&
            (file->results.at[gpu].optional != SPARE_NO) == optional &&
            (outcome != OUTCOME_NONE || file->binary->named || most == SIZE_MAX))
            APPEND(arena, files, file);
    if (files.len > most)
        SORT(files, more_prominent_first);
    for (size_t i = 0; i < files.len && i < most; i++) {
        struct line line = {optional ? "spare" : outcome_name(outcome),
                            binary_short_path(files.at[i]->binary),
                            remark_on(arena, &files.at[i]->results.at[gpu]),
                            optional ? DIM : outcome_tint(outcome)};
        if (i + 1 == most && files.len > most)
            line.remark = arena_printf(arena, "%s%sand %zu more", most > 1 ? line.remark : "",
                                       most > 1 && *line.remark ? ", " : "", files.len - most);
        APPEND(arena, *all, line);
    }
}

static void print_lines(struct page *page, lines all)
{
    int width = 0;
    EACH (line, all)
        if ((int)strlen(line->path) > width && strlen(line->path) <= WIDEST_PATH)
            width = (int)strlen(line->path);
    EACH (line, all) {
        page_printf(page, line->tint, "  %-7s", line->word);
        page_line(page, PLAIN, " %-*s%s%s", *line->remark ? width : 0, line->path,
                  *line->remark ? "  " : "", line->remark);
    }
}

static void text_outcomes(struct page *page, const struct report *report, size_t gpu,
                          bool every_file)
{
    lines all = {0};
    for (int outcome = OUTCOME_FAIL; outcome >= OUTCOME_NONE; outcome--) {
        size_t most = outcome == OUTCOME_NATIVE && report->files.len > 4 ? 1 : MOST_TROUBLED_SHOWN;
        add_lines(&all, report, gpu, (enum outcome)outcome, false, every_file ? SIZE_MAX : most);
    }
    for (int outcome = OUTCOME_FAIL; outcome > OUTCOME_JIT; outcome--)
        add_lines(&all, report, gpu, (enum outcome)outcome, true, every_file ? SIZE_MAX : 1);
    print_lines(page, all);
}

/* With no GPU to judge for: what each file would need. */
static void text_needs(struct page *page, const struct report *report,
                       const struct file_report *file)
{
    struct arena *arena = report->arena;
    struct binary *binary = file->binary;
    page_line(page, BOLD, "  %s", binary_short_path(binary));
    reaches all = file->reach;
    const struct driver *oldest = NULL;
    for (enum outcome outcome = OUTCOME_NONE; outcome <= OUTCOME_JIT; outcome++) {
        strings gpus = {0};
        EACH (reach, all) {
            if (reach->outcome != outcome || !reach->driver)
                continue;
            APPEND(arena, gpus, arena_strdup(arena, sm_label(reach->gpu->target.cc).text));
            oldest = !oldest || reach->driver < oldest ? reach->driver : oldest;
        }
        if (gpus.len && outcome == OUTCOME_NONE)
            page_line(page, PLAIN, "    no GPU code");
        else if (gpus.len)
            page_line(page, PLAIN, "    %-6s  %s", outcome_name(outcome), join(arena, gpus, " "));
    }
    if (oldest && binary_uses_cuda(binary))
        page_line(page, PLAIN, "    driver  %s (CUDA %s) at the least", driver_label(oldest).text,
                  cuda_label(oldest->cuda).text);
    else if (!oldest)
        page_line(page, PLAIN, "    no GPU in cuvet's tables runs all of it");
}

void text_files(struct page *page, const struct report *report, bool every_file)
{
    struct arena *arena = report->arena;
    for (size_t i = 0; i < report->gpus.len; i++) {
        page_gap(page);
        if (report->gpus.len > 1)
            page_line(page, BOLD, "%s, %s", gpu_title(arena, report->gpus.at[i]),
                      driver_title(arena, report->world->machine));
        text_outcomes(page, report, i, every_file);
    }
    size_t listed = 0, shown = 0;
    EACH (file, report->files) {
        if (file->binary->error || !(file->binary->named || file->binary->fatbins.len))
            continue;
        if (!listed++)
            page_gap(page);
        if (!report->gpus.len && (every_file || shown < MOST_TROUBLED_SHOWN) && ++shown)
            text_needs(page, report, file);
    }
    if (shown && shown < listed)
        page_line(page, PLAIN, "  and %zu more; --all lists them", listed - shown);
    if (!listed && !report_find(report, "bad-input") && !report_find(report, "wrong-cpu") &&
        !report->world->installations.len) {
        page_gap(page);
        page_line(page, PLAIN, "  no GPU code%s in %zu file%s",
                  report_sets_aside(report) ? " that counts" : "", report->world->files_seen,
                  plural(report->world->files_seen));
    }
}

void text_check(struct page *page, const struct report *report, bool every_file)
{
    if (report->gpus.len <= 1)
        page_line(page, BOLD, "%s", machine_title(report->arena, report->world->machine));
    text_files(page, report, every_file);
    text_findings(page, report);
}
