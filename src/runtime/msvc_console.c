/* conio.h and the console calls of windows.h, on a terminal that is typed into a line at a time. */
#include "msvc.h"
#include "include/windows.h"

/* Enough that a loop which drains the keyboard sees none, and one that awaits a key gets one. */
#define POLLS_BEFORE_KEY 20

static int polls;
static int is_line_open;

/* Defined only in a program whose source looks for the Enter key. */
extern int retake_msvc_reads_enter __attribute__((weak));

/* Each letter of a typed line is one key. Its end is Enter if the line is empty or the program looks for that. */
static int read_key(void) {
    polls = 0;
    /* getch goes past stdio, so a line end that scanf left behind is not its to take. */
    const char *next = stdin->_IO_read_ptr;
    int has_leftover = !is_line_open && next > stdin->_IO_read_base && next < stdin->_IO_read_end &&
                       *next == '\n' && next[-1] != '\n';
    if (has_leftover) getchar();
    int key = getchar();
    is_line_open = 0;
    if (key != '\n' && key != EOF) {
        int following = getchar();
        is_line_open = (following != '\n' || &retake_msvc_reads_enter) && following != EOF;
        if (is_line_open) ungetc(following, stdin);
    }
    return key == '\n' ? '\r' : key;
}

/* Stands in for a read whose only purpose is to hold the window open. */
int retake_msvc_pause(void) {
    polls = 0;
    return '\r';
}

/* Typed lines are already shown in the recording, so getche has nothing to echo. */
PROVIDED int getch(void) { return read_key(); }
PROVIDED int _getch(void) { return read_key(); }
PROVIDED int getche(void) { return read_key(); }
PROVIDED int _getche(void) { return read_key(); }
PROVIDED int _kbhit(void) { return is_line_open || ++polls > POLLS_BEFORE_KEY; }
PROVIDED int kbhit(void) { return _kbhit(); }
PROVIDED int _putch(int letter) { return putchar(letter); }
PROVIDED int putch(int letter) { return putchar(letter); }
PROVIDED int _cputs(const char *text) { return fputs(text, stdout) < 0; }
PROVIDED int _cprintf(const char *format, ...) { FORWARD(format, vprintf(format, arguments)); }

PROVIDED void Sleep(DWORD milliseconds) {
    nanosleep(&(struct timespec){milliseconds / 1000, milliseconds % 1000 * 1000000L}, NULL);
}

PROVIDED void _sleep(DWORD milliseconds) { Sleep(milliseconds); }

PROVIDED ULONGLONG GetTickCount64(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (ULONGLONG)now.tv_sec * 1000 + (ULONGLONG)now.tv_nsec / 1000000;
}

PROVIDED DWORD GetTickCount(void) { return (DWORD)GetTickCount64(); }

static COORD cursor;
static WORD colours = 7;

/* Windows orders its colour bits blue, green, red; terminals the other way round. */
static int terminal_colour(int bits) { return (bits & 1) << 2 | (bits & 2) | (bits & 4) >> 2; }

PROVIDED BOOL SetConsoleTextAttribute(HANDLE console, WORD attributes) {
    (void)console;
    colours = attributes;
    printf("\033[%d;%dm", (attributes & FOREGROUND_INTENSITY ? 90 : 30) + terminal_colour(attributes),
           attributes & 0xf0 ? 40 + terminal_colour(attributes >> 4) : 49);
    return TRUE;
}

PROVIDED BOOL SetConsoleCursorPosition(HANDLE console, COORD position) {
    (void)console;
    cursor = position;
    printf("\033[%d;%dH", position.Y + 1, position.X + 1);
    return TRUE;
}

PROVIDED BOOL GetConsoleScreenBufferInfo(HANDLE console, CONSOLE_SCREEN_BUFFER_INFO *info) {
    (void)console;
    *info = (CONSOLE_SCREEN_BUFFER_INFO){{120, 30}, cursor, colours, {0, 0, 119, 29}, {120, 30}};
    return TRUE;
}
