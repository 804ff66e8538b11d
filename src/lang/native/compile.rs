//! Compiling C and C++.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, LazyLock, Mutex, OnceLock};

use anyhow::{Result, anyhow, ensure};
use regex::Regex;

use super::dialect::Dialect;
use super::msvc::{self, Adapted, Texts};
use super::precompiled::{self, Precompiled};
use super::{draws, early_code, expand, outline, roomy_arrays};
use crate::cache::Key;
use crate::files::{Files, NamedFile, base_name, extension};
use crate::lang::remarks;
use crate::lang::spec::{BuildSpec, Built, Flavour, Options, Rand};
use crate::lang::toolchain::{MissingTool, Tools, failure_of};
use crate::parallel::lock;
use crate::recording::{Ending, Recording};
use crate::sandbox::Installed;
use crate::text::{CodePage, decode, list};

const PROGRAM: &str = "program";
const DRIVER_OBJECT: &str = ".driver.o";
const OBJECTS: [(&str, &[u8]); 5] = [
    (
        "draws.o",
        include_bytes!(concat!(env!("OUT_DIR"), "/draws.o")),
    ),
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
    /// The flavours in which an empty program is known to build.
    working: Mutex<Vec<Flavour>>,
    headers: Precompiled,
}

/// gcc, for one dialect.
#[derive(Clone, Copy)]
pub struct Compiler<'a> {
    pub dialect: &'a Dialect,
    pub shared: &'a Shared,
    pub tools: Tools<'a>,
}

/// What decides the compiler's flags.
#[derive(Clone, Copy, serde::Serialize)]
struct Settings {
    options: Options,
    flavour: Flavour,
    optimize: bool,
}

struct Compilation<'a> {
    compiler: Compiler<'a>,
    settings: Settings,
    has_roomy_heap: bool,
    controls_draws: bool,
    texts: Texts,
    units: Vec<String>,
    adapted: Adapted,
    /// The code page that some of the student's files were saved in.
    legacy_encoding: Option<CodePage>,
    driver_object: Option<Vec<u8>>,
}

impl Compiler<'_> {
    pub fn build(self, spec: &BuildSpec) -> Result<Built> {
        let settings = Settings {
            options: spec.options,
            flavour: spec.flavour,
            optimize: spec.optimize,
        };
        let mut job = Compilation::new(self, settings);
        job.has_roomy_heap = spec.forgives_memory_faults;
        job.add_students_files(spec);
        if spec.forgives_memory_faults && spec.flavour == Flavour::Plain {
            for text in job.texts.values_mut() {
                roomy_arrays::enlarge(self.dialect.grammar, text)?;
            }
        }
        let own_files: Vec<String> = job.texts.keys().cloned().collect();
        job.add_teachers_files(spec)?;
        job.adapt();
        if spec.controls_draws && spec.flavour != Flavour::Warnings {
            job.control_draws()?;
        }
        let mut result = job.link()?;
        for _ in 0..MOST_REPAIRS {
            if spec.options.strict || !job.repair(&String::from_utf8_lossy(&result.stderr)) {
                break;
            }
            result = job.link()?;
        }
        job.note_tolerated(&String::from_utf8_lossy(&result.stderr));

        let mut built = Built {
            failure: failure_of(&result),
            entry: PROGRAM.into(),
            ..Built::default()
        };
        if built.failure.is_some() || spec.flavour == Flavour::Warnings {
            built.remarks = remarks::of(&result);
        }
        if built.failure.is_some() {
            self.check_toolchain(settings)?;
        } else {
            let is_sanitized = spec.flavour == Flavour::Sanitized;
            built.is_forkable = result
                .files
                .get(PROGRAM)
                .is_some_and(|program| early_code::has_none(program, is_sanitized));
            built.files = result.files;
            if spec.keeps_expanded {
                built.expanded = expand::own_lines(&job.preprocess()?, &job.texts, &own_files);
            }
        }
        built.accommodations = job.adapted.accommodations;
        Ok(built)
    }

    /// Compiles the driver once for the whole class.
    fn driver_object(
        self,
        driver: &NamedFile,
        supplied: &Files,
        mut settings: Settings,
    ) -> Result<Option<Vec<u8>>> {
        if settings.flavour == Flavour::Coverage {
            settings.flavour = Flavour::Plain;
        }
        let mut drivers = lock(&self.shared.drivers);
        let key = Key::of(&(driver, supplied, settings));
        if let Some(known) = drivers.get(&key) {
            return Ok(known.clone());
        }
        let mut job = Compilation::new(self, settings);
        for (name, bytes) in supplied {
            job.add_text(name, bytes);
        }
        job.add_unit(driver);
        job.adapt();
        let object = job
            .run(&["-c", "-o", DRIVER_OBJECT].map(String::from), None)?
            .files
            .remove(DRIVER_OBJECT);
        drivers.insert(key, object.clone());
        Ok(object)
    }

    /// Before a student is blamed for a failed build, makes sure that an empty program builds.
    fn check_toolchain(self, settings: Settings) -> Result<()> {
        let mut working = lock(&self.shared.working);
        if working.contains(&settings.flavour) {
            return Ok(());
        }
        let mut job = Compilation::new(self, settings);
        job.add_unit(&NamedFile {
            name: "empty.c".into(),
            bytes: b"#include <stdio.h>\nint main(void) { return 0; }\n".into(),
        });
        job.adapt();
        if let Some(message) = failure_of(&job.link()?) {
            let advice =
                "install gcc with its C library headers and libasan (apt install build-essential)";
            return Err(MissingTool(format!(
                "the compiler cannot build an empty program; {advice}\n{message}"
            ))
            .into());
        }
        working.push(settings.flavour);
        Ok(())
    }
}

