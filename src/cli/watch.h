/* Runs a command as if cuvet were not there, while seeing what it prints and loads. */
#ifndef CUVET_CLI_WATCH_H
#define CUVET_CLI_WATCH_H

#include "base/arena.h"
#include "cli/taps.h"

struct watcher {
    struct listener listener;
    struct arena *arena;
    strings loaded; /* by it and its children, once it has ended */
};

/* Gives the command's wait status; or -1, with errno set, if it could not be started. */
int watch_command(char *const *argv, struct watcher *watcher);

/* Ends this process as that status says: by the same signal, or else it returns the exit code. */
int end_like(int status);

#endif
