from random import choice


def masked(word, letters):
    return " ".join(it if it in letters else "_" for it in word)


word, letters, lives = choice(open("words.txt").read().split()), [], 6
while lives and "_" in masked(word, letters):
    print("Word:", masked(word, letters))
    letters.append(input("Letter: "))
    if letters[-1] not in word:
        lives -= 1
        print("Lives left:", lives)
print("You win!" if lives else "You lose.", "The word was", word)
