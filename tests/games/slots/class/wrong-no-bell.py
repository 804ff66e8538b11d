from random import choices

FACES = ["bar", "cherry", "lemon", "plum", "seven"]
purse = 10
for _ in range(int(input("Spins: "))):
    reels = choices(FACES, k=3)
    print(*reels)
    prize = {1: ("Three alike", 10), 2: ("A pair", 2)}.get(len(set(reels)))
    if reels == ["seven"] * 3:
        prize = ("Jackpot", 100)
    purse -= 1
    if prize:
        print(prize[0])
        purse += prize[1]
print("Purse:", purse)
