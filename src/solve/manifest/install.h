/* Works out what a manifest would install and build today. See docs/pick.md. */
#ifndef CUVET_SOLVE_MANIFEST_INSTALL_H
#define CUVET_SOLVE_MANIFEST_INSTALL_H

#include "model/installation.h"

/* `like` gives the manifest, which has no error, the machine, `found` and `trees`. */
struct installation *installation_new(struct arena *arena, const struct facts *facts,
                                      struct catalogue *catalogue, const struct installation *like);

#endif
