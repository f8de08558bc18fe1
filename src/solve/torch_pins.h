/* Keeps a remedy that reinstalls PyTorch from moving it past what the program was written for.
 * Internal to solve/. */
#ifndef CUVET_SOLVE_TORCH_PINS_H
#define CUVET_SOLVE_TORCH_PINS_H

#include "solve/weighing.h"

/* A remedy that reinstalls anything else is left as it is. */
void hold_torch_release(const struct weighing *weighing, const char *code, struct remedy *remedy);

#endif
