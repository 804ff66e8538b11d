package retake;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.File;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/**
 * Runs a program again and again in one JVM, each time with its classes loaded afresh.
 * Keep in step with sandbox/rerun.rs.
 */
public final class Rerun extends ClassLoader {
    private static final int ENDED = 0, HELD = 1, WORN = 2, NEEDS_OWN_PROCESS = 3, MOST_OPEN_FILES = 40;
    private static final Map<String, byte[]> classes = new HashMap<>();
    private static final InputStream terminal = new FileInputStream(FileDescriptor.in);
    private static DataInputStream requests;
    private static OutputStream replies;
    /** The run has been reported, and its code is only being unwound. */
    private static boolean isOver;

    private Rerun() {
        super(ClassLoader.getSystemClassLoader().getParent());
    }

    @Override protected Class<?> findClass(String name) throws ClassNotFoundException {
        if (name.equals("retake.Rerun")) return Rerun.class;
        if (!classes.containsKey(name)) {
            File file = new File(System.getProperty("java.class.path"), name.replace('.', '/') + ".class");
            try (InputStream bytes = new FileInputStream(file)) {
                classes.put(name, bytes.readAllBytes());
            } catch (IOException error) {
                throw new ClassNotFoundException(name);
            }
        }
        return defineClass(name, classes.get(name), 0, classes.get(name).length);
    }

    /** What System.exit is renamed to. No `finally` runs until retake has taken the run's files. */
    public static void exit(int code) {
        if (requests == null) System.exit(code);
        if (!isOver) {
            isOver = true;
            try {
                reply(HELD, code);
                requests.readByte();
            } catch (IOException error) {
                Runtime.getRuntime().halt(1);
            }
        }
        throw new Error();
    }

    private static void reply(int state, int code) throws IOException {
        replies.write(new byte[] {(byte) state, (byte) code});
    }

    private static byte[] nextBytes() throws IOException {
        int length = requests.readInt();
        byte[] bytes = length < 0 ? null : new byte[length];
        if (bytes != null) requests.readFully(bytes);
        return bytes;
    }

    private static InputStream keyboard() {
        return new InputStream() {
            @Override public int read() {
                byte[] one = new byte[1];
                return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
            }

            @Override public int read(byte[] buffer, int start, int length) {
                try {
                    if (!isOver) return terminal.read(buffer, start, length);
                } catch (IOException refused) {
                    // retake has no more to type.
                }
                exit(0);
                return -1;
            }

            @Override public int available() throws IOException {
                return terminal.available();
            }
        };
    }

    private static PrintStream screen(OutputStream real) {
        OutputStream untilOver = new OutputStream() {
            @Override public void write(int one) throws IOException {
                write(new byte[] {(byte) one}, 0, 1);
            }

            @Override public void write(byte[] bytes, int start, int length) throws IOException {
                if (isOver) exit(0);
                real.write(bytes, start, length);
            }
        };
        return new PrintStream(new BufferedOutputStream(untilOver, 128), true, StandardCharsets.UTF_8);
    }

    /** The exit code, or -1 where only a JVM of its own can say what happens. */
    private static int run(String entry, String[] arguments, PrintStream errors) {
        try {
            Method main = Class.forName(entry, false, new Rerun()).getMethod("main", String[].class);
            if (!Modifier.isStatic(main.getModifiers()) || main.getReturnType() != void.class) return -1;
            main.setAccessible(true);
            main.invoke(null, (Object) arguments);
            return 0;
        } catch (InvocationTargetException thrown) {
            Throwable error = thrown.getCause();
            if (isOver || error instanceof Error || error.getCause() != null || error.getSuppressed().length > 0) return -1;
            StackTraceElement[] frames = error.getStackTrace();
            int own = frames.length;
            while (own > 0 && !classes.containsKey(frames[own - 1].getClassName())) own--;
            error.setStackTrace(Arrays.copyOf(frames, own));
            errors.print("Exception in thread \"main\" ");
            error.printStackTrace(errors);
            return 1;
        } catch (ReflectiveOperationException | Error error) {
            return -1;
        }
    }

    public static void main(String[] entry) throws IOException {
        requests = new DataInputStream(new BufferedInputStream(new FileInputStream("/proc/self/fd/100")));
        replies = new FileOutputStream("/proc/self/fd/3");
        OutputStream out = new FileOutputStream(FileDescriptor.out), err = new FileOutputStream(FileDescriptor.err);
        for (;;) {
            String[] arguments = new String[requests.readInt()];
            for (int at = 0; at < arguments.length; at++) arguments[at] = new String(nextBytes(), StandardCharsets.UTF_8);
            byte[] batch = nextBytes();
            isOver = false;
            System.setIn(new BufferedInputStream(batch == null ? keyboard() : new ByteArrayInputStream(batch)));
            System.setOut(screen(out));
            System.setErr(screen(err));
            int code = run(entry[0], arguments, System.err);
            boolean isWorn = new File("/proc/self/fd").list().length > MOST_OPEN_FILES;
            reply(code < 0 && !isOver ? NEEDS_OWN_PROCESS : isWorn ? WORN : ENDED, code);
        }
    }
}
