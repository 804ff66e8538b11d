import itertools
import random

moves = [random.choice([-1, 1]) for _ in range(int(input("Steps: ")))]
path = list(itertools.accumulate(moves))
for number, place in enumerate(path, 1):
    print(f"Step {number}: at {place}")
print("Furthest:", max(map(abs, path)))
if path[0] == 0:
    print("Back home")
