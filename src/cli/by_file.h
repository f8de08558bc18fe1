/* `cuvet FILE...`: the command that those files call for. */
#ifndef CUVET_CLI_BY_FILE_H
#define CUVET_CLI_BY_FILE_H

#include "base/arena.h"
#include "cuvet.h"

struct by_file {
    const char *command;
    strings snapshots; /* those of the files that are for --machine */
    const char *error; /* NULL, or why no command takes them */
};

/* With no file, it is doctor. */
struct by_file command_by_file(struct arena *arena, const cuvet_context *context, strings paths);

#endif
