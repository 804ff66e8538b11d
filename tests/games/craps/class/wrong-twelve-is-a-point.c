#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum state { FIRST, POINT, WON, LOST };

int main(void) {
    enum state now = FIRST;
    int stake, point = 0, dice[2];
    srand((unsigned)time(0));
    printf("Stake: ");
    scanf("%d", &stake);
    while (now == FIRST || now == POINT) {
        for (int i = 1; i >= 0; i--) dice[i] = 1 + (int)(6.0 * rand() / (RAND_MAX + 1.0));
        int sum = dice[0] + dice[1];
        printf("You roll %d and %d\n", dice[0], dice[1]);
        if (now == POINT) {
            if (sum == point) now = WON;
            else if (sum == 7) now = LOST;
            continue;
        }
        switch (sum) {
        case 7: case 11: now = WON; break;
        case 2: case 3: now = LOST; break;
        default: point = sum; now = POINT; printf("The point is %d\n", point);
        }
    }
    printf("You %s %d\n", now == WON ? "win" : "lose", stake);
    return 0;
}
