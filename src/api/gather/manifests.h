/* Reads a project's requirements files, locks and Dockerfiles. */
#ifndef CUVET_API_GATHER_MANIFESTS_H
#define CUVET_API_GATHER_MANIFESTS_H

#include "model/manifest.h"
#include "model/world.h"

/* Gives the world an installation on `machine` for each manifest among the paths, or at the top of
 * a folder among them; "-" is standard input. Gives the paths that are left, folders included. */
strings gather_manifests(struct world *world, struct arena *arena, strings paths,
                         struct manifest_choices choices, const struct machine *machine);

/* The file as gather_manifests would read it; NULL if that would not take it for a manifest. */
const struct manifest *manifest_at(struct arena *arena, const struct facts *facts,
                                   const char *path);

/* Fills a zeroed `all` with what the file installs, as one step: its requirements (each with its
 * file and line in word.written), constraints, indexes and Python. The file may be of any kind of
 * manifest, and is otherwise taken for a requirements file. Markers are left to the caller.
 * Gives NULL, or what is wrong, as "FILE: line 3: ...". */
const char *gather_requirements(struct arena *arena, const char *path,
                                struct manifest_choices choices, struct step *all);

#endif
