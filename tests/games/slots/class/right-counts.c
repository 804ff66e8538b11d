#include <stdio.h>
#include <stdlib.h>
#include <time.h>

int main(void) {
    const char *faces[] = {"seven", "bar", "bell", "plum", "lemon", "cherry"};
    int spins, money = 10;
    srand(time(NULL));
    printf("Spins: ");
    scanf("%d", &spins);
    for (int spin = 0; spin < spins; spin++) {
        int count[6] = {0}, most = 0;
        for (int reel = 0; reel < 3; reel++) {
            int drawn = rand();
            int face = drawn % 6;
            printf(reel < 2 ? "%s " : "%s\n", faces[face]);
            if (++count[face] > most) most = count[face];
        }
        money -= 1;
        if (count[0] == 3) { puts("Jackpot"); money += 100; }
        else if (most == 3) { puts("Three alike"); money += 10; }
        else if (most == 2) { puts("A pair"); money += 2; }
    }
    printf("Purse: %d\n", money);
    return 0;
}
