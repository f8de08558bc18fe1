#include "cli/taps.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

enum { CHUNK = 64 * 1024, LAST_CHUNKS = 64, FILE_TAIL = 64 << 20 };

static void copy_window_size(const struct tap *tap)
{
    struct winsize size;
    if (tap->ours >= 0 && ioctl(tap->real, TIOCGWINSZ, &size) == 0)
        ioctl(tap->ours, TIOCSWINSZ, &size);
}

static void open_terminal(struct tap *tap)
{
    char name[64];
    tap->ours = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    if (tap->ours >= 0 && !unlockpt(tap->ours) && !ptsname_r(tap->ours, name, sizeof name))
        tap->theirs = open(name, O_RDWR | O_NOCTTY | O_CLOEXEC);
    if (tap->theirs < 0 || tcgetattr(tap->real, &tap->modes) != 0)
        return;
    tap->modes.c_oflag &= ~(tcflag_t)OPOST; /* the real terminal does that */
    tcsetattr(tap->theirs, TCSANOW, &tap->modes);
    tap->is_terminal = true;
    copy_window_size(tap);
}

static struct tap open_tap(int real)
{
    struct tap tap = {real, -1, -1, -1};
    struct stat status;
    int ends[2];
    if (fstat(real, &status) != 0)
        return tap;
    if (S_ISREG(status.st_mode)) {
        tap.start = status.st_size;
    } else if (isatty(real)) {
        /* Full-screen programs set the terminal's modes through stdout, so that is left alone. */
        if (real == STDERR_FILENO)
            open_terminal(&tap);
    } else if (!S_ISCHR(status.st_mode) && pipe2(ends, O_CLOEXEC) == 0) {
        tap.ours = ends[0];
        tap.theirs = ends[1];
    }
    if (tap.ours >= 0 && tap.theirs < 0) {
        close(tap.ours);
        tap.ours = -1;
    }
    return tap;
}

static bool go_to_one_place(void)
{
    struct stat out, err;
    return fstat(STDOUT_FILENO, &out) == 0 && fstat(STDERR_FILENO, &err) == 0 &&
           out.st_dev == err.st_dev && out.st_ino == err.st_ino && !isatty(STDOUT_FILENO);
}

struct taps taps_open(void)
{
    bool shared = go_to_one_place();
    return (struct taps){shared ? (struct tap){STDOUT_FILENO, -1, -1, -1} : open_tap(STDOUT_FILENO),
                         open_tap(STDERR_FILENO), shared};
}

void taps_give(const struct taps *taps)
{
    int out = taps->shared ? taps->err.theirs : taps->out.theirs;
    if (out >= 0)
        dup2(out, STDOUT_FILENO);
    if (taps->err.theirs >= 0)
        dup2(taps->err.theirs, STDERR_FILENO);
}

void taps_given(const struct taps *taps)
{
    if (taps->out.theirs >= 0)
        close(taps->out.theirs);
    if (taps->err.theirs >= 0)
        close(taps->err.theirs);
}

/* The command then finds its stream closed, as it would have. */
static void end_relay(struct tap *tap)
{
    close(tap->ours);
    tap->ours = -1;
}

/* Passes one chunk on. */
static void relay(struct tap *tap, const struct listener *listener)
{
    char chunk[CHUNK];
    ssize_t got = TEMP_FAILURE_RETRY(read(tap->ours, chunk, sizeof chunk)), done = 0;
    while (done < got) {
        ssize_t wrote = write(tap->real, chunk + done, (size_t)(got - done));
        if (wrote < 0 && errno != EAGAIN && errno != EINTR)
            break;
        if (wrote < 0)
            poll(&(struct pollfd){tap->real, POLLOUT, 0}, 1, -1);
        done += wrote < 0 ? 0 : wrote;
    }
    if (got > 0 && listener)
        listener->saw(listener->context, chunk, (size_t)got);
    if (got <= 0 || done < got)
        end_relay(tap);
}

static bool is_in_front(const struct tap *tap)
{
    return tap->is_terminal && tap->ours >= 0 && tcgetpgrp(tap->real) == getpgrp();
}

