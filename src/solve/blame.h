/* The package that a message is about. Internal to solve/. */
#ifndef CUVET_SOLVE_BLAME_H
#define CUVET_SOLVE_BLAME_H

#include "solve/weighing.h"

/* The owner of the failing path or of the innermost frame; or NULL. */
const char *owning_package(const struct weighing *weighing);
/* As that, but past the frameworks that load and call other packages' code; or NULL. */
const char *blamed_package(const struct weighing *weighing);
/* By a list or the environment, else by the writer's word; or NULL. */
const char *installed_version(const struct weighing *weighing, const char *name);
/* Its role in data/owners.tsv, or NULL. */
const char *package_role(const struct weighing *weighing, const char *package);

#endif
