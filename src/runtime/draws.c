/* Linked into a program whose draws retake may choose. Without the file, every call is the C
 * library's own. Keep the layout in step with draws.rs. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define MOST_DRAWS 1024
#define TOP 0x7fffffffu
#define NEARLY_TOP (TOP - 0x10000u)
#define FRACTION 0xffffffffu
#define BY_ADDRESS 0x80000000u
#define STILL 1
#define OWN 2
#define UNSEEDED 1
#define RESEEDED 2

struct draw {
    uint32_t choice, range, site;
    int32_t low;
};

static struct sheet {
    uint32_t forced, seed, unforced, made, habits;
    struct draw draws[MOST_DRAWS];
} *sheet;

static int has_looked, is_seeded, was_top;
static long last_seed, last_value = -1;
static uint32_t made_at_seeding;

int retake_is_drawing(void) {
    if (!has_looked) {
        long file = syscall(SYS_openat, AT_FDCWD, ".retake-draws", O_RDWR);
        has_looked = 1;
        if (file < 0) return 0;
        sheet = (void *)syscall(SYS_mmap, 0L, sizeof *sheet, (long)(PROT_READ | PROT_WRITE), (long)MAP_SHARED, file, 0L);
        syscall(SYS_close, file);
    }
    return sheet != 0;
}

static uint32_t mixed(uint32_t value) {
    value = (value ^ value >> 16) * 0x45d9f3b;
    value = (value ^ value >> 16) * 0x45d9f3b;
    return value ^ value >> 16;
}

/* A range of 0 is unknown. Unless it is forced, a shuffle's draw names one of the `count` items that are
 * `unplaced`, or none where the sheet asks for that. */
uint32_t retake_draw(uint32_t range, uint32_t site, int32_t low, const uint32_t *unplaced, uint32_t count) {
    uint32_t index = sheet->made++, choice = mixed(mixed(sheet->seed) + index) >> 1;
    if (index < sheet->forced) choice = sheet->draws[index].choice;
    else if (count) choice = sheet->unforced == STILL ? 0 : unplaced[choice % count] + 1;
    was_top = choice == TOP;
    if (range && range != FRACTION) choice = was_top ? range - 1 : choice % range;
    /* A program that is wrong only at RAND_MAX itself is let be. */
    else if (choice > NEARLY_TOP) choice = NEARLY_TOP;
    if (index < MOST_DRAWS) sheet->draws[index] = (struct draw){choice, range, site, low};
    return choice;
}

static uint32_t draw_raw(uint32_t range, void *caller) {
    if (!is_seeded) sheet->habits |= UNSEEDED;
    return retake_draw(range, BY_ADDRESS | (uint32_t)(uintptr_t)caller, 0, 0, 0);
}

static void note_seed(long seed) {
    if (!retake_is_drawing()) return;
    if (is_seeded && seed == last_seed && sheet->made > made_at_seeding) sheet->habits |= RESEEDED;
    is_seeded = 1;
    last_seed = seed;
    made_at_seeding = sheet->made;
}

/* For an engine of C++ that is used by itself. */
long retake_draw_scaled(long largest, void *caller) {
    uint32_t choice = retake_draw(0, BY_ADDRESS | (uint32_t)(uintptr_t)caller, 0, 0, 0);
    return last_value = choice < 0x8000 ? choice : (long)((double)choice / (TOP + 1.0) * (double)largest);
}

/* Stands for `rand() % range`, and so learns the range of the draw that was just made. */
int retake_modulo(long range, unsigned long value, int line) {
    int rest = (int)(value % (unsigned long)(range < 0 ? -range : range));
    if (!sheet || last_value < 0 || range <= 0 || range >= TOP || sheet->made > MOST_DRAWS) return rest;
    if (was_top) rest = (int)range - 1;
    sheet->draws[sheet->made - 1] = (struct draw){(uint32_t)rest, (uint32_t)range, (uint32_t)line, 0};
    last_value = -1;
    return rest;
}

static void force_next(uint32_t choice) {
    if (sheet->made >= MOST_DRAWS) return;
    sheet->draws[sheet->made].choice = choice;
    sheet->forced = sheet->made + 1;
}

#define CONTROL(type, name, scale, value)                                                          \
    type __real_##name(void) __attribute__((weak));                                                \
    type __wrap_##name(void) {                                                                     \
        if (!retake_is_drawing()) return __real_##name();                                          \
        if (sheet->unforced == OWN) force_next((uint32_t)(__real_##name() * (scale)));             \
        void *caller = __builtin_return_address(0);                                                \
        return value;                                                                              \
    }

static long within_15_bits(uint32_t choice) { return choice < 0x8000 ? choice : choice >> 16; }

CONTROL(int, rand, 1, (int)(last_value = draw_raw(0, caller)))
CONTROL(long, random, 1, last_value = draw_raw(0, caller))
CONTROL(long, lrand48, 1, last_value = draw_raw(0, caller))
CONTROL(double, drand48, TOP + 1.0, draw_raw(FRACTION, caller) / (TOP + 1.0))
CONTROL(int, retake_msvc_rand, 1, (int)(last_value = within_15_bits(draw_raw(0, caller))))

#define WATCH_SEED(name, type)                                                                     \
    void __real_##name(type) __attribute__((weak));                                                \
    void __wrap_##name(type seed) {                                                                \
        note_seed(seed);                                                                           \
        __real_##name(seed);                                                                       \
    }

WATCH_SEED(srand, unsigned)
WATCH_SEED(srandom, unsigned)
WATCH_SEED(srand48, long)
WATCH_SEED(retake_msvc_srand, unsigned)