/* Pagers and password prompts set the terminal's modes through stderr. */
static void copy_modes(struct tap *tap)
{
    struct termios now, real;
    if (!is_in_front(tap) || tcgetattr(tap->ours, &now) != 0 || tcgetattr(tap->real, &real) != 0 ||
        (now.c_lflag == tap->modes.c_lflag && now.c_iflag == tap->modes.c_iflag))
        return;
    tap->modes = now;
    tap->modes_set = true;
    now.c_oflag = real.c_oflag;
    tcsetattr(tap->real, TCSANOW, &now);
}

/* A pager, which asks for each key as it is typed, reads them there too. */
static bool wants_keys(const struct tap *tap)
{
    return !(tap->modes.c_lflag & ICANON) && tap->modes_set && is_in_front(tap);
}

void taps_polls(const struct taps *taps, struct pollfd polls[TAP_POLLS])
{
    const struct tap *both[] = {&taps->out, &taps->err};
    for (size_t i = 0; i < COUNT_OF(both); i++) {
        const struct tap *tap = both[i];
        polls[i] = (struct pollfd){tap->ours, POLLIN, 0};
        /* With no event asked for, it still tells when its reader has gone. */
        polls[2 + i] =
            (struct pollfd){tap->ours < 0 ? -1 : tap->real, wants_keys(tap) ? POLLIN : 0, 0};
    }
}

bool taps_have_output(const struct pollfd polls[TAP_POLLS])
{
    return polls[0].revents || polls[1].revents;
}

void taps_relay(struct taps *taps, const struct pollfd polls[TAP_POLLS],
                const struct listener *listener)
{
    struct tap *both[] = {&taps->out, &taps->err};
    copy_modes(&taps->err);
    for (size_t i = 0; i < COUNT_OF(both); i++) {
        struct tap *tap = both[i];
        char keys[256];
        ssize_t typed = polls[2 + i].revents == POLLIN && wants_keys(tap)
                            ? read(tap->real, keys, sizeof keys)
                            : 0;
        if (typed > 0)
            (void)!write(tap->ours, keys, (size_t)typed);
        if (polls[i].revents)
            relay(tap, listener);
        else if (polls[2 + i].revents & ~POLLIN)
            end_relay(tap);
    }
}

void taps_resize(const struct taps *taps)
{
    copy_window_size(&taps->err);
}

/* Gives what poll gave. */
static int relay_ready(struct taps *taps, const struct listener *listener, int wait_ms)
{
    struct pollfd polls[TAP_POLLS];
    taps_polls(taps, polls);
    int count = poll(polls, TAP_POLLS, wait_ms);
    taps_relay(taps, polls, listener);
    return count;
}

static void read_back(const struct tap *tap, const struct listener *listener)
{
    int fd = tap->start < 0
                 ? -1
                 : open(label_printf("/proc/self/fd/%d", tap->real).text, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return;
    char chunk[CHUNK];
    off_t end = lseek(fd, 0, SEEK_END),
          at = end - tap->start > FILE_TAIL ? end - FILE_TAIL : tap->start;
    for (ssize_t got; at < end && (got = pread(fd, chunk, sizeof chunk, at)) > 0; at += got)
        listener->saw(listener->context, chunk, (size_t)got);
    close(fd);
}

void taps_finish(struct taps *taps, const struct listener *listener, const sigset_t *mask)
{
    struct tap *both[] = {&taps->out, &taps->err};
    for (int i = 0; i < LAST_CHUNKS && relay_ready(taps, listener, 0) > 0; i++)
        continue;
    taps->err.is_terminal = false; /* its modes and keys are the shell's again */
    if ((taps->out.ours >= 0 || taps->err.ours >= 0) && fork() == 0) {
        close(STDIN_FILENO);
        sigprocmask(SIG_SETMASK, mask, NULL);
        while (taps->out.ours >= 0 || taps->err.ours >= 0) {
            for (size_t i = 0; i < COUNT_OF(both); i++)
                if (both[i]->ours < 0)
                    close(both[i]->real);
            relay_ready(taps, NULL, -1);
        }
        _exit(0);
    }
    for (size_t i = 0; i < COUNT_OF(both); i++) {
        read_back(both[i], listener);
        if (both[i]->ours >= 0)
            close(both[i]->ours);
    }
}
