#include <stdio.h>
#include <stdlib.h>
#include <time.h>

int main(void) {
    int mine[16] = {0}, wanted, row, column;
    srand(time(NULL));
    printf("Mines: ");
    scanf("%d", &wanted);
    while (wanted > 0) {
        int cell = rand() % 16;
        wanted -= !mine[cell];
        mine[cell] = 1;
    }
    printf("Row and column: ");
    scanf("%d %d", &row, &column);
    printf(mine[row * 4 + column] ? "Boom\n" : "Safe\n");
    for (int cell = 0; cell < 16; cell++) printf(cell % 4 == 3 ? "%c\n" : "%c", mine[cell] ? '*' : '.');
    return 0;
}
