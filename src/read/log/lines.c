#include "read/log/lines.h"

#include <stdlib.h>
#include <string.h>

#include "read/log/gpu_lists.h"
#include "read/log/package_lists.h"
#include "read/log/package_mentions.h"
#include "read/log/prefix.h"
#include "read/log/variables.h"

enum {
    LONGEST_LINE = 16 << 10, /* of which the rest is not read */
    LONGEST_PREVIOUS = 256,
    NARROWEST_TERMINAL = 72,
    MOST_FOLLOWED = 8, /* blocks that are read because a list ran on into them */
};

struct line_reader {
    struct arena scratch;
    struct regexes *regexes;
    uint64_t position; /* of the first line that has not been read */
    unsigned followed;
    struct gpu_lists gpus;
    struct variable_reader variables;
    struct package_set packages;
    struct package_lists lists;
    struct package_mentions mentions;
    char text[LONGEST_LINE + 1], previous[LONGEST_PREVIOUS + 1];
};

struct line_reader *lines_open(struct arena *arena, const struct facts *facts, struct log *log)
{
    struct line_reader *reader = calloc(1, sizeof *reader);
    if (!reader)
        out_of_memory();
    reader->regexes = regexes_new(&reader->scratch, facts);
    reader->gpus.arena = reader->variables.arena = reader->packages.arena = arena;
    reader->gpus.log = reader->variables.log = reader->packages.log = log;
    reader->lists.set = reader->mentions.set = &reader->packages;
    return reader;
}

/* sh and its kin, cmd, PowerShell and notebooks, each after any "(venv)". */
static const char prompt[] =
    "^(?:\\([\\w./ -]{1,60}\\) ?){0,3}(?:\\$(?: |$)|[\\w.-]{1,40}@[\\w.-]{1,60}[^$#%]{0,160}[$#%]|"
    "\\[[^]]{1,120}\\] ?[$#]|(?:PS )?[A-Z]:\\\\[^>]{0,160}>|(?:ba|z)?sh-[\\d.]+[$#]|[~/]\\S{0,160} "
    "?[$#] |"
    "\\S{1,80} git:\\(\\S+\\)|!(?=[a-z])|In \\[\\d+\\]:) *";

static const char elision[] =
    "(?i)^[[(<# ]*(?:\\.\\.\\.+|(?:\\.\\.\\. ?)?(?:snip|truncated|omitted|etc)"
    "\\b.{0,30}|\\.\\.\\..{0,40}(?:more|other|omitted|same).{0,30})[])>| ]*$";

/* Takes off the marks of a Markdown span that is the whole line. */
static char *without_span(char *text)
{
    size_t marks = strspn(text, "`*"), length = strlen(text);
    if (!marks || length <= 2 * marks || strspn(text + length - marks, "`*") != marks)
        return text;
    text[length - marks] = '\0';
    return trim(text + marks);
}

static void hand_out(struct line_reader *reader, struct log_line line)
{
    line.previous = reader->previous;
    line.regexes = reader->regexes;
    line.scratch = &reader->scratch;
    gpu_lists_read(&reader->gpus, &line);
    bool assigns = variables_read(&reader->variables, &line);
    bool is_row = package_lists_read(&reader->lists, &line);
    if (!is_row && (!assigns || line.prompted))
        package_mentions_read(&reader->mentions, &line);
    size_t length = strlen(line.text), kept = length < LONGEST_PREVIOUS ? length : LONGEST_PREVIOUS;
    memcpy(reader->previous, line.text + length - kept, kept + 1);
}

static void read_line(struct line_reader *reader, const char *prefix, uint64_t number)
{
    char *text = without_span(trim(reader->text));
    if (!*text || starts_with(text, "```") || starts_with(text, "~~~"))
        return;
    size_t skipped = 0;
    bool prompted = regex_next(reader->regexes, prompt, text, &skipped) ||
                    ends_with(prefix, ">>> ") || ends_with(prefix, "% ");
    hand_out(reader, (struct log_line){.text = text + skipped,
                                       .prefix = prefix,
                                       .number = number,
                                       .prompted = prompted,
                                       .elided = regex_find(reader->regexes, elision, text)});
}

