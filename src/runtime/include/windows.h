/* The part of windows.h that console programs use. */
#pragma once
/* The real header brings these in, and programs rely on it. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

typedef int BOOL, INT, LONG;
typedef char CHAR, TCHAR, *LPSTR;
typedef const char *LPCSTR;
typedef unsigned char BYTE, boolean;
typedef short SHORT;
typedef unsigned short WORD;
typedef unsigned DWORD, UINT, *LPDWORD;
typedef long long LONGLONG;
typedef unsigned long long ULONGLONG;
typedef void VOID, *HANDLE, *HWND, *LPVOID;
typedef struct _COORD { SHORT X, Y; } COORD;
typedef struct _SMALL_RECT { SHORT Left, Top, Right, Bottom; } SMALL_RECT;
typedef struct _CONSOLE_CURSOR_INFO { DWORD dwSize; BOOL bVisible; } CONSOLE_CURSOR_INFO;
typedef struct _CONSOLE_SCREEN_BUFFER_INFO {
    COORD dwSize, dwCursorPosition;
    WORD wAttributes;
    SMALL_RECT srWindow;
    COORD dwMaximumWindowSize;
} CONSOLE_SCREEN_BUFFER_INFO;

#define TRUE 1
#define FALSE 0
#define WINAPI
#define TEXT(text) text
#define MAX_PATH 260
#define CP_UTF8 65001
#define INVALID_HANDLE_VALUE ((HANDLE)-1)
#define STD_INPUT_HANDLE ((DWORD)-10)
#define STD_OUTPUT_HANDLE ((DWORD)-11)
#define STD_ERROR_HANDLE ((DWORD)-12)
#define ENABLE_VIRTUAL_TERMINAL_PROCESSING 4
#define FOREGROUND_BLUE 0x01
#define FOREGROUND_GREEN 0x02
#define FOREGROUND_RED 0x04
#define FOREGROUND_INTENSITY 0x08
#define BACKGROUND_BLUE 0x10
#define BACKGROUND_GREEN 0x20
#define BACKGROUND_RED 0x40
#define BACKGROUND_INTENSITY 0x80
#define VK_RETURN 0x0d
#define VK_ESCAPE 0x1b
#define VK_SPACE 0x20
#define VK_LEFT 0x25
#define VK_UP 0x26
#define VK_RIGHT 0x27
#define VK_DOWN 0x28
#define ZeroMemory(block, size) memset(block, 0, size)
#ifndef __cplusplus
#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) > (b) ? (a) : (b))
#else
extern "C" {
#endif

void Sleep(DWORD milliseconds);
DWORD GetTickCount(void);
ULONGLONG GetTickCount64(void);
BOOL SetConsoleTextAttribute(HANDLE console, WORD attributes);
BOOL SetConsoleCursorPosition(HANDLE console, COORD position);
BOOL GetConsoleScreenBufferInfo(HANDLE console, CONSOLE_SCREEN_BUFFER_INFO *info);

#ifdef __cplusplus
}
#endif

/* These change nothing that a recording holds, so they only report success. */
static inline BOOL retake_msvc_succeed(int unused, ...) { return TRUE + 0 * unused; }
static inline HANDLE GetStdHandle(DWORD which) { return (HANDLE)(size_t)which; }
static inline HWND GetConsoleWindow(void) { return GetStdHandle(STD_OUTPUT_HANDLE); }
static inline SHORT GetAsyncKeyState(int key) { return (SHORT)(0 * key); }
static inline BOOL GetConsoleMode(HANDLE console, DWORD *mode) { return *mode = 0, console != NULL; }
static inline BOOL GetConsoleCursorInfo(HANDLE console, CONSOLE_CURSOR_INFO *info) {
    return info->dwSize = 25, info->bVisible = TRUE, console != NULL;
}
#define RETAKE_SUCCEED(...) retake_msvc_succeed(0, __VA_ARGS__)
#define Beep RETAKE_SUCCEED
#define FillConsoleOutputAttribute RETAKE_SUCCEED
#define FillConsoleOutputCharacter RETAKE_SUCCEED
#define FillConsoleOutputCharacterA RETAKE_SUCCEED
#define FlushConsoleInputBuffer RETAKE_SUCCEED
#define SetConsoleCP RETAKE_SUCCEED
#define SetConsoleCursorInfo RETAKE_SUCCEED
#define SetConsoleMode RETAKE_SUCCEED
#define SetConsoleOutputCP RETAKE_SUCCEED
#define SetConsoleScreenBufferSize RETAKE_SUCCEED
#define SetConsoleTitle RETAKE_SUCCEED
#define SetConsoleTitleA RETAKE_SUCCEED
#define SetConsoleTitleW RETAKE_SUCCEED
#define SetConsoleWindowInfo RETAKE_SUCCEED
