package retake;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ThreadLocalRandom;

/**
 * What a program's sources of chance are renamed to, so that retake may choose their draws. Without
 * retake's file, they are Java's own. Keep the layout in step with draws.rs.
 */
public class RetakeRandom extends Random {
    static final int FORCED = 0, SEED = 1, UNFORCED = 2, MADE = 3, HEADER = 5, STILL = 1, OWN = 2, MOST_DRAWS = 1024;
    static final int TOP = 0x7fffffff, NEARLY_TOP = TOP - 0x10000, FRACTION = -1;
    static final IntBuffer sheet = open();
    private boolean isAskingItself;

    public RetakeRandom() {}

    public RetakeRandom(long seed) {
        super(seed);
    }

    static IntBuffer open() {
        if (!new java.io.File(".retake-draws").isFile()) return null;
        try (RandomAccessFile file = new RandomAccessFile(".retake-draws", "rw")) {
            return file.getChannel().map(FileChannel.MapMode.READ_WRITE, 0, file.length())
                .order(ByteOrder.nativeOrder()).asIntBuffer();
        } catch (IOException error) {
            return null;
        }
    }

    static int mixed(int value) {
        value = (value ^ value >>> 16) * 0x45d9f3b;
        value = (value ^ value >>> 16) * 0x45d9f3b;
        return value ^ value >>> 16;
    }

    static int callingLine() {
        for (StackTraceElement frame : new Throwable().getStackTrace()) {
            String name = frame.getClassName();
            if (!name.startsWith("retake.") && !name.startsWith("java.")) return frame.getLineNumber();
        }
        return 0;
    }

    /** Unless it is forced, a shuffle's draw names an item that is `unplaced`, or none where the sheet asks for that. */
    static synchronized int draw(int range, int low, List<Integer> unplaced) {
        int index = sheet.get(MADE), start = HEADER + 4 * index;
        sheet.put(MADE, index + 1);
        int choice = mixed(mixed(sheet.get(SEED)) + index) >>> 1;
        if (index < sheet.get(FORCED)) choice = sheet.get(start);
        else if (unplaced != null) choice = sheet.get(UNFORCED) == STILL ? 0 : unplaced.get(choice % unplaced.size()) + 1;
        if (range == FRACTION) choice = Math.min(choice, NEARLY_TOP);
        else choice = choice == TOP ? range - 1 : choice % range;
        if (index < MOST_DRAWS) {
            sheet.put(start, choice).put(start + 1, range).put(start + 2, callingLine()).put(start + 3, low);
        }
        return choice;
    }

    static boolean isOwn() {
        return sheet != null && sheet.get(UNFORCED) == OWN && sheet.get(MADE) < MOST_DRAWS;
    }

    static void forceNext(int choice) {
        sheet.put(HEADER + 4 * sheet.get(MADE), choice).put(FORCED, sheet.get(MADE) + 1);
    }

    public static double fraction() {
        if (isOwn()) forceNext((int) (Math.random() * (TOP + 1.0)));
        return sheet == null ? Math.random() : draw(FRACTION, 0, null) / (TOP + 1.0);
    }

    public static RetakeRandom current() {
        return sheet != null ? new RetakeRandom() : new RetakeRandom(0) {
            @Override public int nextInt() { return ThreadLocalRandom.current().nextInt(); }
            @Override public int nextInt(int bound) { return ThreadLocalRandom.current().nextInt(bound); }
            @Override public long nextLong() { return ThreadLocalRandom.current().nextLong(); }
            @Override public double nextDouble() { return ThreadLocalRandom.current().nextDouble(); }
            @Override public boolean nextBoolean() { return ThreadLocalRandom.current().nextBoolean(); }
            @Override protected int next(int bits) { return nextInt() >>> 32 - bits; }
        };
    }

    /** Each place in turn stays as it is, or takes the item that a draw names by where it first stood. */
    public static void shuffle(List<?> items, Random... source) {
        if (sheet == null && source.length == 0) Collections.shuffle(items);
        else if (sheet == null) Collections.shuffle(items, source[0]);
        if (sheet == null) return;
        List<Integer> order = new ArrayList<>();
        while (order.size() < items.size()) order.add(order.size());
        for (int place = 0; place < items.size(); place++) {
            int choice = draw(items.size() + 1, 0, order.subList(place, order.size()));
            int other = choice == 0 ? place : order.indexOf(choice - 1);
            Collections.swap(order, place, other);
            Collections.swap(items, place, other);
        }
    }

    @Override protected int next(int bits) {
        if (sheet == null || isAskingItself) return super.next(bits);
        if (bits == 1) return draw(2, 0, null);
        int choice = draw(FRACTION, 0, null);
        return choice < 0x8000 ? choice : choice << 1 >>> 32 - bits;
    }

    @Override public int nextInt(int bound) {
        if (isOwn() && bound > 0) {
            isAskingItself = true;
            forceNext(super.nextInt(bound));
            isAskingItself = false;
        }
        return sheet == null || bound <= 0 ? super.nextInt(bound) : draw(bound, 0, null);
    }

    /** Random has this only from Java 17 on, so its way of drawing is spelt out. */
    public int nextInt(int origin, int bound) {
        if (origin >= bound) throw new IllegalArgumentException("bound must be greater than origin");
        int size = bound - origin;
        if (sheet != null && size > 0) return origin + draw(size, origin, null);
        int drawn = nextInt();
        if ((size & size - 1) == 0) return origin + (drawn & size - 1);
        while (size < 0 ? drawn < origin || drawn >= bound : (drawn >>> 1) + size - 1 - (drawn >>> 1) % size < 0) {
            drawn = nextInt();
        }
        return size < 0 ? drawn : origin + (drawn >>> 1) % size;
    }

    @Override public double nextDouble() {
        return sheet == null ? super.nextDouble() : fraction();
    }
}
