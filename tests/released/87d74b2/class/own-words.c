#include <stdio.h>

int main(void)
{
    int score, count = 0, sum = 0;
    for (;;) {
        printf("Score (0 to stop): ");
        scanf("%d", &score);
        if (score == 0)
            break;
        count++;
        sum += score;
    }
    double mean = count > 0 ? (double)sum / count : 0;
    printf("Count: %d\nAverage: %.1f\nPassed: %s\n", count, mean, mean >= 60 ? "Yes" : "No");
    return 0;
}
