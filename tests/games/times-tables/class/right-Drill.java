import java.util.Scanner;

public class Drill {
    static int factor() {
        return (int) (Math.random() * 8) + 2;
    }

    public static void main(String[] args) {
        Scanner in = new Scanner(System.in);
        int right = 0;
        for (int i = 0; i < 4; i++) {
            int a = factor(), b = factor();
            System.out.print(a + " x " + b + " = ");
            boolean isRight = in.nextInt() == a * b;
            System.out.println(isRight ? "Well done" : "No, " + a * b);
            if (isRight) right++;
        }
        System.out.println(right + " right");
    }
}
