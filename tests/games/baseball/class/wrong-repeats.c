#include <stdio.h>
#include <stdlib.h>
#include <time.h>

int main(void) {
    int d[3], g, strikes = 0;
    srand(time(NULL));
    do {
        for (int i = 0; i < 3; i++) d[i] = rand() % 9 + 1;
    } while (d[0] == d[1] || d[1] == d[2]);
    for (int turn = 0; turn < 4 && strikes < 3; turn++) {
        printf("Pitch: ");
        scanf("%d", &g);
        int p[3] = {g / 100, g / 10 % 10, g % 10}, balls = strikes = 0;
        for (int i = 0; i < 3; i++)
            for (int j = 0; j < 3; j++)
                if (p[i] == d[j]) i == j ? strikes++ : balls++;
        printf("%d strikes, %d balls\n", strikes, balls);
    }
    printf("The digits were %d %d %d\n", d[0], d[1], d[2]);
    return 0;
}
