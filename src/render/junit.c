/* The JUnit XML that Jenkins, GitLab and GitHub's test reporters read. */
#include "render/sheet.h"

struct suite {
    struct arena *arena;
    struct buf cases;
    size_t tests, failures, errors, skipped;
};

void buf_put_markup(struct buf *out, const char *text)
{
    while (*text) {
        size_t plain = 0;
        while (text[plain] >= ' ' && text[plain] <= '~' && text[plain] != '<' &&
               text[plain] != '>' && text[plain] != '&' && text[plain] != '"')
            plain++;
        buf_add(out, text, plain);
        if (!*(text += plain))
            return;
        size_t length = utf8_length(text);
        const char *entity = *text == '<'    ? "&lt;"
                             : *text == '>'  ? "&gt;"
                             : *text == '&'  ? "&amp;"
                             : *text == '"'  ? "&quot;"
                             : *text == '\n' ? "\n"
                                             : NULL;
        /* XML has no way to write U+FFFE and U+FFFF. */
        if (starts_with(text, "\xef\xbf\xbe") || starts_with(text, "\xef\xbf\xbf"))
            entity = "\xef\xbf\xbd";
        length = length ? length : 1;
        if (entity)
            buf_puts(out, entity);
        else
            buf_put_visible(out, label_printf("%.*s", (int)length, text).text);
        text += length;
    }
}

static void put_attribute(struct buf *out, const char *name, const char *value)
{
    buf_printf(out, " %s=\"", name);
    buf_put_markup(out, value);
    buf_puts(out, "\"");
}

static const char *title(struct arena *arena, const struct heading *heading)
{
    return *heading->detail ? arena_printf(arena, "%s (%s)", heading->name, heading->detail)
                            : heading->name;
}

/* `element` is failure, error, skipped, or NULL for a pass. */
static void add_case(struct suite *suite, const char *group, const char *name, const char *element,
                     const struct sheet_cell *cell)
{
    struct buf *out = &suite->cases;
    suite->tests++;
    suite->failures += same(element, "failure");
    suite->errors += same(element, "error");
    suite->skipped += same(element, "skipped");
    buf_puts(out, "    <testcase");
    put_attribute(out, "classname", group);
    put_attribute(out, "name", name);
    buf_printf(out, ">\n      <%s", element ? element : "system-out");
    if (element)
        put_attribute(out, "message",
                      cell->findings.len ? word_finding(suite->arena, cell->findings.at[0]).message
                                         : cell->word);
    if (element && cell->findings.len && !same(element, "skipped"))
        put_attribute(out, "type", cell->findings.at[0]->code);
    buf_puts(out, ">");
    buf_put_markup(out, cell->lines.len ? join(suite->arena, cell->lines, "\n") : cell->word);
    EACH (finding, cell->findings) {
        buf_puts(out, "\n\n");
        struct wording wording = word_finding(suite->arena, *finding);
        buf_put_markup(out, finding_text(suite->arena, &wording, true));
    }
    buf_printf(out, "</%s>\n    </testcase>\n", element ? element : "system-out");
}

void junit_sheet(struct buf *out, const struct sheet *sheet)
{
    static const char *const elements[] = {
        [VERDICT_FAIL] = "failure", [VERDICT_UNKNOWN] = "skipped"};
    struct suite suite = {.arena = sheet->report->arena};
    EACH (row, sheet->rows)
        for (size_t i = 0; i < row->cells.len; i++)
            if (row->cells.at[i].tested)
                add_case(&suite, title(suite.arena, &row->heading),
                         title(suite.arena, &sheet->columns.at[i]),
                         elements[row->cells.at[i].verdict], &row->cells.at[i]);
    EACH (finding, sheet->report->findings)
        if (same((*finding)->code, "bad-input"))
            add_case(&suite, "input", word_finding(suite.arena, *finding).message, "error",
                     &(struct sheet_cell){"unreadable", .findings = {finding, 1, 1}});
    const char *counts =
        arena_printf(suite.arena, "name=\"cuvet %s\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\"",
                     sheet->command, suite.tests, suite.failures, suite.errors);
    buf_printf(out,
               "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites %s>\n"
               "  <testsuite %s skipped=\"%zu\">\n%s    <system-out>",
               counts, counts, suite.skipped, buf_finish(&suite.cases, suite.arena));
    buf_put_markup(out, sheet->summary);
    EACH (snippet, sheet->snippets)
        buf_put_markup(out, arena_printf(suite.arena, "\n%s\n%s", snippet->sentence,
                                         snippet->text ? snippet->text : ""));
    buf_puts(out, "</system-out>\n  </testsuite>\n</testsuites>\n");
}
