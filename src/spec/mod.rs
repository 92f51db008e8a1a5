//! Loads a spec of any version into an [`Api`]. Knows nothing of intents or tools.
//!
//! The document is parsed to JSON and overlaid. Then each operation is upgraded to OpenAPI 3.0 with its schemas set
//! aside, and typed on its own, so that a fault costs only the operations that touch it.

mod anchors;
mod api;
mod definitions;
mod discriminator;
mod documents;
mod fetch;
mod identify;
mod keywords;
mod lenient;
mod limits;
mod operations;
mod overlay;
mod parameters;
mod path;
mod schema;
mod security;
mod servers;
mod swagger;
mod syntax;
mod typed;
mod upgrade;
mod yaml;

use std::path::PathBuf;

pub use api::{Api, Media, Operation, Parameter, Reply, RequestBody, Schemas, Skipped};
use typed_arena::Arena;

use crate::diagnostic::Diagnostic;
use definitions::Definitions;
use documents::{Document, Documents};
use fetch::Fetcher;

#[derive(Clone, Debug, Default)]
pub struct LoadOptions {
    /// OpenAPI Overlay files, applied in order.
    pub overlays: Vec<PathBuf>,
    /// Origins beside the spec's own that a `$ref` or a redirect may lead to.
    pub allowed_origins: Vec<String>,
}

/// Loads the spec at a path or URL. The [`Api`] is `None` after any error.
pub fn load(location: &str, options: &LoadOptions) -> (Option<Api>, Vec<Diagnostic>) {
    let mut diagnostics = Vec::new();
    let api = try_load(location, options, &mut diagnostics).map_err(|error| diagnostics.push(error)).ok();
    (api.filter(|_| !diagnostics.iter().any(Diagnostic::is_error)), diagnostics)
}

fn try_load(location: &str, options: &LoadOptions, diagnostics: &mut Vec<Diagnostic>) -> Result<Api, Diagnostic> {
    let mut fetcher = Fetcher::new(&options.allowed_origins)?;
    let (url, source) = fetcher.spec(location)?;
    let mut value = syntax::parse(&source).map_err(|error| identify::by_text(&source).unwrap_or(error))?;
    for path in &options.overlays {
        diagnostics.extend(overlay::apply(path, &mut value));
    }
    let version = identify::version(&source, &value)?;

    let arena = Arena::new();
    let mut documents = Documents::new(&arena, fetcher);
    let root = documents.add(Document { url, source, value });
    let info = documents.child(root, "info").ok().flatten();
    let info = |key| info.and_then(|info| lenient::text(&info.value[key])).unwrap_or_default();
    let mut api = Api {
        title: info("title"),
        version: info("version"),
        base_url: servers::of_document(root, version),
        ..Api::default()
    };
    let mut definitions = Definitions::new(documents, root, version);
    let scopes = operations::read(&mut definitions, root, &mut api)?;
    diagnostics.extend(security::read(&mut definitions.documents, root, scopes, &mut api));
    diagnostics.extend(definitions.documents.warnings());
    api.schemas = definitions.into_schemas();
    Ok(api)
}
