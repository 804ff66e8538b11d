import random

deck = [rank for rank in range(1, 14) for suit in range(4)]
random.shuffle(deck)


def play(name, goal):
    total = 0
    while total < goal:
        rank = deck.pop()
        print(f"{name}: card {rank}")
        total += min(rank, 10)
    return total


player = play("Player", int(input("Stand at: ")))
bank = play("Bank", 17) if player <= 21 else 0
print(f"Totals: {player} and {bank}")
if player == bank:
    print("Push")
elif player > 21 or player < bank <= 21:
    print("The bank wins")
else:
    print("The player wins")
