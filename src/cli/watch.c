#include "cli/watch.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/signals.h"
#include "os/linux/load_watch.h"

/* A stream that was closed stays so for the command, and its number is not taken by a relay. */
static void keep_closed_streams(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", O_RDONLY | O_CLOEXEC);
}

static _Noreturn void become(char *const *argv, const struct taps *taps, int errors)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    taps_give(taps);
    execvp(argv[0], argv);
    (void)!write(errors, &errno, sizeof errno);
    _exit(127);
}

/* As a container's first process, cuvet also inherits the orphans. */
static bool has_ended(pid_t pid, int *status)
{
    pid_t ended;
    while ((ended = waitpid(-1, status, WNOHANG)) > 0 && ended != pid)
        continue;
    return ended != 0;
}

static int await(pid_t pid, struct taps *taps, const struct signals *signals,
                 const struct watcher *watcher, struct load_watch *loads)
{
    int status = 0;
    while (!has_ended(pid, &status)) {
        struct pollfd polls[TAP_POLLS + 1] = {[TAP_POLLS] = {signals->fd, POLLIN, 0}};
        struct timespec pause = load_watch_pause(loads);
        taps_polls(taps, polls);
        ppoll(polls, COUNT_OF(polls), &pause, NULL);
        /* A program often ends right after it has printed, so the look comes before the relay. */
        load_watch_look(loads, taps_have_output(polls));
        taps_relay(taps, polls, &watcher->listener);
        if (signals_pass(signals, pid))
            taps_resize(taps);
    }
    return status;
}

int watch_command(char *const *argv, struct watcher *watcher)
{
    keep_closed_streams();
    void (*on_child)(int) = signal(SIGCHLD, SIG_DFL);
    struct signals signals = signals_take();
    struct taps taps = taps_open();
    struct load_watch *loads = load_watch_open(watcher->arena);
    int errors[2] = {-1, -1};
    pid_t pid = pipe2(errors, O_CLOEXEC) == 0 ? fork() : -1;
    if (pid == 0) {
        signal(SIGCHLD, on_child);
        sigprocmask(SIG_SETMASK, &signals.before, NULL);
        become(argv, &taps, errors[1]);
    }
    int error = pid < 0 ? errno : 0;
    close(errors[1]);
    taps_given(&taps);
    (void)!TEMP_FAILURE_RETRY(read(errors[0], &error, sizeof error));
    close(errors[0]);
    int status = pid < 0 ? 0 : await(pid, &taps, &signals, watcher, loads);
    signals_close(&signals);
    watcher->loaded = load_watch_close(loads);
    taps_finish(&taps, &watcher->listener, &signals.before);
    signal(SIGPIPE, SIG_IGN);
    sigprocmask(SIG_SETMASK, &signals.before, NULL);
    errno = error;
    return error ? -1 : status;
}

int end_like(int status)
{
    if (!WIFSIGNALED(status))
        return WEXITSTATUS(status);
    /* The command has left its own core. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    signal(WTERMSIG(status), SIG_DFL);
    raise(WTERMSIG(status));
    return 128 + WTERMSIG(status);
}
