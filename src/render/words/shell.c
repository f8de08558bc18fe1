/* Commands are worded for a POSIX shell and pip, and then respelt for the user's own. */
#include <ctype.h>
#include <string.h>

#include "base/buf.h"
#include "render/words/words.h"

static bool is_assignment(const char *word)
{
    size_t name = strspn(word, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
    return name && word[name] == '=';
}

/* For cmd.exe, which expands %NAME% even between quotes. Gives whether it can be said there. */
static bool put_for_windows(struct buf *out, struct arena *arena, const char *command)
{
    strings words = command_words(arena, command);
    if (!words.len || strpbrk(command, "$%|^") || strstr(command, "/usr/") ||
        has_word("sudo apt apt-get find which ln ls ldd cat", words.at[0]))
        return false;
    bool unsets = same(words.at[0], "unset");
    size_t at = unsets || same(words.at[0], "export");
    for (; at < words.len && (unsets || is_assignment(words.at[at])); at++)
        buf_join(out, " && ", arena_printf(arena, "set \"%s%s\"", words.at[at], unsets ? "=" : ""));
    for (size_t first = at; at < words.len; at++) {
        if (strchr(words.at[at], '"'))
            return false;
        buf_join(out, at == first ? " && " : " ",
                 strpbrk(words.at[at], " <>&;*[") ? arena_printf(arena, "\"%s\"", words.at[at])
                                                  : words.at[at]);
    }
    return true;
}

static strings commands_of(struct arena *arena, const char *line)
{
    strings commands = {0};
    for (const char *end; (end = strstr(line, " && ")); line = end + strlen(" && "))
        APPEND(arena, commands, arena_strndup(arena, line, (size_t)(end - line)));
    APPEND(arena, commands, line);
    return commands;
}

/* The check before " || ", on whose failure `*line`, now the rest, runs; or NULL. */
static const char *cut_guard(struct arena *arena, const char **line)
{
    const char *start = *line, *end = start ? strstr(start, " || ") : NULL;
    *line = end ? end + strlen(" || ") : start;
    return end ? arena_strndup(arena, start, (size_t)(end - start)) : NULL;
}

static const char *all_for_windows(struct arena *arena, const char *line)
{
    strings commands = line ? commands_of(arena, line) : (strings){0};
    struct buf out = {0};
    bool possible = line;
    EACH (command, commands)
        possible &= put_for_windows(&out, arena, *command);
    const char *text = buf_finish(&out, arena);
    return possible ? text : NULL;
}

static const char *for_windows(struct arena *arena, const char *line)
{
    const char *guard = cut_guard(arena, &line), *check = all_for_windows(arena, guard),
               *rest = all_for_windows(arena, line);
    return !guard ? rest : check && rest ? arena_printf(arena, "%s || %s", check, rest) : NULL;
}

struct action in_shell_of(struct arena *arena, const struct machine *machine, struct action action)
{
    if (machine->host.os != OS_WINDOWS)
        return action;
    action.command = for_windows(arena, action.command);
    action.example = for_windows(arena, action.example);
    return action;
}

/* pip's -U moves only what is named, and uv's every dependency too, torch among them. */
static const char *upgrading_only_named(struct arena *arena, const char *command)
{
    const char *flag = strstr(command, " -U ");
    strings words = flag ? command_words(arena, flag) : (strings){0};
    struct buf out = {0};
    buf_add(&out, command, flag ? (size_t)(flag - command) : strlen(command));
    EACH (word, words)
        if (isalpha((unsigned char)**word) && !strstr(*word, "://"))
            buf_printf(&out, " -P %s",
                       shell_word(arena, arena_strndup(arena, *word, strcspn(*word, "[<>="))));
    buf_puts(&out, flag ? flag + strlen(" -U") : "");
    return buf_finish(&out, arena);
}

const char *with_installer(struct arena *arena, const char *line, const char *installer)
{
    const char *guard = cut_guard(arena, &line);
    strings commands = line && installer ? commands_of(arena, line) : (strings){0};
    EACH (command, commands) {
        const char *pip = strstr(*command, "pip install "), *gone = "pip uninstall -y ";
        if (starts_with(*command, gone))
            *command =
                arena_printf(arena, "%s uninstall %s%s", installer,
                             starts_with(installer, "uv ") ? "" : "-y ", *command + strlen(gone));
        else if (pip && (pip == *command || is_assignment(*command)))
            *command = arena_printf(arena, "%.*s%s%s", (int)(pip - *command), *command, installer,
                                    pip + strlen("pip"));
        if (pip && starts_with(installer, "uv "))
            *command = upgrading_only_named(arena, *command);
    }
    line = commands.len ? join(arena, commands, " && ") : line;
    return guard ? arena_printf(arena, "%s || %s", guard, line) : line;
}
