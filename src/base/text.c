#include "base/text.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/buf.h"

struct label label_printf(const char *format, ...)
{
    struct label label;
    va_list args;
    va_start(args, format);
    vsnprintf(label.text, sizeof label.text, format, args);
    va_end(args);
    return label;
}

struct label size_label(uint64_t bytes)
{
    static const char *const units[] = {"kB", "MB", "GB", "TB"};
    if (bytes < 1000)
        return label_printf("%u B", (unsigned)bytes);
    size_t unit = 0;
    for (; bytes >= 1000000 && unit + 1 < COUNT_OF(units); unit++)
        bytes /= 1000;
    unsigned long long tenths = (bytes + 50) / 100;
    return label_printf("%llu.%llu %s", tenths / 10, tenths % 10, units[unit]);
}

bool same(const char *a, const char *b)
{
    return a == b || (a && b && *a == *b && strcmp(a, b) == 0);
}

bool is_zeros(const char *bytes, size_t length)
{
    return !length || (!*bytes && memcmp(bytes, bytes + 1, length - 1) == 0);
}

bool starts_with(const char *text, const char *prefix)
{
    return !*prefix || (*text == *prefix && strncmp(text, prefix, strlen(prefix)) == 0);
}

static const char *tail(const char *text, size_t length)
{
    size_t whole = strlen(text);
    return whole > length ? text + whole - length : text;
}

bool ends_with(const char *text, const char *suffix)
{
    return strcmp(tail(text, strlen(suffix)), suffix) == 0;
}

bool ends_with_any_case(const char *text, const char *suffix)
{
    return strcasecmp(tail(text, strlen(suffix)), suffix) == 0;
}

bool has_word(const char *words, const char *word)
{
    if (!words || !*word)
        return false;
    for (const char *at = words; (at = strstr(at, word)); at++) {
        size_t length = strlen(word);
        if ((at == words || at[-1] == ' ') && strcspn(at, " ") == length)
            return true;
    }
    return false;
}

const char *skip_bom(const char *text)
{
    return starts_with(text, "\xef\xbb\xbf") ? text + 3 : text;
}

char *trim(char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    size_t length = strlen(text);
    while (length && isspace((unsigned char)text[length - 1]))
        text[--length] = '\0';
    return text;
}

strings split(struct arena *arena, const char *text, const char *separators)
{
    strings pieces = {0};
    while (text && *(text += strspn(text, separators))) {
        size_t length = strcspn(text, separators);
        APPEND(arena, pieces, arena_strndup(arena, text, length));
        text += length;
    }
    return pieces;
}

char *next_line(char **rest)
{
    char *line = *rest;
    if (!line || !*line)
        return NULL;
    char *end = line + strcspn(line, "\r\n");
    *rest = end + (end[0] == '\r' && end[1] == '\n' ? 2 : end[0] != '\0');
    *end = '\0';
    return line;
}

char *join(struct arena *arena, strings items, const char *separator)
{
    struct buf buf = {0};
    EACH (item, items)
        buf_join(&buf, separator, *item);
    return buf_finish(&buf, arena);
}

char *join_some(struct arena *arena, strings items, size_t most)
{
    struct buf buf = {0};
    for (size_t i = 0; i < items.len && i < most; i++)
        buf_join(&buf, i + 1 == items.len ? " and " : ", ", items.at[i]);
    if (items.len > most)
        buf_printf(&buf, " and %zu more", items.len - most);
    return buf_finish(&buf, arena);
}

bool strings_have(strings items, const char *text)
{
    EACH (item, items)
        if (same(*item, text))
            return true;
    return false;
}

void strings_add_once(struct arena *arena, strings *items, const char *text)
{
    if (!strings_have(*items, text))
        APPEND(arena, *items, arena_strdup(arena, text));
}

