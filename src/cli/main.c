/* The command is a client of cuvet.h: it makes a request of its flags, and prints the answer. */
#include <errno.h>
#include <malloc.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/run.h"
#include "cli/terminal.h"
#include "cli/watch.h"

static void give_up(void)
{
    _exit(CUVET_BAD_INPUT);
}

/* Gives the exit code, which is `code` if all could be written. */
static int print_result(struct arena *arena, const char *text, int code)
{
    /* Only now, so that no child inherits these. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    if (write_text(STDOUT_FILENO, text))
        return code;
    /* A reader that has seen enough, such as head, changes no failure; but it is no pass. */
    bool closed = errno == EPIPE;
    write_text(STDERR_FILENO,
               arena_printf(arena, "cuvet: cannot write the result: %s\n", strerror(errno)));
    return closed && code ? code : CUVET_BAD_INPUT;
}

/* Asks, and prints what goes to stderr. */
static cuvet_report *ask(cuvet_request *request)
{
    struct progress_bar bar;
    progress_bar_attach(&bar, request);
    cuvet_report *report = cuvet_ask(
        request, CUVET_OUTPUT_ONLY | (wants_colour(STDOUT_FILENO) ? CUVET_COLOUR_OUTPUT : 0) |
                     (wants_colour(STDERR_FILENO) ? CUVET_COLOUR_REMARKS : 0));
    progress_bar_clear(&bar);
    write_text(STDERR_FILENO, cuvet_report_remarks(report));
    return report;
}

/* What only the owner of a process may set. None of it is for a command that `run` starts. */
static void tune_libc(void)
{
    /* With no TZ, glibc looks at this file again, under a lock, for each member of a zip. */
    setenv("TZ", ":/etc/localtime", 0);
#ifdef M_TRIM_THRESHOLD
    /* The search for a fleet's plan frees each attempt, and would ask the kernel for it again. */
    mallopt(M_TRIM_THRESHOLD, 256 << 20);
    mallopt(M_MMAP_THRESHOLD, 1 << 20);
#endif
}

static int answer(struct arena *arena, cuvet_request *request)
{
    tune_libc();
    cuvet_report *report = ask(request);
    int code = print_result(arena, cuvet_report_output(report), (int)cuvet_report_status(report));
    cuvet_report_free(report);
    return code;
}

/* Ends as the command did, whatever the answer is. */
static int run_and_answer(struct arena *arena, const struct command_line *line)
{
    int status = run_command(line, arena);
    cuvet_report *report = ask(line->request);
    write_text(STDOUT_FILENO, cuvet_report_output(report));
    cuvet_report_free(report);
    return end_like(status);
}

static int dispatch(struct arena *arena, const cuvet_context *context, int argc, char **argv)
{
    const char *word = argc > 1 ? argv[1] : "";
    if (same(word, "--version") || same(word, "-V"))
        return print_result(arena,
                            arena_printf(arena, "cuvet %s (data of %s)\n", cuvet_version(),
                                         cuvet_data_date(context)),
                            CUVET_OK);
    struct command_line line = command_line_parse(arena, context, argc, argv);
    if (line.question && line.question->argument_kind == CUVET_ARGUMENTS_COMMAND &&
        line.operands.len && !cuvet_context_error(context))
        return run_and_answer(arena, &line);
    return answer(arena, line.request);
}

int main(int argc, char **argv)
{
    cuvet_on_out_of_memory(give_up);
    struct arena arena = {0};
    bool help = argc > 1 && (same(argv[1], "--help") || same(argv[1], "-h"));
    /* A mistake in the user's rows is no reason to withhold help. */
    cuvet_context *context = cuvet_context_new(help ? "" : NULL);
    int code = help ? answer(&arena, cuvet_request_new(context, "help"))
                    : dispatch(&arena, context, argc, argv);
    cuvet_context_free(context);
    arena_free(&arena);
    return code;
}
