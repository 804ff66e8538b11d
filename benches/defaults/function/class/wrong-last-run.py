def longest_run(values):
    longest = 0
    run = 1
    for i in range(1, len(values)):
        if values[i] == values[i - 1]:
            run += 1
        else:
            longest = max(longest, run)
            run = 1
    return longest
