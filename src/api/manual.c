#include <ctype.h>
#include <string.h>

#include "api/help.h"

static void put_roff(struct buf *out, const char *text)
{
    for (bool at_start = true; *text; at_start = *text++ == '\n') {
        if (at_start && strchr(".'", *text))
            buf_puts(out, "\\&");
        if (*text == '-' || *text == '\\')
            buf_puts(out, *text == '-' ? "\\-" : "\\e");
        else
            buf_add(out, text, 1);
    }
    buf_puts(out, "\n");
}

static void man_options(struct buf *out, struct arena *arena, const struct cuvet_option *option)
{
    for (; option && option->name; option++) {
        buf_puts(out, ".TP\n.B ");
        put_roff(out, arena_printf(arena, "--%s%s%s", option->name, option->value ? " " : "",
                                   option->value ? option->value : ""));
        put_roff(out, option->help);
    }
}

static void man_command(struct buf *out, struct arena *arena,
                        const struct question_handler *handler)
{
    buf_puts(out, ".SS ");
    put_roff(out, trim(arena_printf(arena, "cuvet %s %s", handler->about.name,
                                    handler->about.arguments)));
    put_roff(out, handler->about.description);
    if (handler->takes_machine)
        buf_puts(out, "It takes the options that describe a machine.\n");
    man_options(out, arena, handler->options);
    if (handler->shows_plans)
        man_options(out, arena, plan_options);
    buf_puts(out, ".PP\n.RS\n.nf\n");
    put_roff(out, handler->about.examples);
    buf_puts(out, ".fi\n.RE\n");
}

static void man_task(struct buf *out, struct arena *arena, const struct task *task)
{
    char *title = arena_strdup(arena, task->title);
    for (char *at = title; *at; at++)
        *at = (char)toupper((unsigned char)*at);
    buf_printf(out, ".SH %s\n", title);
    for (const struct task_command *each = task->commands; each->handler; each++) {
        if (each->summary) {
            buf_printf(out, ".PP\nSee also cuvet %s:\n", each->handler->about.name);
            put_roff(out, each->summary);
        } else {
            man_command(out, arena, each->handler);
        }
    }
}

void manual_page(struct buf *out, struct arena *arena, const struct facts *facts)
{
    buf_printf(out, ".TH CUVET 1 %s \"cuvet %s\"\n", facts_date(facts), CUVET_VERSION);
    buf_puts(out, ".SH NAME\ncuvet \\- will this CUDA software build and run on that machine?\n"
                  ".SH SYNOPSIS\n.B cuvet\n[\\fICOMMAND\\fR] [\\fIOPTIONS\\fR]\n"
                  ".br\n.B cuvet\n\\fIFILE\\fR... [\\fIOPTIONS\\fR]\n"
                  ".SH DESCRIPTION\n"
                  "cuvet reads the GPU code in binaries and applies the rules that the driver\n"
                  "follows. It names the cause of a failure and the smallest fix, and changes\n"
                  "nothing.\n.PP\n"
                  "With no command, it runs doctor, or the command that the files call for:\n"
                  "explain for a log; check for a requirements file, lock, Dockerfile, binary,\n"
                  "wheel, image or folder; build for a CMakeLists.txt, Makefile or setup.py.\n"
                  "A snapshot among them is the machine.\n");
    for (const struct task *task = tasks; task->title; task++)
        man_task(out, arena, task);
    buf_puts(out, ".SH DESCRIBING A MACHINE\n");
    man_options(out, arena, machine_options);
    buf_puts(out, ".SH COMMON OPTIONS\n");
    man_options(out, arena, common_options);
    buf_puts(out, ".SH ENVIRONMENT\n"
                  ".TP\n.B CUVET_DATA\na folder of rows to add to the tables\n"
                  ".TP\n.B CUVET_THREADS\nhow many threads read files; by default, one per core\n"
                  ".TP\n.B CUVET_DRIVER_TIMEOUT_MS\nhow long the driver may take to answer; by "
                  "default, 15000\n"
                  ".TP\n.B CUVET_SYSROOT\na recorded machine to examine instead of /\n"
                  ".TP\n.B NO_COLOR\nturns colour off\n"
                  ".SH EXIT STATUS\n0 works, 1 will fail, 2 wrong usage or unreadable input, 3 "
                  "cannot tell.\n");
}
