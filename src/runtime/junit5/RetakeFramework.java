// Lists and runs tests through JUnit 5. A method with several sets of parameters is one test.
package retake;

import java.util.*;
import org.junit.platform.engine.DiscoverySelector;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.*;
import org.junit.platform.launcher.core.*;
import org.junit.platform.launcher.listeners.*;

class RetakeFramework {
    private static LauncherDiscoveryRequest request(DiscoverySelector selector) {
        return LauncherDiscoveryRequestBuilder.request().selectors(selector).build();
    }

    static List<String> run(Class<?> owner, String wanted) {
        Launcher launcher = LauncherFactory.create();
        TestPlan plan = launcher.discover(request(DiscoverySelectors.selectClass(owner)));
        Map<String, String> tests = new TreeMap<>();
        for (TestIdentifier root : plan.getRoots()) {
            for (TestIdentifier test : plan.getDescendants(root)) {
                if (!(test.getSource().orElse(null) instanceof MethodSource)) continue;
                MethodSource method = (MethodSource) test.getSource().get();
                String[] nested = (method.getClassName() + "$" + method.getMethodName()).split("\\$", 2);
                String name = nested[1].replace('$', '.');
                tests.put(tests.containsKey(name) ? name + "(" + method.getMethodParameterTypes() + ")" : name, test.getUniqueId());
            }
        }
        if (wanted.isEmpty()) {
            List<String> lines = new ArrayList<>();
            for (String name : tests.keySet()) lines.add("found " + name);
            return lines;
        }
        if (!tests.containsKey(wanted)) return List.of("failed the test is not there");
        SummaryGeneratingListener listener = new SummaryGeneratingListener();
        launcher.execute(request(DiscoverySelectors.selectUniqueId(tests.get(wanted))), listener);
        TestExecutionSummary summary = listener.getSummary();
        if (!summary.getFailures().isEmpty()) return List.of(RetakeTests.failure(summary.getFailures().get(0).getException()));
        boolean hasPassed = summary.getTestsSucceededCount() > 0 && summary.getTestsAbortedCount() == 0;
        return List.of(hasPassed ? "passed" : "skipped");
    }
}
