//! The arguments by which every command names a spec and its intents.

use std::path::{Path, PathBuf};

use clap::ValueHint;
use mcpgen_runtime::plan::Plan;

use crate::diagnostic::Diagnostic;
use crate::project::{self, Project};

#[derive(clap::Args)]
pub struct Inputs {
    /// The OpenAPI document: a path or a URL
    #[arg(value_hint = ValueHint::FilePath)]
    spec: String,
    /// The intents file. Without one, every GET is exposed
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    intents: Option<PathBuf>,
    /// Let the spec's `$ref`s fetch from this origin; may be repeated
    #[arg(long, value_name = "ORIGIN", value_hint = ValueHint::Url)]
    allow_origin: Vec<String>,
}

pub fn load(inputs: &project::Inputs) -> Project {
    super::progress::showing("Reading the spec", || project::load(inputs))
}

impl Inputs {
    pub fn load(&self) -> Project {
        load(&project::Inputs {
            spec: self.spec.clone(),
            intents: self.intents.clone(),
            allowed_origins: self.allow_origin.clone(),
        })
    }

    /// Drops the warnings of a Plan that can run, as a server's stderr is its audit log.
    pub fn plan(&self) -> Result<Plan, Vec<Diagnostic>> {
        let project = self.load();
        project.plan.ok_or(project.diagnostics)
    }

    /// The inputs' file names. Folders differ between machines, and the rest of a URL may hold a credential.
    pub fn file_names(&self) -> Vec<String> {
        let url = url::Url::parse(&self.spec).ok().filter(url::Url::has_host);
        let spec = Path::new(url.as_ref().map_or(self.spec.as_str(), url::Url::path));
        let name = |path: &Path| path.file_name().map_or("its spec".into(), |name| name.to_string_lossy().into_owned());
        [Some(spec), self.intents.as_deref()].into_iter().flatten().map(name).collect()
    }
}
