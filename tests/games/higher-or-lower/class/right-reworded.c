#include <stdio.h>
#include <stdlib.h>
#include <time.h>

int ask(void) {
    int number;
    printf("Your number? ");
    scanf("%d", &number);
    return number;
}

int main(void) {
    srand(time(NULL));
    int target = 100 - rand() % 100, tries, number = 0;
    for (tries = 1; tries <= 7 && (number = ask()) != target; tries++)
        printf("Go %s!\n", number > target ? "lower" : "higher");
    if (number == target) printf("Right! You have %d to spare.\n", 7 - tries);
    else printf("Sorry, it was %d.\n", target);
    return 0;
}
