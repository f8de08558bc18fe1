/* Reads a fleet from this host's files. docs/machines.md lists the inputs. */
#ifndef CUVET_OS_LINUX_FLEET_H
#define CUVET_OS_LINUX_FLEET_H

#include "model/fleet.h"

/* Adds a file, each file of a folder, or standard input for "-". */
void fleet_read(struct fleet *fleet, const char *path);

#endif
