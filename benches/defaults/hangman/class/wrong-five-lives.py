import random

word = random.choice(open("words.txt").read().split())
guessed, lives = set(), 6
while lives > 1 and not set(word) <= guessed:
    print("Word:", " ".join(it if it in guessed else "_" for it in word))
    letter = input("Letter: ")
    guessed.add(letter)
    if letter not in word:
        lives -= 1
        print("Lives left:", lives)
print("You win!" if lives > 1 else "You lose.", "The word was", word)
