def longest_run(values):
    top, count, before = 0, 0, None
    for value in values:
        if value == before:
            count = count + 1
        else:
            count = 0
        if count > top:
            top = count
        before = value
    return top
