#include "cli/run.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/watch.h"
#include "os/linux/files.h"

enum { EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 };

static void feed(void *request, const char *bytes, size_t length)
{
    cuvet_request_feed(request, "log", bytes, length);
}

/* `env NAME=VALUE... COMMAND` runs with other variables than cuvet has. */
static void tell_environment(cuvet_request *request, char *const *argv)
{
    if (!same(path_name(argv[0]), "env"))
        return;
    for (char **entry = environ; *entry; entry++)
        cuvet_request_option(request, "environment", *entry);
    while (*++argv && strchr(*argv, '='))
        cuvet_request_option(request, "environment", *argv);
}

int run_command(const struct command_line *line, struct arena *arena)
{
    cuvet_request *request = line->request;
    char **argv = NEW_ARRAY(arena, char *, line->operands.len + 1);
    memcpy(argv, line->operands.at, line->operands.len * sizeof *argv);
    struct watcher watcher = {{feed, request}, arena};
    int status = watch_command(argv, &watcher);
    int error = errno;
    if (status < 0) {
        cuvet_request_refuse(request,
                             arena_printf(arena, "cannot run %s: %s", argv[0], strerror(error)));
        return W_EXITCODE(error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN, 0);
    }
    /* One that ld.so refused may have ended before it was seen. */
    const char *program =
        strchr(argv[0], '/') ? argv[0] : path_search(arena, getenv("PATH"), argv[0]);
    if (program)
        APPEND(arena, watcher.loaded, program);
    EACH (path, watcher.loaded)
        cuvet_request_option(request, "loaded", *path);
    tell_environment(request, argv);
    bool killed = WIFSIGNALED(status);
    cuvet_request_option(request, killed ? "signal" : "exit-code",
                         label_printf("%d", killed ? WTERMSIG(status) : WEXITSTATUS(status)).text);
    return status;
}
