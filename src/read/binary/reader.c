#include "read/binary/reader.h"

/* Enough for an entry's header and the start of its payload; copying more costs time. */
enum { SMALLEST_READ = 256, LONGEST_STRING = 32 * 1024 };

bool reader_fail(struct reader *reader, const char *format, ...)
{
    if (reader->binary->error)
        return false;
    va_list args;
    va_start(args, format);
    const char *why = arena_vprintf(reader->arena, format, args);
    va_end(args);
    reader->binary->error =
        reader->member ? arena_printf(reader->arena, "%s, in its member %s", why, reader->member)
                       : why;
    return false;
}

static bool inside(struct reader *reader, uint64_t at, size_t length)
{
    return fits(at, length, reader->size) ||
           reader_fail(reader, "it is cut off: it ends at byte %llu, before data that it refers to",
                       (unsigned long long)reader->size);
}

bool reader_read(struct reader *reader, void *to, uint64_t at, size_t length)
{
    if (!inside(reader, at, length))
        return false;
    const char *why = reader->bytes->read_at(reader->bytes, to, at, length);
    return !why || reader_fail(reader, "%s", why);
}

const unsigned char *reader_peek(struct reader *reader, uint64_t at, size_t length)
{
    if (at >= reader->window_at && fits(at - reader->window_at, length, reader->window_len))
        return reader->window + (at - reader->window_at);
    if (!inside(reader, at, length))
        return NULL;
    if (length < SMALLEST_READ)
        length = size_at_most(reader->size - at, SMALLEST_READ);
    reader->window_len = 0;
    if (!reader_read(reader, reader->window, at, length))
        return NULL;
    reader->window_at = at;
    reader->window_len = length;
    return reader->window;
}

const char *reader_string(struct reader *reader, struct extent table, uint64_t offset)
{
    for (size_t most = 64; offset < table.size && most <= LONGEST_STRING; most *= 8) {
        size_t length = size_at_most(table.size - offset, most);
        const char *text = (const char *)reader_peek(reader, table.at + offset, length);
        if (!text)
            return NULL;
        if (memchr(text, '\0', length))
            return arena_strdup(reader->arena, text);
    }
    return NULL;
}
