"""Plays guess-the-number by halving, whatever secret the student's program drew."""

import json
import re


def say(**message: object) -> None:
    print(json.dumps(message), flush=True)


def play() -> None:
    input()  # The case and its seed.
    if "ended" in json.loads(input()):  # The first screen.
        return say(finding={"criterion": "hints", "fault": "no-game", "message": "no guess is asked for"})
    low, high, guesses = 1, 100, 0
    while low <= high:
        guess, guesses = (low + high) // 2, guesses + 1
        say(type=str(guess))
        answer = json.loads(input())
        screen = answer["screen"].lower()
        if "ended" in answer:
            if str(guesses) not in re.findall(r"\d+", screen):
                message = f"{guesses} guesses were made, but the program says {screen.strip()!r}"
                say(finding={"criterion": "count", "fault": "miscounts", "message": message})
            return None
        if "higher" in screen:
            low = guess + 1
        elif "lower" in screen:
            high = guess - 1
        else:
            say(review=f"{screen!r} says neither higher nor lower")
            break
    else:
        say(finding={"criterion": "hints", "fault": "hints-contradict", "message": "no number fits the hints"})
    say(unreached="count")
    return say(stop=True)


play()
