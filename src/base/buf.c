#include "base/buf.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/utf8.h"

void buf_add(struct buf *buf, const char *bytes, size_t length)
{
    if (!buf->text || buf->len + length >= buf->cap) {
        buf->cap = 2 * (buf->len + length) + 64;
        char *grown = realloc(buf->text, buf->cap);
        if (!grown)
            out_of_memory();
        buf->text = grown;
    }
    if (length)
        memcpy(buf->text + buf->len, bytes, length);
    buf->len += length;
    buf->text[buf->len] = '\0';
}

void buf_puts(struct buf *buf, const char *text)
{
    buf_add(buf, text, strlen(text));
}

void buf_printf(struct buf *buf, const char *format, ...)
{
    char start[256], *text = start;
    va_list args;
    va_start(args, format);
    int length = vsnprintf(start, sizeof start, format, args);
    va_end(args);
    if (length >= (int)sizeof start) {
        va_start(args, format);
        length = vasprintf(&text, format, args);
        va_end(args);
    }
    if (length < 0)
        out_of_memory();
    buf_add(buf, text, (size_t)length);
    if (text != start)
        free(text);
}

void buf_join(struct buf *buf, const char *separator, const char *text)
{
    if (buf->len)
        buf_puts(buf, separator);
    buf_puts(buf, text);
}

void buf_put_visible(struct buf *buf, const char *text)
{
    while (*text) {
        size_t length = visible_span(text);
        buf_add(buf, text, length);
        text += length;
        if (*text)
            buf_printf(buf, "\\x%02x", (unsigned char)*text++);
    }
}

char *buf_finish(struct buf *buf, struct arena *arena)
{
    char *text = arena_strdup(arena, buf->text ? buf->text : "");
    buf_free(buf);
    return text;
}

void buf_free(struct buf *buf)
{
    free(buf->text);
    *buf = (struct buf){0};
}
