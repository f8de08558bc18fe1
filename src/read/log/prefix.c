#include "read/log/prefix.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"

enum { LONGEST_GROUP = 48, LONGEST_JOB = 200 };

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* "2024-06-14T11:32:05.38Z", "02:47:10", "1>" and "3:" */
static size_t stamp_length(const char *text)
{
    size_t length = 0, colons = 0;
    for (;
         (text[length] >= ',' && text[length] <= ':') || text[length] == 'T' || text[length] == 'Z';
         length++)
        colons += text[length] == ':';
    if (text[length] == '>' && length <= 3)
        return length + 1;
    bool date = length == 10 && !is_digit(text[4]) && text[7] == text[4];
    bool rank = length <= 4 && text[length - 1] == ':';
    return text[length] == ' ' && (colons >= 2 || date || rank) ? length : 0;
}

/* "[   14.220310]", "[rank0]:" and "(Worker pid=7)", but not an error number such as "[100]". */
static size_t group_length(const char *text)
{
    bool digit = false, other = false;
    for (size_t i = 1; i < LONGEST_GROUP && text[i] >= ' '; i++) {
        /* [CpuDevice(id=0)] is what Python printed. */
        if (text[i] == (*text == '[' ? ']' : ')'))
            return digit && other &&
                           (*text == '[' ? text[i - 1] != ')' : memmem(text, i, "pid=", 4) != NULL)
                       ? i + 1 + (text[i + 1] == ':')
                       : 0;
        digit |= is_digit(text[i]);
        other |= !is_digit(text[i]);
    }
    return 0;
}

/* docker compose's "web-1  |" */
static size_t service_length(const char *text)
{
    size_t name = 0;
    while (name < LONGEST_GROUP && ((text[name] >= 'a' && text[name] <= 'z') ||
                                    is_digit(text[name]) || text[name] == '-' || text[name] == '_'))
        name++;
    if (name < 3 || !is_digit(text[name - 1]) || (text[name - 2] != '-' && text[name - 2] != '_'))
        return 0;
    size_t end = name + strspn(text + name, " ");
    return text[end] == '|' ? end + 1 : 0;
}

/* pdsh's and DeepSpeed's "node07:" and "10.0.0.7:", but not "python3:" or "libcuda.so.1:". */
static size_t host_length(const char *text)
{
    static const char *const programs[] = {"lib",   "python", "pip",   "gcc",
                                           "clang", "cuda",   "nvidia"};
    size_t length = 0, dots = 0;
    for (; length < LONGEST_GROUP && is_digit(*text) &&
           (is_digit(text[length]) || text[length] == '.');)
        dots += text[length++] == '.';
    while (!dots && length < LONGEST_GROUP &&
           (islower((unsigned char)text[length]) || is_digit(text[length]) || text[length] == '-'))
        length++;
    if (length < 2 || text[length] != ':' || text[length + 1] != ' ' || (dots && dots != 3) ||
        !(is_digit(text[length - 1]) || starts_with(text, "localhost:")))
        return 0;
    for (size_t i = 0; i < COUNT_OF(programs); i++)
        if (starts_with(text, programs[i]))
            return 0;
    return length + 1;
}

/* The length of `text`'s start if that has this shape, in which 9 is a digit and a a letter. */
static size_t shape_length(const char *text, const char *shape)
{
    size_t at = 0;
    for (; shape[at]; at++)
        if (shape[at] == '9'   ? !is_digit(text[at])
            : shape[at] == 'a' ? !isalpha((unsigned char)text[at])
                               : shape[at] != text[at])
            return 0;
    return at;
}

/* vLLM's "ERROR 10-23 14:02:11 [core.py:671]", and journald's "Oct 23 14:02:11 host unit[7]:". */
static size_t logger_length(const char *text)
{
    size_t level = 0;
    while (level < 8 && text[level] >= 'A' && text[level] <= 'Z')
        level++;
    size_t length = level > 3 ? shape_length(text + level, " 99-99 99:99:99 ") : 0;
    if (length) {
        length += level;
        size_t place = strcspn(text + length, "] \n");
        return length + (text[length + place] == ']' ? place + 1 : 0);
    }
    if (level != 1 || (!(length = shape_length(text, "aaa 99 99:99:99 ")) &&
                       !(length = shape_length(text, "aaa  9 99:99:99 "))))
        return 0;
    length += strcspn(text + length, " \n");
    size_t unit = text[length] == ' ' ? 1 + strcspn(text + length + 1, " \n") : 0;
    return unit && text[length + unit - 1] == ':' ? length + unit : 0;
}

static size_t piece_length(const char *text)
{
    if (*text == ' ' || *text == '>' || *text == '|' || *text == '%' || *text == MARK_PREFIX)
        return 1;
    if (*text == '[' || *text == '(')
        return group_length(text);
    if (*text == '#' && is_digit(text[1])) /* docker build's "#12 3.456" */
        return 1 + strspn(text + 1, "0123456789");
    if (*text == 'E' && text[1] == ' ' && text[2] == ' ') /* pytest */
        return 1;
    if (*text == '<') /* mpirun's tag */
        return starts_with(text, "<stderr>:") || starts_with(text, "<stdout>:") ? 9 : 0;
    if (*text >= 'A' && *text <= 'Z')
        return logger_length(text);
    size_t length = is_digit(*text) ? stamp_length(text) : service_length(text);
    return length ? length : host_length(text);
}

size_t prefix_length(const char *line)
{
    size_t length = 0;
    for (size_t piece; (piece = piece_length(line + length));) {
        bool step = line[length] == '#';
        length += piece;
        size_t seconds = step && line[length] == ' ' ? strspn(line + length + 1, "0123456789.") : 0;
        if (seconds > 2 && line[length + 1 + seconds] == ' ')
            length += 1 + seconds;
    }
    return length;
}

size_t prefix_like(struct last_prefix *last, const char *line, size_t room)
{
    typedef signed char bytes __attribute__((vector_size(16)));
    enum { WORTH_IT = 12, LOOKED_PAST = 1 };
    char shape[sizeof last->shape];
    if (room < sizeof shape)
        return prefix_length(line);
    for (size_t at = 0; at < sizeof shape; at += sizeof(bytes)) {
        bytes some;
        memcpy(&some, line + at, sizeof some);
        some &= ~((some >= '0') & (some <= '9') & 0xf);
        memcpy(shape + at, &some, sizeof some);
    }
    if (last->length && !memcmp(shape, last->shape, last->length + LOOKED_PAST))
        return last->length + prefix_length(line + last->length);
    size_t length = prefix_length(line);
    /* After a blank, the next piece begins afresh. */
    bool whole =
        length >= WORTH_IT && length + LOOKED_PAST <= sizeof shape && line[length - 1] == ' ';
    last->length = whole ? length : 0;
    memcpy(last->shape, shape, sizeof shape);
    return length;
}

size_t job_length(const char *line, size_t length)
{
    static const char stamp[] = "9999-99-99T99:99:99.9999999Z";
    const char *end = line + (length < LONGEST_JOB ? length : LONGEST_JOB);
    for (const char *at = line; (at = memchr(at, 'Z', (size_t)(end - at))); at++)
        if ((size_t)(at + 1 - line) >= strlen(stamp) && shape_length(at + 1 - strlen(stamp), stamp))
            return (size_t)(at + 1 - line);
    return 0;
}
