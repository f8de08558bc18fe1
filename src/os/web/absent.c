/* What a page does not have. Each of these answers as it does on a host that lacks it. */
#include <errno.h>

#include "os/linux/process.h"
#include "os/linux/tools.h"
#include "os/linux/verify.h"
#include "read/archive/squash_members.h"

struct child process_run(struct arena *arena, const char *const *argv, int deadline_ms)
{
    (void)argv, (void)deadline_ms;
    return (struct child){ENDED_NOT_STARTED, ENOSYS, arena_alloc(arena, 1)};
}

struct child process_call(struct arena *arena, void (*function)(void *shared), void *shared,
                          size_t size, int deadline_ms)
{
    (void)function, (void)shared, (void)size;
    return process_run(arena, NULL, deadline_ms);
}

const char *verify_modules(struct arena *arena, const struct machine *machine, int cc,
                           struct module_load *trials, size_t count, int threads)
{
    (void)arena, (void)machine, (void)cc, (void)trials, (void)count, (void)threads;
    return "a page cannot reach the driver";
}

void tools_find(tools *all, struct arena *arena, const struct facts *facts,
                const struct python *python)
{
    (void)all, (void)arena, (void)facts, (void)python;
}

const char *tools_at(tools *all, struct arena *arena, const char *path)
{
    (void)all, (void)arena, (void)path;
    return "a page cannot run a compiler";
}

void tools_add_driver(tools *all, struct arena *arena, const struct machine *machine)
{
    (void)all, (void)arena, (void)machine;
}

const char *squash_members_read(struct listing *listing)
{
    (void)listing;
    return "the page does not read squashfs and SIF images; the command does";
}
