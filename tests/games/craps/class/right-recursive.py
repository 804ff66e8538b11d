import random


def throw():
    a, b = random.choice(range(1, 7)), random.randrange(6) + 1
    print(f"You roll {a} and {b}")
    return a + b


def chase(point):
    total = throw()
    return total == point or (total != 7 and chase(point))


stake = input("Stake: ")
first = throw()
if first in (2, 3, 7, 11, 12):
    won = first in (7, 11)
else:
    print("The point is", first)
    won = chase(first)
print("You win" if won else "You lose", stake)
