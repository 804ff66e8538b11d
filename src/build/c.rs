//! Compiling C and C++.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{LazyLock, Mutex, OnceLock, PoisonError};

use anyhow::{Result, anyhow};
use regex::Regex;

use super::msvc::{self, Adapted, Texts};
use super::{Builder, Built, Flavour, Language, Sources, failure_of};
use crate::cache::Key;
use crate::files::{Files, base_name, extension};
use crate::recording::{Ending, Recording};
use crate::sandbox::Installed;
use crate::suite::Part;
use crate::suite::spec::Rand;
use crate::text::{CodePage, decode, list, tokens};

pub const SANITIZER_OPTIONS: &str = "ASAN_OPTIONS=verify_asan_link_order=0:detect_leaks=0:symbolize=0:print_legend=0:\
    quarantine_size_mb=64:max_malloc_fill_size=1048576:allocator_may_return_null=1:detect_odr_violation=0:handle_abort=1";
const PROGRAM: &str = "program";
const DRIVER_OBJECT: &str = ".driver.o";
const OBJECTS: [(&str, &[u8]); 4] = [
    (
        "roomy_heap.o",
        include_bytes!(concat!(env!("OUT_DIR"), "/roomy_heap.o")),
    ),
    (
        "msvc.o",
        include_bytes!(concat!(env!("OUT_DIR"), "/msvc.o")),
    ),
    (
        "leaks.o",
        include_bytes!(concat!(env!("OUT_DIR"), "/leaks.o")),
    ),
    (
        "void_main.o",
        include_bytes!(concat!(env!("OUT_DIR"), "/void_main.o")),
    ),
];
/// Errors from gcc 14 on, and only warnings on Visual Studio.
const TOLERATED: [(&str, &str); 5] = [
    (
        "implicit-function-declaration",
        "allowed a call of an undeclared function",
    ),
    ("implicit-int", "allowed a declaration without a type"),
    (
        "int-conversion",
        "allowed a conversion between an integer and a pointer",
    ),
    (
        "incompatible-pointer-types",
        "allowed a pointer of another type",
    ),
    (
        "return-mismatch",
        "allowed a return that does not match its function",
    ),
];
const MOST_REPAIRS: usize = 3;

static CONFLICT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"error: (?:conflicting types for|static declaration of|redefinition of|conflicting type qualifiers for) [‘'](\w+)|error: [‘'](\w+)[’'] redeclared as")
        .expect("the pattern is valid")
});

/// Made once for all builds.
#[derive(Default)]
pub struct Shared {
    objects: OnceLock<Result<Installed, String>>,
    /// `None` for a driver that needs the student's own headers.
    drivers: Mutex<BTreeMap<Key, Option<Vec<u8>>>>,
    working: Mutex<BTreeSet<(Language, bool)>>,
}

struct Compilation<'a> {
    builder: &'a Builder<'a>,
    language: Language,
    flavour: Flavour,
    optimize: bool,
    has_roomy_heap: bool,
    texts: Texts,
    units: Vec<String>,
    adapted: Adapted,
    driver_object: Option<Vec<u8>>,
}

pub fn build(builder: &Builder, part: &Part, sources: &Sources, flavour: Flavour) -> Result<Built> {
    let options = builder.options;
    let mut job = Compilation::new(builder, sources.language, flavour, part.optimize);
    job.has_roomy_heap = part.memory_criterion.is_some();
    let mut legacy_encoding = None;
    for (path, bytes) in &sources.files {
        let decoded = decode(bytes, options.code_page);
        if let Some(encoding) = decoded.encoding {
            job.adapted
                .accommodations
                .insert(format!("read {} as {encoding}", base_name(path)));
            legacy_encoding = Some(options.code_page);
        }
        if path.ends_with(".C") && !options.strict {
            job.adapted
                .accommodations
                .insert(format!("compiled {} as C", base_name(path)));
        }
        job.texts.insert(base_name(path).into(), decoded.text);
    }
    let own_files: Vec<String> = job.texts.keys().cloned().collect();
    job.units = sources
        .units
        .iter()
        .map(|path| base_name(path).into())
        .collect();
    if part.driver.is_some() && job.texts.values().any(|text| tokens::defines_main(text)) {
        msvc::rename(&mut job.texts, "main");
    }
    for (name, bytes) in &part.supplied {
        job.texts
            .insert(name.clone(), decode(bytes, options.code_page).text);
        job.units.extend(
            ["c", "cpp", "cc"]
                .contains(&extension(name).as_str())
                .then(|| name.clone()),
        );
    }
    if let Some((name, bytes)) = &part.driver {
        job.driver_object = driver_object(builder, part, sources.language, flavour)?;
        if job.driver_object.is_none() {
            job.texts
                .insert(name.clone(), decode(bytes, options.code_page).text);
            job.units.push(name.clone());
        }
    }
    job.adapt();

    let mut result = job.link()?;
    for _ in 0..MOST_REPAIRS {
        if options.strict || !job.repair(&String::from_utf8_lossy(&result.stderr), legacy_encoding)
        {
            break;
        }
        result = job.link()?;
    }
    let said = String::from_utf8_lossy(&result.stderr).into_owned();
    let mut built = Built {
        failure: failure_of(&result),
        entry: PROGRAM.into(),
        ..Built::default()
    };
    if built.failure.is_some() {
        check_toolchain(builder, sources.language, flavour)?;
    } else {
        built.files = result.files;
        if sources.language == Language::C
            && !part.rules.is_empty()
            && (flavour == Flavour::Plain || part.sanitized)
        {
            built.expanded = job.expand(&own_files)?;
        }
    }
    let tolerated = TOLERATED
        .iter()
        .filter(|(warning, _)| !options.strict && said.contains(&format!("[-W{warning}]")));
    built.accommodations = job
        .adapted
        .accommodations
        .into_iter()
        .chain(tolerated.map(|(_, note)| note.to_string()))
        .collect();
    Ok(built)
}

