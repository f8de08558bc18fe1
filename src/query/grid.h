/* `--grid`: the same software on each generation of GPU with each branch of driver. */
#ifndef CUVET_QUERY_GRID_H
#define CUVET_QUERY_GRID_H

#include "model/grid.h"

/* The machines of the cells, for which files have to be read. They have the system of `own`. */
machine_list grid_machines(struct arena *arena, const struct facts *facts,
                           const struct machine *own);
/* The world's machine is the one that is marked. */
struct grid *grid_of_world(struct arena *arena, const struct world *world);
/* One for each package that was asked for and that the catalogue knows: of the build that was
 * picked or, if none was, of the newest release that was asked for. */
grid_list grids_of_pick(struct arena *arena, const struct pick *pick, requirements asked);

#endif
