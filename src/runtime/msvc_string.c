/* Visual Studio's extra string functions, and its rand. */
#include "msvc.h"

/* Defines a function under both its names, with and without the underscore. */
#define BOTH(type, name, parameters, value)                                                        \
    PROVIDED type name parameters { return value; }                                                \
    PROVIDED type _##name parameters { return value; }

static char *change_case(char *text, int (*change)(int)) {
    for (char *letter = text; *letter; letter++) *letter = (char)change((unsigned char)*letter);
    return text;
}

static char *reverse(char *text) {
    for (size_t left = 0, right = strlen(text); left + 1 < right; left++, right--) {
        char kept = text[left];
        text[left] = text[right - 1];
        text[right - 1] = kept;
    }
    return text;
}

static char *write_number(int value, char *to, int radix) {
    int is_negative = radix == 10 && value < 0;
    unsigned rest = is_negative ? -(unsigned)value : (unsigned)value;
    char *end = to;
    do *end++ = "0123456789abcdefghijklmnopqrstuvwxyz"[rest % (unsigned)radix];
    while (rest /= (unsigned)radix);
    if (is_negative) *end++ = '-';
    *end = '\0';
    return reverse(to);
}

BOTH(int, stricmp, (const char *a, const char *b), strcasecmp(a, b))
BOTH(int, strcmpi, (const char *a, const char *b), strcasecmp(a, b))
BOTH(int, strnicmp, (const char *a, const char *b, size_t most), strncasecmp(a, b, most))
BOTH(char *, strlwr, (char *text), change_case(text, tolower))
BOTH(char *, strupr, (char *text), change_case(text, toupper))
BOTH(char *, strrev, (char *text), reverse(text))
BOTH(char *, strset, (char *text, int letter), memset(text, letter, strlen(text)))
BOTH(char *, strnset, (char *text, int letter, size_t most), memset(text, letter, strnlen(text, most)))
BOTH(char *, itoa, (int value, char *to, int radix), write_number(value, to, radix))
BOTH(char *, ltoa, (long value, char *to, int radix), write_number((int)value, to, radix))

PROVIDED int _strlwr_s(char *text, size_t size) { return size && change_case(text, tolower) ? 0 : EINVAL; }
PROVIDED int _strupr_s(char *text, size_t size) { return size && change_case(text, toupper) ? 0 : EINVAL; }
PROVIDED int _itoa_s(int value, char *to, size_t size, int radix) { return size && write_number(value, to, radix) ? 0 : EINVAL; }

static unsigned rand_state = 1;

void retake_msvc_srand(unsigned seed) { rand_state = seed; }

int retake_msvc_rand(void) {
    rand_state = rand_state * 214013 + 2531011;
    return rand_state >> 16 & 0x7fff;
}
