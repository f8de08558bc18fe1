/* The output streams of a watched command. Each stays the kind of thing that it was: a file is read
 * back afterwards, a pipe is relayed through a pipe and a terminal through a terminal. */
#ifndef CUVET_CLI_TAPS_H
#define CUVET_CLI_TAPS_H

#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/types.h>
#include <termios.h>

/* Is shown what the command prints. */
struct listener {
    void (*saw)(void *context, const char *bytes, size_t length);
    void *context;
};

struct tap {
    int real;
    int ours, theirs; /* the ends of the relay, or -1 */
    off_t start;      /* in a file, or -1 */
    bool is_terminal;
    bool modes_set;       /* by the command */
    struct termios modes; /* of the relay's terminal, when they were last seen */
};

struct taps {
    struct tap out, err;
    bool shared; /* both go to one place, and so through `err`, which keeps their lines in order */
};

enum { TAP_POLLS = 4 };

struct taps taps_open(void);
/* In the command's process, before it starts. */
void taps_give(const struct taps *taps);
/* In cuvet's, once the command has them. */
void taps_given(const struct taps *taps);
/* What to wait for. */
void taps_polls(const struct taps *taps, struct pollfd polls[TAP_POLLS]);
bool taps_have_output(const struct pollfd polls[TAP_POLLS]);
/* Acts on what poll has reported. `listener` may be NULL. */
void taps_relay(struct taps *taps, const struct pollfd polls[TAP_POLLS],
                const struct listener *listener);
void taps_resize(const struct taps *taps);
/* What the command left running keeps its output, through a process with this signal mask. */
void taps_finish(struct taps *taps, const struct listener *listener, const sigset_t *mask);

#endif
