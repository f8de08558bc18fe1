/* Text for a terminal. Whatever is printed into it has its control characters made visible. */
#ifndef CUVET_RENDER_PAGE_H
#define CUVET_RENDER_PAGE_H

#include "base/buf.h"

enum tint { PLAIN, BOLD, DIM, RED, YELLOW, GREEN, CYAN };

/* What a stretch of the text is, for showing it as HTML. */
struct page_mark {
    size_t start, end;
    enum tint tint;
    /* Whole lines may stand for one of these. */
    strings commands;
    const struct sheet *table;
};

struct page {
    struct buf buf;
    bool colour;
    struct arena *marks_in; /* NULL keeps no marks */
    LIST(struct page_mark) marks;
};

void page_printf(struct page *page, enum tint tint, const char *format, ...) PRINTF_LIKE(3);
/* The same, and then a newline. */
void page_line(struct page *page, enum tint tint, const char *format, ...) PRINTF_LIKE(3);
/* Lines for a shell, comments among them. */
void page_commands(struct page *page, int indent, strings lines);
/* Marks the text from mark.start to its present end, in place of the marks that it had. */
void page_mark(struct page *page, struct page_mark mark);
void page_newline(struct page *page);
/* An empty line, unless the page is empty or already ends with one. */
void page_gap(struct page *page);

#endif
