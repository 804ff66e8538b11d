#include <stdio.h>
#include <stdlib.h>
#include <time.h>

int main(void)
{
    srand(time(NULL));
    int secret = rand() % 100 + 1, guess, guesses = 0;
    do {
        printf("Your guess: ");
        scanf("%d", &guess);
        guesses++;
        if (guess != secret)
            puts(guess < secret ? "Higher" : "Lower");
    } while (guess != secret);
    printf("Correct, in %d guesses\n", guesses);
    return 0;
}
