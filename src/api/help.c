#include "api/help.h"

static const char exit_codes[] =
    "Exit codes: 0 works, 1 will fail, 2 wrong usage or unreadable input, 3 cannot tell.\n";

void help_overview(struct page *page)
{
    buf_puts(&page->buf,
             "cuvet tells whether CUDA software will build and run on a machine; if not, why,\n"
             "and what the smallest fix is.\n\n"
             "Usage: cuvet                     examines this machine, as doctor does\n"
             "       cuvet FILE... [OPTIONS]   explains a log; checks requirements or binaries\n"
             "       cuvet COMMAND [OPTIONS]\n");
    for (const struct task *task = tasks; task->title; task++) {
        page_gap(page);
        page_line(page, BOLD, "%s", task->title);
        for (const struct task_command *each = task->commands; each->handler; each++) {
            page_printf(page, CYAN, "  %-11s", each->handler->about.name);
            page_line(page, PLAIN, "%s",
                      each->summary ? each->summary : each->handler->about.summary);
        }
    }
    buf_puts(&page->buf, "\nExamples:\n");
    for (const struct task *task = tasks; task->example; task++)
        page_line(page, PLAIN, "  %s", task->example);
    buf_puts(&page->buf, "\n--gpu and --driver describe a machine, in place of this one.\n");
    buf_puts(&page->buf, exit_codes);
    buf_puts(&page->buf, "See cuvet COMMAND --help for more, and cuvet --version.\n");
}

void help_question(struct page *page, struct arena *arena, const struct question_handler *handler)
{
    const struct cuvet_question *about = &handler->about;
    page_line(page, BOLD, "Usage: cuvet %s [OPTIONS]%s%s", about->name,
              *about->arguments ? " " : "", about->arguments);
    buf_printf(&page->buf, "\n%s\n\nOptions:\n", about->description);
    option_list options = options_of(arena, handler);
    EACH (option, options) {
        const char *value = (*option)->value ? (*option)->value : "";
        page_line(page, PLAIN, "  %-24s %s", arena_printf(arena, "--%s %s", (*option)->name, value),
                  (*option)->help);
    }
    buf_puts(&page->buf, "\nExamples:\n");
    strings examples = split(arena, about->examples, "\n");
    EACH (example, examples)
        page_line(page, PLAIN, "  %s", *example);
    buf_printf(&page->buf, "\n%s", exit_codes);
}