/// Compiles the driver once for the whole class.
fn driver_object(
    builder: &Builder,
    part: &Part,
    language: Language,
    flavour: Flavour,
) -> Result<Option<Vec<u8>>> {
    let Some((name, bytes)) = &part.driver else {
        return Ok(None);
    };
    let mut drivers = builder
        .shared
        .drivers
        .lock()
        .unwrap_or_else(PoisonError::into_inner);
    let key = Key::of(&(&part.driver, &part.supplied, language, flavour));
    if let Some(known) = drivers.get(&key) {
        return Ok(known.clone());
    }
    let mut job = Compilation::new(
        builder,
        language,
        if flavour == Flavour::Coverage {
            Flavour::Plain
        } else {
            flavour
        },
        part.optimize,
    );
    let text = |bytes| decode(bytes, builder.options.code_page).text;
    job.texts = part
        .supplied
        .iter()
        .chain([(name, bytes)])
        .map(|(name, bytes)| (name.clone(), text(bytes)))
        .collect();
    job.units = vec![name.clone()];
    job.adapt();
    let object = job
        .run(&["-c", "-o", DRIVER_OBJECT].map(String::from))?
        .files
        .remove(DRIVER_OBJECT);
    drivers.insert(key, object.clone());
    Ok(object)
}

/// Before a student is blamed for a failed build, makes sure that an empty program builds.
fn check_toolchain(builder: &Builder, language: Language, flavour: Flavour) -> Result<()> {
    let mut working = builder
        .shared
        .working
        .lock()
        .unwrap_or_else(PoisonError::into_inner);
    let kind = (language, flavour == Flavour::Sanitized);
    if !working.contains(&kind) {
        let mut job = Compilation::new(builder, language, flavour, false);
        job.texts.insert(
            "empty.c".into(),
            "#include <stdio.h>\nint main(void) { return 0; }\n".into(),
        );
        job.units = vec!["empty.c".into()];
        job.adapt();
        if let Some(message) = failure_of(&job.link()?) {
            let advice =
                "install gcc with its C library headers and libasan (apt install build-essential)";
            return Err(super::toolchain::MissingTool(format!(
                "the compiler cannot build an empty program; {advice}\n{message}"
            ))
            .into());
        }
        working.insert(kind);
    }
    Ok(())
}

impl<'a> Compilation<'a> {
    fn new(builder: &'a Builder<'a>, language: Language, flavour: Flavour, optimize: bool) -> Self {
        Self {
            builder,
            language,
            flavour,
            optimize,
            has_roomy_heap: false,
            texts: Texts::new(),
            units: Vec::new(),
            adapted: Adapted::default(),
            driver_object: None,
        }
    }

    fn adapt(&mut self) {
        let options = self.builder.options;
        msvc::resolve_includes(&mut self.texts, options.strict, &mut self.adapted);
        msvc::adapt(
            &mut self.texts,
            options.rand,
            options.strict,
            &mut self.adapted,
        );
    }