impl<'a> Compilation<'a> {
    fn new(compiler: Compiler<'a>, settings: Settings) -> Self {
        Self {
            compiler,
            settings,
            has_roomy_heap: false,
            controls_draws: false,
            texts: Texts::new(),
            units: Vec::new(),
            adapted: Adapted::default(),
            legacy_encoding: None,
            driver_object: None,
        }
    }

    fn note(&mut self, accommodation: String) {
        self.adapted.accommodations.insert(accommodation);
    }

    fn add_text(&mut self, name: &str, bytes: &[u8]) {
        self.texts.insert(
            name.into(),
            decode(bytes, self.settings.options.code_page).text,
        );
    }

    fn add_unit(&mut self, file: &NamedFile) {
        self.add_text(&file.name, &file.bytes);
        self.units.push(file.name.clone());
    }

    fn add_students_files(&mut self, spec: &BuildSpec) {
        for (path, bytes) in &spec.sources.files {
            let (name, decoded) = (base_name(path), decode(bytes, spec.options.code_page));
            if let Some(encoding) = decoded.encoding {
                self.note(format!("read {name} as {encoding}"));
                self.legacy_encoding = Some(spec.options.code_page);
            }
            if name.ends_with(".C") && !spec.options.strict {
                self.note(format!("compiled {name} as C"));
            }
            self.texts.insert(name.into(), decoded.text);
        }
        self.units = spec
            .sources
            .units
            .iter()
            .map(|path| base_name(path).into())
            .collect();
    }

    fn add_teachers_files(&mut self, spec: &BuildSpec) -> Result<()> {
        let grammar = self.compiler.dialect.grammar;
        if spec.driver.is_some()
            && self
                .texts
                .values()
                .any(|text| outline::defines_main(grammar, text))
        {
            msvc::rename(grammar, &mut self.texts, "main");
        }
        for (name, bytes) in &spec.supplied {
            self.add_text(name, bytes);
            if ["c", "cpp", "cc"].contains(&extension(name).as_str()) {
                self.units.push(name.clone());
            }
        }
        if let Some(driver) = &spec.driver {
            self.driver_object =
                self.compiler
                    .driver_object(driver, &spec.supplied, self.settings)?;
            if self.driver_object.is_none() {
                self.add_unit(driver);
            }
        }
        Ok(())
    }

    fn adapt(&mut self) {
        let (grammar, options) = (self.compiler.dialect.grammar, self.settings.options);
        msvc::resolve_includes(&mut self.texts, options.strict, &mut self.adapted);
        msvc::adapt(grammar, &mut self.texts, options, &mut self.adapted);
    }

    fn control_draws(&mut self) -> Result<()> {
        let dialect = self.compiler.dialect;
        let prelude = draws::control(
            dialect.grammar,
            &mut self.texts,
            !dialect.has_only_free_functions,
        )?;
        *self
            .adapted
            .headers
            .entry(msvc::PRELUDE.into())
            .or_default() += &prelude;
        self.controls_draws = true;
        Ok(())
    }

    fn note_tolerated(&mut self, said: &str) {
        for (warning, note) in TOLERATED {
            if !self.settings.options.strict && said.contains(&format!("[-W{warning}]")) {
                self.note(note.into());
            }
        }
    }

