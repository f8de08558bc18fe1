#include "read/log/quote.h"

#include <ctype.h>
#include <string.h>

#include "base/buf.h"
#include "base/text.h"

enum { QUOTE_BEFORE = 110, QUOTE_AFTER = 110, QUOTE_MATCH = 300 };
enum { QUESTION_WITHIN = 40, HEADING_WITHIN = 600 };

static bool ends_line(char c)
{
    return c == '\n' || c == '\r' || !c;
}

bool block_asks(const struct block *block, size_t offset)
{
    const char *at = block->text + offset;
    for (int left = QUESTION_WITHIN; left && !ends_line(*at) && !strchr("?!\"`", *at); at++) {
        if (*at == '.' && !isalnum((unsigned char)at[1]))
            break;
        left -= *at > ' ';
    }
    return *at == '?';
}

static bool has_within(const char *from, const char *to, const char *word)
{
    return memmem(from, (size_t)(to - from), word, strlen(word));
}

bool block_warns(const struct block *block, size_t offset)
{
    const char *end = block->text + offset, *start = end;
    /* Python prints a warning's further lines indented. */
    for (; start > block->text && end - start < HEADING_WITHIN; start--)
        if (ends_line(start[-1]) && !(start[0] == MARK_PREFIX && start[1] == MARK_PREFIX &&
                                      start[strspn(start, "\1")] == ' '))
            break;
    return (has_within(start, end, "arning") || has_within(start, end, "WARN")) &&
           !has_within(start, end, "Error") && !has_within(start, end, "error");
}

/* The character for which the block has a blank at this offset, or "". */
static struct label wide_at(const struct block *block, size_t offset)
{
    size_t low = 0, high = block->wide_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        *(block->wide[middle].offset < offset ? &low : &high) =
            middle + (block->wide[middle].offset < offset);
    }
    if (low == block->wide_count || block->wide[low].offset != offset)
        return (struct label){0};
    struct label wide = label_printf("%.4s", block->wide[low].bytes);
    bool sound = *skip_bom(wide.text) && visible_span(wide.text) == strlen(wide.text);
    return sound ? wide : (struct label){0};
}

char *block_quote(const struct block *block, struct arena *arena, size_t start, size_t end)
{
    const char *text = block->text;
    size_t from = start, to = end - start > QUOTE_MATCH ? start + QUOTE_MATCH : end;
    while (from && !ends_line(text[from - 1]) && start - from < QUOTE_BEFORE)
        from--;
    for (size_t most = to + QUOTE_AFTER; !ends_line(text[to]) && to < most;)
        to++;
    struct buf quote = {0};
    if (from && !ends_line(text[from - 1]) && text[from] != MARK_PREFIX)
        buf_puts(&quote, "...");
    for (size_t i = from; i < to; i++) {
        bool blank = text[i] == ' ' || ends_line(text[i]);
        struct label wide = wide_at(block, i);
        if (!*wide.text && text[i] == MARK_PREFIX && i > from && *wide_at(block, i - 1).text)
            wide = label_printf(" ");
        if (*wide.text)
            buf_puts(&quote, wide.text);
        else if (text[i] > MARK_WRAP &&
                 !(blank && (!quote.len || quote.text[quote.len - 1] == ' ')))
            buf_add(&quote, blank ? " " : &text[i], 1);
    }
    buf_puts(&quote, ends_line(text[to]) ? "" : "...");
    return trim(buf_finish(&quote, arena));
}
