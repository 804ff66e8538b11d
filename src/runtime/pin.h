/* Shared by the parts of the library that is preloaded into every graded program. */
#pragma once
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A pipe to retake. Keep in step with NOTES_FD in sandbox/spawn.rs. */
#define NOTES_FD 3

/* The C library's own version of a function that this library replaces. */
#define REAL(name)                                                                                 \
    ({                                                                                             \
        static __typeof__(&name) real;                                                             \
        if (!real) real = (__typeof__(&name))dlsym(RTLD_NEXT, #name);                              \
        real;                                                                                      \
    })

/* A number from the environment; 0 while the C library has not set the environment up yet. */
static inline uint64_t setting(const char *name) {
    const char *text = getenv(name);
    uint64_t value = 0;
    while (text && *text) value = value * 10 + (uint64_t)(*text++ - '0');
    return value;
}

#define SECOND 1000000000LL
#define PER_THREAD static __thread __attribute__((tls_model("initial-exec")))
#define INTERNAL __attribute__((visibility("hidden")))

/* In pin_jvm.c. */
INTERNAL int on_jvm_main_thread(void);
/* How much of a timed wait to spend in real time before asking again. */
INTERNAL int64_t real_share_of_wait(int64_t duration);
/* After that share: whether the whole wait has timed out. */
INTERNAL int is_wait_over(int64_t duration, int has_share_expired);

/* In pin_fork.c. In a server, these two return once for each run. */
INTERNAL void fork_before_main(void);
/* Whether `path` is RETAKE_SCRIPT, which Python opens once it has started. */
INTERNAL int fork_before_script(const char *path);
INTERNAL void leave_fork_if_in_proc(const char *path);

/* In pin_process.c: what a process does once it is the run's own. */
INTERNAL void begin_run(void);

/* In pin_python.c. */
/* False if what Python has drawn so far cannot be drawn again with a run's own seed. */
INTERNAL int prepare_python(void);
INTERNAL void reseed_python(void);
/* Returns unless the script was compiled beforehand. */
INTERNAL void run_python_script(void);

/* In pin_random.c. */
INTERNAL extern uint64_t entropy_draws;
INTERNAL int is_random_device(const char *path);
INTERNAL int open_random_device(void);
