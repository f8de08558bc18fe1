/* Fills a world with the files that are named, or that a process has loaded. */
#ifndef CUVET_API_GATHER_FILES_H
#define CUVET_API_GATHER_FILES_H

#include "model/inventory.h"
#include "model/world.h"
#include "os/linux/inventory.h"
#include "os/linux/loaded.h"

struct file_options {
    strings paths;
    int threads;
    struct progress progress;
    machine_list also_for; /* read what the verdicts on these need, too */
};

/* Reads as much of each file as the verdicts on `machines` need. Where the world's own machine is
 * this host and the only one, the libraries that they would load come too. */
void gather_files(struct world *world, struct arena *arena, const struct file_options *options,
                  machine_list machines);
/* Reads as much as the verdicts on every GPU need; with `whole`, every data section too. */
void gather_files_for_any_gpu(struct world *world, struct arena *arena,
                              const struct file_options *options, bool whole);
/* Probes `machine`, which is the world's, with the libcuda that was loaded, and reads the loaded
 * files and options->paths. Gives false, with none added, if none has to do with CUDA. */
bool gather_loaded(struct world *world, struct machine *machine, struct arena *arena,
                   const struct loaded *loaded, const struct file_options *options);
void add_inventory(struct world *world, struct arena *arena, const struct inventory *inventory);
/* For reading on behalf of these machines. */
struct read_options reading_for(struct arena *arena, const struct facts *facts,
                                machine_list machines);
/* Those, and the options' `also_for`. */
machine_list machines_to_read_for(struct arena *arena, const struct file_options *options,
                                  machine_list machines);

#endif
