def longest_run(values):
    counts = {}
    for value in values:
        if value in counts:
            counts[value] += 1
        else:
            counts[value] = 1
    if not counts:
        return 0
    return max(counts.values())
