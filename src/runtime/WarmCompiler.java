import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.util.spi.ToolProvider;

/**
 * Runs javac once for each line of input, which holds its arguments with a tab between them.
 * The answer is the exit code, a space, all that javac said, and a NUL.
 */
public class WarmCompiler {
    public static void main(String[] unused) throws IOException {
        ToolProvider javac = ToolProvider.findFirst("javac").orElseThrow();
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String request; (request = requests.readLine()) != null; ) {
            StringWriter said = new StringWriter();
            PrintWriter writer = new PrintWriter(said);
            int code = javac.run(writer, writer, request.split("\t"));
            writer.flush();
            // A source with a NUL in it would end the answer early.
            String answer = said.toString().contains("\0") ? "-1 " : code + " " + said;
            System.out.write((answer + "\0").getBytes(StandardCharsets.UTF_8));
            System.out.flush();
        }
    }
}
