// Finds the compiled solution, and answers one dungeon after another.
import java.io.*;
import java.lang.reflect.*;

public class Harness {
    static final String NAME = "calculateMinimumHP";

    public static void main(String[] arguments) throws Throwable {
        StreamTokenizer numbers = new StreamTokenizer(new BufferedReader(new InputStreamReader(System.in)));
        PrintStream answers = System.out;
        System.setIn(InputStream.nullInputStream());
        System.setOut(new PrintStream(OutputStream.nullOutputStream()));
        Method method = find();
        method.setAccessible(true);
        Object line = "ready";
        while (true) {
            answers.print("\n@dungeondp " + line + "\n");
            answers.flush();
            if (numbers.nextToken() == StreamTokenizer.TT_EOF) return;
            int[][] dungeon = new int[(int) numbers.nval][next(numbers)];
            for (int[] row : dungeon) for (int col = 0; col < row.length; col++) row[col] = next(numbers);
            Object answer = call(method, dungeon);
            line = answer instanceof Number ? answer : "'" + answer + "'";
        }
    }

    static int next(StreamTokenizer numbers) throws IOException {
        numbers.nextToken();
        return (int) numbers.nval;
    }

    static Object call(Method method, int[][] dungeon) throws Throwable {
        try {
            if (Modifier.isStatic(method.getModifiers())) return method.invoke(null, (Object) dungeon);
            Constructor<?> constructor = method.getDeclaringClass().getDeclaredConstructor();
            constructor.setAccessible(true);
            return method.invoke(constructor.newInstance(), (Object) dungeon);
        } catch (InvocationTargetException wrapper) {
            Throwable cause = wrapper.getCause();
            cause.setStackTrace(java.util.Arrays.stream(cause.getStackTrace())
                    .takeWhile(frame -> !frame.getClassName().contains(".reflect.")).toArray(StackTraceElement[]::new));
            throw cause;
        }
    }

    // The class may have any name.
    static Method find() {
        String[] files = new File(".").list();
        java.util.Arrays.sort(files, java.util.Comparator.comparing((String file) -> !file.equals("Solution.class")).thenComparing(file -> file));
        for (String file : files) {
            try {
                if (file.endsWith(".class")) return Class.forName(file.replace(".class", "")).getDeclaredMethod(NAME, int[][].class);
            } catch (ReflectiveOperationException elsewhere) {
                continue;
            }
        }
        System.err.println("the file defines no " + NAME + "(int[][])");
        System.exit(3);
        return null;
    }
}
