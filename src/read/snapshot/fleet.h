/* Reads many machines from text that comes in pieces. docs/machines.md lists the inputs. */
#ifndef CUVET_READ_SNAPSHOT_FLEET_H
#define CUVET_READ_SNAPSHOT_FLEET_H

#include "model/fleet.h"

/* Adds to `fleet`, in whose arena it lives. `source` names the text in messages. */
struct fleet_reader *fleet_reader_new(struct fleet *fleet, const char *source);
/* False once it will take no more. */
bool fleet_reader_feed(struct fleet_reader *reader, const char *bytes, size_t length);
/* A lone snapshot with no name takes `name`. `failure` is why the rest of the text could not be
 * had. Either may be NULL. */
void fleet_reader_finish(struct fleet_reader *reader, const char *name, const char *failure);

#endif