static size_t span_to_end(const char *text)
{
    return strcspn(text, "\n\r\2");
}

/* The rows of a list are often of one length, which the cleaner takes for a terminal's width. */
static bool is_cut(struct line_reader *reader, const char *piece, const char *unmarked)
{
    static const char own_line[] =
        "^(?:\\$ |export |[A-Z][A-Z0-9_]{3,}=|\\[(?:pip3?|conda)\\] |(?:GPU|Device) "
        "\\d+:|\\.\\.\\.|```|"
        "[A-Z][a-z]{2,} |[\\w.-]+(?:==| @ | +v?\\d+\\.\\d| {2,}\\d|, [A-Z])|\\d+ .* (?:On|Off) |$)";
    size_t length = span_to_end(piece);
    if (piece[length] != MARK_WRAP || length < NARROWEST_TERMINAL ||
        starts_with(piece + length - 2, "-+") || starts_with(piece + length - 2, " |") ||
        starts_with(piece + length - 2, "=|"))
        return false;
    const char *next =
        arena_strndup(&reader->scratch, unmarked + length + 1, span_to_end(piece + length + 1));
    size_t prefix = prefix_length(next);
    /* A quote's marks can be added after a cut, but a time or a rank starts a line. */
    return prefix <= strspn(next, "> ") && !regex_find(reader->regexes, own_line, next + prefix);
}

/* Copies the line at `start` to reader->text, with the pieces that a terminal cut off it, and
 * gives its end. The cleaner leaves the prefix on a line that it wrongly took for such a piece. */
static const char *copy_line(struct line_reader *reader, const char *start, const char *unmarked,
                             uint64_t *number)
{
    size_t skipped = *start == MARK_PREFIX ? job_length(unmarked, span_to_end(start)) : 0;
    skipped += prefix_length(unmarked + skipped);
    for (size_t length = 0;; ++*number, skipped = 0) {
        size_t piece = span_to_end(start), room = LONGEST_LINE - length;
        size_t kept = piece > skipped ? piece - skipped : 0;
        length += unmark(reader->text + length, start + skipped, kept < room ? kept : room);
        if (!is_cut(reader, start, unmarked))
            return start + piece;
        start += piece + 1;
        unmarked += piece + 1;
    }
}

void lines_read(struct line_reader *reader, const struct block *block, const char *unmarked,
                uint64_t position, bool is_last)
{
    reader->followed += lines_want_more(reader);
    const char *at = block->text, *stop = block->text + block->length;
    if (reader->position >= position) {
        at += reader->position - position;
    } else {
        hand_out(reader, (struct log_line){.text = "", .prefix = "", .elided = true});
        at += strcspn(at, "\n\r");
    }
    for (uint64_t number = block_line(block, (size_t)(at - block->text)); at < stop;) {
        uint64_t first = number;
        const char *plain = unmarked + (at - block->text);
        const char *end = copy_line(reader, at, plain, &number);
        if (end + 1 >= stop && !is_last)
            break;
        read_line(reader, arena_strndup(&reader->scratch, plain, prefix_length(plain)), first);
        number += *end != '\r';
        at = end + (end < stop);
    }
    reader->position = position + (uint64_t)(at - block->text);
    arena_free(&reader->scratch);
    reader->scratch = (struct arena){0};
}

bool lines_want_more(const struct line_reader *reader)
{
    return reader->followed < MOST_FOLLOWED && (reader->lists.rows || reader->gpus.lines_left);
}

void lines_close(struct line_reader *reader)
{
    gpu_lists_finish(&reader->gpus);
    package_lists_finish(&reader->lists);
    package_mentions_finish(&reader->mentions);
    package_set_finish(&reader->packages);
    regexes_free(reader->regexes);
    arena_free(&reader->scratch);
    free(reader);
}
