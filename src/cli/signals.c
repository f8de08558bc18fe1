#include "cli/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/arena.h"

/* timeout and service managers signal a process, and then all of its group. */
enum { GROUP_WITHIN_MS = 20, MOST_AT_ONCE = 64 };

/* A signal does not say whether it was sent to a whole group, which the command is in too. So an
 * idle process in that group tells what it gets. It sheds cuvet's name, or pkill would reach it. */
static _Noreturn void stand_by(const sigset_t *taken, int heard)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    prctl(PR_SET_NAME, "bystander");
    memset(program_invocation_name, ' ', strlen(program_invocation_name));
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        close(fd);
    for (siginfo_t info;;)
        if (sigwaitinfo(taken, &info) > 0 && info.si_code <= 0)
            (void)!write(heard, &info.si_signo, sizeof info.si_signo);
}

struct signals signals_take(void)
{
    static const int handled[] = {SIGCHLD, SIGINT,   SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2,
                                  SIGALRM, SIGWINCH, SIGPIPE, SIGURG, SIGXCPU, SIGPWR};
    sigset_t taken;
    sigemptyset(&taken);
    for (size_t i = 0; i < COUNT_OF(handled); i++)
        sigaddset(&taken, handled[i]);
    for (int number = SIGRTMIN; number <= SIGRTMAX; number++)
        sigaddset(&taken, number);
    struct signals signals = {.bystander = -1, .heard = -1};
    sigprocmask(SIG_BLOCK, &taken, &signals.before);
    int ends[2];
    if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) == 0) {
        signals.bystander = fork();
        if (signals.bystander == 0)
            stand_by(&taken, ends[1]);
        signals.heard = ends[0];
        close(ends[1]);
    }
    signals.fd = signalfd(-1, &taken, SFD_CLOEXEC | SFD_NONBLOCK);
    return signals;
}

/* What the terminal sends, it sends to the command as well. */
static bool is_for_command(const struct signalfd_siginfo *info, pid_t command)
{
    bool from_process = info->ssi_code <= 0 && info->ssi_pid != (unsigned)getpid() &&
                        info->ssi_pid != (unsigned)command;
    return info->ssi_signo != SIGCHLD &&
           (from_process || (info->ssi_signo == SIGHUP && getsid(0) == getpid()));
}

bool signals_pass(const struct signals *signals, pid_t command)
{
    int due[MOST_AT_ONCE];
    size_t count = 0;
    bool resized = false, waited = false;
    for (struct signalfd_siginfo info;
         count < COUNT_OF(due) && read(signals->fd, &info, sizeof info) == sizeof info;) {
        resized |= info.ssi_signo == SIGWINCH;
        if (is_for_command(&info, command))
            due[count++] = (int)info.ssi_signo;
        if (info.ssi_code <= 0 && !waited)
            waited = poll(NULL, 0, GROUP_WITHIN_MS) == 0;
    }
    sigset_t to_group;
    sigemptyset(&to_group);
    for (int number; waited && read(signals->heard, &number, sizeof number) == sizeof number;)
        sigaddset(&to_group, number);
    for (size_t i = 0; i < count; i++)
        if (!sigismember(&to_group, due[i]) || getpgid(command) != getpgrp())
            kill(command, due[i]);
    return resized;
}

void signals_close(const struct signals *signals)
{
    if (signals->bystander > 0 && waitpid(signals->bystander, NULL, WNOHANG) == 0) {
        kill(signals->bystander, SIGKILL);
        waitpid(signals->bystander, NULL, 0);
    }
    close(signals->heard);
    close(signals->fd);
}
