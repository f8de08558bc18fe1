#include "read/log/origin.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"

enum { TRACEBACK_REACH = 3000, LINE_REACH = 400, MOST_CALLERS = 6, LONGEST_NAME = 80 };
enum { LONGEST_ADVICE = 160 };
enum { ON_ITS_LINE = 9, ABOVE_IT = 5 };

static const char name_bytes[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";

static void add_owners(clues *found, struct arena *arena, const char *text, const char *line)
{
    static const char marker[] = "-packages";
    clues named = {0};
    for (const char *at = text; (at = strstr(at, marker));) {
        at += strlen(marker);
        size_t slashes = strspn(at, "/\\"), length = strspn(at + slashes, name_bytes);
        if (slashes && length && length < LONGEST_NAME)
            APPEND(arena, named,
                   ((struct clue){"caller", arena_strndup(arena, at + slashes, length),
                                  at > line ? ON_ITS_LINE : ABOVE_IT}));
    }
    strings added = {0};
    for (size_t i = named.len; i-- > 0 && added.len <= MOST_CALLERS;) {
        if (strings_have(added, named.at[i].value))
            continue;
        named.at[i].name = added.len ? "caller" : "owner";
        APPEND(arena, added, named.at[i].value);
        APPEND(arena, *found, named.at[i]);
    }
}

/* "src/a.cu(24): error" and "src/a.h:19:10: fatal error" */
static void add_file(clues *found, struct arena *arena, const char *line)
{
    const char *error = strstr(line, "error"), *end = NULL;
    for (const char *at = line; error && at < error && !end; at++)
        if ((*at == '(' || *at == ':') && isdigit((unsigned char)at[1]) && at > line &&
            isalpha((unsigned char)at[-1]))
            end = at;
    const char *start = end;
    while (start && start > line && !strchr("/\\ ", start[-1]))
        start--;
    if (end && end - start < LONGEST_NAME && memchr(start, '.', (size_t)(end - start)))
        APPEND(arena, *found,
               ((struct clue){"file", arena_strndup(arena, start, (size_t)(end - start)),
                              ON_ITS_LINE}));
}

/* "Please rebuild with -DUSE_CUDA=ON", in or after a message. */
static void add_advice(clues *found, struct arena *arena, const char *text)
{
    static const char *const openings[] = {
        "Please ",          "please ",      "Try ",      "Consider ",
        "Make sure to ",    "You need to ", "You must ", "You should ",
        "You may need to ", ". ",           ", "};
    static const char verbs[] = "install installing reinstall reinstalling re-install recompile "
                                "recompiling compile rebuild rebuilding set setting use using pass "
                                "update updating upgrade upgrading downgrade enable disable "
                                "uninstall run add specify export unset";
    for (const char *at = text; *at; at++)
        for (size_t i = 0; i < COUNT_OF(openings); i++) {
            if (!starts_with(at, openings[i]))
                continue;
            const char *start = at + strlen(openings[i]), *stop = strstr(start, ". ");
            size_t length = strcspn(start, "\n");
            length = stop && stop < start + length ? (size_t)(stop - start) : length;
            struct label verb =
                label_printf("%c%.*s", tolower((unsigned char)*start),
                             (int)strcspn(start + (*start != 0), " "), start + (*start != 0));
            if (length > LONGEST_ADVICE || length <= strlen(verb.text) ||
                !has_word(verbs, verb.text))
                continue;
            start = isalpha((unsigned char)*at) ? at : start;
            length += start == at ? strlen(openings[i]) : 0;
            APPEND(arena, *found,
                   ((struct clue){"advice",
                                  arena_strndup(arena, start, length - (start[length - 1] == '.')),
                                  ON_ITS_LINE}));
            return;
        }
}

void add_origins(clues *found, struct arena *arena, const struct block *block, size_t start,
                 size_t end)
{
    char text[TRACEBACK_REACH + 2 * LINE_REACH + 1];
    size_t from = start > TRACEBACK_REACH ? start - TRACEBACK_REACH : 0;
    size_t to = end - start > LINE_REACH ? start + LINE_REACH : end;
    for (size_t most = to + LINE_REACH; to < most && !strchr("\n\r", block->text[to]);)
        to++;
    size_t before = unmark(text, block->text + from, start - from);
    const char *line = strrchr(text, '\n');
    unmark(text + before, block->text + start, to - start);
    line = line ? line + 1 : text;
    add_owners(found, arena, text, line);
    add_file(found, arena, line);
    add_advice(found, arena, text + before);
}
