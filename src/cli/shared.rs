//! Options and output that several commands share.

use std::io::Write;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::build::{self, Builder, Sources};
use crate::cache::Cache;
use crate::grade::Grader;
use crate::grade::assignment::Assignment;
use crate::intake::{self, Submission};
use crate::report::{self, Report};
use crate::sandbox::{self, Sandbox};
use crate::suite::spec::Rand;
use crate::text::{CodePage, printable};

/// A result, on standard output. A reader that has gone away is no error.
pub fn say(text: &str) {
    say_styled(&(printable(text.trim_end_matches('\n')) + "\n"));
}

/// For text that has been made printable already, and then coloured.
pub fn say_styled(text: &str) {
    let _ = anstream::stdout().write_all(text.as_bytes());
}

/// Progress or trouble, on standard error.
pub fn note(text: &str) {
    let _ = writeln!(std::io::stderr(), "{}", printable(text));
}

pub fn progress_bar(what: &str, length: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len} {eta}")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::new(length as u64)
        .with_style(style)
        .with_message(what.to_string())
        .with_finish(ProgressFinish::AndClear)
}

#[derive(Args)]
pub struct Encoding {
    /// The code page of files that are not Unicode
    #[arg(
        long = "encoding",
        value_name = "NAME",
        default_value = "cp949",
        help_heading = "Building and running"
    )]
    pub code_page: CodePage,
}

#[derive(Args)]
#[command(next_help_heading = "Building and running")]
pub struct Engine {
    /// How many programs to run at once [default: the number of cores]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Neither read nor write the cache
    #[arg(long)]
    no_cache: bool,
    /// Make no allowances for code written on Visual Studio
    #[arg(long)]
    strict: bool,
    /// Whose rand() C programs get [default: the suite's choice]
    #[arg(long, value_enum)]
    rand: Option<Rand>,
    #[command(flatten)]
    encoding: Encoding,
    /// Run programs even if this machine cannot confine them
    #[arg(long)]
    allow_unconfined: bool,
}

impl Engine {
    pub fn jobs(&self) -> usize {
        self.jobs
            .map_or_else(crate::parallel::default_jobs, usize::from)
            .min(256)
    }

    pub fn code_page(&self) -> CodePage {
        self.encoding.code_page
    }

    /// In a report's folder, a suite can be called by the name that the report gives it.
    pub fn open(&self, suite: &str) -> Result<Assignment> {
        let of_report = report::folder::suite_path(Path::new("."), suite);
        Assignment::open(
            of_report.as_deref().and_then(Path::to_str).unwrap_or(suite),
            self.code_page(),
        )
    }

    /// The options that a replay must repeat.
    pub fn options(&self) -> Vec<String> {
        let rand = self.rand.map(|rand| {
            format!(
                "--rand {}",
                if rand == Rand::Msvc { "msvc" } else { "native" }
            )
        });
        let encoding = (self.code_page() != CodePage::default())
            .then(|| format!("--encoding {}", self.code_page().name()));
        [self.strict.then(|| "--strict".into()), rand, encoding]
            .into_iter()
            .flatten()
            .collect()
    }

    pub fn without_cache(self) -> Self {
        Self {
            no_cache: true,
            ..self
        }
    }

    /// For work that runs no student's code.
    pub fn trusting(self, is_trusted: bool) -> Self {
        Self {
            allow_unconfined: self.allow_unconfined || is_trusted,
            ..self
        }
    }

