import java.util.Scanner;
import java.util.concurrent.ThreadLocalRandom;

public class Machine {
    static final String[] FACES = {"cherry", "lemon", "plum", "bell", "bar", "seven"};

    static String pull() {
        return FACES[ThreadLocalRandom.current().nextInt(FACES.length)];
    }

    public static void main(String[] args) {
        System.out.print("Spins: ");
        int spins = new Scanner(System.in).nextInt(), purse = 10 - spins;
        for (int i = 0; i < spins; i++) {
            String a = pull(), b = pull(), c = pull();
            System.out.println(a + " " + b + " " + c);
            int alike = (a.equals(b) ? 1 : 0) + (b.equals(c) ? 1 : 0) + (a.equals(c) ? 1 : 0);
            if (alike == 1) System.out.println("A pair");
            if (alike == 3) System.out.println(a.equals("seven") ? "Jackpot" : "Three alike");
            purse += alike == 1 ? 2 : alike == 0 ? 0 : a.equals("seven") ? 100 : 10;
        }
        System.out.println("Purse: " + purse);
    }
}
