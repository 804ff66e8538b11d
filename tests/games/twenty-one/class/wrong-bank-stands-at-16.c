#include <stdio.h>
#include <stdlib.h>
#include <time.h>

int main(void) {
    int cards[52], totals[2] = {0, 0}, goals[2] = {0, 16}, top = 0;
    srand(time(NULL));
    for (int i = 0; i < 52; i++) cards[i] = i % 13 + 1;
    for (int i = 0; i < 52; i++) {
        int other = rand() % 52, kept = cards[i];
        cards[i] = cards[other];
        cards[other] = kept;
    }
    printf("Stand at: ");
    scanf("%d", &goals[0]);
    for (int side = 0; side < 2 && totals[0] <= 21; side++)
        for (; totals[side] < goals[side]; top++) {
            printf("%s: card %d\n", side ? "Bank" : "Player", cards[top]);
            totals[side] += cards[top] > 10 ? 10 : cards[top];
        }
    printf("Totals: %d and %d\n", totals[0], totals[1]);
    for (int side = 0; side < 2; side++) if (totals[side] > 21) totals[side] = -1;
    puts(totals[0] == totals[1] ? "Push" : totals[0] > totals[1] ? "The player wins" : "The bank wins");
    return 0;
}