    /// Sets up the sandbox and the cache for `work`. No program may be able to read the `private` paths.
    pub fn with<T>(
        &self,
        assignment: &Assignment,
        seed: u64,
        private: &[&Path],
        work: impl FnOnce(Grader) -> Result<T>,
    ) -> Result<T> {
        crate::interrupt::catch();
        let cache = if self.no_cache {
            Cache::default()
        } else {
            Cache::open()?
        };
        let sandbox = Sandbox::new(self.allow_unconfined)?;
        let temporary = std::env::temp_dir();
        for path in private
            .iter()
            .copied()
            .chain(assignment.suite.store.on_disk())
            .chain(cache.folder())
            .chain([temporary.as_path()])
        {
            let resolved = resolve(path);
            let readable = sandbox::SYSTEM_FOLDERS
                .iter()
                .find(|folder| resolved.starts_with(folder))
                .filter(|_| !self.allow_unconfined);
            if let Some(folder) = readable {
                bail!(
                    "{} is inside {folder}, which every program can read; move it elsewhere",
                    path.display()
                );
            }
        }
        let options = build::Options {
            strict: self.strict,
            rand: self.rand.unwrap_or(assignment.suite.rand),
            code_page: self.code_page(),
        };
        let builder = Builder::new(&sandbox, &cache, &assignment.suite, options);
        work(Grader::new(assignment, &builder, &cache, seed))
    }

    /// A report with no submissions yet.
    pub fn empty_report(&self, grader: &Grader) -> Report {
        let suite = &grader.assignment.suite;
        Report {
            format: report::FORMAT,
            suite: suite.name.clone(),
            title: suite.title.clone(),
            seed: grader.seed,
            confined: grader.builder.sandbox.protections.missing().is_none(),
            options: self.options(),
            rubric: grader.assignment.rubric(),
            ..Report::default()
        }
    }
}

/// An absolute path with links resolved, as far as it exists.
pub fn resolve(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.into());
    path.ancestors()
        .find_map(|above| {
            Some(
                above
                    .canonicalize()
                    .ok()?
                    .join(path.strip_prefix(above).ok()?),
            )
        })
        .unwrap_or(path)
}

/// One student's work, without the suite's own files if the suite lies inside it.
pub fn submission(assignment: &Assignment, path: &Path) -> Result<Submission> {
    let mut work = intake::one(path, &assignment.wanted(false))?;
    let inside = assignment.suite.store.on_disk().and_then(|suite| {
        Some(
            resolve(suite)
                .strip_prefix(resolve(path))
                .ok()?
                .to_path_buf(),
        )
    });
    if let Some(inside) = inside.filter(|inside| inside.components().next().is_some()) {
        work.files
            .retain(|file, _| !Path::new(file).starts_with(&inside));
    }
    Ok(work)
}

pub fn sources_of(
    grader: &Grader,
    index: usize,
    work: &Submission,
    path: &Path,
) -> Result<Sources> {
    let part = grader.assignment.part(index);
    let refusals: String = work
        .refused
        .iter()
        .map(|reason| format!("\n{reason}"))
        .collect();
    grader
        .builder
        .select(part, &work.files)
        .sources
        .with_context(|| {
            format!(
                "there is no {} in {}{refusals}",
                part.file.as_deref().unwrap_or("program"),
                path.display()
            )
        })
}

pub fn ensure_outside(out: &Path, submissions: &Path) -> Result<()> {
    ensure!(
        !resolve(out).starts_with(resolve(submissions)),
        "{} is inside {}, which retake never changes; choose another --out",
        out.display(),
        submissions.display()
    );
    Ok(())
}

/// The folder of a suite that a command is about to change.
pub fn editable_folder(assignment: &Assignment) -> Result<&Path> {
    let suite = &assignment.suite;
    ensure!(
        suite.manifest.is_some(),
        "{} has no suite.toml, so retake does not change it",
        suite.name
    );
    suite.store.on_disk().with_context(|| {
        format!("{0} is built in; make a copy to change with `retake export suite {0} --whole --out DIR`", suite.name)
    })
}

/// In this repository, a built-in name means its files here, which is where blessing must write.
pub fn prefer_checkout(suite: &str) -> String {
    let folder = format!("fixtures/{suite}");
    let is_checkout = crate::suite::BUILT_IN.contains(&suite)
        && !Path::new(suite).exists()
        && Path::new(&folder).join(crate::suite::MANIFEST).exists();
    if is_checkout { folder } else { suite.into() }
}
