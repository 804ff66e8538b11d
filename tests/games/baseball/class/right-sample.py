import random

answer = random.sample("123456789", 3)
for _ in range(4):
    pitch = input("Pitch: ")
    strikes = sum(a == b for a, b in zip(answer, pitch))
    print(strikes, "strikes,", len(set(answer) & set(pitch)) - strikes, "balls")
    if strikes == 3:
        break
print("The digits were", " ".join(answer))
