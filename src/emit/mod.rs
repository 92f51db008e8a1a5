//! Takes a Plan and gives a crate: first as a sorted map of files, then on disk. It never reopens the spec.

mod cargo;
mod context;
mod modules;
mod names;
mod provided;
mod render;
mod rust;
mod templates;
mod write;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use mcpgen_runtime::plan::{Json, Plan};

use crate::diagnostic::Diagnostic;
use crate::interface::Interface;
use crate::printable;
pub use cargo::{has_writes, runtime_path};
use context::Context;
use modules::Modules;
use render::Renderer;
pub use templates::{Templates, export as export_templates};
pub use write::{Changes, Mode, check_version, create, is_handler, unwritable, write};

/// Contents by path, which is relative to the crate and has `/` between its parts.
pub type Files = BTreeMap<String, Cow<'static, [u8]>>;

#[derive(Default)]
pub struct Options {
    /// The inputs' file names, for each file's header.
    pub sources: Vec<String>,
    /// What [`runtime_path`] gave. With `None` the crate carries the runtime.
    pub runtime_path: Option<String>,
    /// One for each tool that has a handler.
    pub interfaces: Vec<Interface>,
    pub tests: Vec<crate::testing::Case>,
}

/// Every file of the crate but `mcpgen.lock`.
pub fn files(plan: &Plan, templates: &Templates, options: &Options) -> Result<Files, Vec<Diagnostic>> {
    let mut files = Files::new();
    let root = rust::plan(plan, &mut Folder { path: "src", files: &mut files });
    let modules = Modules::of(plan, &options.interfaces, &mut files);
    let mut context = Context::new(plan, options, root, &modules);
    context.tests = rust::tests(&options.tests, &mut files);
    if options.runtime_path.is_none() {
        files.insert(cargo::LOCK.into(), context.cargo.lock().into_bytes().into());
        let runtime = mcpgen_runtime::sources::files().into_iter();
        files.extend(runtime.map(|(path, contents)| (format!("runtime/{path}"), contents.into())));
    }
    Renderer::new(templates, &context)?.render(&modules, &mut files)?;
    Ok(files)
}

/// Where the crate goes unless the user says otherwise.
pub fn default_folder(plan: &Plan) -> PathBuf {
    Path::new("generated").join(&plan.name)
}

/// The folder of a module, which takes the JSON documents that it includes.
struct Folder<'a> {
    path: &'a str,
    files: &'a mut Files,
}

impl Folder<'_> {
    fn add(&mut self, name: &str, json: &Json) {
        self.files.insert(format!("{}/{name}", self.path), printable::json(json.value()).into_bytes().into());
    }
}
