//! The whole front end: reads the intents and the specs that they name, and gives a Plan and every diagnostic.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use mcpgen_runtime::plan::Plan;

use crate::bind;
pub use crate::bind::Skipped;
use crate::diagnostic::Diagnostic;
use crate::intents::{self, Intents, Text};
use crate::interface::{self, Interface};
use crate::shape::{self, FieldRead};
use crate::spec::{self, LoadOptions};
use crate::testing::{self, Tests};

#[derive(Clone, Debug, Default)]
pub struct Inputs {
    /// A path or a URL.
    pub spec: String,
    pub intents: Option<PathBuf>,
    /// Other origins from which a spec's references may be fetched.
    pub allowed_origins: Vec<String>,
}

#[derive(Debug, Default)]
pub struct Project {
    /// `None` after any error.
    pub plan: Option<Plan>,
    /// After an error, as much of the Plan as could be made. It must not be run.
    pub partial: Option<Plan>,
    /// The spec that the command line names.
    pub api: Option<spec::Api>,
    /// Operations that were to be exposed and cannot be used.
    pub skipped: Vec<Skipped>,
    /// The fields of replies that the tools read.
    pub reads: Vec<FieldRead>,
    /// What each Rust handler is given.
    pub interfaces: Vec<Interface>,
    /// By file and place.
    pub diagnostics: Vec<Diagnostic>,
    /// Warnings about the design, for `check`. There are none after an error.
    pub lints: Vec<Diagnostic>,
    /// There are none after an error.
    pub tests: Tests,
}

pub fn load(inputs: &Inputs) -> Project {
    let mut project = Project::default();
    match &inputs.intents {
        Some(path) => project.load_with_intents(inputs, path),
        None => project.load_without_intents(inputs),
    }
    if project.diagnostics.iter().any(Diagnostic::is_error) {
        project.partial = project.plan.take();
    }
    put_in_order(&mut project.diagnostics);
    put_in_order(&mut project.lints);
    put_in_order(&mut project.tests.diagnostics);
    project
}

impl Project {
    fn load_with_intents(&mut self, inputs: &Inputs, path: &Path) {
        let (intents, diagnostics) = intents::load(path);
        self.diagnostics = diagnostics;
        let Some(intents) = intents else {
            self.load_spec(&inputs.spec, &intents::Api::default(), inputs);
            return;
        };
        let specs = self.load_specs(&intents, inputs);
        let mut bound = bind::bind(&intents, &specs, &mut self.diagnostics);
        self.reads = shape::check(&intents, &mut bound, &mut self.diagnostics);
        bound.set_apart();
        if !self.diagnostics.iter().any(Diagnostic::is_error) {
            self.lints = crate::lint::check(&intents, &bound);
            self.interfaces = interface::all(&bound);
            self.tests = testing::load(&bound, &self.reads);
        }
        (self.plan, self.skipped) = (Some(bound.plan), bound.skipped);
        self.api = intents.apis.iter().zip(specs).find(|(api, _)| api.name.is_none()).and_then(|(_, spec)| spec);
    }

    fn load_without_intents(&mut self, inputs: &Inputs) {
        if let Some(spec) = self.load_spec(&inputs.spec, &intents::Api::default(), inputs) {
            let bound = bind::without_intents(&spec, &mut self.diagnostics);
            (self.plan, self.skipped) = (Some(bound.plan), bound.skipped);
            self.api = Some(spec);
        }
    }

    /// One for each of the intents' APIs.
    fn load_specs(&mut self, intents: &Intents, inputs: &Inputs) -> Vec<Option<spec::Api>> {
        let load = |api: &intents::Api| match (&api.name, &api.spec) {
            (None, _) => self.load_spec(&inputs.spec, api, inputs),
            (Some(_), None) => None,
            (Some(_), Some(location)) => {
                let known = self.diagnostics.len();
                let is_url = url::Url::parse(&location.value).is_ok_and(|url| url.has_host());
                let resolved = if is_url { location.value.clone() } else { location.path().display().to_string() };
                let spec = self.load_spec(&resolved, api, inputs);
                for diagnostic in &mut self.diagnostics[known..] {
                    diagnostic.span.get_or_insert_with(|| location.span.clone());
                }
                spec
            }
        };
        intents.apis.iter().map(load).collect()
    }

    fn load_spec(&mut self, location: &str, settings: &intents::Api, inputs: &Inputs) -> Option<spec::Api> {
        let overlays = settings.overlays.iter().map(Text::path).collect();
        let options = LoadOptions { overlays, allowed_origins: inputs.allowed_origins.clone() };
        let (spec, mut diagnostics) = spec::load(location, &options);
        let is_supplied = |diagnostic: &Diagnostic| {
            let names = |auth: &intents::Auth| diagnostic.message.contains(&format!("`{}`", auth.scheme.value));
            diagnostic.code == "unusable-scheme" && settings.auth.iter().any(names)
        };
        diagnostics.retain(|diagnostic| !is_supplied(diagnostic));
        self.diagnostics.extend(diagnostics);
        spec
    }
}

/// Also drops repeats, which come from settings that several steps share.
fn put_in_order(diagnostics: &mut Vec<Diagnostic>) {
    let place =
        |diagnostic: &Diagnostic| diagnostic.span.as_ref().map(|span| (span.source.name.clone(), span.range.start));
    diagnostics.sort_by_cached_key(place);
    let mut seen = HashSet::new();
    diagnostics.retain(|diagnostic| seen.insert((place(diagnostic), diagnostic.message.clone())));
}
