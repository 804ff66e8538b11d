//! A built program, ready to start.

use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;

use super::own_data::collide;
use crate::base::files::Files;
use crate::base::text::{CodePage, decode_output};
use crate::lang::{
    BuildSpec, Built, Flavour, Installation, LanguageId, Languages, Reruns, StartCommand,
    Toolchain, Tools,
};
use crate::recording::adaptation::Adaptation;
use crate::recording::{Recording, draws};
use crate::sandbox::{
    Finished, Forks, Installed, Launch, Limits, Pins, Rerunners, Sandbox, Wiring,
};

/// A built program on disk, removed when this is dropped.
pub struct Program {
    language: LanguageId,
    flavour: Flavour,
    entry: String,
    libraries: Vec<String>,
    /// Its files, where each run's folder needs a copy.
    copied: Option<Files>,
    /// What its student handed in for it to read.
    data: Files,
    prints_in: Option<CodePage>,
    pub adaptation: Option<Adaptation>,
    /// Before its files, so that no server outlives them.
    pub forks: Option<Arc<Forks>>,
    rerunners: Option<(Reruns, Arc<Rerunners>)>,
    installed: Installed,
    toolchain: Arc<Toolchain>,
    start: StartCommand,
}

impl Program {
    pub(super) fn install(
        sandbox: &Sandbox,
        languages: &Languages,
        spec: &BuildSpec,
        built: &Built,
    ) -> Result<Self> {
        let language = spec.sources.language;
        let toolchain = languages.toolchain(language)?.clone();
        let installed = sandbox.install(&built.files)?;
        let mut start = languages.get(language).start(Installation {
            folder: installed.path(),
            entry: &built.entry,
            libraries: &built.libraries,
            is_in_run_folder: built.is_in_run_folder,
            flavour: spec.flavour,
            tools: Tools {
                sandbox,
                toolchain: &toolchain,
            },
        })?;
        let has_own_path = start.environment.iter().any(|it| it.starts_with("PATH="));
        let mut environment = Vec::from_iter((!has_own_path).then(|| "PATH=/usr/bin:/bin".into()));
        environment.push("LC_ALL=C.UTF-8".to_string());
        environment.extend_from_slice(&toolchain.environment);
        if !spec.options.strict {
            environment.push("RETAKE_WINDOWS=1".into());
        }
        start.environment.splice(..0, environment);

        Ok(Self {
            language,
            forks: built
                .is_forkable
                .then(|| Arc::new(Forks::new(start.arguments.len()))),
            rerunners: built.reruns.map(|reruns| {
                (
                    reruns,
                    Rerunners::new(start.rerun_arguments.clone(), start.arguments.len()),
                )
            }),
            flavour: spec.flavour,
            entry: built.entry.clone(),
            libraries: built.libraries.clone(),
            copied: built.is_in_run_folder.then(|| built.files.clone()),
            data: spec.sources.data.clone(),
            prints_in: built.prints_in,
            adaptation: spec.sources.adaptation.clone(),
            installed,
            toolchain,
            start,
        })
    }

    /// The processes that can make a run with these files, without a start of its own.
    pub fn rerunners_for(&self, files: &Files) -> Option<&Arc<Rerunners>> {
        let (reruns, rerunners) = self.rerunners.as_ref()?;
        (*reruns == Reruns::Always
            || files
                .get(draws::FILE)
                .is_some_and(|it| draws::are_all_chosen(it)))
        .then_some(rerunners)
    }

    /// What a run's folder starts with, given the suite's files for it.
    pub fn folder_with<'a>(&self, inputs: &'a Files) -> Cow<'a, Files> {
        let mut folder = Cow::Borrowed(inputs);
        if let Some(own) = &self.copied {
            folder.to_mut().extend(own.clone());
        }
        for (path, bytes) in &self.data {
            if folder.keys().all(|other| !collide(path, other)) {
                folder.to_mut().insert(path.clone(), bytes.clone());
            }
        }
        folder
    }

    /// `limits` are a suite's, which this scales for the program's language.
    pub fn launch<'a>(
        &'a self,
        arguments: &[String],
        inputs: &'a Files,
        wiring: Wiring<'a>,
        limits: Limits,
        pins: Pins,
    ) -> Launch<'a> {
        let of_toolchain = self.toolchain.readable.iter().map(PathBuf::as_path);
        Launch {
            executable: &self.start.executable,
            arguments: [&self.start.arguments, arguments].concat(),
            environment: self.start.environment.clone(),
            readable: of_toolchain.chain([self.installed.path()]).collect(),
            inputs,
            wiring,
            limits: self.start.allowance.added_to(limits),
            pins: Some(pins),
        }
    }

    pub(super) fn explain(
        &self,
        sandbox: &Sandbox,
        languages: &Languages,
        finished: Finished,
    ) -> Result<Recording> {
        let installation = Installation {
            folder: self.installed.path(),
            entry: &self.entry,
            libraries: &self.libraries,
            is_in_run_folder: self.copied.is_some(),
            flavour: self.flavour,
            tools: Tools {
                sandbox,
                toolchain: &self.toolchain,
            },
        };
        let mut recording = languages
            .get(self.language)
            .explain(finished, installation)?;
        if let Some(code_page) = self.prints_in {
            let screens = recording.steps.iter_mut().map(|step| &mut step.output);
            let texts = recording
                .files
                .values_mut()
                .filter(|bytes| !bytes.contains(&0));
            for bytes in screens.chain(texts) {
                let text = decode_output(bytes, code_page);
                if !text.contains(char::REPLACEMENT_CHARACTER) {
                    *bytes = text.into_owned().into_bytes();
                }
            }
        }
        Ok(Recording {
            own_name: self.entry.clone(),
            ..recording
        })
    }
}
