/* Ordinary library calls that would reach outside the program's folder, done inside it instead. */
#include "pin.h"
#include <errno.h>
#include <fcntl.h>
#include <semaphore.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <utime.h>

#define MOST_NAMES 256
#define LONGEST_NAME 63
#define PINNED_PROCESSORS 2

/* As long as "/tmp/", so that a template can be changed in place. */
static char *in_own_folder(char *path) {
    return strncmp(path, "/tmp/", 5) ? path : memcpy(path, "././/", 5);
}

int mkstemp(char *template) { return REAL(mkstemp)(in_own_folder(template)); }
int mkstemp64(char *template) { return mkstemp(template); }
char *mkdtemp(char *template) { return REAL(mkdtemp)(in_own_folder(template)); }

char *tmpnam(char name[L_tmpnam]) {
    static char own_name[L_tmpnam];
    static unsigned short made;
    if (!name) name = own_name;
    snprintf(name, L_tmpnam, "./temporary%u", made++);
    return name;
}

static int nameless_file(void) {
    char name[] = "temporaryXXXXXX";
    int file = mkstemp(name);
    if (file >= 0) unlink(name);
    return file;
}

FILE *tmpfile(void) { return fdopen(nameless_file(), "w+b"); }
FILE *tmpfile64(void) { return tmpfile(); }

int truncate(const char *path, off_t length) {
    int file = open(path, O_WRONLY);
    if (file < 0) return -1;
    int result = ftruncate(file, length);
    close(file);
    return result;
}
int truncate64(const char *path, off64_t length) { return truncate(path, length); }

/* Times cannot be set. Copying a file sets them, and touching one must learn whether it exists. */
int utimensat(int folder, const char *path, const struct timespec times[2], int flags) {
    (void)times, (void)flags;
    return faccessat(folder, path, F_OK, 0);
}
int utimes(const char *path, const struct timeval times[2]) { return (void)times, access(path, F_OK); }
int utime(const char *path, const struct utimbuf *times) { return (void)times, access(path, F_OK); }
int futimens(int file, const struct timespec times[2]) { return (void)file, (void)times, 0; }
int futimes(int file, const struct timeval times[2]) { return (void)file, (void)times, 0; }

/* Named semaphores and shared memory live in /dev/shm. These reach only the program's own forks. */
struct named {
    char name[LONGEST_NAME + 1];
    sem_t *semaphore;
    int file;
};
static struct named semaphores[MOST_NAMES], memories[MOST_NAMES];

/* The empty name finds a free entry. */
static struct named *find(struct named *table, const char *name) {
    for (int i = 0; i < MOST_NAMES; i++)
        if (!strncmp(table[i].name, name, LONGEST_NAME)) return &table[i];
    return NULL;
}

/* The entry of a name, or a free one if it is to be made; NULL with errno set if neither. */
static struct named *entry_to_open(struct named *table, const char *name, int flags) {
    struct named *entry = find(table, name);
    if (entry && (flags & O_CREAT) && (flags & O_EXCL)) return errno = EEXIST, NULL;
    if (entry) return entry;
    if (!(flags & O_CREAT)) return errno = ENOENT, NULL;
    return errno = ENFILE, find(table, "");
}

static int forget(struct named *table, const char *name) {
    struct named *entry = find(table, name);
    if (!entry) return errno = ENOENT, -1;
    entry->name[0] = '\0';
    return 0;
}

sem_t *sem_open(const char *name, int flags, ...) {
    struct named *entry = entry_to_open(semaphores, name, flags);
    if (!entry) return SEM_FAILED;
    if (entry->name[0]) return entry->semaphore;
    va_list rest;
    va_start(rest, flags);
    (void)va_arg(rest, mode_t);
    unsigned value = va_arg(rest, unsigned);
    va_end(rest);
    sem_t *semaphore = mmap(NULL, sizeof *semaphore, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (semaphore == MAP_FAILED || sem_init(semaphore, 1, value)) return SEM_FAILED;
    snprintf(entry->name, sizeof entry->name, "%s", name);
    return entry->semaphore = semaphore;
}

int sem_close(sem_t *semaphore) { return (void)semaphore, 0; }
int sem_unlink(const char *name) { return forget(semaphores, name); }

int shm_open(const char *name, int flags, mode_t mode) {
    (void)mode;
    struct named *entry = entry_to_open(memories, name, flags);
    if (!entry || (!entry->name[0] && (entry->file = nameless_file()) < 0)) return -1;
    snprintf(entry->name, sizeof entry->name, "%s", name);
    return dup(entry->file);
}

int shm_unlink(const char *name) { return forget(memories, name); }

/* A pool with a worker for each processor must not pass the limit on processes on a large machine. */
long sysconf(int name) {
    extern long __sysconf(int);
    return name == _SC_NPROCESSORS_ONLN ? PINNED_PROCESSORS : __sysconf(name);
}
