#include <stdio.h>
#include <stdlib.h>
#include <time.h>

int main(void) {
    int points = 0, reply;
    srandom(time(NULL));
    for (int round = 1; round <= 4; round++) {
        int pair = random() % 64, a = 2 + pair / 8, b = 2 + pair % 8;
        printf("What is %d x %d? ", a, b);
        scanf("%d", &reply);
        if (reply != a * b) printf("No, it is %d.\n", a * b);
        else points++, printf("Well done!\n");
    }
    printf("You got %d right.\n", points);
    return 0;
}