int compare_strings(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

const char *shell_word(struct arena *arena, const char *text)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_+-./:=@,";
    if (*text && !text[strspn(text, plain)])
        return arena_strdup(arena, text);
    struct buf buf = {0};
    buf_puts(&buf, "'");
    while (*text) {
        const char *end = text + visible_span(text);
        for (; text < end; text++) {
            if (*text == '\'')
                buf_puts(&buf, "'\\''");
            else
                buf_add(&buf, text, 1);
        }
        if (*text)
            buf_printf(&buf, "'$'\\%03o''", (unsigned char)*text++);
    }
    buf_puts(&buf, "'");
    return buf_finish(&buf, arena);
}

enum { LONGEST_COMPARED = 64 };

/* The start of a text: for each byte, a bit for each place that has it, case apart. */
struct letter_places {
    uint64_t of[UCHAR_MAX + 1];
    size_t length;
};

/* The edits that turn the text into some part of `choice`. This is Myers's method: a column of the
 * table of costs is held as the places where it goes up by one, and those where it goes down. */
static size_t distance_within(const struct letter_places *text, const char *choice)
{
    size_t cost = text->length, least = cost;
    for (uint64_t up = UINT64_MAX, down = 0; least && *choice; choice++) {
        uint64_t equal = text->of[(unsigned char)*choice];
        uint64_t diagonal = (((equal & up) + up) ^ up) | equal | down;
        uint64_t more = down | ~(diagonal | up), less = up & diagonal;
        cost += more >> (text->length - 1) & 1;
        cost -= less >> (text->length - 1) & 1;
        up = less << 1 | ~(diagonal | more << 1);
        down = more << 1 & diagonal;
        least = cost < least ? cost : least;
    }
    return least;
}

struct near_word {
    const char *text;
    size_t distance;
};

static int compare_candidates(const void *left, const void *right)
{
    const struct near_word *a = left, *b = right;
    if (a->distance != b->distance)
        return a->distance < b->distance ? -1 : 1;
    int longer = (int)strlen(a->text) - (int)strlen(b->text);
    return longer ? longer : strcmp(b->text, a->text);
}

strings nearest(struct arena *arena, const char *text, strings choices, size_t most)
{
    struct letter_places places = {.length = strnlen(text, LONGEST_COMPARED)};
    for (size_t i = 0; i < places.length; i++) {
        places.of[tolower((unsigned char)text[i])] |= (uint64_t)1 << i;
        places.of[toupper((unsigned char)text[i])] |= (uint64_t)1 << i;
    }
    size_t limit = (places.length + 2) / 3;
    LIST(struct near_word) candidates = {0};
    EACH (choice, choices) {
        struct near_word candidate = {*choice, distance_within(&places, *choice)};
        if (candidate.distance > limit)
            continue;
        limit = candidate.distance;
        APPEND(arena, candidates, candidate);
    }
    SORT(candidates, compare_candidates);
    strings found = {0};
    EACH (candidate, candidates)
        if (found.len < most && candidate->distance == candidates.at[0].distance)
            APPEND(arena, found, candidate->text);
    return found;
}

/* A slip is a letter too many or too few, a wrong one, or two that have changed places. */
static bool within_slips(const char *a, const char *b, int slips)
{
    while (*a && *a == *b) {
        a++;
        b++;
    }
    if (!*a && !*b)
        return true;
    return slips-- > 0 &&
           ((*a && within_slips(a + 1, b, slips)) || (*b && within_slips(a, b + 1, slips)) ||
            (*a && *b && within_slips(a + 1, b + 1, slips)) ||
            (*a && *b && a[0] == b[1] && a[1] == b[0] && within_slips(a + 2, b + 2, slips)));
}

const char *misspelling_of(const char *text, strings choices)
{
    enum { LONG_WORD = 11 };
    for (int slips = 1; slips <= 1 + (strlen(text) >= LONG_WORD); slips++)
        EACH (choice, choices)
            if (strcmp(text, *choice) != 0 && within_slips(text, *choice, slips))
                return *choice;
    return NULL;
}
