/* Standard functions that behave differently on Windows. The compiler renames calls to reach these. */
#include "msvc.h"
#include <dirent.h>
#include <limits.h>

/* On a console, buffered input is the rest of the typed line. */
static void drop_rest_of_line(void) {
    int is_mid_line = stdin->_IO_read_ptr > stdin->_IO_read_base && stdin->_IO_read_ptr[-1] != '\n';
    while (is_mid_line && stdin->_IO_read_ptr < stdin->_IO_read_end) is_mid_line = getchar() != '\n';
}

int retake_msvc_fflush(FILE *stream) {
    if (stream != stdin) return fflush(stream);
    drop_rest_of_line();
    return 0;
}

void retake_msvc_rewind(FILE *stream) {
    if (stream == stdin) drop_rest_of_line();
    else rewind(stream);
}

/* No shell is started: `cls` clears the screen, and `pause`, `color` and the rest do nothing. */
int retake_msvc_system(const char *command) {
    if (!command) return 1;
    if (strcasestr(command, "cls") || strcasestr(command, "clear")) fputs("\033[2J\033[H", stdout);
    return 0;
}

/* Windows finds a file whatever its letter case. */
static void match_case(char *name) {
    DIR *folder = opendir(".");
    if (!folder) return;
    for (struct dirent *entry; (entry = readdir(folder));)
        if (!strcasecmp(entry->d_name, name)) strcpy(name, entry->d_name);
    closedir(folder);
}

/* Text mode on Windows reads CRLF as LF. */
static FILE *without_carriage_returns(FILE *file) {
    int letter, has_returns = 0;
    while (!has_returns && (letter = getc(file)) != EOF && letter != '\n') has_returns = letter == '\r';
    long size = has_returns && !fseek(file, 0, SEEK_END) ? ftell(file) : 0;
    rewind(file);
    FILE *copy = size > 0 ? fmemopen(NULL, (size_t)size + 1, "w+") : NULL;
    if (!copy) return file;
    while ((letter = getc(file)) != EOF) {
        if (letter == '\r' && ungetc(getc(file), file) == '\n') continue;
        putc(letter, copy);
    }
    fclose(file);
    rewind(copy);
    return copy;
}

FILE *retake_msvc_fopen(const char *path, const char *mode) {
    char name[PATH_MAX];
    if (strlen(path) >= sizeof name || !strncmp(path, "/dev/", 5)) return fopen(path, mode);
    strcpy(name, path);
    for (char *slash = name; (slash = strchr(slash, '\\'));) *slash = '/';
    FILE *file = fopen(name, mode);
    if (!file && errno == ENOENT) {
        match_case(strncmp(name, "./", 2) ? name : name + 2);
        file = fopen(name, mode);
    }
    return file && mode[0] == 'r' && !strpbrk(mode, "b+") ? without_carriage_returns(file) : file;
}