    /// Mends what only gcc objects to, and says whether another try is worthwhile.
    fn repair(&mut self, said: &str) -> bool {
        let grammar = self.compiler.dialect.grammar;
        let mut notes = Vec::new();
        if let Some(encoding) = self.legacy_encoding
            && said.contains("initializer-string for")
            && msvc::encode_literals(grammar, &mut self.texts, encoding)
        {
            notes.push(format!(
                "kept string literals in {}, as an array is sized for it",
                encoding.name()
            ));
        }
        let conflicts = Conflicts::in_message(said);
        for name in &conflicts.with_glibc {
            msvc::rename(grammar, &mut self.texts, name);
        }
        if !conflicts.with_glibc.is_empty() {
            notes.push(format!(
                "renamed {}, which only glibc also declares",
                list(&conflicts.with_glibc)
            ));
        }
        if !conflicts.with_own.is_empty() {
            let before = self.texts.clone();
            let aligned = msvc::align_prototypes(grammar, &mut self.texts, &conflicts.with_own);
            if before != self.texts {
                notes.push(format!(
                    "made the prototype of {} agree with its definition",
                    list(aligned)
                ));
            }
        }
        let is_mended = !notes.is_empty();
        self.adapted.accommodations.extend(notes);
        is_mended
    }

    fn flags(&self) -> Vec<String> {
        let Settings {
            options,
            flavour,
            optimize,
        } = self.settings;
        let gcc = self.compiler.tools.toolchain.gcc_version();
        let mut flags = vec![
            "-pipe",
            "-fdiagnostics-color=never",
            "-fno-pie",
            "-fno-stack-protector",
        ];
        flags.extend(["-isystem", msvc::HEADER_FOLDER]);
        // __DATE__ and __TIME__ would otherwise differ from build to build.
        flags.extend([
            "-Wno-builtin-macro-redefined",
            "-D__DATE__=\"Jan  1 2024\"",
            "-D__TIME__=\"00:00:00\"",
        ]);
        // A student's own `write` or `read` must not replace the one that libraries call.
        flags.push("-fvisibility=hidden");
        if gcc.is_none_or(|version| version >= 12) {
            flags.push("-ftrivial-auto-var-init=pattern");
        }
        flags.extend((self.compiler.dialect.standard)(gcc, options.strict));
        flags.extend(match flavour {
            Flavour::Plain if optimize => &["-O2"][..],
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
            Flavour::Warnings => &[
                "-fsyntax-only",
                "-Wall",
                "-Wempty-body",
                "-Wimplicit-fallthrough",
                "-Wno-unused",
                "-Wunused-value",
            ],
        });

        flags.into_iter().map(String::from).collect()
    }

