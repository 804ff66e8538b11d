/* Lists what the student's own code allocated and never freed; linked with --wrap.
 * LeakSanitizer would need ptrace, and would miss blocks that main still points to. */
#define _GNU_SOURCE
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define NOTES_FD 3
#define SLOTS (1 << 18)
#define MOST_REPORTED 64

void *__real_malloc(size_t);
void *__real_calloc(size_t, size_t);
void *__real_realloc(void *, size_t);
char *__real_strdup(const char *);
int __sanitizer_get_ownership(const volatile void *);

/* The sanitizer holds freed blocks back from reuse and knows which are live, so free needs no wrapper. */
static struct {
    void *block, *caller;
} allocations[SLOTS];
static size_t count;

static void *track(void *block, void *caller) {
    if (block && count < SLOTS) {
        allocations[count].block = block;
        allocations[count++].caller = caller;
    }
    return block;
}

#define TRACK(block) track(block, __builtin_return_address(0))
void *__wrap_malloc(size_t size) { return TRACK(__real_malloc(size)); }
void *__wrap_calloc(size_t items, size_t size) { return TRACK(__real_calloc(items, size)); }
void *__wrap_realloc(void *block, size_t size) { return TRACK(__real_realloc(block, size)); }
char *__wrap_strdup(const char *text) { return TRACK(__real_strdup(text)); }

/* The lowest priority runs last, after the program's own exit handlers. */
__attribute__((destructor(101))) static void report_leaks(void) {
    for (size_t i = 0, reported = 0; i < count && reported < MOST_REPORTED; i++) {
        if (!__sanitizer_get_ownership(allocations[i].block)) continue;
        char line[64];
        int length = snprintf(line, sizeof line, "retake: leak %p\n", (char *)allocations[i].caller - 1);
        syscall(SYS_write, NOTES_FD, line, length);
        reported++;
    }
}
