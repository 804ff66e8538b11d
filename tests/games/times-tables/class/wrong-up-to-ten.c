#include <stdio.h>
#include <stdlib.h>
#include <time.h>

int main(void) {
    int factors[2][4], score = 0, answer;
    srand(time(NULL));
    for (int side = 0; side < 2; side++)
        for (int i = 0; i < 4; i++) factors[side][i] = rand() % 9 + 2;
    for (int i = 0; i < 4; i++) {
        int product = factors[0][i] * factors[1][i];
        printf("%d x %d = ", factors[0][i], factors[1][i]);
        scanf("%d", &answer);
        if (answer == product) puts("Well done");
        else printf("No, %d\n", product);
        score += answer == product;
    }
    printf("%d right\n", score);
    return 0;
}
