// Writes what calls of a program's methods give. Keep in step with oracle/transcript.rs.
// Every name is written in full, since a student's class may have any.
class RetakeCalls {
    private static final int DEEPEST = 30;
    private static final java.io.PrintStream out = java.lang.System.out;
    private static final java.lang.StringBuilder shown = new java.lang.StringBuilder();
    private static final java.lang.String[] watched = new java.lang.String[32];
    private static java.lang.String key;
    /** The objects that are being shown. Null where none is looked into, as in a watched variable. */
    private static java.util.Set<java.lang.Object> opened;

    /** Without a case to run, it runs the program itself. */
    static boolean retake_has_case(java.lang.String main, java.lang.String[] arguments) throws Throwable {
        java.nio.file.Path path = java.nio.file.Paths.get(".retake-case");
        if (java.nio.file.Files.exists(path)) {
            key = java.nio.file.Files.readAllLines(path).get(0);
            return true;
        }
        java.lang.reflect.Method method = java.lang.Class.forName(main).getMethod("main", java.lang.String[].class);
        method.setAccessible(true);
        try {
            method.invoke(null, (java.lang.Object) arguments);
        } catch (java.lang.reflect.InvocationTargetException wrapped) {
            throw wrapped.getCause();
        }
        return false;
    }

    static boolean retake_is_case(java.lang.String wanted) {
        return wanted.equals(key);
    }

    static void retake_begin(java.lang.String call) {
        out.println("» " + call);
    }

    static void retake_put(java.lang.String text) {
        shown.append(text);
    }

    static void retake_value(java.lang.Object value) {
        shown.append(text(value, 0));
    }

    static void retake_returned(java.lang.Object value) {
        opened = java.util.Collections.newSetFromMap(new java.util.IdentityHashMap<>());
        retake_value(value);
        opened = null;
    }

    /** An object as it prints, or else by its fields. Null if it shows neither. */
    private static java.lang.String contents(java.lang.Object value, int depth) {
        java.util.List<java.lang.String> fields = new java.util.ArrayList<>();
        try {
            if (value.getClass().getMethod("toString").getDeclaringClass() != java.lang.Object.class) return quoted(value, "\"");
            for (java.lang.Class<?> kind = value.getClass(); kind != null; kind = kind.getSuperclass()) {
                for (java.lang.reflect.Field field : kind.getDeclaredFields()) {
                    if (java.lang.reflect.Modifier.isStatic(field.getModifiers()) || field.isSynthetic()) continue;
                    field.setAccessible(true);
                    fields.add("\"" + field.getName() + "\": " + text(field.get(value), depth + 1));
                }
            }
        } catch (java.lang.ReflectiveOperationException | java.lang.RuntimeException unreadable) {
            return null;
        }
        java.util.Collections.sort(fields);
        return fields.isEmpty() ? null : "{" + java.lang.String.join(", ", fields) + "}";
    }

    private static java.lang.String object(java.lang.Object value, int depth) {
        java.lang.String name = value.getClass().getSimpleName(), contents = null;
        if (opened != null && !value.getClass().isSynthetic()) {
            if (!opened.add(value)) return "…";
            contents = contents(value, depth);
            opened.remove(value);
        }
        return contents == null ? "<" + name + ">" : "‹" + (name.isEmpty() ? "Object" : name) + " " + contents + "›";
    }

    private static java.lang.String take() {
        java.lang.String text = shown.toString();
        shown.setLength(0);
        return text;
    }

    static void retake_result(java.lang.String verb) {
        out.println("⇒ " + verb + " " + take());
    }

    static void retake_watch(int slot) {
        watched[slot] = take();
    }

    static void retake_changed(int slot, java.lang.String name) {
        java.lang.String now = take();
        if (!now.equals(watched[slot])) out.println("⇒ leaves " + name + " = " + now);
    }

    static void retake_raised(Throwable error) {
        take();
        for (java.lang.Class<?> kind = error.getClass(); kind != Throwable.class; kind = kind.getSuperclass()) {
            shown.append(shown.length() == 0 ? "" : " < ").append(kind.getSimpleName());
        }
        retake_result("raises");
        java.lang.String place = "";
        for (StackTraceElement frame : error.getStackTrace()) {
            boolean isStudents = frame.getModuleName() == null && !frame.getClassName().contains("RetakeCall");
            if (place.isEmpty() && isStudents) place = frame.getFileName() + ":" + frame.getLineNumber();
        }
        java.lang.String reason = error.getMessage() == null ? "" : error.getMessage().replace('\n', ' ');
        java.lang.System.err.println(error.getClass().getSimpleName() + " at " + place + ": " + reason);
    }

    private static java.lang.String quoted(java.lang.Object value, java.lang.String quote) {
        java.lang.String text = value.toString().replace("\\", "\\\\").replace(quote, "\\" + quote);
        return quote + text.replace("\r\n", "\n").replace("\n", "\\n").replace("\r", "\\r") + quote;
    }

    private static java.lang.String text(java.lang.Object value, int depth) {
        if (depth > DEEPEST) return "…";
        if (value == null || value instanceof Number || value instanceof Boolean) return java.lang.String.valueOf(value);
        if (value instanceof Enum) return ((Enum<?>) value).name();
        if (value instanceof CharSequence) return quoted(value, "\"");
        if (value instanceof java.lang.Character) return quoted(value, "'");
        if (value instanceof java.util.Optional) return text(((java.util.Optional<?>) value).orElse(null), depth + 1);
        java.util.List<java.lang.String> items = new java.util.ArrayList<>();
        if (value.getClass().isArray()) {
            for (int at = 0; at < java.lang.reflect.Array.getLength(value); at++) {
                items.add(text(java.lang.reflect.Array.get(value, at), depth + 1));
            }
        } else if (value instanceof java.util.Map) {
            for (java.util.Map.Entry<?, ?> entry : ((java.util.Map<?, ?>) value).entrySet()) {
                items.add(text(entry.getKey(), depth + 1) + ": " + text(entry.getValue(), depth + 1));
            }
        } else if (value instanceof java.util.Collection && value.getClass().getName().startsWith("java.")) {
            for (java.lang.Object item : (java.util.Collection<?>) value) items.add(text(item, depth + 1));
        } else {
            return object(value, depth);
        }
        boolean hasNoOrder = value instanceof java.util.Map || value instanceof java.util.Set;
        if (hasNoOrder) java.util.Collections.sort(items);
        return (hasNoOrder ? "{" : "[") + java.lang.String.join(", ", items) + (hasNoOrder ? "}" : "]");
    }
}
