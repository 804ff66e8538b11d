/* Comes between a student's file and the calls of its functions. It includes no header, since the
 * student may have used any name. Keep in step with calls.c. */
#undef int
#ifdef __cplusplus
extern "C" {
#endif
int __real_main(int, char **) __attribute__((weak));
int __wrap_main(int, char **);
int retake_has_case(void);
int retake_is_case(const char *key);
void retake_begin(const char *call);
void retake_put(const char *text);
void retake_put_value(int kind, const volatile void *value, __SIZE_TYPE__ size);
void retake_result(const char *verb);
void retake_watch(int slot);
void retake_changed(int slot, const char *name);
#ifdef __cplusplus
}
#endif

enum { RETAKE_OBJECT, RETAKE_SIGNED, RETAKE_UNSIGNED, RETAKE_FRACTION, RETAKE_LETTER, RETAKE_TEXT, RETAKE_LETTERS, RETAKE_POINTER, RETAKE_NOTHING };

#ifndef __cplusplus
#ifndef NULL
#define NULL ((void *)0)
#endif
struct retake_nothing;

#define RETAKE_KIND(value)                                                                         \
    _Generic((value), char: RETAKE_LETTER, char *: RETAKE_TEXT, const char *: RETAKE_TEXT,         \
        signed char: RETAKE_SIGNED, short: RETAKE_SIGNED, int: RETAKE_SIGNED, long: RETAKE_SIGNED, \
        long long: RETAKE_SIGNED, _Bool: RETAKE_UNSIGNED, unsigned char: RETAKE_UNSIGNED,          \
        unsigned short: RETAKE_UNSIGNED, unsigned: RETAKE_UNSIGNED, unsigned long: RETAKE_UNSIGNED, \
        unsigned long long: RETAKE_UNSIGNED, float: RETAKE_FRACTION, double: RETAKE_FRACTION,      \
        long double: RETAKE_FRACTION, struct retake_nothing *: RETAKE_NOTHING,                     \
        default: __builtin_classify_type(value) == 5 ? RETAKE_POINTER : RETAKE_OBJECT)
#define RETAKE_PUT(value) retake_put_value(RETAKE_KIND(value), &(value), sizeof(value))
#define RETAKE_PUT_EACH(array, index, put)                                                         \
    do {                                                                                           \
        __SIZE_TYPE__ index;                                                                       \
        retake_put("[");                                                                           \
        for (index = 0; index < sizeof(array) / sizeof((array)[0]); index++) {                     \
            retake_put(index ? ", " : "");                                                         \
            put((array)[index]);                                                                   \
        }                                                                                          \
        retake_put("]");                                                                           \
    } while (0)
#define RETAKE_PUT_ROW(array)                                                                      \
    do {                                                                                           \
        if (RETAKE_KIND((array)[0]) == RETAKE_LETTER) retake_put_value(RETAKE_LETTERS, (array), sizeof(array)); \
        else RETAKE_PUT_EACH(array, retake_column, RETAKE_PUT);                                    \
    } while (0)
#define RETAKE_PUT_TABLE(array)                                                                    \
    do {                                                                                           \
        __SIZE_TYPE__ retake_row;                                                                  \
        retake_put("[");                                                                           \
        for (retake_row = 0; retake_row < sizeof(array) / sizeof((array)[0]); retake_row++) {      \
            retake_put(retake_row ? ", " : "");                                                    \
            RETAKE_PUT_ROW((array)[retake_row]);                                                   \
        }                                                                                          \
        retake_put("]");                                                                           \
    } while (0)
#endif
