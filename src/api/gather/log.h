/* Fills a world from a log. */
#ifndef CUVET_API_GATHER_LOG_H
#define CUVET_API_GATHER_LOG_H

#include "model/report.h"
#include "read/log/scan.h"

/* Adds what the log states to `machine`, which is the world's and outranks it, and to the world;
 * then finds the cause. */
struct report *explain_log(struct world *world, struct machine *machine, struct arena *arena,
                           const struct log *log);
/* The same for a text, which may also be just an error's number or name, or a finding code.
 * `corrections` are those of --fact. */
struct report *explain_text(struct world *world, struct machine *machine, struct arena *arena,
                            const char *text, clues corrections, const struct log **log);
/* Feeds a file, unpacked if it is compressed. Gives NULL, or why it could not all be read. */
const char *feed_unpacked(struct log_reader *reader, struct arena *arena, int fd);

#endif
