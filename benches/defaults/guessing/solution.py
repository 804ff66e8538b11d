import random

secret = random.randint(1, 100)
for tries in range(1, 8):
    guess = int(input("Your guess: "))
    if guess == secret:
        print(f"You win after {tries} tries.")
        break
    print("Too high." if guess > secret else "Too low.")
else:
    print(f"You lose. It was {secret}.")
