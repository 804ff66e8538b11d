import java.util.Random;
import java.util.Scanner;

public class Guess {
    public static void main(String[] arguments) {
        Scanner input = new Scanner(System.in);
        int secret = new Random().nextInt(100) + 1;
        for (int tries = 1; tries <= 7; tries++) {
            System.out.print("Your guess: ");
            int guess = input.nextInt();
            if (guess == secret) {
                System.out.println("You win after " + tries + " tries.");
                return;
            }
            System.out.println(guess < secret ? "Too high." : "Too low.");
        }
        System.out.println("You lose. It was " + secret + ".");
    }
}
