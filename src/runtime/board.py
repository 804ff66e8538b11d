# Woven into a program, to choose among its edits as it runs. Keep in step with diagnose/board.rs.
def retake_board_open() -> memoryview:
    import mmap
    import os

    file = os.open(".retake-board", os.O_RDWR)
    words = memoryview(mmap.mmap(file, 0)).cast("i")
    os.close(file)
    return words


retake_board = retake_board_open()


def retake_board_is(slot: int) -> int:
    return retake_board[2 + 2 * slot]


def retake_board_at(slot: int) -> int:
    if retake_board[0] == 0:
        import os

        os._exit(1)
    retake_board[0] -= 1
    retake_board[1] = slot
    retake_board[3 + 2 * slot] += 1
    return retake_board[2 + 2 * slot]
