//! Building a Java program with calls of its methods, or with a teacher's JUnit tests.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::LazyLock;

use anyhow::{Context, Result};
use regex::Regex;

use super::call_code::{CallCode, MOST_ROUNDS, Spelling};
use super::java_outline::JavaOutline;
use super::remarks::Remark;
use super::spec::{BuildSpec, Built};
use super::staging::{Staged, StagedFile};
use super::toolchain::MissingTool;
use crate::base::files::base_name;
use crate::recording::Recording;
use crate::source::syntax::{Grammar, Parsed, Syntax};

const CALLER: &str = "RetakeCaller";
const SYSTEM_JARS: &str = "/usr/share/java";
const JUNIT_4: [&str; 2] = ["junit4", "hamcrest"];
const JUNIT_5: [&str; 11] = [
    "junit-jupiter-api",
    "junit-jupiter-engine",
    "junit-jupiter-params",
    "junit-platform-commons",
    "junit-platform-engine",
    "junit-platform-launcher",
    "opentest4j",
    "apiguardian-api",
    "univocity-parsers",
    "hamcrest",
    "junit4",
];
/// Those of `JUNIT_5` that every test needs.
const NEEDED_OF_JUNIT_5: usize = 7;

const SPELLING: Spelling = Spelling {
    value: |code| format!("retake_returned({code});"),
    variable: |variable| format!("retake_value({});", variable.name),
    guarded: |code| {
        format!(
            "try {{ {code} }} catch (Throwable retake_error{0}) {{ retake_raised(retake_error{0}); }}",
            code.len()
        )
    },
    function: |name| format!("static void {name}()"),
};

/// Compiles these files with these libraries, and gives what the compiler said too.
pub type Compile<'a> = dyn Fn(Staged, &[String]) -> Result<(Built, Recording)> + 'a;

pub fn with_calls(
    grammar: Grammar,
    mut staged: Staged,
    scripts: &BTreeMap<String, String>,
    libraries: &[String],
    compile: &Compile,
) -> Result<Built> {
    static PRIVATE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\bprivate(\s+static\b)").expect("the pattern is valid"));
    // Whether a helper is private is no part of what it computes.
    staged.files[0].text = PRIVATE
        .replace_all(&staged.files[0].text, "       $1")
        .into_owned();
    let main = JavaOutline::of(grammar, &staged.files[0].text);
    let (package, owner) = (main.package(), main.first_class().to_string());
    let packages: BTreeSet<_> = staged
        .files
        .iter()
        .map(|file| JavaOutline::of(grammar, &file.text).package())
        .collect();
    let imports: String = packages
        .iter()
        .map(String::as_str)
        .chain(["java.util", "java.math"])
        .filter(|name| !name.is_empty())
        .map(|name| format!("import {name}.*; "))
        .collect();
    let start = format!(
        "public static void main(String[] arguments) throws Throwable {{ if (retake_has_case({:?}, arguments)) retake_calls(); }} }}\n",
        main.main_class()
    );
    let in_package = |name: &str, text: &str| match package.as_str() {
        "" => StagedFile {
            name: format!("{name}.java"),
            text: text.into(),
        },
        _ => StagedFile {
            name: format!("{}/{name}.java", package.replace('.', "/")),
            text: format!("package {package}; {text}"),
        },
    };
    staged.files.push(in_package(
        "RetakeCalls",
        include_str!("../runtime/RetakeCalls.java"),
    ));
    let (mut code, mut rounds_left) = (CallCode::new(grammar, &SPELLING, scripts), MOST_ROUNDS);
    loop {
        let text = code.text(
            &format!("{imports}public class {CALLER} extends RetakeCalls {{"),
            |line| qualified(grammar, line, &owner),
        )?;
        let mut attempt = staged.clone();
        attempt.files.push(in_package(CALLER, &(text + &start)));
        let (built, said) = compile(attempt, libraries)?;
        if built.failure.is_none()
            || rounds_left == 0
            || !code.amend(&format!("{CALLER}.java"), &said)
        {
            let entry = format!("{package}.{CALLER}").trim_start_matches('.').into();
            return Ok(Built { entry, ..built });
        }
        rounds_left -= 1;
    }
}

/// A method that is called by its name alone is the main class's.
fn qualified(grammar: Grammar, line: &str, owner: &str) -> String {
    let (statement, mut line) = (format!("{line};"), line.to_string());
    if let Ok(parsed) = Parsed::new(grammar, "", &statement) {
        let is_bare =
            |node: &Syntax| node.kind() == "method_invocation" && node.field("object").is_none();
        let starts: Vec<_> = parsed
            .root()
            .descendants()
            .filter(is_bare)
            .map(|call| call.range().start)
            .collect();
        for start in starts.into_iter().rev() {
            line.insert_str(start, &format!("{owner}."));
        }
    }
    line
}

