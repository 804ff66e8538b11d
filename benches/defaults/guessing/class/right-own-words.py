from random import randrange

print("Find my number!")
number, used, found = randrange(100) + 1, 0, False
while used < 7 and not found:
    answer = int(input("Which number? "))
    used += 1
    if answer < number:
        print("That is too low")
    elif answer > number:
        print("That is too high")
    else:
        found = True
print(f"You won! Tries: {used}" if found else f"You lost, my number was {number}")
