import random


def play(target):
    for attempt in range(7):
        guess = int(input("Guess: "))
        if guess == target:
            return attempt + 1
        print("Too low." if guess < target else "Too high.")
    return 0


target = int(random.random() * 100) + 1
tries = play(target)
print(f"You win after {tries} tries." if tries else f"You lose. It was {target}.")
