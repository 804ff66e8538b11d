#include <stdio.h>
#include <stdlib.h>
#include <time.h>

int main(void) {
    int secret, guess, left = 7;
    srand(time(NULL));
    secret = rand() % 101;
    while (left-- > 0) {
        printf("Guess: ");
        scanf("%d", &guess);
        if (guess == secret) {
            printf("Right, with %d to spare\n", left);
            return 0;
        }
        printf(guess < secret ? "Higher\n" : "Lower\n");
    }
    printf("It was %d\n", secret);
    return 0;
}
