/* Shared by the implementation of Visual Studio's C library. */
#pragma once
#define _GNU_SOURCE
#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* Weak, so that a student's own function of the same name wins. */
#define PROVIDED __attribute__((weak))

/* Forwards the arguments after `last` as `arguments`, and returns what `call` gives. */
#define FORWARD(last, call)                                                                        \
    va_list arguments;                                                                             \
    va_start(arguments, last);                                                                     \
    int result = call;                                                                             \
    va_end(arguments);                                                                             \
    return result
