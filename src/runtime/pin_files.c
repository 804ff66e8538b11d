/* Opening a file: the random devices are pinned, and names and line ends are read as on Windows. */
#include "pin.h"
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static int is_as_on_windows(const char *path) { return path && *path && *path != '/' && setting("RETAKE_WINDOWS"); }

static int is_there(const char *path) { return !syscall(SYS_faccessat, AT_FDCWD, path, F_OK); }

/* Respells `name`, the end of `path`, as its folder has it. */
static void match_case(char *path, char *name) {
    char first = *name;
    *name = '\0';
    DIR *folder = REAL(opendir)(name == path ? "." : path);
    *name = first;
    if (!folder) return;
    for (struct dirent *entry; (entry = readdir(folder));)
        if (!strcasecmp(entry->d_name, name)) memcpy(name, entry->d_name, strlen(name));
    closedir(folder);
}

/* Windows finds a file whatever its letter case, and takes either slash. */
static const char *found(const char *path, char spelt[NAME_MAX + 1]) {
    int error = errno;
    if (!is_as_on_windows(path) || strlen(path) > NAME_MAX || is_there(path)) return errno = error, path;
    strcpy(spelt, path);
    for (char *name = spelt, *end; *name; name = end + 1) {
        end = name + strcspn(name, "/\\");
        int is_last = !*end;
        *end = '\0';
        if (*name && !is_there(spelt)) match_case(spelt, name);
        if (is_last) break;
        *end = '/';
    }
    return errno = error, spelt;
}

/* Copies a file without the CR of each CRLF, perhaps onto itself. Gives the new size. */
static off_t copy_without_returns(int from, int to) {
    char block[512];
    off_t taken = 0, given = 0;
    for (ssize_t size; (size = pread(from, block, sizeof block, taken)) > 0;) {
        ssize_t kept = 0, usable = size - (size == sizeof block && block[size - 1] == '\r');
        for (ssize_t at = 0; at < usable; at++)
            if (block[at] != '\r' || at + 1 == size || block[at + 1] != '\n') block[kept++] = block[at];
        if (pwrite(to, block, (size_t)kept, given) != kept) return -1;
        taken += usable;
        given += kept;
    }
    return given;
}

static int nameless_file(void) {
    static const char name[] = ".retake-text";
    int file = (int)syscall(SYS_openat, AT_FDCWD, name, O_RDWR | O_CREAT | O_EXCL, 0600);
    if (file >= 0) syscall(SYS_unlinkat, AT_FDCWD, name, 0);
    return file;
}

/* Text mode on Windows reads CRLF as LF. C++'s streams read the descriptor, so that is what is changed. */
static FILE *in_text_mode(FILE *file, const char *path, const char *mode) {
    char start[512];
    int is_updated = file && strchr(mode, '+') != NULL;
    if (!file || !is_as_on_windows(path) || strchr(mode, 'b') || (*mode != 'r' && !is_updated)) return file;
    int error = errno, descriptor = fileno(file);
    ssize_t size = pread(descriptor, start, sizeof start, 0);
    if (size > 0 && memmem(start, (size_t)size, "\r\n", 2) && !memchr(start, 0, (size_t)size)) {
        int copy = is_updated ? (int)syscall(SYS_openat, AT_FDCWD, path, O_WRONLY) : nameless_file();
        off_t new_size = copy < 0 ? -1 : copy_without_returns(descriptor, copy);
        if (new_size >= 0 && !ftruncate(copy, new_size) && !is_updated) dup2(copy, descriptor);
        if (copy >= 0) close(copy);
    }
    return errno = error, file;
}

#define PIN_OPEN(open, checked_open, fopen, freopen)                                               \
    int open(const char *path, int flags, ...) {                                                   \
        char spelt[NAME_MAX + 1];                                                                  \
        va_list rest;                                                                              \
        va_start(rest, flags);                                                                     \
        int mode = va_arg(rest, int);                                                              \
        va_end(rest);                                                                              \
        leave_fork_if_in_proc(path);                                                               \
        if (is_random_device(path)) return open_random_device();                                   \
        return (int)syscall(SYS_openat, AT_FDCWD, found(path, spelt), flags, mode);                \
    }                                                                                              \
    int checked_open(const char *path, int flags) { return open(path, flags); }                    \
    FILE *fopen(const char *path, const char *mode) {                                              \
        char spelt[NAME_MAX + 1];                                                                  \
        if (path && fork_before_script(path)) {                                                    \
            begin_run();                                                                           \
            run_python_script();                                                                   \
        }                                                                                          \
        leave_fork_if_in_proc(path);                                                               \
        if (is_random_device(path)) return fdopen(open_random_device(), "r");                      \
        path = found(path, spelt);                                                                 \
        return in_text_mode(REAL(fopen)(path, mode), path, mode);                                  \
    }                                                                                              \
    FILE *freopen(const char *path, const char *mode, FILE *stream) {                              \
        char spelt[NAME_MAX + 1];                                                                  \
        leave_fork_if_in_proc(path);                                                               \
        path = found(path, spelt);                                                                 \
        return in_text_mode(REAL(freopen)(path, mode, stream), path, mode);                        \
    }

PIN_OPEN(open, __open_2, fopen, freopen)
PIN_OPEN(open64, __open64_2, fopen64, freopen64)

DIR *opendir(const char *path) {
    leave_fork_if_in_proc(path);
    return REAL(opendir)(path);
}
