#include "api/gather/environment.h"

#include <stdlib.h>
#include <string.h>

#include "api/gather/images.h"
#include "api/gather/installed.h"
#include "api/gather/links.h"
#include "base/path.h"
#include "model/system.h"
#include "os/linux/compiler.h"
#include "os/linux/files.h"
#include "os/linux/parallel.h"
#include "os/linux/probe.h"
#include "os/linux/python.h"
#include "os/linux/toolkit.h"

/* A source folder also holds what past builds left, and may hold other environments. */
static bool is_leftover(const struct python *python, const char *path)
{
    EACH (site, python->sites)
        if (path_within(path, *site))
            return false;
    return strstr(path, "/site-packages/") || strstr(path, "/build/lib.") ||
           strstr(path, "/build/temp.") || strstr(path, "/stubs/");
}

static void drop_leftovers(struct inventory *inventory, const struct python *python, size_t from)
{
    size_t kept = from;
    for (size_t i = from; i < inventory->binaries.len; i++)
        if (!is_leftover(python, inventory->binaries.at[i]->path))
            inventory->binaries.at[kept++] = inventory->binaries.at[i];
    inventory->binaries.len = kept;
}

/* The variables that packages read; and for a machine that is only described, the environment's
 * own folders on this shell's LD_LIBRARY_PATH, which go wherever it goes. */
static void take_variables(struct machine *machine, struct arena *arena, const struct facts *facts,
                           const struct python *python)
{
    static const char *const tables[] = {"modules", "run-time-compilers"};
    for (size_t i = 0; i < COUNT_OF(tables) && machine->origin == ORIGIN_PROBED; i++)
        EACH_ROW (row, facts, tables[i])
            if (row_text(row, "unless") && getenv(row_text(row, "unless")))
                machine_setenv(machine, arena, row_text(row, "unless"),
                               getenv(row_text(row, "unless")));
    if (machine->origin != ORIGIN_DESCRIBED || machine_env(machine, "LD_LIBRARY_PATH"))
        return;
    strings folders = split(arena, getenv("LD_LIBRARY_PATH"), ":;"), own = {0};
    EACH (folder, folders) {
        const char *real = path_real(arena, *folder);
        if (real && path_within(real, python->prefix))
            APPEND(arena, own, real);
    }
    if (own.len)
        machine_setenv(machine, arena, "LD_LIBRARY_PATH", join(arena, own, ":"));
}

static void add_environment(struct world *world, struct machine *machine, struct arena *arena,
                            struct python *python, struct inventory *inventory, bool every_file)
{
    if (python->prefix)
        take_variables(machine, arena, world->facts, python);
    add_python_packages(world, arena, python, inventory, every_file,
                        machine->origin == ORIGIN_PROBED && !machine->system_cuda);
}

struct environment_job {
    struct world world; /* a copy, which is filled */
    struct machine *machine, *probed;
    struct arena *arena;
    const char *wanted, *why;
    const struct file_options *options;
    struct python *python;
    struct inventory inventory;
    struct toolkits toolkits;
};

static struct read_options reading_of(struct environment_job *job)
{
    return reading_for(job->arena, job->world.facts, (machine_list){&job->world.machine, 1, 1});
}

static void read_packages(struct environment_job *job)
{
    struct scan_options scan = {reading_of(job), .libraries_only = true,
                                .threads = job->options->threads,
                                .progress = job->options->progress};
    struct inventory *inventory = &job->inventory;
    *inventory = (struct inventory){0};
    inventory_read(inventory, job->arena, python_library_folders(job->python, job->arena), &scan);
    drop_leftovers(inventory, job->python, 0);
    add_environment(&job->world, job->machine, job->arena, job->python, inventory, false);
}

static struct toolkits find_tools(struct arena *arena, const struct python *python)
{
    struct toolkits toolkits = toolkits_find(arena, python);
    const struct toolkit *chosen = toolkits.chosen;
    const char *gcc = chosen && !getenv("NVCC_CCBIN")
                          ? compiler_locate(arena, "gcc", chosen->read_only ? NULL : chosen->bin)
                          : NULL;
    if (gcc) {
        toolkits.host = compiler_probe(arena, gcc, (strings){0});
        toolkits.host.found_by = "PATH";
    }
    return toolkits;
}

/* glibc's malloc survives a fork beside other threads. GCC's ASan does not: the child may wait for
 * ever on a lock that one of them held. */
#ifdef __SANITIZE_ADDRESS__
enum { PARTS_AT_ONCE = 1 };
#else
enum { PARTS_AT_ONCE = 2 };
#endif

/* Two parts, of which only the first may use job->arena. */
static void do_at_once(struct environment_job *job, bool both, parallel_job *part)
{
    struct arena parts = {0};
    parallel_for(&parts, 1 + both, PARTS_AT_ONCE, part, job);
    arena_adopt(job->arena, &parts);
}

static void packages_or_tools(void *context, size_t part, struct arena *arena)
{
    struct environment_job *job = context;
    if (part == 0)
        read_packages(job);
    else
        job->toolkits = find_tools(arena, job->python);
}

