import secrets

number = secrets.randbelow(100) + 1
for spare in reversed(range(7)):
    guess = int(input("Guess: "))
    if guess == number:
        print(f"Right, with {spare} to spare")
        break
    print("Higher" if guess > number else "Lower")
else:
    print("It was", number)
