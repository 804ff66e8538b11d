import random

right = 0
for question in range(4):
    a, b = random.randint(2, 9), random.randint(2, 9)
    if int(input(f"{a} x {b} = ")) == a * b:
        print("Well done")
        right += 1
    else:
        print(f"No, {a * b}")
print(f"{right} right")
