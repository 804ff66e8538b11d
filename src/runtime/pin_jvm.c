/* Timed waits on Java's main thread. A sleep takes no real time. Any other wait, such as
 * join(30000), lasts while another thread has work to do, and then takes no more. */
#include "pin.h"
#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>

#define SLICE (SECOND / 500)
/* Work that passes from one thread to another can look like none for a moment. */
#define IDLE_SLICES_TO_GIVE_UP 10

PER_THREAD int is_sleeping;
PER_THREAD int idle_slices;
PER_THREAD int64_t waited;
static int sleepers;

/* The launcher runs Java's main method on the first thread that it makes. */
int on_jvm_main_thread(void) {
    static long main_thread;
    if (!setting("RETAKE_JVM")) return 0;
    long thread = syscall(SYS_gettid);
    if (!main_thread && thread != syscall(SYS_getpid)) main_thread = thread;
    return thread == main_thread;
}

/* Thread.sleep, whose native name depends on the JDK's version. */
#define WATCH_SLEEP(name)                                                                          \
    void name(void *environment, void *class, int64_t duration) {                                  \
        is_sleeping = 1;                                                                           \
        __atomic_add_fetch(&sleepers, 1, __ATOMIC_RELAXED);                                        \
        REAL(name)(environment, class, duration);                                                  \
        __atomic_sub_fetch(&sleepers, 1, __ATOMIC_RELAXED);                                        \
        is_sleeping = 0;                                                                           \
    }

WATCH_SLEEP(JVM_Sleep)
WATCH_SLEEP(JVM_SleepNanos)

static int is_running(const char *thread) {
    char path[300], stat[128] = "";
    snprintf(path, sizeof path, "/proc/self/task/%s/stat", thread);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) return 0;
    ssize_t length = pread(file, stat, sizeof stat - 1, 0);
    close(file);
    const char *name_end = length > 0 ? strrchr(stat, ')') : NULL;
    return name_end && name_end[1] && name_end[2] == 'R';
}

static int has_other_thread_work(void) {
    int has_work = __atomic_load_n(&sleepers, __ATOMIC_RELAXED) > 0;
    DIR *threads = has_work ? NULL : opendir("/proc/self/task");
    if (!threads) return has_work;
    for (struct dirent *entry; !has_work && (entry = readdir(threads));) {
        long thread = atol(entry->d_name);
        has_work = thread && thread != syscall(SYS_gettid) && is_running(entry->d_name);
    }
    closedir(threads);
    return has_work;
}

int64_t real_share_of_wait(int64_t duration) {
    if (duration <= 0) return 0;
    if (!on_jvm_main_thread()) return duration;
    return is_sleeping ? 0 : duration < SLICE ? duration : SLICE;
}

int is_wait_over(int64_t duration, int has_share_expired) {
    if (has_share_expired && !is_sleeping && on_jvm_main_thread()) {
        waited += SLICE;
        idle_slices = has_other_thread_work() ? 0 : idle_slices + 1;
        if (waited < duration && idle_slices < IDLE_SLICES_TO_GIVE_UP) return 0;
    }
    waited = idle_slices = 0;
    return has_share_expired;
}