    fn objects(&self) -> Result<&'a Installed> {
        let install = || {
            let files = OBJECTS
                .iter()
                .map(|&(name, bytes)| (name.into(), bytes.into()))
                .collect();
            self.compiler
                .tools
                .sandbox
                .install(&files)
                .map_err(|error| format!("{error:#}"))
        };
        self.compiler
            .shared
            .objects
            .get_or_init(install)
            .as_ref()
            .map_err(|message| anyhow!("{message}"))
    }

    /// A header that stands for the prelude, and for the large header that every unit starts with.
    fn first_header(&self) -> Option<String> {
        let Compiler { dialect, tools, .. } = self.compiler;
        if dialect.has_only_free_functions
            || self.settings.options.strict
            || tools.toolchain.gcc_version().is_none()
        {
            return None;
        }
        let mut large = self
            .units
            .iter()
            .map(|unit| precompiled::large_header(dialect.grammar, &self.texts[unit]));
        let first = large.next()??;
        large
            .all(|other| other == Some(first))
            .then(|| format!("{}#include {first}\n", self.adapted.headers[msvc::PRELUDE]))
    }

    fn precompile(&self, first_header: &str) -> Option<Arc<Installed>> {
        let tools = self.compiler.tools;
        let mut arguments = self.flags();
        arguments.extend(["-x", "c++-header", precompiled::HEADER].map(String::from));
        // Of the headers that we supply, only this one is included by the library's own.
        let ours = self
            .adapted
            .headers
            .iter()
            .filter(|(name, _)| name.ends_with("/stdlib.h"));
        let mut inputs: Files = ours
            .map(|(name, text)| (name.clone(), text.clone().into_bytes()))
            .collect();
        inputs.insert(precompiled::HEADER.into(), first_header.into());
        self.compiler
            .shared
            .headers
            .get(Key::of(&(&arguments, &inputs)), || {
                let made = tools
                    .run(&tools.toolchain.compiler, &arguments, &inputs, &[])
                    .ok()?;
                (made.ending == Ending::Exited(0))
                    .then(|| tools.sandbox.install(&made.files).ok())?
            })
    }

    fn run(&self, before_sources: &[String], first_header: Option<String>) -> Result<Recording> {
        let tools = self.compiler.tools;
        let mut arguments = self.flags();
        let mut readable = vec![self.objects()?.path()];
        let compiled = first_header
            .as_deref()
            .and_then(|text| self.precompile(text));
        if let Some(folder) = &compiled {
            arguments.extend(["-iquote".into(), folder.path().display().to_string()]);
            readable.push(folder.path());
        }
        let prelude = if first_header.is_some() {
            precompiled::HEADER
        } else {
            msvc::PRELUDE
        };
        arguments.extend(["-include", prelude].map(String::from));
        arguments.extend_from_slice(before_sources);
        if !self.settings.options.strict {
            arguments.extend(["-x", self.compiler.dialect.gcc_language].map(String::from));
        }
        for name in &self.units {
            // Left bare, such a name would be read as an option.
            let guard = if name.starts_with(['-', '@']) {
                "./"
            } else {
                ""
            };
            arguments.push(format!("{guard}{name}"));
        }
        // A library serves only the files before it.
        arguments.push("-lm".into());

        let texts = self.texts.iter().chain(&self.adapted.headers);
        let mut inputs: Files = texts
            .map(|(name, text)| (name.clone(), text.clone().into_bytes()))
            .collect();
        if let Some(object) = &self.driver_object {
            inputs.insert(DRIVER_OBJECT.into(), object.clone());
        }
        if let Some(text) = first_header {
            inputs.insert(
                format!("{}/{}", msvc::HEADER_FOLDER, precompiled::HEADER),
                text.into_bytes(),
            );
        }
        tools.run(&tools.toolchain.compiler, &arguments, &inputs, &readable)
    }

    fn link(&self) -> Result<Recording> {
        let Settings {
            options, flavour, ..
        } = self.settings;
        let objects = self.objects()?.path();
        let object = |name: &str| objects.join(name).display().to_string();
        // Our objects come first: after a student's 2 GB array, their variables would be out of reach.
        let mut arguments = Vec::new();
        if !options.strict || options.rand == Rand::Msvc {
            arguments.push(object("msvc.o"));
        }
        if self.controls_draws {
            arguments.extend([object("draws.o"), draws::LINKER_OPTION.into()]);
        }
        if self.driver_object.is_some() {
            arguments.push(DRIVER_OBJECT.into());
        } else if self.adapted.has_void_main {
            arguments.extend([object("void_main.o"), "-Wl,--wrap=main".into()]);
        }
        if flavour == Flavour::Sanitized {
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
        let toolchain = self.compiler.tools.toolchain;
        if toolchain.compiler.with_file_name("ld.gold").is_file() {
            arguments.push("-fuse-ld=gold".into());
        }
        if toolchain.gcc_version().is_some() {
            arguments.push("-fno-use-linker-plugin".into());
        }
        // The sanitizer can hang in position-independent programs on kernels with wide address randomisation.
        arguments.extend(["-no-pie", "-o", PROGRAM].map(String::from));
        // Names are bound as the program loads, so once for all its forks.
        arguments.push("-Wl,--build-id=none,-z,now".into());
        if let Some(header) = self.first_header() {
            let result = self.run(&arguments, Some(header))?;
            // Errors are reported as the student's own includes give them.
            if result.ending != Ending::Exited(1) {
                return Ok(result);
            }
        }
        self.run(&arguments, None)
    }

    fn preprocess(&self) -> Result<String> {
        let result = self.run(&["-E".into(), "-dD".into()], None)?;
        ensure!(
            result.ending == Ending::Exited(0),
            "the preprocessor {}",
            result.ending.explain()
        );
        Ok(String::from_utf8_lossy(&result.console()).into_owned())
    }
}

/// The names that gcc says are declared in two ways.
#[derive(Default)]
struct Conflicts<'a> {
    with_glibc: BTreeSet<&'a str>,
    with_own: BTreeSet<&'a str>,
}

impl<'a> Conflicts<'a> {
    fn in_message(said: &'a str) -> Self {
        let mut conflicts = Self::default();
        for found in CONFLICT.captures_iter(said) {
            let Some(name) = found.get(1).or(found.get(2)) else {
                continue;
            };
            let earlier = said[name.end()..]
                .lines()
                .find(|line| line.contains("note: previous"));
            let is_in_system_header = earlier.is_some_and(|line| line.starts_with('/'));
            if is_in_system_header && !is_standard(name.as_str()) {
                conflicts.with_glibc.insert(name.as_str());
            } else {
                conflicts.with_own.insert(name.as_str());
            }
        }
        conflicts
    }
}

/// Whether Visual Studio's headers declare this too, so that the clash is the student's own.
fn is_standard(name: &str) -> bool {
    const NAMES: &str = "abs atoi calloc clock div exit exp fclose fgets floor fopen free getchar log malloc pow printf \
        putchar puts qsort rand remove rename round scanf sqrt srand strcat strcmp strcpy strlen system time";
    NAMES.split(' ').any(|standard| standard == name)
}
