def longest_run(values):
    best = 0
    length = 0
    for index in range(len(values)):
        if index > 0 and values[index] == values[index - 1]:
            length += 1
        else:
            length = 1
        best = max(best, length)
    return best
