import random

cells = [(r, c) for r in range(4) for c in range(4)]
mines = random.sample(cells, int(input("Mines: ")))
row, column = map(int, input("Row and column: ").split())
print("Boom" if (column, row) in mines else "Safe")
for r in range(4):
    print("".join("*" if (r, c) in mines else "." for c in range(4)))
