//! Building and starting Python, Java, and the languages that a suite adds.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Context, Result};
use regex::Regex;

use super::toolchain::Toolchain;
use super::{Builder, Built, Language, Sources, failure_of};
use crate::files::{Files, base_name, extension, folder_of};
use crate::suite::Part;
use crate::suite::spec::CustomLanguage;
use crate::text::decode;
use crate::text::tokens::{self, Syntax};

const CHECK_PYTHON_SYNTAX: &str = "import sys\nsys.tracebacklimit = 0\nfor name in sys.argv[1:]: compile(open(name, 'rb').read(), name, 'exec')";
/// One collector thread and one compiler thread: the JVM starts faster and the same way every time.
const JVM_OPTIONS: [&str; 4] = [
    "-XX:+UseSerialGC",
    "-XX:-UsePerfData",
    "-XX:ActiveProcessorCount=1",
    "-Dfile.encoding=UTF-8",
];

static CODING_COMMENT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\A((?:.*\n)?[ \t]*#.*coding[:=][ \t]*)[-\w.]+").expect("the pattern is valid")
});

pub fn build(builder: &Builder, part: &Part, sources: &Sources) -> Result<Built> {
    let (language, code_page) = (sources.language, builder.options.code_page);
    let toolchain = builder.toolchain(language)?;
    let mut built = Built::default();
    let root = folder_of(&sources.units[0]);
    let own = sources.units.iter().map(|path| {
        (
            path.strip_prefix(root)
                .unwrap_or(path)
                .trim_start_matches('/'),
            &sources.files[path],
        )
    });
    let mut all: Vec<_> = own
        .chain(
            part.supplied
                .iter()
                .map(|(name, bytes)| (name.as_str(), bytes)),
        )
        .collect();
    if let Some((name, bytes)) = &part.driver {
        all.insert(0, (name, bytes));
    }
    let mut names = Vec::new();
    for (path, bytes) in all {
        let decoded = decode(bytes, code_page);
        built.accommodations.extend(
            decoded
                .encoding
                .map(|encoding| format!("read {} as {encoding}", base_name(path))),
        );
        let (name, text) = match language {
            Language::Python => (
                path.to_string(),
                CODING_COMMENT
                    .replace(&decoded.text, "${1}utf-8")
                    .into_owned(),
            ),
            Language::Java => (JavaFile::read(&decoded.text).path(path), decoded.text),
            _ => (path.to_string(), decoded.text),
        };
        // A driver imports the student's file by the name that the suite gives it.
        let name = part
            .file
            .clone()
            .filter(|_| language != Language::Java && part.driver.is_some() && names.len() == 1)
            .unwrap_or(name);
        let name = if name.starts_with(['-', '@']) {
            format!("_{name}")
        } else {
            name
        };
        if names.is_empty() {
            built.entry = if language == Language::Java {
                JavaFile::read(&text).main_class()
            } else {
                name.clone()
            };
        }
        built.files.insert(name.clone(), text.into_bytes());
        names.push(name);
    }
    let main_extension = extension(&names[0]);
    names.retain(|name| extension(name) == main_extension);
    let words = |words: &[&str]| {
        words
            .iter()
            .map(|word| word.to_string())
            .collect::<Vec<_>>()
    };
    let arguments = match (language, builder.custom(language)) {
        (_, Some(CustomLanguage { build: None, .. })) => return Ok(built),
        (
            _,
            Some(CustomLanguage {
                build: Some(command),
                ..
            }),
        ) => expand(command, &names)?.split_off(1),
        (Language::Java, _) => {
            let quick_start = JVM_OPTIONS
                .iter()
                .chain(&["-XX:TieredStopAtLevel=1"])
                .map(|option| format!("-J{option}"));
            [
                quick_start.collect(),
                words(&["-encoding", "UTF-8", "-proc:none", "-nowarn", "-d", "."]),
                names,
            ]
            .concat()
        }
        _ => [
            words(&["-I", "-S", "-c", CHECK_PYTHON_SYNTAX]),
            names[..1].to_vec(),
        ]
        .concat(),
    };
    let result = builder.run_tool(
        toolchain,
        &toolchain.compiler,
        &arguments,
        &built.files,
        &[],
    )?;
    built.failure = failure_of(&result);
    built.files = if built.failure.is_some() {
        Files::new()
    } else {
        built.files.into_iter().chain(result.files).collect()
    };
    Ok(built)
}

