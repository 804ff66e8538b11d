/* Woven into a program, to choose among its edits as it runs. Keep in step with diagnose/board.rs. */
#include <sys/syscall.h>
/* Under a name of our own, since the program may have declared anything else. */
long retake_board_call(long, ...) __asm__("syscall");
static volatile int *retake_board;

static int retake_board_is(int slot) { return retake_board[2 + 2 * slot]; }

static int retake_board_at(int slot) {
    if (!retake_board) {
        long file = retake_board_call(SYS_openat, -100L, ".retake-board", 2L);
        retake_board = (int *)retake_board_call(SYS_mmap, 0L, 1L << 20, 3L, 1L, file, 0L);
        retake_board_call(SYS_close, file);
    }
    if (retake_board[0] == 0) retake_board_call(SYS_exit_group, 1L);
    retake_board[0] = retake_board[0] - 1;
    retake_board[1] = slot;
    retake_board[3 + 2 * slot] = retake_board[3 + 2 * slot] + 1;
    return retake_board_is(slot);
}
