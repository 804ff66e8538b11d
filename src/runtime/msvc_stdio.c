/* Standard functions that behave differently on Windows. The compiler renames calls to reach these. */
#include "msvc.h"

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

/* Visual Studio's strcmp gives only -1, 0 and 1. */
int retake_msvc_sign(int order) { return (order > 0) - (order < 0); }
