#include "render/page.h"

#include <stdio.h>
#include <stdlib.h>

__attribute__((format(printf, 3, 0))) static void put(struct page *page, enum tint tint,
                                                      const char *format, va_list args)
{
    static const char *const codes[] = {"", "1", "2", "1;31", "1;33", "32", "36"};
    char *text = NULL;
    if (vasprintf(&text, format, args) < 0)
        out_of_memory();
    if (page->colour && tint != PLAIN)
        buf_printf(&page->buf, "\033[%sm", codes[tint]);
    size_t start = page->buf.len;
    buf_put_visible(&page->buf, text);
    if (tint != PLAIN)
        page_mark(page, (struct page_mark){start, .tint = tint});
    if (page->colour && tint != PLAIN)
        buf_puts(&page->buf, "\033[0m");
    free(text);
}

void page_printf(struct page *page, enum tint tint, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    put(page, tint, format, args);
    va_end(args);
}

void page_line(struct page *page, enum tint tint, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    put(page, tint, format, args);
    va_end(args);
    page_newline(page);
}

void page_commands(struct page *page, int indent, strings lines)
{
    size_t start = page->buf.len;
    EACH (line, lines)
        page_line(page, **line == '#' ? PLAIN : BOLD, "%*s%s", indent, "", *line);
    if (!page->marks_in)
        return;
    strings kept = {0};
    EACH (line, lines) {
        struct buf visible = {0};
        buf_put_visible(&visible, *line);
        APPEND(page->marks_in, kept, buf_finish(&visible, page->marks_in));
    }
    page_mark(page, (struct page_mark){start, .commands = kept});
}

void page_mark(struct page *page, struct page_mark mark)
{
    mark.end = page->buf.len;
    if (!page->marks_in || mark.start == mark.end)
        return;
    while (page->marks.len && page->marks.at[page->marks.len - 1].start >= mark.start)
        page->marks.len--;
    APPEND(page->marks_in, page->marks, mark);
}

void page_newline(struct page *page)
{
    buf_puts(&page->buf, "\n");
}

void page_gap(struct page *page)
{
    if (page->buf.len > 1 && page->buf.text[page->buf.len - 2] != '\n')
        page_newline(page);
}
