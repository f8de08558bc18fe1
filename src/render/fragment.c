/* It says what the text says. Styles are inline, so none reaches the page around it. Text keeps
 * that page's colour and tints are translucent, so one fragment suits light and dark. */
#include "render/fragment.h"

#include <string.h>

#include "render/sheet.h"

/* The classes keep Jupyter's MathJax from reading $NAME ... $NAME as a formula. */
static const char opening[] = "<div class=\"cuvet tex2jax_ignore mathjax_ignore\" "
                              "style=\"line-height:1.5;text-align:left\">\n";

static const char line_style[] =
    "margin:0;border:0;color:inherit;line-height:inherit;font-family:monospace;"
    "white-space:pre-wrap;word-break:normal;overflow-wrap:anywhere";

static const char *style_of(enum tint tint)
{
    static const char *const styles[] = {
        [PLAIN] = "",
        [BOLD] = "font-weight:600",
        [DIM] = "opacity:0.75",
        [RED] = "background:rgba(248,81,73,0.3);font-weight:600",
        [YELLOW] = "background:rgba(220,165,20,0.32);font-weight:600",
        [GREEN] = "background:rgba(46,160,67,0.28)",
        [CYAN] = "background:rgba(56,139,253,0.25)",
    };
    return styles[tint];
}

struct writer {
    struct buf out;
    struct arena *arena;
    const char *text;
    const struct page_mark *mark, *no_mark; /* the next, and past the last */
};

static void put_text(struct writer *writer, size_t start, size_t end)
{
    buf_put_markup(&writer->out, arena_strndup(writer->arena, writer->text + start, end - start));
}

/* The spaces that align a word are left outside its tint. */
static void put_tinted(struct writer *writer, size_t start, size_t end, enum tint tint)
{
    size_t first = start, last = end;
    while (first < last && writer->text[first] == ' ')
        first++;
    while (first < last && writer->text[last - 1] == ' ')
        last--;
    put_text(writer, start, first);
    if (first < last) {
        buf_printf(&writer->out, "<span style=\"%s\">", style_of(tint));
        put_text(writer, first, last);
        buf_puts(&writer->out, "</span>");
    }
    put_text(writer, last, end);
}

/* The first mark that ends after `at`, if it starts before `end`. */
static const struct page_mark *mark_within(struct writer *writer, size_t at, size_t end)
{
    while (writer->mark < writer->no_mark && writer->mark->end <= at)
        writer->mark++;
    return writer->mark < writer->no_mark && writer->mark->start < end ? writer->mark : NULL;
}

/* A long line wraps under its own start, and a little further in. */
static void put_line(struct writer *writer, size_t at, size_t end)
{
    size_t indent = strspn(writer->text + at, " ") + 2;
    buf_printf(&writer->out,
               "<pre style=\"%s;background:none;padding:0 0 0 %zuch;text-indent:-%zuch\">",
               line_style, indent, indent);
    for (const struct page_mark *mark; at < end && (mark = mark_within(writer, at, end));) {
        size_t first = mark->start > at ? mark->start : at;
        put_text(writer, at, first);
        at = mark->end < end ? mark->end : end;
        put_tinted(writer, first, at, mark->tint);
    }
    put_text(writer, at, end);
    buf_puts(&writer->out, "</pre>\n");
}

static void put_commands(struct writer *writer, strings lines)
{
    buf_printf(&writer->out,
               "<pre style=\"%s;margin:0.3em 0 0.5em 2ch;padding:0.4em 0.7em;border-radius:4px;"
               "background:rgba(128,128,128,0.16);user-select:all\">",
               line_style);
    buf_put_markup(&writer->out, join(writer->arena, lines, "\n"));
    buf_puts(&writer->out, "</pre>\n");
}

static void put_heading(struct buf *out, const char *scope, const struct heading *heading)
{
    buf_printf(out, "<th scope=\"%s\" style=\"text-align:left;padding:0.3em 0.7em\">", scope);
    buf_put_markup(out, heading->name);
    buf_puts(out, "<div style=\"font-weight:400;opacity:0.75\">");
    buf_put_markup(out, heading->detail);
    buf_puts(out, "</div></th>");
}

static void put_table(struct buf *out, const struct sheet *sheet)
{
    buf_puts(out, "<div style=\"overflow-x:auto\"><table style=\"margin:0\">\n<thead><tr>");
    put_heading(out, "col", &(struct heading){sheet->corner, ""});
    EACH (column, sheet->columns)
        put_heading(out, "col", column);
    buf_puts(out, "</tr></thead>\n<tbody>\n");
    EACH (row, sheet->rows) {
        buf_puts(out, "<tr>");
        put_heading(out, "row", &row->heading);
        EACH (cell, row->cells) {
            buf_printf(out, "<td style=\"text-align:center;padding:0.3em 0.7em;%s\">",
                       style_of(cell->tint));
            buf_put_markup(out, cell->word);
            buf_puts(out, "</td>");
        }
        buf_puts(out, "</tr>\n");
    }
    buf_puts(out, "</tbody></table></div>\n");
}

const char *html_fragment(const struct page *page, struct arena *arena)
{
    struct writer writer = {.arena = arena, .text = page->buf.text};
    if (page->marks.len) {
        writer.mark = page->marks.at;
        writer.no_mark = page->marks.at + page->marks.len;
    }
    buf_puts(&writer.out, opening);
    for (size_t at = 0, end; at < page->buf.len; at = end + 1) {
        end = at + strcspn(writer.text + at, "\n");
        const struct page_mark *mark = mark_within(&writer, at, at + 1);
        if (mark && (mark->table || mark->commands.len))
            end = mark->end - 1;
        if (mark && mark->table)
            put_table(&writer.out, mark->table);
        else if (mark && mark->commands.len)
            put_commands(&writer, mark->commands);
        else if (at == end)
            buf_puts(&writer.out, "<div style=\"height:0.7em\"></div>\n");
        else
            put_line(&writer, at, end);
    }
    buf_puts(&writer.out, "</div>\n");
    return buf_finish(&writer.out, arena);
}
