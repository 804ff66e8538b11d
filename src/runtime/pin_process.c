/* The process id, sanitizer reports, console commands, and scanf loops that can never end. */
#include "pin.h"
#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define PINNED_PID 4242
#define HOPELESS_FAILURES 1000

static long first_pid;

extern void __sanitizer_set_report_fd(void *) __attribute__((weak));

void begin_run(void) {
    first_pid = syscall(SYS_getpid);
    if (__sanitizer_set_report_fd) __sanitizer_set_report_fd((void *)NOTES_FD);
}

static void find_scanf(void);

__attribute__((constructor)) static void start(void) {
    find_scanf();
    fork_before_main();
    begin_run();
}

pid_t getpid(void) {
    long pid = syscall(SYS_getpid);
    return !first_pid || pid == first_pid ? PINNED_PID : (pid_t)pid;
}

pid_t getppid(void) {
    long parent = syscall(SYS_getppid);
    return getpid() == PINNED_PID ? PINNED_PID - 1 : parent == first_pid ? PINNED_PID : (pid_t)parent;
}

/* retake counts each new process first, and a signal can interrupt that wait. */
pid_t fork(void) {
    pid_t child;
    do child = REAL(fork)();
    while (child < 0 && errno == EINTR);
    return child;
}

/* A death by SIGTERM is otherwise taken for the machine's doing. */
static void note_own_signal(void) {
    static const char note[] = "retake: it sent a signal\n";
    static int is_noted;
    if (!is_noted) syscall(SYS_write, NOTES_FD, note, sizeof note - 1);
    is_noted = 1;
}

int kill(pid_t pid, int signal) {
    note_own_signal();
    return (int)syscall(SYS_kill, pid == PINNED_PID ? first_pid : pid, signal);
}

int raise(int signal) {
    note_own_signal();
    return REAL(raise)(signal);
}

/* For languages that reach system() through an interpreter, such as Python's os.system("cls"). */
int system(const char *command) {
    int is_console_command = command && (!strcasecmp(command, "cls") || !strcasecmp(command, "clear") ||
                                         !strncasecmp(command, "pause", 5));
    return is_console_command && setting("RETAKE_WINDOWS") ? 0 : REAL(system)(command);
}

/* scanf("%d") facing a word, or any scanf after the end of input, fails without reading. */
static int count_failure(int result, const char *position_before) {
    static int failures;
    failures = result <= 0 && stdin->_IO_read_ptr == position_before ? failures + 1 : 0;
    if (failures == HOPELESS_FAILURES) {
        static const char note[] = "retake: scanf is stuck\n";
        fflush(stdout);
        syscall(SYS_write, NOTES_FD, note, sizeof note - 1);
        syscall(SYS_exit_group, 1);
    }
    return result;
}

/* Which of these names a call to scanf gets depends on the C library's version. */
#define WATCH_SCANF(scanf, vscanf)                                                                 \
    int vscanf(const char *, va_list);                                                             \
    static __typeof__(&vscanf) real_##vscanf;                                                      \
    int scanf(const char *format, ...) {                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        const char *position = stdin->_IO_read_ptr;                                                \
        int result = (real_##vscanf ?: REAL(vscanf))(format, arguments);                           \
        va_end(arguments);                                                                         \
        return count_failure(result, position);                                                    \
    }

WATCH_SCANF(__isoc99_scanf, __isoc99_vscanf)
WATCH_SCANF(__isoc23_scanf, __isoc23_vscanf)

/* Once for all forks. Asking for a name that the C library lacks would allocate, so only this one. */
static void find_scanf(void) { real___isoc99_vscanf = REAL(__isoc99_vscanf); }
