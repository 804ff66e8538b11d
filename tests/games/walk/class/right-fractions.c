#include <stdio.h>
#include <stdlib.h>
#include <time.h>

int main(void) {
    int n, x = 0, low = 0, high = 0;
    srand48(time(NULL));
    printf("Steps: ");
    scanf("%d", &n);
    for (int i = 0; i < n; i++) {
        if (drand48() < 0.5) x++;
        else x--;
        if (x < low) low = x;
        if (x > high) high = x;
        printf("Step %d: at %d\n", i + 1, x);
    }
    printf("Furthest: %d\n", high > -low ? high : -low);
    if (!x) puts("Back home");
    return 0;
}