pub fn with_tests(
    grammar: Grammar,
    mut staged: Staged,
    spec: &BuildSpec,
    names: &[String],
    own_jars: &[String],
    compile: &Compile,
) -> Result<Built> {
    let package = JavaOutline::of(grammar, &staged.files[0].text).package();
    let first_supplied = spec.sources.units.len();
    let packages: Vec<_> = staged.files[..first_supplied]
        .iter()
        .map(|file| JavaOutline::of(grammar, &file.text).package())
        .collect();
    let (mut classes, mut is_jupiter) = (Vec::new(), false);
    for (name, file) in spec
        .supplied
        .keys()
        .zip(&mut staged.files[first_supplied..])
        .filter(|(name, _)| names.contains(name))
    {
        // An IDE puts a student's classes in a package that the tests do not know of.
        if JavaOutline::of(grammar, &file.text).package().is_empty()
            && packages
                .iter()
                .all(|own| !own.is_empty() && !file.text.contains(&format!("import {own}.")))
        {
            file.text.insert_str(0, &format!("package {package}; "));
        }
        let outline = JavaOutline::of(grammar, &file.text);
        classes.push(format!(
            "{name:?}, {:?}",
            format!("{}.{}", outline.package(), outline.first_class()).trim_start_matches('.')
        ));
        is_jupiter |= file.text.contains("org.junit.jupiter");
        file.name = outline.path(&file.name);
    }
    let framework = if is_jupiter {
        include_str!("../runtime/junit5/RetakeFramework.java")
    } else {
        include_str!("../runtime/junit4/RetakeFramework.java")
    };
    let runner =
        include_str!("../runtime/RetakeTests.java").replace("/* classes */", &classes.join(", "));
    staged.files.push(StagedFile {
        name: "retake/RetakeFramework.java".into(),
        text: framework.into(),
    });
    staged.files.push(StagedFile {
        name: "retake/RetakeTests.java".into(),
        text: runner,
    });
    let libraries = [own_jars, &junit(is_jupiter, own_jars)?].concat();
    let mut first_failure = None;
    for _ in 0..MOST_ROUNDS {
        let (built, _) = compile(staged.clone(), &libraries)?;
        if built.failure.is_none() {
            return Ok(Built {
                entry: "retake.RetakeTests".into(),
                ..built
            });
        }
        let mut has_changed = false;
        for (_, file) in spec
            .supplied
            .keys()
            .zip(&mut staged.files[first_supplied..])
            .filter(|(name, _)| names.contains(name))
        {
            has_changed |= fail_methods(grammar, file, &built.remarks)?;
        }
        first_failure.get_or_insert(built);
        if !has_changed {
            break;
        }
    }
    first_failure.context("no build was tried")
}

/// The system's jars, unless the suite brings JUnit itself.
fn junit(is_jupiter: bool, own_jars: &[String]) -> Result<Vec<String>> {
    if own_jars.iter().any(|name| name.contains("junit")) {
        return Ok(Vec::new());
    }
    let (names, needed, package) = if is_jupiter {
        (&JUNIT_5[..], NEEDED_OF_JUNIT_5, "junit5")
    } else {
        (&JUNIT_4[..], 1, "junit4")
    };
    let jars: Vec<_> = names
        .iter()
        .map(|name| format!("{SYSTEM_JARS}/{name}.jar"))
        .collect();
    if !jars[..needed].iter().all(|jar| Path::new(jar).is_file()) {
        let advice = format!(
            "the tests need JUnit; install it (apt install {package}), or list its jars in the suite's `build.sources`"
        );
        return Err(MissingTool(advice).into());
    }
    Ok(jars
        .into_iter()
        .filter(|jar| Path::new(jar).is_file())
        .collect())
}

/// Makes each method that does not compile throw instead, so that it costs only the tests that need it.
fn fail_methods(grammar: Grammar, file: &mut StagedFile, remarks: &[Remark]) -> Result<bool> {
    let parsed = Parsed::new(grammar, "", &file.text)?;
    let mut edits = Vec::new();
    for method in parsed
        .root()
        .descendants()
        .filter(|node| node.kind() == "method_declaration" && node.function().is_none())
    {
        let Some(body) = method.field("body") else {
            continue;
        };
        let (first, line_ends) = (body.place().line, body.text().matches('\n').count());
        let is_inside = |error: &&Remark| {
            error.is_error
                && error.place.file == base_name(&file.name)
                && (first..=first + line_ends).contains(&error.place.line)
        };
        if let Some(error) = remarks.iter().find(is_inside) {
            let reason = format!(
                "the test does not compile with this program: {}",
                error.text.replace(['\\', '"'], "'")
            );
            edits.push((
                body.range(),
                format!(
                    "{{ throw new LinkageError(\"{reason}\"); {}}}",
                    "\n".repeat(line_ends)
                ),
            ));
        }
    }
    let has_changed = !edits.is_empty();
    for (range, body) in edits.into_iter().rev() {
        file.text.replace_range(range, &body);
    }
    Ok(has_changed)
}
