/* Loads modules through the real driver, in children. No kernel is launched. */
#ifndef CUVET_OS_LINUX_VERIFY_H
#define CUVET_OS_LINUX_VERIFY_H

#include "model/binary.h"
#include "model/machine.h"
#include "model/module_load.h"

/* On the first visible GPU of capability `cc`, in up to `threads` children at once (0: one per
 * core). The answers are MODULE_NOT_RUN at first. Gives NULL, or why the driver could not be asked.
 */
const char *verify_modules(struct arena *arena, const struct machine *machine, int cc,
                           struct module_load *trials, size_t count, int threads);

#endif
