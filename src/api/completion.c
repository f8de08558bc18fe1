#include <string.h>

#include "api/help.h"
#include "base/map.h"

/* The options of the commands that `cuvet FILE` most often stands for, each name once. */
static option_list options_for_files(struct arena *arena)
{
    static const char *const commands[] = {"check", "explain", "doctor"};
    option_list all = {0};
    struct map seen = {0};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        option_list own = options_of(arena, question_named(commands[i]));
        EACH (option, own)
            if (map_add(&seen, arena, (*option)->name))
                APPEND(arena, all, *option);
    }
    return all;
}

static const char *command_names(struct arena *arena)
{
    struct buf names = {0};
    for (const struct question_handler *const *each = question_table; *each; each++)
        buf_join(&names, " ", (*each)->about.name);
    return buf_finish(&names, arena);
}

static void bash_case(struct buf *out, const char *pattern, option_list options)
{
    buf_printf(out, "    %s) choices='", pattern);
    EACH (option, options)
        buf_printf(out, " --%s", (*option)->name);
    buf_puts(out, "' ;;\n");
}

/* Where no choice fits, "-o default" completes the names of files. */
void completion_for_bash(struct buf *out, struct arena *arena)
{
    buf_puts(out, "_cuvet() {\n    local word=${COMP_WORDS[COMP_CWORD]} choices\n    case "
                  "${COMP_WORDS[1]} in\n");
    for (const struct question_handler *const *each = question_table; *each; each++)
        bash_case(out, (*each)->about.name, options_of(arena, *each));
    bash_case(out, "*", options_for_files(arena));
    buf_printf(out,
               "    esac\n    if [[ $COMP_CWORD == 1 && $word == -* ]]; then\n"
               "        choices+=' --version'\n"
               "    elif [[ $COMP_CWORD == 1 ]]; then\n        choices='%s'\n"
               "    elif [[ $word != -* ]]; then\n        choices=\n    fi\n"
               "    mapfile -t COMPREPLY < <(compgen -W \"$choices\" -- \"$word\")\n}\n"
               "complete -o default -F _cuvet cuvet\n",
               command_names(arena));
}

/* Without what zsh's _arguments reads as its own syntax. */
static const char *zsh_words(struct arena *arena, const char *text)
{
    char *plain = arena_strdup(arena, text);
    for (char *at = plain; (at = strpbrk(at, "[]:"));)
        *at = (char)(*at == ':' ? ',' : *at == '[' ? '(' : ')');
    return plain;
}

static void zsh_case(struct buf *out, struct arena *arena, const char *pattern, option_list options)
{
    buf_printf(out, "%s) _arguments", pattern);
    EACH (option, options)
        buf_printf(out, " \\\n    %s",
                   shell_word(arena, arena_printf(arena, "*--%s[%s]%s", (*option)->name,
                                                  zsh_words(arena, (*option)->help),
                                                  (*option)->value ? ":value:_files" : "")));
    buf_puts(out, " '*:file:_files' ;;\n");
}

void completion_for_zsh(struct buf *out, struct arena *arena)
{
    buf_puts(out, "#compdef cuvet\n\nif (( CURRENT == 2 )); then\n    local -a names=(\n");
    for (const struct question_handler *const *each = question_table; *each; each++)
        buf_printf(out, "        %s\n",
                   shell_word(arena, arena_printf(arena, "%s:%s", (*each)->about.name,
                                                  (*each)->about.summary)));
    buf_puts(out, "    )\n    _describe -V command names\n    _files\n    return\nfi\nshift words\n"
                  "(( CURRENT-- ))\ncase $words[1] in\n");
    for (const struct question_handler *const *each = question_table; *each; each++)
        zsh_case(out, arena, (*each)->about.name, options_of(arena, *each));
    zsh_case(out, arena, "*", options_for_files(arena));
    buf_puts(out, "esac\n");
}

static void fish_options(struct buf *out, struct arena *arena, const char *test, const char *names,
                         option_list options)
{
    EACH (option, options)
        buf_printf(out, "complete -c cuvet -n '%s %s' -l %s%s -d %s\n", test, names,
                   (*option)->name, (*option)->value ? " -r" : "",
                   shell_word(arena, (*option)->help));
}

void completion_for_fish(struct buf *out, struct arena *arena)
{
    for (const struct question_handler *const *each = question_table; *each; each++) {
        const char *name = (*each)->about.name;
        buf_printf(out, "complete -c cuvet -n __fish_use_subcommand -a %s -d %s\n", name,
                   shell_word(arena, (*each)->about.summary));
        fish_options(out, arena, "__fish_seen_subcommand_from", name, options_of(arena, *each));
    }
    fish_options(out, arena, "not __fish_seen_subcommand_from", command_names(arena),
                 options_for_files(arena));
}