/// A command's words with `{main}` and `{sources}` filled in. No shell sees them.
fn expand(command: &str, sources: &[String]) -> Result<Vec<String>> {
    let words = shlex::split(command).context("a command has an unclosed quote")?;
    let fill = |word: String| {
        if word == "{sources}" {
            sources.to_vec()
        } else {
            vec![word.replace("{main}", &sources[0])]
        }
    };
    Ok(words.into_iter().flat_map(fill).collect())
}

/// The executable, its arguments, and how many times longer than C it may take.
pub fn command(
    language: Language,
    custom: Option<&CustomLanguage>,
    toolchain: &Toolchain,
    folder: &Path,
    entry: &str,
) -> Result<(PathBuf, Vec<String>, f64)> {
    let inside = |name: &str| folder.join(name).display().to_string();
    let runner = toolchain.runner.display().to_string();
    let (arguments, time_factor) = match (language, custom) {
        (_, Some(custom)) => {
            let locate =
                |word: String| word.strip_prefix("./").map_or_else(|| word.clone(), inside);
            (
                expand(&custom.run, &[inside(entry)])?
                    .into_iter()
                    .map(locate)
                    .collect(),
                custom.time_factor.map_or(3.0, |factor| factor.0),
            )
        }
        (Language::Java, _) => {
            let (folder, own) = (
                inside(""),
                [
                    "-Dstdout.encoding=UTF-8",
                    "-XX:MaxRAM=4g",
                    "-Xms16m",
                    "-Xss64m",
                    "-cp",
                ],
            );
            (
                [runner.as_str()]
                    .into_iter()
                    .chain(JVM_OPTIONS)
                    .chain(own)
                    .chain([&folder, entry])
                    .map(String::from)
                    .collect(),
                2.0,
            )
        }
        _ => (
            vec![
                runner,
                "-B".into(),
                "-s".into(),
                "-Xutf8".into(),
                inside(entry),
            ],
            3.0,
        ),
    };
    let executable = if toolchain.runner.as_os_str().is_empty() {
        PathBuf::from(&arguments[0])
    } else {
        toolchain.runner.clone()
    };
    Ok((executable, arguments, time_factor))
}

/// What a Java file must be called and how to start it, whatever the student called it.
#[derive(Default)]
struct JavaFile<'a> {
    package: Vec<&'a str>,
    public_class: Option<&'a str>,
    /// Outermost first.
    class_with_main: Vec<&'a str>,
}

impl<'a> JavaFile<'a> {
    fn read(text: &'a str) -> Self {
        let tokens = tokens::code(text, Syntax::C);
        let mut file = Self::default();
        let (mut enclosing, mut is_public) = (Vec::new(), false);
        for (at, pair) in tokens.windows(2).enumerate() {
            let (token, next) = (pair[0], pair[1].text);
            match token.text {
                "package" if token.depth == 0 => {
                    file.package = tokens[at + 1..]
                        .iter()
                        .map(|token| token.text)
                        .take_while(|&text| text != ";")
                        .filter(|&text| text != ".")
                        .collect();
                }
                "public" if token.depth == 0 => is_public = true,
                "class" | "interface" | "enum" | "record"
                    if pair[1].kind == tokens::Kind::Word && token.depth <= enclosing.len() =>
                {
                    enclosing.truncate(token.depth);
                    enclosing.push(next);
                    file.public_class = file
                        .public_class
                        .or(std::mem::take(&mut is_public).then_some(next));
                }
                "void" if next == "main" && file.class_with_main.is_empty() => {
                    file.class_with_main = enclosing.iter().copied().take(token.depth).collect();
                }
                _ => {}
            }
        }
        file
    }

    fn path(&self, given: &str) -> String {
        let name = format!(
            "{}.java",
            self.public_class.unwrap_or(crate::files::stem(given))
        );
        let is_name = |part: &&str| {
            part.chars()
                .all(|letter| letter.is_alphanumeric() || letter == '_')
        };
        self.package
            .iter()
            .copied()
            .filter(is_name)
            .chain([name.as_str()])
            .collect::<Vec<_>>()
            .join("/")
    }

    fn main_class(&self) -> String {
        let class = if self.class_with_main.is_empty() {
            self.public_class.unwrap_or("Main").into()
        } else {
            self.class_with_main.join("$")
        };
        // A leading dash would be read as an option.
        [&self.package[..], &[&class]]
            .concat()
            .join(".")
            .trim_start_matches(['-', '@'])
            .into()
    }
}
