import random

number = random.randint(1, 100)
tries = 1
while tries < 7:
    guess = int(input("Your guess: "))
    if guess == number:
        print("You win after", tries, "tries.")
        break
    if guess > number:
        print("Too high.")
    else:
        print("Too low.")
    tries += 1
else:
    print("You lose. It was", number)
