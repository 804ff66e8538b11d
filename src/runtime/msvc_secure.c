/* The bounds-checked `_s` functions, with the size arguments that Visual Studio's take. */
#include "msvc.h"

#define TRUNCATE ((size_t)-1)
#define STRUNCATE 80
#define MOST_CONVERSIONS 16

/* Visual Studio ends the program when one of these is given too small a buffer. */
static void require_room(size_t needed, size_t size, const char *function) {
    if (needed <= size) return;
    fprintf(stderr, "%s: buffer is too small\n", function);
    abort();
}

/* A format with every size argument folded into its conversion's width. */
struct scan {
    char format[1024];
    int count;
    struct {
        void *target;
        /* For a string: where it is read first, since one that does not fit must not be stored. */
        char *staged;
        size_t size;
    } items[MOST_CONVERSIONS];
};

static const char *end_of_conversion(const char *conversion) {
    if (*conversion != '[') return conversion + (*conversion != '\0');
    const char *first = conversion + 1 + (conversion[1] == '^');
    const char *close = *first ? strchr(first + 1, ']') : NULL;
    return close ? close + 1 : first + strlen(first);
}

static int plan_scan(struct scan *scan, const char *format, va_list arguments) {
    if (strlen(format) > sizeof scan->format - MOST_CONVERSIONS) return 0;
    char *out = scan->format;
    while (*format) {
        if ((*out++ = *format++) != '%') continue;
        int is_stored = *format != '*' && *format != '%';
        const char *conversion = format + strspn(format, "*0123456789hljztL");
        const char *end = end_of_conversion(conversion);
        out = mempcpy(out, format, (size_t)(conversion - format));
        if (is_stored) {
            if (scan->count == MOST_CONVERSIONS) return 0;
            scan->items[scan->count].target = va_arg(arguments, void *);
            if (*conversion == 'c') (void)va_arg(arguments, unsigned);
            if (*conversion == 's' || *conversion == '[') {
                scan->items[scan->count].size = va_arg(arguments, unsigned);
                scan->items[scan->count].staged = "";
                *out++ = 'm';
            }
            scan->count++;
        }
        out = mempcpy(out, conversion, (size_t)(end - conversion));
        format = end;
    }
    return 1;
}

static int scan_checked(FILE *stream, const char *text, const char *format, va_list arguments) {
    struct scan scan = {0};
    void *to[MOST_CONVERSIONS];
    if (!plan_scan(&scan, format, arguments)) return EOF;
    for (int i = 0; i < MOST_CONVERSIONS; i++)
        to[i] = scan.items[i].staged ? (void *)&scan.items[i].staged : scan.items[i].target;
#define TARGETS to[0], to[1], to[2], to[3], to[4], to[5], to[6], to[7], to[8], to[9], to[10], to[11], to[12], to[13], to[14], to[15]
    int stored = text              ? sscanf(text, scan.format, TARGETS)
                 : stream == stdin ? scanf(scan.format, TARGETS)
                                   : fscanf(stream, scan.format, TARGETS);
    int result = stored;
    for (int i = 0; i < stored; i++) {
        char *staged = scan.items[i].staged;
        if (!staged) continue;
        if (i < result && strlen(staged) >= scan.items[i].size) result = i;
        if (i <= result && scan.items[i].size) strcpy(scan.items[i].target, i < result ? staged : "");
        free(staged);
    }
    return result;
}

PROVIDED int scanf_s(const char *format, ...) { FORWARD(format, scan_checked(stdin, NULL, format, arguments)); }
PROVIDED int fscanf_s(FILE *stream, const char *format, ...) { FORWARD(format, scan_checked(stream, NULL, format, arguments)); }
PROVIDED int sscanf_s(const char *text, const char *format, ...) { FORWARD(format, scan_checked(NULL, text, format, arguments)); }
PROVIDED int printf_s(const char *format, ...) { FORWARD(format, vprintf(format, arguments)); }
PROVIDED int fprintf_s(FILE *stream, const char *format, ...) { FORWARD(format, vfprintf(stream, format, arguments)); }

PROVIDED int vsprintf_s(char *to, size_t size, const char *format, va_list arguments) {
    int length = vsnprintf(to, size, format, arguments);
    require_room((size_t)length + 1, size, "sprintf_s");
    return length;
}

PROVIDED int sprintf_s(char *to, size_t size, const char *format, ...) { FORWARD(format, vsprintf_s(to, size, format, arguments)); }

PROVIDED int _snprintf_s(char *to, size_t size, size_t most, const char *format, ...) {
    FORWARD(format, vsnprintf(to, most < size ? most + 1 : size, format, arguments));
}

PROVIDED int strncpy_s(char *to, size_t size, const char *from, size_t most) {
    size_t length = strnlen(from, most == TRUNCATE ? size - 1 : most);
    require_room(length + 1, size, "strcpy_s");
    int result = most == TRUNCATE && from[length] ? STRUNCATE : 0;
    memmove(to, from, length);
    to[length] = '\0';
    return result;
}

PROVIDED int strncat_s(char *to, size_t size, const char *from, size_t most) {
    size_t used = strlen(to);
    require_room(used + 1, size, "strcat_s");
    return strncpy_s(to + used, size - used, from, most);
}

PROVIDED int strcpy_s(char *to, size_t size, const char *from) { return strncpy_s(to, size, from, strlen(from)); }
PROVIDED int strcat_s(char *to, size_t size, const char *from) { return strncat_s(to, size, from, strlen(from)); }
PROVIDED char *strtok_s(char *text, const char *separators, char **rest) { return strtok_r(text, separators, rest); }
PROVIDED size_t strnlen_s(const char *text, size_t most) { return text ? strnlen(text, most) : 0; }

PROVIDED int memmove_s(void *to, size_t size, const void *from, size_t count) {
    require_room(count, size, "memcpy_s");
    memmove(to, from, count);
    return 0;
}

PROVIDED int memcpy_s(void *to, size_t size, const void *from, size_t count) { return memmove_s(to, size, from, count); }

PROVIDED char *gets_s(char *line, size_t size) {
    size_t length = 0;
    int letter;
    while ((letter = getchar()) != EOF && letter != '\n') {
        require_room(length + 2, size, "gets_s");
        line[length++] = (char)letter;
    }
    if (letter == EOF && !length) return NULL;
    line[length] = '\0';
    return line;
}

PROVIDED char *gets(char *line) { return gets_s(line, (size_t)-1); }

PROVIDED int fopen_s(FILE **stream, const char *path, const char *mode) { return (*stream = fopen(path, mode)) ? 0 : errno; }

PROVIDED int freopen_s(FILE **stream, const char *path, const char *mode, FILE *old) {
    return (*stream = freopen(path, mode, old)) ? 0 : errno;
}

PROVIDED size_t fread_s(void *to, size_t size, size_t item_size, size_t items, FILE *stream) {
    return fread(to, item_size, item_size && items > size / item_size ? size / item_size : items, stream);
}

PROVIDED int ctime_s(char *to, size_t size, const time_t *time) { return strcpy_s(to, size, ctime(time)); }
PROVIDED int asctime_s(char *to, size_t size, const struct tm *time) { return strcpy_s(to, size, asctime(time)); }
PROVIDED int localtime_s(struct tm *to, const time_t *time) { return localtime_r(time, to) ? 0 : EINVAL; }
PROVIDED int gmtime_s(struct tm *to, const time_t *time) { return gmtime_r(time, to) ? 0 : EINVAL; }
PROVIDED int strerror_s(char *to, size_t size, int error) { return strncpy_s(to, size, strerror(error), TRUNCATE); }
