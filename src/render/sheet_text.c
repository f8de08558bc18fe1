#include <string.h>

#include "render/plans.h"
#include "render/sheet.h"

enum { WIDEST_NAME = 60, WIDEST_HOSTS = 32, MOST_GROUPS = 40, MOST_FINDINGS = 20 };

static int wider(int width, const char *text)
{
    return strlen(text) <= WIDEST_NAME && (int)strlen(text) > width ? (int)strlen(text) : width;
}

static const char *row_title(struct arena *arena, const struct sheet_row *row)
{
    return *row->heading.detail
               ? arena_printf(arena, "%s (%s)", row->heading.name, row->heading.detail)
               : row->heading.name;
}

static void text_headings(struct page *page, const struct sheet *sheet, const int *widths,
                          bool details)
{
    page_printf(page, PLAIN, "  %-*s", widths[0], "");
    for (size_t i = 0; i < sheet->columns.len; i++)
        page_printf(page, details ? DIM : BOLD, "  %-*s", widths[i + 1],
                    details ? sheet->columns.at[i].detail : sheet->columns.at[i].name);
    page_newline(page);
}

static void text_matrix(struct page *page, const struct sheet *sheet)
{
    struct arena *arena = sheet->report->arena;
    int *widths = NEW_ARRAY(arena, int, sheet->columns.len + 1);
    EACH (row, sheet->rows) {
        widths[0] = wider(widths[0], row_title(arena, row));
        for (size_t i = 0; i + 1 < sheet->columns.len; i++) {
            const struct heading *column = &sheet->columns.at[i];
            widths[i + 1] = wider(wider(wider(widths[i + 1], column->name), column->detail),
                                  row->cells.at[i].word);
        }
    }
    page_gap(page);
    size_t start = page->buf.len;
    text_headings(page, sheet, widths, false);
    text_headings(page, sheet, widths, true);
    EACH (row, sheet->rows) {
        const char *title = row_title(arena, row);
        if (strlen(title) > WIDEST_NAME)
            page_line(page, PLAIN, "  %s", title);
        page_printf(page, PLAIN, "  %-*s", widths[0], strlen(title) > WIDEST_NAME ? "" : title);
        for (size_t i = 0; i < row->cells.len; i++)
            page_printf(page, row->cells.at[i].tint, "  %-*s", widths[i + 1],
                        row->cells.at[i].word);
        page_newline(page);
    }
    page_mark(page, (struct page_mark){start, .table = arena_copy(arena, sheet, sizeof *sheet)});
}

void text_sheet(struct page *page, const struct sheet *sheet)
{
    page_line(page, sheet->tint, "%s", sheet->summary);
    if (sheet->rows.len)
        text_matrix(page, sheet);
    text_findings(page, sheet->report);
}

static void text_groups(struct page *page, const struct sheet *sheet, bool every_group)
{
    size_t shown = every_group || sheet->rows.len < MOST_GROUPS ? sheet->rows.len : MOST_GROUPS;
    int word_width = 0, width = 0;
    for (size_t i = 0; i < shown; i++) {
        word_width = wider(word_width, sheet->rows.at[i].cells.at[0].word);
        width = wider(width, sheet->rows.at[i].heading.name);
    }
    for (size_t i = 0; i < shown; i++) {
        const struct sheet_row *row = &sheet->rows.at[i];
        const char *hosts = row->heading.name;
        if (!every_group && strlen(hosts) > WIDEST_NAME) {
            hosts = arena_printf(sheet->report->arena, "%.*s...", WIDEST_HOSTS, hosts);
            width = wider(width, hosts);
        }
        page_printf(page, row->cells.at[0].tint, "  %-*s", word_width, row->cells.at[0].word);
        page_line(page, PLAIN, "  %-*s  %s", width, hosts, row->heading.detail);
    }
    if (shown < sheet->rows.len)
        page_line(page, PLAIN, "  and %zu more groups; --all lists them", sheet->rows.len - shown);
}

void text_fleet(struct page *page, const struct sheet *sheet, bool every_group)
{
    page_line(page, sheet->tint, "%s", sheet->summary);
    page_gap(page);
    text_groups(page, sheet, every_group);
    size_t count = 0;
    EACH (finding, sheet->report->findings)
        if (every_group || same((*finding)->code, "bad-input") || ++count <= MOST_FINDINGS)
            text_finding(page, sheet->report, *finding);
    if (count > MOST_FINDINGS) {
        page_gap(page);
        page_line(page, PLAIN, "%zu more findings; --all shows them", count - MOST_FINDINGS);
    }
    text_plans(page, sheet->report);
    EACH (snippet, sheet->snippets) {
        page_gap(page);
        page_line(page, GREEN, "%s", snippet->sentence);
        page_commands(page, 2, split(sheet->report->arena, snippet->text, "\n"));
    }
}

const char *finding_text(struct arena *arena, const struct wording *wording, bool with_fixes)
{
    struct page page = {0};
    text_wording(&page, wording, with_fixes);
    return trim(buf_finish(&page.buf, arena));
}
