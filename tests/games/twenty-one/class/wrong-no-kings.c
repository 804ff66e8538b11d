#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static int dealt[52];

static int card(const char *who) {
    int index;
    do index = rand() % 52; while (dealt[index]);
    dealt[index] = 1;
    int rank = index % 12 + 1;
    printf("%s: card %d\n", who, rank);
    return rank > 10 ? 10 : rank;
}

int main(void) {
    int limit, mine = 0, bank = 0;
    srand(time(NULL));
    printf("Stand at: ");
    scanf("%d", &limit);
    while (mine < limit) mine += card("Player");
    while (mine <= 21 && bank < 17) bank += card("Bank");
    printf("Totals: %d and %d\n", mine, bank);
    if (mine > 21 || (bank <= 21 && bank > mine)) printf("The bank wins\n");
    else if (bank == mine) printf("Push\n");
    else printf("The player wins\n");
    return 0;
}