    /// Mends what only gcc objects to, and says whether another try is worthwhile.
    fn repair(&mut self, said: &str, legacy_encoding: Option<CodePage>) -> bool {
        let mut notes = Vec::new();
        if let Some(encoding) = legacy_encoding.filter(|_| said.contains("initializer-string for"))
            && msvc::encode_literals(&mut self.texts, encoding)
        {
            notes.push(format!(
                "kept string literals in {}, as an array is sized for it",
                encoding.name()
            ));
        }
        let conflicts = CONFLICT.captures_iter(said).filter_map(|found| {
            Some((found.get(1).or(found.get(2))?.as_str(), found.get(0)?.end()))
        });
        let (mut with_glibc, mut with_own) = (BTreeSet::new(), BTreeSet::new());
        for (name, end) in conflicts {
            let earlier = said[end..]
                .lines()
                .find(|line| line.contains("note: previous"))
                .unwrap_or_default();
            if earlier.starts_with('/') && !is_standard(name) {
                &mut with_glibc
            } else {
                &mut with_own
            }
            .insert(name);
        }
        with_glibc
            .iter()
            .for_each(|name| msvc::rename(&mut self.texts, name));
        notes.extend((!with_glibc.is_empty()).then(|| {
            format!(
                "renamed {}, which only glibc also declares",
                list(&with_glibc)
            )
        }));
        let before = self.texts.clone();
        let aligned = msvc::align_prototypes(&mut self.texts, |name| with_own.contains(name));
        notes.extend((before != self.texts).then(|| {
            format!(
                "made the prototype of {} agree with its definition",
                list(aligned)
            )
        }));
        let is_mended = !notes.is_empty();
        self.adapted.accommodations.extend(notes);
        is_mended
    }

    fn flags(&self) -> Result<Vec<String>> {
        let gcc = self.builder.toolchain(self.language)?.gcc_version();
        let is_c = self.language == Language::C;
        let mut flags = vec![
            "-pipe",
            "-fdiagnostics-color=never",
            "-fno-pie",
            "-fno-stack-protector",
            "-isystem",
            msvc::HEADER_FOLDER,
        ];
        // __DATE__ and __TIME__ would otherwise differ from build to build.
        flags.extend([
            "-include",
            msvc::PRELUDE,
            "-Wno-builtin-macro-redefined",
            "-D__DATE__=\"Jan  1 2024\"",
            "-D__TIME__=\"00:00:00\"",
        ]);
        // A student's own `write` or `read` must not replace the one that libraries call.
        flags.push("-fvisibility=hidden");
        if gcc.is_none_or(|version| version >= 12) {
            flags.push("-ftrivial-auto-var-init=pattern");
        }
        if !is_c {
            flags.push(if gcc.is_some_and(|version| version < 10) {
                "-std=gnu++17"
            } else {
                "-std=gnu++20"
            });
        } else if !self.builder.options.strict {
            flags.extend([
                "-std=gnu17",
                "-fcommon",
                "-fgnu89-inline",
                "-Ulinux",
                "-Uunix",
            ]);
            flags.extend(
                gcc.is_some_and(|version| version >= 14)
                    .then_some("-fpermissive"),
            );
        }
        flags.extend(match self.flavour {
            Flavour::Plain if self.optimize => &["-O2"][..],
            Flavour::Plain => &["-O0"],
            Flavour::Optimized => &["-O2", "-s"],
            Flavour::Sanitized => &[
                "-O0",
                "-g1",
                "-fsanitize=address",
                "-fno-omit-frame-pointer",
                "-fno-builtin",
            ],
            Flavour::Coverage => &["-O0", "--coverage"],
        });
        Ok(flags.into_iter().map(String::from).collect())
    }

