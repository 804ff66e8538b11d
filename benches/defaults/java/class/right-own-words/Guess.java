import java.util.Random;
import java.util.Scanner;

public class Guess {
    public static void main(String[] arguments) {
        Scanner input = new Scanner(System.in);
        int number = (int) (Math.random() * 100) + 1, used = 0, answer = 0;
        while (used < 7 && answer != number) {
            System.out.println("Which number?");
            answer = input.nextInt();
            used++;
            if (answer < number) System.out.println("That is too low");
            if (answer > number) System.out.println("That is too high");
        }
        if (answer == number) System.out.printf("You won! Tries: %d%n", used);
        else System.out.printf("You lost, my number was %d%n", number);
    }
}
