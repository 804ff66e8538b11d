import random

word = random.choice(open("words.txt").read().split())
tried, lives = set(), 6
while lives > 0 and not set(word) <= tried:
    print("Word:", " ".join(it if it in tried else "_" for it in word))
    letter = input("Letter: ")
    tried.add(letter)
    if letter not in word:
        lives -= 1
        print("Lives left:", lives)
print("You win!" if lives > 0 else "You lose.", "The word was", word)
