import random

with open("words.txt") as file:
    words = [line.strip() for line in file]
secret = words[random.randint(0, len(words) - 1)]
shown, misses = ["_"] * len(secret), 0
while misses < 6 and "_" in shown:
    print("So far:", " ".join(shown))
    guess = input("Your letter? ")
    for place, letter in enumerate(secret):
        if letter == guess:
            shown[place] = letter
    if guess not in secret:
        misses += 1
        print("Lives:", 6 - misses)
print("You lost!" if misses == 6 else "You won!", "It was", secret)
