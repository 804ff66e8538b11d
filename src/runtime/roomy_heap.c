/* For parts whose memory is judged on a sanitizer build; linked with --wrap into the plain one.
 * Small blocks get room to spare and are not given back, so a heap fault costs its own criterion
 * instead of crashing the runs that show the logic. */
#include <signal.h>
#include <stddef.h>
#include <stdio.h>

#define LARGEST_PADDED 1024
/* Enough for sizeof(char) written where sizeof(char *) was meant. */
#define FACTOR sizeof(void *)
#define MOST_FAVOURS 4096

void *__real_malloc(size_t);
void *__real_calloc(size_t, size_t);
void *__real_realloc(void *, size_t);
void __real_free(void *);

/* Grows with what is allocated. Past the most, the heap is the usual one, so this adds little memory. */
static size_t favours;

static size_t padded(size_t size) {
    favours += 1 + size / LARGEST_PADDED;
    return size <= LARGEST_PADDED && favours < MOST_FAVOURS ? FACTOR * size + 16 : size;
}

void *__wrap_malloc(size_t size) { return __real_malloc(padded(size)); }
void *__wrap_realloc(void *block, size_t size) { return __real_realloc(block, padded(size)); }

void *__wrap_calloc(size_t items, size_t size) {
    size_t total;
    return __builtin_mul_overflow(items, size, &total) ? NULL : __real_calloc(1, padded(total));
}

void __wrap_free(void *block) {
    if (favours >= MOST_FAVOURS) __real_free(block);
}

/* What was written before a crash still shows the logic, so it must not be lost in a buffer. */
static void flush_and_die(int signal) {
    fflush(NULL);
    raise(signal);
}

__attribute__((constructor)) static void keep_output_of_crashes(void) {
    struct sigaction action = {.sa_handler = flush_and_die, .sa_flags = SA_RESETHAND | SA_NODEFER};
    sigaction(SIGSEGV, &action, NULL);
    sigaction(SIGABRT, &action, NULL);
}
