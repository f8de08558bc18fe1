/* A grid of GPUs and drivers, and a package's releases. */
#ifndef CUVET_RENDER_GRID_H
#define CUVET_RENDER_GRID_H

#include "base/json.h"
#include "model/grid.h"
#include "render/page.h"

/* `platform` is what a package's releases were judged for; NULL for files. */
void text_grids(struct page *page, const struct report *report, grid_list grids,
                const struct python_platform *platform);
/* Adds the member "grids". */
void json_grids(json_object *object, const struct report *report, grid_list grids,
                const struct python_platform *platform);

#endif
