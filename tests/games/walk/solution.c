#include <stdio.h>
#include <stdlib.h>
#include <time.h>

int main(void) {
    int steps, place = 0, furthest = 0;
    srand(time(NULL));
    printf("Steps: ");
    scanf("%d", &steps);
    for (int step = 1; step <= steps; step++) {
        place += rand() % 2 ? 1 : -1;
        if (abs(place) > furthest) furthest = abs(place);
        printf("Step %d: at %d\n", step, place);
    }
    printf("Furthest: %d\n", furthest);
    if (place == 0) printf("Back home\n");
    return 0;
}
