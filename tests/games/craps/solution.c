#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static int roll(void) {
    int a = rand() % 6 + 1, b = rand() % 6 + 1;
    printf("You roll %d and %d\n", a, b);
    return a + b;
}

int main(void) {
    int stake;
    srand(time(NULL));
    printf("Stake: ");
    scanf("%d", &stake);
    int point = roll(), won = point == 7 || point == 11;
    if (!won && point != 2 && point != 3 && point != 12) {
        printf("The point is %d\n", point);
        int sum;
        do sum = roll(); while (sum != point && sum != 7);
        won = sum == point;
    }
    printf(won ? "You win %d\n" : "You lose %d\n", stake);
    return 0;
}
