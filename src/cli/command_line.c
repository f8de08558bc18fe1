#include "cli/command_line.h"

#include <getopt.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/by_file.h"

enum { FIRST_FLAG = 256 };

typedef LIST(struct option) getopt_table;

static const struct cuvet_question *command_named(const char *name)
{
    const struct cuvet_question *question;
    for (size_t i = 0; (question = cuvet_question_at(i)) && !same(question->name, name); i++)
        continue;
    return question;
}

static getopt_table flags_of(struct arena *arena, const struct cuvet_question *question)
{
    getopt_table table = {0};
    for (const struct cuvet_option *option; (option = cuvet_question_option(question, table.len));)
        APPEND(arena, table,
               ((struct option){option->name, option->value ? required_argument : no_argument, NULL,
                                FIRST_FLAG + (int)table.len}));
    APPEND(arena, table, (struct option){0});
    return table;
}

static const char *unknown_flag(struct arena *arena, const struct cuvet_question *question,
                                getopt_table table, const char *word)
{
    strings names = {0};
    EACH (option, table)
        if (option->name)
            APPEND(arena, names, option->name);
    const char *name = word + strspn(word, "-");
    name = arena_strndup(arena, name, strcspn(name, "="));
    strings near = nearest(arena, name, names, 1);
    return near.len && starts_with(word, "--")
               ? arena_printf(arena, "cannot use %s; did you mean --%s?", word, near.at[0])
               : arena_printf(arena, "unknown option %s; see cuvet %s --help", word,
                              question->name);
}

/* Gives NULL, or what is wrong. */
static const char *read_words(struct command_line *line, struct arena *arena, int argc, char **argv)
{
    const struct cuvet_question *question = line->question;
    getopt_table table = flags_of(arena, question);
    opterr = optind = 0;
    /* "-" hands operands over in place, so that `at` is the word being read. */
    const char *mode = question->argument_kind == CUVET_ARGUMENTS_COMMAND ? "+:h"
                       : same(question->name, "build")                    ? "-:hD:"
                                                                          : "-:h";
    /* As pip spells it. */
    EACH (option, table)
        mode = same(option->name, "requirement") ? "-:hr:" : mode;
    for (int found, at = 1; (found = getopt_long(argc, argv, mode, table.at, NULL)) != -1;
         at = optind) {
        if (found == 1 || found == 'D') {
            APPEND(arena, line->operands,
                   found == 1 ? optarg : arena_printf(arena, "-D%s", optarg));
        } else if (found == 'h' || found == 'r' || found >= FIRST_FLAG) {
            const char *name = found == 'h'   ? "help"
                               : found == 'r' ? "requirement"
                                              : table.at[found - FIRST_FLAG].name;
            cuvet_request_option(line->request, name, optarg);
            if (same(name, "help"))
                line->question = NULL;
        } else {
            return found == ':' ? arena_printf(arena, "%s needs a value", argv[at])
                                : unknown_flag(arena, question, table, argv[at]);
        }
    }
    for (; optind < argc; optind++)
        APPEND(arena, line->operands, argv[optind]);
    return NULL;
}

/* The operands of a line that names no command, and whose flags may therefore be any command's. */
static strings operands_among(struct arena *arena, int argc, char **argv)
{
    getopt_table table = {0};
    const struct cuvet_question *question;
    for (size_t i = 0; (question = cuvet_question_at(i)); i++) {
        getopt_table own = flags_of(arena, question);
        EACH (option, own)
            if (option->name)
                APPEND(arena, table, ((struct option){option->name, option->has_arg}));
    }
    APPEND(arena, table, (struct option){0});
    strings operands = {0};
    opterr = optind = 0;
    for (int found; (found = getopt_long(argc, argv, "-:hD:", table.at, NULL)) != -1;) {
        /* Whether the next word is a wrong flag's value cannot be known. */
        if (found == '?')
            return operands;
        if (found == 1)
            APPEND(arena, operands, optarg);
    }
    for (; optind < argc; optind++)
        APPEND(arena, operands, argv[optind]);
    return operands;
}

struct command_line command_line_parse(struct arena *arena, const cuvet_context *context, int argc,
                                       char **argv)
{
    bool named = argc > 1 && command_named(argv[1]);
    struct by_file files = named
                               ? (struct by_file){argv[1]}
                               : command_by_file(arena, context, operands_among(arena, argc, argv));
    struct command_line line = {.question = command_named(files.command)};
    line.request = cuvet_request_new(context, files.command);
    const char *error = line.question ? read_words(&line, arena, argc - named, argv + named) : NULL;
    error = files.error ? files.error : error;
    if (error) {
        cuvet_request_refuse(line.request, error);
        line.question = NULL;
    }
    if (line.question && line.question->argument_kind == CUVET_ARGUMENTS_LOGS &&
        !line.operands.len && !isatty(STDIN_FILENO))
        APPEND(arena, line.operands, "-");
    EACH (operand, line.operands)
        if (strings_have(files.snapshots, *operand))
            cuvet_request_option(line.request, "machine", *operand);
        else
            cuvet_request_argument(line.request, *operand);
    return line;
}
