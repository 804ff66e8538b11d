#include <stdio.h>
#include <stdlib.h>
#include <time.h>

int deck[52], next;

int take(const char *name, int total) {
    int rank = deck[next++];
    printf("%s: card %d\n", name, rank);
    return total + (rank < 10 ? rank : 10);
}

int main(void) {
    int stand, p = 0, b = 0;
    srand(time(NULL));
    for (int i = 0; i < 52; i++) deck[i] = i / 4 + 1;
    for (int i = 51; i > 0; i--) {
        int j = rand() % (i + 1), kept = deck[i];
        deck[i] = deck[j];
        deck[j] = kept;
    }
    printf("Stand at: ");
    scanf("%d", &stand);
    while (p < stand) p = take("Player", p);
    if (p <= 21) while (b < 17) b = take("Bank", b);
    printf("Totals: %d and %d\n", p, b);
    puts(p > 21 ? "The bank wins" : b > 21 || p > b ? "The player wins" : p == b ? "Push" : "The bank wins");
    return 0;
}