    fn objects(&self) -> Result<&'a Installed> {
        let install = || {
            self.builder.sandbox.install(
                &OBJECTS
                    .iter()
                    .map(|&(name, bytes)| (name.into(), bytes.into()))
                    .collect(),
            )
        };
        let objects = self
            .builder
            .shared
            .objects
            .get_or_init(|| install().map_err(|error| format!("{error:#}")));
        objects.as_ref().map_err(|message| anyhow!("{message}"))
    }

    fn run(&self, after_sources: &[String]) -> Result<Recording> {
        let toolchain = self.builder.toolchain(self.language)?;
        let mut arguments = self.flags()?;
        if !self.builder.options.strict {
            arguments.extend(
                [
                    "-x",
                    if self.language == Language::C {
                        "c"
                    } else {
                        "c++"
                    },
                ]
                .map(String::from),
            );
        }
        // Left bare, such a name would be read as an option.
        let as_argument = |name: &String| {
            if name.starts_with(['-', '@']) {
                format!("./{name}")
            } else {
                name.clone()
            }
        };
        arguments.extend(self.units.iter().map(as_argument));
        arguments.extend_from_slice(after_sources);
        let mut inputs: Files = self
            .texts
            .iter()
            .chain(&self.adapted.headers)
            .map(|(name, text)| (name.clone(), text.clone().into_bytes()))
            .collect();
        inputs.extend(
            self.driver_object
                .clone()
                .map(|object| (DRIVER_OBJECT.into(), object)),
        );
        self.builder.run_tool(
            toolchain,
            &toolchain.compiler,
            &arguments,
            &inputs,
            &[self.objects()?.path()],
        )
    }

    fn link(&self) -> Result<Recording> {
        let objects = self.objects()?.path();
        let object = |name: &str| objects.join(name).display().to_string();
        let mut arguments = vec!["-x".into(), "none".into()];
        if !self.builder.options.strict || self.builder.options.rand == Rand::Msvc {
            arguments.push(object("msvc.o"));
        }
        if self.driver_object.is_some() {
            arguments.push(DRIVER_OBJECT.into());
        } else if self.adapted.has_void_main {
            arguments.extend([object("void_main.o"), "-Wl,--wrap=main".into()]);
        }
        if self.flavour == Flavour::Sanitized {
            arguments.extend([
                object("leaks.o"),
                "-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=strdup".into(),
            ]);
        } else if self.has_roomy_heap {
            arguments.extend([
                object("roomy_heap.o"),
                "-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=free".into(),
            ]);
        }
        // gold links faster than the default linker, most of all with the sanitizer's library.
        // One from another installation may not know the options that this compiler passes.
        let toolchain = self.builder.toolchain(self.language)?;
        arguments.extend(
            toolchain
                .compiler
                .with_file_name("ld.gold")
                .is_file()
                .then(|| "-fuse-ld=gold".into()),
        );
        arguments.extend(
            toolchain
                .gcc_version()
                .map(|_| "-fno-use-linker-plugin".into()),
        );
        // The sanitizer can hang in position-independent programs on kernels with wide address randomisation.
        arguments
            .extend(["-no-pie", "-Wl,--build-id=none", "-lm", "-o", PROGRAM].map(String::from));
        self.run(&arguments)
    }

    /// The student's files with macros expanded, each line where it was.
    fn expand(&self, own_files: &[String]) -> Result<BTreeMap<String, String>> {
        let result = self.run(&["-E".into(), "-dD".into()])?;
        anyhow::ensure!(
            result.ending == Ending::Exited(0),
            "the preprocessor {}",
            result.ending.explain()
        );
        let output = result.console();
        let mut files: BTreeMap<&str, BTreeMap<usize, String>> = BTreeMap::new();
        let (mut file, mut number, mut finished) = (None, 0, BTreeSet::new());
        for line in String::from_utf8_lossy(&output).lines() {
            if let Some((at, name)) = line
                .strip_prefix("# ")
                .and_then(|marker| marker.split_once(" \""))
            {
                let (name, flags) = name.rsplit_once('"').unwrap_or_default();
                // A header counts once, however often it is included.
                finished.extend(file.filter(|_| flags.starts_with(" 2")));
                // Other names come from the system's headers, or from the student's own #line.
                let is_system = name.starts_with(['/', '<'])
                    || name.contains(msvc::HEADER_FOLDER)
                    || self.texts.contains_key(name);
                let own = own_files
                    .iter()
                    .map(String::as_str)
                    .find(|own| *own == name.trim_start_matches("./"));
                file = own
                    .or(file.filter(|_| !is_system))
                    .filter(|file| !finished.contains(file));
                number = at.parse().unwrap_or(0);
                continue;
            }
            if let Some(file) = file.filter(|_| !line.trim().is_empty()) {
                files
                    .entry(file)
                    .or_default()
                    .entry(number)
                    .or_default()
                    .extend([line, " "]);
            }
            number += 1;
        }
        let join = |name: &str, lines: BTreeMap<usize, String>| {
            let last = self.texts[name].lines().count();
            let (mut text, mut at) = (String::new(), 1);
            for (number, line) in lines {
                let number = number.min(last).max(at + usize::from(!text.is_empty()));
                // After a trailing space, the parser would take the next line as a macro's value.
                text.extend([&"\n".repeat(number - at), line.trim_end()]);
                at = number;
            }
            text + "\n"
        };
        Ok(files
            .into_iter()
            .map(|(name, lines)| (name.to_string(), join(name, lines)))
            .collect())
    }
}

/// Whether Visual Studio's headers declare this too, so that the clash is the student's own.
fn is_standard(name: &str) -> bool {
    const NAMES: &str = "abs atoi calloc clock div exit exp fclose fgets floor fopen free getchar log malloc pow printf \
        putchar puts qsort rand remove rename round scanf sqrt srand strcat strcmp strcpy strlen system time";
    NAMES.split(' ').any(|standard| standard == name)
}
