#include <stdio.h>
#include <stdlib.h>
#include <time.h>

int main(void) {
    int place[10] = {0}, digits[3], found = 0;
    srand(time(NULL));
    while (found < 3) {
        int digit = rand() % 10;
        if (digit != 0 && !place[digit]) {
            digits[found] = digit;
            place[digit] = ++found;
        }
    }
    for (int turn = 1; turn <= 4; turn++) {
        char pitch[8];
        int s = 0, b = 0;
        printf("Pitch: ");
        scanf("%7s", pitch);
        for (int i = 0; i < 3; i++) {
            int at = place[pitch[i] - '0'];
            s += at == i + 1;
            b += at && at != i + 1;
        }
        printf("%d strikes, %d balls\n", s, b);
        if (s == 3) break;
    }
    printf("The digits were %d %d %d\n", digits[0], digits[1], digits[2]);
    return 0;
}
