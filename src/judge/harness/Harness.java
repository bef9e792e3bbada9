// `Harness serve` finds the compiled solution, and answers one dungeon after another.
// `Harness whole` finds a `main`, and runs it.
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

public class Harness {
    public static void main(String[] arguments) throws Throwable {
        if (arguments[0].equals("whole")) {
            call(find("main", String[].class), new String[0]);
        } else {
            serve();
        }
    }

    static void serve() throws Throwable {
        DataInputStream dungeons = new DataInputStream(new BufferedInputStream(System.in));
        PrintStream answers = System.out;
        System.setIn(InputStream.nullInputStream());
        System.setOut(new PrintStream(OutputStream.nullOutputStream()));
        Method method = find("calculateMinimumHP", int[][].class);
        Object line = "ready";
        while (true) {
            answers.print("\n@dungeondp " + line + "\n");
            answers.flush();
            int[][] dungeon = new int[next(dungeons)][next(dungeons)];
            for (int[] row : dungeon) {
                for (int col = 0; col < row.length; col++) row[col] = next(dungeons);
            }
            Object answer = call(method, dungeon);
            line = answer instanceof Number ? answer : "'" + answer + "'";
        }
    }

    static int next(DataInputStream dungeons) throws IOException {
        try {
            return (int) Long.reverseBytes(dungeons.readLong());
        } catch (EOFException end) {
            System.exit(0);
            return 0;
        }
    }

    static Object call(Method method, Object argument) throws Throwable {
        try {
            if (Modifier.isStatic(method.getModifiers())) return method.invoke(null, argument);
            Constructor<?> constructor = method.getDeclaringClass().getDeclaredConstructor();
            constructor.setAccessible(true);
            return method.invoke(constructor.newInstance(), argument);
        } catch (InvocationTargetException wrapper) {
            Throwable cause = wrapper.getCause();
            cause.setStackTrace(Arrays.stream(cause.getStackTrace())
                    .takeWhile(frame -> !frame.getClassName().contains(".reflect."))
                    .toArray(StackTraceElement[]::new));
            throw cause;
        }
    }

    // The class may have any name.
    static Method find(String name, Class<?> parameter) {
        String[] files = new File(".").list();
        Arrays.sort(files);
        List<String> classes = new ArrayList<>(List.of("Solution", "Main"));
        for (String file : files) {
            if (file.endsWith(".class") && !file.equals("Harness.class")) classes.add(file.replace(".class", ""));
        }
        for (String owner : classes) {
            try {
                Method method = Class.forName(owner).getDeclaredMethod(name, parameter);
                method.setAccessible(true);
                return method;
            } catch (ReflectiveOperationException elsewhere) {
                continue;
            }
        }
        System.err.println("the file defines no " + name + "(" + parameter.getSimpleName() + ")");
        System.exit(3);
        return null;
    }
}
