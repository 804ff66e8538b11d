#include <stdio.h>
#include <stdlib.h>
#include <time.h>

int main(void) {
    char field[4][5] = {"....", "....", "....", "...."};
    int count, r, c;
    srand(time(NULL));
    printf("Mines: ");
    scanf("%d", &count);
    for (int laid = 0; laid < count; laid++) {
        do {
            c = rand() % 4;
            r = rand() % 3;
        } while (field[r][c] == '*');
        field[r][c] = '*';
    }
    printf("Row and column: ");
    scanf("%d %d", &r, &c);
    puts(field[r][c] == '*' ? "Boom" : "Safe");
    for (r = 0; r < 4; r++) puts(field[r]);
    return 0;
}
