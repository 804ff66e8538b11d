//! Each row is a rule, a program that keeps it, and one that breaks it.

use std::collections::BTreeMap;

use crate::findings::Judgement;
use crate::lang::grammar_of;
use crate::suite::JudgeSpec;

fn breaks(file: &str, rule: &str, source: &str) -> bool {
    let rule = format!("criterion = 'style'\ncheck = {}", rule.replace("; ", "\n"));
    let part = JudgeSpec {
        rules: vec![toml::from_str(&rule).unwrap()],
        ..JudgeSpec::default()
    };
    let files = BTreeMap::from([(file.to_string(), source.to_string())]);
    let mut judgement = Judgement::default();
    crate::judge::rules::check(
        &part,
        grammar_of(file),
        &files,
        source,
        &|_| Ok(Vec::new()),
        &mut judgement,
    )
    .unwrap();
    !judgement.findings.is_empty()
}

#[track_caller]
fn assert_told_apart(file: &str, rows: &[[&str; 3]]) {
    for [rule, keeps, breaches] in rows {
        let found = [keeps, breaches].map(|source| breaks(file, rule, source));
        assert_eq!(found, [false, true], "{rule}");
    }
}

#[test]
fn rules_hold_in_c() {
    assert_told_apart(
        "a.c",
        &[
            [
                "'no-globals'",
                "int f(void); int main(void) { int n; }",
                "int n; int main(void) {}",
            ],
            [
                "'no-goto'",
                "int main(void) { puts(\"goto end;\"); }",
                "int main(void) { goto end; end: ; }",
            ],
            [
                "'no-structs'",
                "int main(void) { /* struct p */ }",
                "struct p { int x; }; int main(void) {}",
            ],
            [
                "'no-calls'; names = ['str*']",
                "int main(void) { puts(\"strlen()\"); }",
                "int main(void) { strlen(\"\"); }",
            ],
            [
                "'no-calls'; names = ['qsort']; within = 'sort'",
                "void sort(void) {} int main(void) { qsort(); }",
                "void help(void) { qsort(); } void sort(void) { help(); }",
            ],
            [
                "'not-all-in-main'",
                "void f(void) {} int main(void) { f(); }",
                "void f(void) {} int main(void) {}",
            ],
            [
                "'called-once-in-main'; names = ['srand']",
                "int main(void) { srand(1); }",
                "int main(void) { for (;;) srand(1); }",
            ],
            [
                "'main-declares'; names = ['int **board']",
                "int main(void) { int **board; }",
                "int main(void) { int *board; }",
            ],
            [
                "'defined-and-used'; names = ['f']",
                "void f(void) {} void g(void) { f(); } int main(void) { g(); }",
                "void f(void) {} void g(void) { f(); } int main(void) {}",
            ],
            [
                "'has-comments'",
                "// Adds\nint main(void) {}",
                "int main(void) { puts(\"// no\"); }",
            ],
        ],
    );
}

#[test]
fn rules_hold_in_python_and_java() {
    assert_told_apart(
        "a.py",
        &[
            [
                "'no-calls'; names = ['sorted']",
                "print('sorted(x)')",
                "print(sorted([]))",
            ],
            ["'has-comments'", "def f():\n    'Adds.'\n", "print('# no')"],
        ],
    );
    assert_told_apart(
        "A.java",
        &[[
            "'no-calls'; names = ['sort']",
            "class A { void f() { /* sort(a) */ } }",
            "class A { void f(int[] a) { java.util.Arrays.sort(a); } }",
        ]],
    );
}

#[test]
fn recursion_and_loops_are_followed_into_helpers() {
    assert_told_apart(
        "a.py",
        &[
            [
                "'recursive'; names = ['f']",
                "def f(n):\n  def go(k): return k and go(k - 1)\n  return go(n)",
                "def g(n): return g(n)\ndef f(n): return sum(range(n))",
            ],
            [
                "'no-loops'; names = ['f']",
                "def f(n): return n\nfor i in [1]: f(i)",
                "def g(n): return [i for i in n]\ndef f(n): return g(n)",
            ],
        ],
    );
    assert_told_apart(
        "A.java",
        &[[
            "'recursive'; names = ['f']",
            "class A { int f(int n) { return f(n, 1); } int f(int n, int k) { return n < 1 ? k : f(n - 1, k); } }",
            "class A { int f(int n) { return f(n, 1); } int f(int n, int k) { return n * k; } }",
        ]],
    );
    assert_told_apart(
        "a.c",
        &[
            [
                "'recursive'; names = ['even']",
                "int odd(int n) { return n && even(n - 1); } int even(int n) { return !n || odd(n - 1); }",
                "int even(int n) { return n % 2 == 0; }",
            ],
            [
                "'no-loops'",
                "int f(void) { /* for */ }",
                "int f(void) { do {} while (0); }",
            ],
        ],
    );
}
