/* Passes on the signals that were meant for a watched command, and that it did not get itself. */
#ifndef CUVET_CLI_SIGNALS_H
#define CUVET_CLI_SIGNALS_H

#include <signal.h>
#include <stdbool.h>

struct signals {
    sigset_t before; /* the mask */
    int fd;          /* is readable when there are some */
    pid_t bystander;
    int heard; /* the bystander's pipe */
};

/* Blocks them. */
struct signals signals_take(void);
/* Gives whether the terminal's size has changed. */
bool signals_pass(const struct signals *signals, pid_t command);
/* They stay blocked. */
void signals_close(const struct signals *signals);

#endif
