#include <stdio.h>
#include <stdlib.h>
#include <time.h>

int main(void) {
    int n, g, i = 0;
    srand(time(NULL));
    do n = rand() % 128; while (n < 1 || n > 99);
again:
    printf("Guess: ");
    scanf("%d", &g);
    i++;
    if (g > n) puts("Lower");
    if (g < n) puts("Higher");
    if (g != n && i < 7) goto again;
    if (g == n) printf("Right, with %d to spare\n", 7 - i);
    else printf("It was %d\n", n);
    return 0;
}
