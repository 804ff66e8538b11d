// Lists and runs tests through JUnit 4.
package retake;

import java.util.*;
import org.junit.runner.*;
import org.junit.runner.notification.*;

class RetakeFramework {
    private static void gather(Description node, Map<String, Description> tests) {
        if (node.isTest() && node.getMethodName() != null) tests.putIfAbsent(node.getMethodName(), node);
        for (Description child : node.getChildren()) gather(child, tests);
    }

    static List<String> run(Class<?> owner, String wanted) {
        Map<String, Description> tests = new TreeMap<>();
        gather(Request.aClass(owner).getRunner().getDescription(), tests);
        List<String> lines = new ArrayList<>();
        if (wanted.isEmpty()) {
            // That is what JUnit calls the lack of any test.
            tests.remove("initializationError");
            for (String name : tests.keySet()) lines.add("found " + name);
            return lines;
        }
        if (!tests.containsKey(wanted)) return List.of("failed the test is not there");
        JUnitCore core = new JUnitCore();
        core.addListener(new RunListener() {
            @Override public void testAssumptionFailure(Failure failure) {
                lines.add("skipped");
            }
        });
        Result result = core.run(Request.aClass(owner).filterWith(tests.get(wanted)));
        if (!result.wasSuccessful()) return List.of(RetakeTests.failure(result.getFailures().get(0).getException()));
        return List.of(lines.isEmpty() && result.getRunCount() > 0 ? "passed" : "skipped");
    }
}
