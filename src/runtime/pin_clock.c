/* A virtual clock: it starts at RETAKE_CLOCK and moves only when the program sleeps or looks at it.
 * Each thread has its own, so that what one thread sees does not depend on scheduling. */
#include "pin.h"
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/select.h>
#include <sys/time.h>
#include <sys/timeb.h>
#include <sys/times.h>
#include <sys/wait.h>
#include <time.h>

/* The JVM reads the clock a varying number of times as it starts, so its clock stands still at first. */
#define JVM_FREE_LOOKS 200000
/* A test framework looks often as it loads, and its tests set time limits by the clock. */
#define TEST_LOOKS_A_DOUBLING 16384
/* A child gets so many times its limit, as Python gets three times a suite's. */
#define SLOWEST_MACHINE 3

PER_THREAD int64_t elapsed;
PER_THREAD int64_t looks;
static int64_t start;
static int is_jvm, is_test;

/* A server's clock is 0, so each of its forks reads its own. */
static void read_settings(void) {
    if (start) return;
    is_jvm = setting("RETAKE_JVM") != 0;
    is_test = setting("RETAKE_TEST") != 0;
    start = (int64_t)setting("RETAKE_CLOCK");
}

/* A few looks fall within one second, as on a real machine; a loop soon gains a second a look. */
static int64_t look(void) {
    read_settings();
    if (!looks) on_jvm_main_thread();
    int64_t doublings = (looks++ - (is_jvm ? JVM_FREE_LOOKS : 0)) / (is_test ? TEST_LOOKS_A_DOUBLING : 16);
    if (doublings >= 0) elapsed += doublings < 16 ? 10000LL << doublings : SECOND;
    return elapsed;
}

static int64_t origin(clockid_t clock) {
    read_settings();
    switch (clock) {
    case CLOCK_REALTIME:
    case CLOCK_REALTIME_COARSE:
    case CLOCK_TAI: return start * SECOND;
    case CLOCK_PROCESS_CPUTIME_ID:
    case CLOCK_THREAD_CPUTIME_ID: return 0;
    default: return (1000 + start % 1000000) * SECOND;
    }
}

static int64_t nanoseconds(const struct timespec *time) { return time->tv_sec * SECOND + time->tv_nsec; }
static struct timespec split(int64_t time) { return (struct timespec){time / SECOND, time % SECOND}; }
static int64_t now(clockid_t clock) { return look() + origin(clock); }

/* A child that was asked for, and had not ended yet. */
PER_THREAD pid_t polled_child;

pid_t waitpid(pid_t child, int *status, int options) {
    pid_t ended = REAL(waitpid)(child, status, options);
    polled_child = !ended && child > 0 ? child : 0;
    return ended;
}

/* Sleeps between polls of a child are a time limit, which must not pass before the child could run. */
static void wait_for_polled_child(int64_t duration) {
    struct timespec step = {0, 1000000};
    for (int64_t left = duration * SLOWEST_MACHINE; polled_child && left > 0; left -= step.tv_nsec) {
        siginfo_t ended = {0};
        if (waitid(P_PID, (id_t)polled_child, &ended, WEXITED | WNOHANG | WNOWAIT) || ended.si_pid) break;
        syscall(SYS_nanosleep, &step, NULL);
    }
    polled_child = 0;
}

static int pass_time(int64_t duration) {
    wait_for_polled_child(duration);
    if (duration > 0) elapsed += duration;
    return 0;
}

int clock_gettime(clockid_t clock, struct timespec *result) {
    *result = split(now(clock));
    return 0;
}

int timespec_get(struct timespec *result, int base) {
    *result = split(now(CLOCK_REALTIME));
    return base;
}

int gettimeofday(struct timeval *restrict result, void *restrict zone) {
    (void)zone;
    struct timespec time = split(now(CLOCK_REALTIME));
    *result = (struct timeval){time.tv_sec, time.tv_nsec / 1000};
    return 0;
}

int ftime(struct timeb *result) {
    struct timespec time = split(now(CLOCK_REALTIME));
    *result = (struct timeb){time.tv_sec, time.tv_nsec / 1000000, 0, 0};
    return 0;
}

