//! Choosing, building and installing programs, through the cache.

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result, bail};

use super::own_data;
use super::program::Program;
use super::select::{SelectSpec, Selection};
use crate::base::cache::{Cache, Key};
use crate::base::files::{Files, base_name};
use crate::base::parallel::lock;
use crate::base::text::decode;
use crate::findings::Ability;
use crate::lang::{
    BuildSpec, Built, CustomLanguage, FOLDER_MARK, Flavour, Lack, Language, Languages, Linter,
    Options, Sources, Tools, digest_of_installed, is_named,
};
use crate::recording::Recording;
use crate::sandbox::{Finished, Sandbox};
use crate::suite::{Given, JudgeSpec, JudgedBy, Suite};

/// One thing that is made once for a whole command.
type MadeOnce = Mutex<Option<Arc<dyn Any + Send + Sync>>>;

/// What every build and run of one command shares.
pub struct Builder<'a> {
    pub sandbox: &'a Sandbox,
    pub cache: &'a Cache,
    pub languages: Languages,
    pub options: Options,
    pub builds_made: AtomicUsize,
    pub runs_made: AtomicUsize,
    custom_languages: &'a [CustomLanguage],
    /// The file that each part names, if it does.
    files_of_parts: Vec<Option<&'a str>>,
    shared: Mutex<BTreeMap<Key, Arc<MadeOnce>>>,
}

impl<'a> Builder<'a> {
    pub fn new(sandbox: &'a Sandbox, cache: &'a Cache, suite: &'a Suite, options: Options) -> Self {
        Self {
            sandbox,
            cache,
            languages: Languages::new(&suite.languages),
            options,
            builds_made: AtomicUsize::new(0),
            runs_made: AtomicUsize::new(0),
            custom_languages: &suite.languages,
            files_of_parts: suite
                .parts
                .iter()
                .map(|part| part.spec.file.as_deref())
                .collect(),
            shared: Mutex::default(),
        }
    }

    /// What runs depend on beyond their own specs: an unconfined program sees things that a
    /// confined one cannot, and the teacher's programs may be in the suite's own languages.
    pub fn machine(&self) -> impl serde::Serialize {
        let protections = self.sandbox.protections;
        (
            protections.missing(),
            protections.fixed_addresses,
            self.sandbox.shell_limits,
            self.custom_languages,
        )
    }

    /// Stands for the tools and packages of the teacher's programs that run beside a student's.
    pub fn teachers_tools(&self, part: &JudgeSpec) -> Vec<&str> {
        let judge = match &part.judged_by {
            JudgedBy::Checker(tool) | JudgedBy::Referee(tool) => Some(&tool.files),
            JudgedBy::Random(reference) => Some(reference),
            _ => None,
        };
        let paths = judge.into_iter().flat_map(Files::keys);
        paths
            .filter_map(|path| self.languages.toolchain(self.languages.of_path(path)?).ok())
            .map(|toolchain| toolchain.identity.as_str())
            .collect()
    }

    pub fn language_of(&self, sources: &Sources) -> &dyn Language {
        self.languages.get(sources.language)
    }

    pub fn can(&self, sources: &Sources, ability: Ability) -> bool {
        self.language_of(sources).abilities().contains(&ability)
    }

