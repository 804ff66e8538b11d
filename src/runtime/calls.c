/* Writes what calls of a C or C++ program's functions give. Keep in step with oracle/transcript.rs. */
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "include/calls.h"

#define MOST_WATCHED 32

static char key[64], shown[1 << 16];
static size_t length;
static uint64_t digest, watched[MOST_WATCHED];

int retake_has_case(void) {
    long file = syscall(SYS_openat, AT_FDCWD, ".retake-case", O_RDONLY);
    if (file < 0) return 0;
    syscall(SYS_read, file, key, sizeof key - 1);
    syscall(SYS_close, file);
    return 1;
}

int retake_is_case(const char *wanted) {
    int at = 0;
    while (key[at] && key[at] == wanted[at]) at++;
    return key[at] == wanted[at];
}

/* What does not fit still counts, through the digest. */
void retake_put(const char *text) {
    for (; *text; text++) {
        digest = (digest ^ (unsigned char)*text) * 0x100000001b3;
        if (length < sizeof shown) shown[length++] = *text;
    }
}

static void put_letters(const char *text, size_t most, char quote) {
    char letter[8] = {quote};
    retake_put(letter);
    for (size_t at = 0; at < most && (text[at] || quote == '\''); at++) {
        unsigned char byte = (unsigned char)text[at];
        const char *form = byte == '\n' ? "\\n" : byte < ' ' ? "\\x%02x" : byte == quote || byte == '\\' ? "\\%c" : "%c";
        snprintf(letter, sizeof letter, form, byte);
        retake_put(letter);
    }
    retake_put((char[]){quote, 0});
}

void retake_put_value(int kind, const volatile void *place, size_t size) {
    const void *value = (const void *)place;
    char number[64];
    if (kind == RETAKE_SIGNED || kind == RETAKE_UNSIGNED) {
        long long whole = size == 1 ? *(int8_t *)value : size == 2 ? *(int16_t *)value : size == 4 ? *(int32_t *)value : *(int64_t *)value;
        if (kind == RETAKE_UNSIGNED && size < 8) whole &= (1LL << 8 * size) - 1;
        snprintf(number, sizeof number, kind == RETAKE_SIGNED ? "%lld" : "%llu", whole);
        retake_put(number);
    } else if (kind == RETAKE_FRACTION) {
        double fraction = size == sizeof(float) ? *(float *)value : size == sizeof(double) ? *(double *)value : (double)*(long double *)value;
        snprintf(number, sizeof number, "%.*g", size == sizeof(float) ? 7 : 15, fraction);
        retake_put(number);
        /* A whole number is compared exactly, so this must not look like one. */
        if (!strpbrk(number, ".en")) retake_put(".0");
    } else if (kind == RETAKE_LETTER || kind == RETAKE_LETTERS) {
        put_letters(value, size, kind == RETAKE_LETTER ? '\'' : '"');
    } else if (kind == RETAKE_TEXT && *(char **)value) {
        put_letters(*(char **)value, SIZE_MAX, '"');
    } else if (kind == RETAKE_TEXT || kind == RETAKE_POINTER) {
        retake_put(*(void **)value ? "<pointer>" : "null");
    } else {
        retake_put(kind == RETAKE_NOTHING ? "nothing" : "<object>");
    }
}

static void forget(void) { length = digest = 0; }

/* Flushed at once, so that a crash shows which call it is in. */
void retake_begin(const char *call) {
    fprintf(stdout, "» %s\n", call);
    fflush(stdout);
}

static void say(const char *verb, const char *name) {
    fprintf(stdout, "⇒ %s %s%s%.*s", verb, name, *name ? " = " : "", (int)length, shown);
    fprintf(stdout, length < sizeof shown ? "\n" : "… %llu\n", (unsigned long long)digest);
    fflush(stdout);
    forget();
}

void retake_result(const char *verb) { say(verb, ""); }

void retake_watch(int slot) {
    watched[slot] = digest;
    forget();
}

void retake_changed(int slot, const char *name) {
    if (digest != watched[slot]) say("leaves", name);
    forget();
}