static void software_or_driver(void *context, size_t part, struct arena *arena)
{
    struct environment_job *job = context;
    if (part == 1) {
        job->probed = NEW(arena, struct machine);
        machine_probe(job->probed, arena, job->world.facts, PROBE_FULL);
        return;
    }
    bool here = job->machine->origin == ORIGIN_PROBED;
    job->why = here || job->wanted ? python_find(job->python, job->arena, job->wanted) : NULL;
    if (job->why && !job->python->unread)
        *job->python = (struct python){.index = {.arena = job->arena}};
    do_at_once(job, here, packages_or_tools);
}

static bool is_unproven(const struct machine *machine)
{
    const struct host *host = &machine->host;
    return machine->origin == ORIGIN_PROBED &&
           (host->unasked || (host->initialised == MAYBE && host->libcuda_kind != LIBCUDA_ABSENT &&
                              !host->hung_in && !host->crashed_in));
}

static bool is_read_deep_enough(struct environment_job *job)
{
    struct read_options read = reading_of(job);
    EACH (binary, job->inventory.binaries)
        if (binary_wants_more(*binary, &read))
            return false;
    return true;
}

/* The driver takes as long to start as a large environment to read, so the two go on at once. The
 * files are read for the GPUs known by then, and again in the rare case that this is too little. */
const char *gather_environment(struct world *world, struct machine *machine, struct arena *arena,
                               const char *wanted, const struct file_options *options)
{
    struct environment_job job = {*world,
                                  machine,
                                  .arena = arena,
                                  .wanted = wanted,
                                  .options = options,
                                  .python = NEW(arena, struct python)};
    do_at_once(&job, is_unproven(machine), software_or_driver);
    if (job.probed) {
        machine_keep_system(job.probed, machine);
        *machine = *job.probed;
        if (job.python->prefix)
            take_variables(machine, arena, world->facts, job.python);
    }
    if (job.probed && !is_read_deep_enough(&job)) {
        job.world = *world;
        read_packages(&job);
    }
    *world = job.world;
    world_add_binaries(world, arena, job.inventory.binaries.at, job.inventory.binaries.len);
    world->files_seen = job.inventory.files_seen;
    if (machine->origin == ORIGIN_PROBED)
        world->toolkits = job.toolkits;
    return job.why;
}

struct python *environment_among(struct arena *arena, strings *paths)
{
    size_t count = 0, at = 0;
    for (size_t i = 0; i < paths->len; i++) {
        if (is_file(path_join(arena, paths->at[i], "pyvenv.cfg")) ||
            is_folder(path_join(arena, paths->at[i], "conda-meta"))) {
            count++;
            at = i;
        }
    }
    struct python *python = NEW(arena, struct python);
    if (count != 1 || python_find(python, arena, paths->at[at]) || !python->sites.len)
        return NULL;
    paths->at = arena_copy(arena, paths->at, paths->len * sizeof *paths->at);
    paths->cap = paths->len;
    paths->at[at] = python->prefix;
    return python;
}

void gather_files_in_environment(struct world *world, struct machine *machine, struct arena *arena,
                                 struct python *python, const struct file_options *options,
                                 machine_list machines)
{
    struct scan_options scan = {
        reading_for(arena, world->facts, machines_to_read_for(arena, options, machines)),
        .threads = options->threads, .progress = options->progress};
    struct inventory inventory = {0};
    inventory_read(&inventory, arena, options->paths, &scan);
    strings folders = python_library_folders(python, arena), outside = {0};
    EACH (folder, folders) {
        bool read = false;
        EACH (path, options->paths) {
            const char *real = path_real(arena, *path);
            read |= real && path_within(*folder, real);
        }
        if (!read)
            APPEND(arena, outside, *folder);
    }
    size_t named = inventory.binaries.len;
    scan.libraries_only = true;
    inventory_read(&inventory, arena, outside, &scan);
    drop_leftovers(&inventory, python, named);
    add_environment(world, machine, arena, python, &inventory, true);
    if (world->environment->system_examined && machine->gpus.len)
        add_needed_libraries(world, arena, &inventory, &scan.read);
    gather_images(world, arena, &inventory);
    add_inventory(world, arena, &inventory);
}

void find_loaded_runtime(const struct world *world, struct arena *arena, struct overview *overview)
{
    const struct link *used = NULL;
    EACH (link, world->links)
        if (link->copies.len && starts_with(link->lookup->name, "libcudart") &&
            (!used || (is_torch(link->file->package) && !is_torch(used->file->package))))
            used = link;
    const char *path = used ? path_real(arena, used->copies.at->binary->path) : NULL;
    if (!path)
        return;
    overview->runtime_path = path;
    overview->runtime_found_by = route_name(used->copies.at->route);
    /* A wheel's file is only libcudart.so.12; a toolkit's has the whole version in its name. */
    const struct package *owner = used->copies.at->binary->package;
    owner = owner ? owner : packages_owner(&(struct packages){.arena = arena}, path);
    const char *suffix = strstr(path_name(path), ".so.");
    struct version named = version_scan(suffix ? suffix + strlen(".so.") : NULL),
                   packaged = version_scan(owner ? owner->version : NULL);
    overview->runtime =
        cuda_of(named.count < 3 && packaged.field[0] == named.field[0] ? packaged : named);
}
