/* The fork server: a program stops before any of its own code, and each run is a fork from there.
 * Keep in step with sandbox/server.rs. */
#include "pin.h"
#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>

#define SERVER_FD 100
#define STREAMS 4
#define SEED_DIGITS 20
#define CLOCK_DIGITS 12

/* All static, so that a fork has the stack and the heap of a new process. */
static int is_server, is_fork;
static char *seed, *clock_start, *script;
static char request[SEED_DIGITS + CLOCK_DIGITS];
static struct iovec request_part = {request, sizeof request};
static union {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(STREAMS * sizeof(int))];
} streams;
static struct msghdr message = {
    .msg_iov = &request_part, .msg_iovlen = 1, .msg_control = &streams, .msg_controllen = sizeof streams};
static int32_t announced_pid;

static void announce(void) {
    announced_pid = (int32_t)syscall(SYS_getpid);
    syscall(SYS_sendto, SERVER_FD, &announced_pid, sizeof announced_pid, MSG_NOSIGNAL, NULL, 0);
}

static void overwrite(volatile char *digits, const char *with, int count) {
    while (count--) *digits++ = *with++;
}

/* Returns only in a fork. retake holds each clone until it has a run, and becomes the fork's parent.
 * The server is suspended while a fork lives, and never sees a run's streams. */
static void serve(void) {
    announce();
    for (;;) {
        long pid = syscall(SYS_clone, CLONE_PARENT | CLONE_VFORK | SIGCHLD, 0, 0, 0, 0);
        if (pid == 0) break;
        if (pid < 0) syscall(SYS_exit_group, 1);
    }
    syscall(SYS_prctl, PR_SET_PDEATHSIG, SIGKILL, 0, 0, 0);
    if (syscall(SYS_recvmsg, SERVER_FD, &message, 0) != sizeof request) syscall(SYS_exit_group, 1);
    for (int stream = 0; stream < STREAMS; stream++) {
        syscall(SYS_dup3, ((int *)CMSG_DATA(&streams.header))[stream], stream, 0);
    }
    overwrite(seed, request, SEED_DIGITS);
    overwrite(clock_start, request + SEED_DIGITS, CLOCK_DIGITS);
    announce();
    syscall(SYS_close_range, STREAMS, ~0U, 0);
    is_server = 0;
    is_fork = 1;
}

/* A program that reads past an array must find the same there in a fork and in a new process. */
static __attribute__((noinline)) void wipe_stack(void) {
    volatile long below[64];
    for (size_t word = 0; word < sizeof below / sizeof *below; word++) below[word] = 0;
}

static __attribute__((noinline)) void find_role(void) {
    static int type;
    static socklen_t size = sizeof type;
    /* A program can make no socket of this type itself. */
    is_server = !syscall(SYS_getsockopt, SERVER_FD, SOL_SOCKET, SO_TYPE, &type, &size) && type == SOCK_SEQPACKET;
    if (is_server && !script) serve();
}

void fork_before_main(void) {
    int error = errno;
    seed = getenv("RETAKE_SEED");
    clock_start = getenv("RETAKE_CLOCK");
    script = getenv("RETAKE_SCRIPT");
    if (seed && clock_start) find_role();
    wipe_stack();
    errno = error;
}

int fork_before_script(const char *path) {
    if (!script || strcmp(path, script)) return 0;
    script = NULL;
    if (!prepare_python() && is_server) syscall(SYS_exit_group, 1);
    if (is_server) serve();
    reseed_python();
    return 1;
}

/* Landlock has opened only the server's folder in /proc. */
void leave_fork_if_in_proc(const char *path) {
    static const char note[] = "retake: it needs a process of its own\n";
    if (!is_fork || !path || strncmp(path, "/proc", 5)) return;
    syscall(SYS_write, NOTES_FD, note, sizeof note - 1);
    syscall(SYS_exit_group, 1);
}