    pub fn tools_for(&self, sources: &Sources) -> Result<Tools<'_>> {
        Ok(Tools {
            sandbox: self.sandbox,
            toolchain: self.languages.toolchain(sources.language)?,
        })
    }

    pub fn linter(&self, sources: &Sources) -> Result<Arc<Linter>> {
        self.once(Key::of(&("linter", sources.language)), || {
            Linter::find(
                self.language_of(sources).name(),
                self.languages.toolchain(sources.language)?,
            )
        })
    }

    /// The program for a part among the files that were handed in.
    pub fn select(&self, part: &JudgeSpec, handed_in: &Files) -> Selection {
        let selection = self.select_beside(part, handed_in, &part.given);
        // Which of a package's files go with a program depends on its language.
        let mut selection = match &selection.sources {
            Some(sources) if !part.given_by_language.is_empty() => {
                self.select_beside(part, handed_in, self.given_to(part, sources))
            }
            _ => selection,
        };
        if let Some(sources) = &mut selection.sources {
            let own = own_data::choose(part, self.language_of(sources), sources, handed_in);
            (sources.data, selection.doubts_on_failure) = (own.given, own.doubts);
        }
        selection
    }

    fn given_to<'p>(&self, part: &'p JudgeSpec, sources: &Sources) -> &'p Given {
        let extensions = self.language_of(sources).extensions();
        extensions
            .iter()
            .find_map(|extension| part.given_by_language.get(extension))
            .or(part.given_by_language.get(""))
            .unwrap_or(&part.given)
    }

    fn select_beside(&self, part: &JudgeSpec, handed_in: &Files, given: &Given) -> Selection {
        let mut files: BTreeMap<&str, &[u8]> = handed_in
            .iter()
            .map(|(path, bytes)| (path.as_str(), bytes.as_slice()))
            .collect();
        let is_made = part.recipe.make.is_some();
        files.retain(|path, _| {
            let is_read = self.languages.reads(path) && base_name(path) != FOLDER_MARK;
            (is_made || is_read) && !part.exclude.matches(path)
        });
        for (name, bytes) in &part.fallback {
            if !handed_in.keys().any(|path| is_named(path, name)) {
                files.insert(name, bytes);
            }
        }
        let spec = SelectSpec {
            files,
            wanted: part.file.as_deref(),
            files_of_parts: &self.files_of_parts,
            supplied: &given.supplied,
            driver: given.driver.as_ref(),
            harness: part
                .harness
                .as_ref()
                .map(|harness| harness.text(&given.supplied)),
            has_makefile: is_made,
            custom_languages: self.custom_languages,
            code_page: self.options.code_page,
        };
        spec.select(&self.languages, self.cache)
    }

    /// The build that a part's behaviour is judged on.
    pub fn spec_for(&self, part: &JudgeSpec, sources: Sources) -> Result<BuildSpec> {
        let given = self.given_to(part, &sources);
        let is_sanitized = part.sanitized && self.can(&sources, Ability::MemoryChecks);
        let folders: Vec<_> = part.recipe.system_folders().collect();
        let in_folders = self.once(Key::of(&("installed", &folders)), || {
            Ok(digest_of_installed(folders.clone()))
        })?;
        Ok(BuildSpec {
            toolchain: self.languages.toolchain(sources.language)?.identity.clone() + &in_folders,
            options: self.options,
            flavour: if is_sanitized {
                Flavour::Sanitized
            } else {
                Flavour::Plain
            },
            supplied: given.supplied.clone(),
            driver: given.driver.clone(),
            recipe: part.recipe.clone(),
            harness: part.harness.clone(),
            ignores_warnings: false,
            file_name: part.file.clone(),
            optimize: part.optimize,
            controls_draws: part.controls_draws(),
            forgives_memory_faults: part.memory_criterion.is_some(),
            keeps_expanded: !part.rules.is_empty() && self.can(&sources, Ability::SourceRules),
            sources,
        })
    }

    pub fn build(&self, spec: &BuildSpec) -> Result<Built> {
        self.cache
            .get_or_make(Key::of(&("build", spec)), || self.build_afresh(spec))
    }

    pub fn build_afresh(&self, spec: &BuildSpec) -> Result<Built> {
        self.builds_made.fetch_add(1, Ordering::Relaxed);
        self.language_of(&spec.sources)
            .build(spec, self.tools_for(&spec.sources)?)
    }

    /// What a program that has failed needs, and this machine does not have.
    pub fn lack(
        &self,
        spec: &BuildSpec,
        built: impl FnOnce() -> Result<Arc<Built>>,
    ) -> Result<Option<Lack>> {
        self.cache.get_or_make(Key::of(&("lack", spec)), || {
            let tools = self.tools_for(&spec.sources)?;
            let built = built()?;
            let of_language = self.language_of(&spec.sources).lack(spec, &built, tools)?;
            Ok(of_language
                .or_else(|| Lack::of_encoding(spec))
                .or_else(|| Lack::of_compiler(&built)))
        })
    }

    pub fn install(&self, spec: &BuildSpec, built: &Built) -> Result<Program> {
        Program::install(self.sandbox, &self.languages, spec, built)
    }

    /// The recording of a program's run, with what its language's errors say about it.
    pub fn explain(&self, program: &Program, finished: Finished) -> Result<Recording> {
        program.explain(self.sandbox, &self.languages, finished)
    }

    /// Makes something once for the whole command. Whoever else wants it meanwhile waits.
    pub fn once<T: Any + Send + Sync>(
        &self,
        key: Key,
        make: impl FnOnce() -> Result<T>,
    ) -> Result<Arc<T>> {
        let slot = lock(&self.shared).entry(key).or_default().clone();
        let mut slot = lock(&slot);
        if let Some(known) = slot.clone().and_then(|known| known.downcast().ok()) {
            return Ok(known);
        }
        let made = Arc::new(make()?);
        *slot = Some(made.clone());
        Ok(made)
    }

    /// Builds one of the teacher's own programs, once. Its failure is an error in the suite.
    pub fn teachers_program(&self, what: &str, files: &Files) -> Result<Arc<Program>> {
        self.once(Key::of(&("tool", files)), || {
            self.program_of(
                what,
                &JudgeSpec {
                    optimize: true,
                    ..JudgeSpec::default()
                },
                files,
            )
        })
    }

    /// One of the teacher's programs, built as `part` asks.
    pub fn program_of(&self, what: &str, part: &JudgeSpec, files: &Files) -> Result<Program> {
        let sources = self
            .select(part, files)
            .sources
            .with_context(|| format!("the {what} is in no language that the suite knows"))?;
        let spec = self.spec_for(part, sources)?;
        let built = self.build(&spec)?;
        if let Some(message) = &built.failure {
            bail!("the {what} does not build:\n{message}");
        }
        self.install(&spec, &built)
    }

    /// The string literals of a program, with those of the teacher's files that are built into it.
    pub fn literals(&self, part: &JudgeSpec, sources: &Sources) -> Vec<String> {
        let (language, given) = (self.language_of(sources), self.given_to(part, sources));
        let driver = given.driver.iter().map(|driver| &driver.bytes);
        let mut literals = Vec::new();
        let code = sources.files.iter();
        for bytes in code
            .filter_map(|(path, bytes)| self.languages.reads(path).then_some(bytes))
            .chain(given.supplied.values())
            .chain(driver)
        {
            literals.extend(
                language
                    .literals(&decode(bytes, part.code_page).text)
                    .into_iter()
                    .map(String::from),
            );
        }
        // What it reads from its own files is as fixed as they are.
        let data = sources.data.values();
        literals.extend(data.map(|bytes| decode(bytes, part.code_page).text));
        literals
    }
}