time_t time(time_t *result) {
    time_t seconds = now(CLOCK_REALTIME) / SECOND;
    if (result) *result = seconds;
    return seconds;
}

clock_t clock(void) { return look() / (SECOND / CLOCKS_PER_SEC); }

clock_t times(struct tms *result) {
    clock_t ticks = look() / (SECOND / 100);
    if (result) *result = (struct tms){ticks, 0, 0, 0};
    return ticks;
}

unsigned sleep(unsigned seconds) { return (unsigned)pass_time(seconds * SECOND); }
int usleep(useconds_t microseconds) { return pass_time(microseconds * 1000LL); }

int nanosleep(const struct timespec *duration, struct timespec *left) {
    (void)left;
    return pass_time(nanoseconds(duration));
}

int clock_nanosleep(clockid_t clock, int flags, const struct timespec *time, struct timespec *left) {
    (void)left;
    return pass_time(nanoseconds(time) - (flags & TIMER_ABSTIME ? origin(clock) + elapsed : 0));
}

int select(int count, fd_set *reads, fd_set *writes, fd_set *errors, struct timeval *limit) {
    if (count == 0 && limit) return pass_time(limit->tv_sec * SECOND + limit->tv_usec * 1000LL);
    return REAL(select)(count, reads, writes, errors, limit);
}

int poll(struct pollfd *files, nfds_t count, int milliseconds) {
    if (count == 0 && milliseconds >= 0) return pass_time(milliseconds * 1000000LL);
    return REAL(poll)(files, count, milliseconds);
}

/* Timed waits name a virtual deadline, which the kernel needs as a real one. */
struct wait {
    struct timespec deadline;
    int64_t duration;
};

/* The JVM waits on condition variables, where waking early is allowed and it asks again. */
static struct wait begin_wait(const struct timespec *deadline, int may_wake_early) {
    /* A condition variable does not reveal its clock, but the two origins lie years apart. */
    int64_t middle = (origin(CLOCK_REALTIME) + origin(CLOCK_MONOTONIC)) / 2;
    clockid_t clock = nanoseconds(deadline) > middle ? CLOCK_REALTIME : CLOCK_MONOTONIC;
    int64_t duration = nanoseconds(deadline) - origin(clock) - elapsed;
    int64_t real_duration = may_wake_early || duration < 0 ? real_share_of_wait(duration) : duration;
    struct timespec real;
    syscall(SYS_clock_gettime, clock, &real);
    return (struct wait){split(nanoseconds(&real) + real_duration), duration};
}

static int end_wait(struct wait wait, int result) {
    if (result == ETIMEDOUT || (result == -1 && errno == ETIMEDOUT)) pass_time(wait.duration);
    return result;
}

int pthread_cond_timedwait(pthread_cond_t *condition, pthread_mutex_t *lock, const struct timespec *deadline) {
    /* Before glibc 2.36, dlsym finds a version of this function from 2002. */
    static __typeof__(&pthread_cond_timedwait) real;
    if (!real) real = dlvsym(RTLD_NEXT, "pthread_cond_timedwait", "GLIBC_2.3.2");
    if (!real) real = REAL(pthread_cond_timedwait);
    struct wait wait = begin_wait(deadline, 1);
    int result = real(condition, lock, &wait.deadline);
    int is_over = is_wait_over(wait.duration, result == ETIMEDOUT);
    return result == ETIMEDOUT && !is_over ? 0 : end_wait(wait, result);
}

int pthread_cond_clockwait(pthread_cond_t *condition, pthread_mutex_t *lock, clockid_t clock,
                           const struct timespec *deadline) {
    struct wait wait = begin_wait(deadline, 0);
    return end_wait(wait, REAL(pthread_cond_clockwait)(condition, lock, clock, &wait.deadline));
}

int sem_timedwait(sem_t *semaphore, const struct timespec *deadline) {
    struct wait wait = begin_wait(deadline, 0);
    return end_wait(wait, REAL(sem_timedwait)(semaphore, &wait.deadline));
}

int sem_clockwait(sem_t *semaphore, clockid_t clock, const struct timespec *deadline) {
    struct wait wait = begin_wait(deadline, 0);
    return end_wait(wait, REAL(sem_clockwait)(semaphore, clock, &wait.deadline));
}
