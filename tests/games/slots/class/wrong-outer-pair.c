#include <stdio.h>
#include <stdlib.h>
#include <time.h>

int main(void) {
    const char *names[] = {"cherry", "lemon", "plum", "bell", "bar", "seven"};
    int spins, purse = 10;
    srand(time(NULL));
    printf("Spins: ");
    scanf("%d", &spins);
    while (spins-- > 0) {
        int a = rand() % 6, b = rand() % 6, c = rand() % 6;
        printf("%s %s %s\n", names[a], names[b], names[c]);
        purse--;
        if (a == b && b == c) {
            printf(a == 5 ? "Jackpot\n" : "Three alike\n");
            purse += a == 5 ? 100 : 10;
        } else if (a == b || b == c) {
            printf("A pair\n");
            purse += 2;
        }
    }
    printf("Purse: %d\n", purse);
    return 0;
}
