#include "api/gather/files.h"

#include "api/gather/images.h"
#include "api/gather/links.h"
#include "api/gather/pinned_torch.h"
#include "api/gather/wheels.h"
#include "base/path.h"
#include "facts/library.h"
#include "os/linux/conda_cache.h"
#include "os/linux/packages.h"
#include "os/linux/probe.h"
#include "rules/load/code.h"
#include "rules/load/reach.h"

struct readers_for {
    const struct facts *facts;
    machine_list machines;
};

static void want_for_machines(struct binary *binary, void *context)
{
    const struct readers_for *all = context;
    EACH (machine, all->machines)
        want_for_machine(all->facts, *machine, binary);
}

struct read_options reading_for(struct arena *arena, const struct facts *facts,
                                machine_list machines)
{
    struct readers_for all = {facts, machines};
    return (struct read_options){facts, .keep_symbols = true, .want = want_for_machines,
                                 .context = arena_copy(arena, &all, sizeof all)};
}

machine_list machines_to_read_for(struct arena *arena, const struct file_options *options,
                                  machine_list machines)
{
    machine_list all = {0};
    EACH (machine, machines)
        APPEND(arena, all, *machine);
    EACH (machine, options->also_for)
        APPEND(arena, all, *machine);
    return all;
}

static void want_for_any_gpu(struct binary *binary, void *facts)
{
    struct arena scratch = {0};
    reach_of(&scratch, facts, binary, true);
    arena_free(&scratch);
}

static struct inventory read_paths(struct arena *arena, const struct file_options *options,
                                   struct read_options read)
{
    struct scan_options scan = {read, .threads = options->threads, .progress = options->progress};
    struct inventory inventory = {0};
    inventory_read(&inventory, arena, options->paths, &scan);
    return inventory;
}

void add_inventory(struct world *world, struct arena *arena, const struct inventory *inventory)
{
    world_add_binaries(world, arena, inventory->binaries.at, inventory->binaries.len);
    EACH (container, inventory->containers)
        APPEND(arena, world->containers, *container);
    world->files_seen += inventory->files_seen;
}

static void find_packages(const struct world *world, struct arena *arena)
{
    struct packages packages = {.arena = arena};
    struct map extracted = {0};
    EACH (item, world->binaries) {
        struct binary *binary = *item;
        if (binary->package || binary->error || binary->packed)
            continue;
        binary->package = packages_owner(&packages, binary->path);
        if (!binary->package)
            binary->package = package_extracted(&extracted, arena, binary->path);
    }
}

/* Reading an environment's records takes longer than judging one library. */
static bool is_one_sound_file(const struct world *world, struct arena *arena, machine_list machines)
{
    if (machines.len > 1 || world->binaries.len != 1 || world->demands.native ||
        world->binaries.at[0]->error)
        return false;
    gpu_list gpus = machine_gpus(arena, machines.at[0]);
    EACH (gpu, gpus) {
        struct setting setting = setting_of(world->facts, machines.at[0], *gpu);
        if (!outcome_works(judge_binary(&setting, world->binaries.at[0]).load.outcome))
            return false;
    }
    return gpus.len;
}

void gather_files(struct world *world, struct arena *arena, const struct file_options *options,
                  machine_list machines)
{
    struct read_options read =
        reading_for(arena, world->facts, machines_to_read_for(arena, options, machines));
    struct inventory inventory = read_paths(arena, options, read);
    if (machines.len == 1 && machines.at[0] == world->machine &&
        world->machine->origin == ORIGIN_PROBED) {
        gather_links(world, arena, &inventory);
        if (world->machine->gpus.len)
            add_needed_libraries(world, arena, &inventory, &read);
    }
    gather_images(world, arena, &inventory);
    add_inventory(world, arena, &inventory);
    add_named_wheels(world, arena, &inventory, options->paths, machines);
    if (options->also_for.len || !is_one_sound_file(world, arena, machines))
        find_packages(world, arena);
    add_pinned_torch(world, arena, options->paths);
}

void gather_files_for_any_gpu(struct world *world, struct arena *arena,
                              const struct file_options *options, bool whole)
{
    struct inventory inventory = read_paths(arena, options,
                                            (struct read_options){world->facts, .search_all = whole,
                                                                  .want = want_for_any_gpu,
                                                                  .context = (void *)world->facts});
    add_inventory(world, arena, &inventory);
    if (!whole)
        find_packages(world, arena);
}

bool gather_loaded(struct world *world, struct machine *machine, struct arena *arena,
                   const struct loaded *loaded, const struct file_options *options)
{
    machine_probe_with(machine, arena, world->facts, PROBE_FULL, loaded);
    struct file_options all = *options;
    all.paths = (strings){0};
    EACH (path, options->paths)
        APPEND(arena, all.paths, *path);
    /* The driver's libraries hold code of their own, for every GPU that they support. */
    EACH (path, loaded->files)
        if (!is_driver_library(path_name(*path)))
            APPEND(arena, all.paths, *path);
    struct inventory inventory = read_paths(
        arena, &all, reading_for(arena, world->facts, (machine_list){&world->machine, 1, 1}));
    size_t kept = 0;
    bool uses_cuda = loaded_libcuda(loaded) || options->paths.len;
    EACH (binary, inventory.binaries) {
        (*binary)->named = strings_have(options->paths, (*binary)->path);
        uses_cuda |= binary_uses_cuda(*binary);
        /* What ld.so loaded was sound; a program's name may also be a script's. */
        if (!(*binary)->error || !strings_have(loaded->files, (*binary)->path))
            inventory.binaries.at[kept++] = *binary;
    }
    inventory.binaries.len = uses_cuda ? kept : 0;
    add_inventory(world, arena, &inventory);
    find_packages(world, arena);
    world->demands.machine = uses_cuda ? MACHINE_STARTS : MACHINE_UNASKED;
    return uses_cuda;
}
