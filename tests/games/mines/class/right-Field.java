import java.util.*;

public class Field {
    public static void main(String[] args) {
        Scanner in = new Scanner(System.in);
        System.out.print("Mines: ");
        int mines = in.nextInt();
        List<String> cells = new ArrayList<>();
        for (int i = 0; i < 16; i++) cells.add(i < mines ? "*" : ".");
        Collections.shuffle(cells);
        System.out.print("Row and column: ");
        System.out.println(cells.get(in.nextInt() * 4 + in.nextInt()).equals("*") ? "Boom" : "Safe");
        for (int r = 0; r < 4; r++) System.out.println(String.join("", cells.subList(4 * r, 4 * r + 4)));
    }
}
