//! Takes templates and their context, and adds the files that they give. All that knows Tera is here.

mod faults;
mod filters;

use std::collections::BTreeMap;

use serde::Serialize;
use tera::{ErrorKind, Tera};

use super::Files;
use super::context::Context;
use super::modules::Modules;
use super::templates::{SUFFIX, Templates};
use crate::diagnostic::Diagnostic;
use crate::printable;

const HEADER: &str = "_header.tera";
const TOOL: &str = "src/tools/_tool.rs.tera";
const OPERATIONS: &str = "src/operations/_resource.rs.tera";
/// Each with its folder. The second is a first draft of the user's file.
const HANDLER: [(&str, &str); 2] =
    [("src/api/_handler.rs.tera", "src/api"), ("src/handlers/_handler.rs.tera", "src/handlers")];

pub struct Renderer<'a> {
    tera: Tera,
    templates: &'a Templates,
}

/// The text of `_header.tera`, as a comment of each kind.
#[derive(Serialize)]
struct Header {
    rust: String,
    hash: String,
    html: String,
}

impl<'a> Renderer<'a> {
    pub fn new(templates: &'a Templates, context: &Context) -> Result<Self, Vec<Diagnostic>> {
        let mut renderer = Self { tera: Tera::new(), templates };
        renderer.tera.autoescape_on(Vec::<&str>::new());
        filters::register(&mut renderer.tera);
        renderer.compile()?;
        *renderer.tera.global_context() = tera::Context::from_serialize(context).expect("the context is plain data");
        let header = Header::new(&renderer.text(HEADER, &tera::Context::new())?);
        renderer.tera.global_context().insert("header", &header);
        Ok(renderer)
    }

    /// Later files replace earlier ones, so that any file can be overridden by name.
    pub fn render(&self, modules: &Modules, files: &mut Files) -> Result<(), Vec<Diagnostic>> {
        let mut faults = Vec::new();
        let mut tools = modules.tools.iter();
        let tools = tools.try_for_each(|it| self.add(files, TOOL, format!("src/tools/{}.rs", it.name), &local(it)));
        let operations = modules.operations.iter().try_for_each(|module| {
            self.add(files, OPERATIONS, format!("src/operations/{}/mod.rs", module.name), &local(module))
        });
        let handlers = modules.handlers.iter().try_for_each(|module| {
            let add = |(name, folder)| self.add(files, name, format!("{folder}/{}.rs", module.name), &local(module));
            HANDLER.into_iter().try_for_each(add)
        });
        faults.extend([tools, operations, handlers].into_iter().filter_map(Result::err).flatten());

        for name in self.templates.rendered.keys().filter(|name| !is_partial(name)) {
            let path = name.strip_suffix(SUFFIX).unwrap_or(name).to_owned();
            faults.extend(self.add(files, name, path, &tera::Context::new()).err().into_iter().flatten());
        }
        files.extend(self.templates.copied.iter().map(|(path, bytes)| (path.clone(), bytes.clone().into())));
        faults.dedup();
        if faults.is_empty() { Ok(()) } else { Err(faults) }
    }

    /// Tera stops at the first template with bad syntax, so each such one is blanked in turn to reach the next.
    fn compile(&mut self) -> Result<(), Vec<Diagnostic>> {
        let sources = self.templates.rendered.iter();
        let mut texts: BTreeMap<&str, &str> = sources.map(|(name, source)| (&**name, &*source.text)).collect();
        let mut faults = Vec::new();
        while let Err(error) = self.tera.add_raw_templates(&texts) {
            faults.extend(faults::of(&error, None, self.templates));
            let ErrorKind::SyntaxError(report) = error.kind() else { break };
            match texts.get_mut(report.filename()) {
                Some(text) if !text.is_empty() => *text = "",
                _ => break,
            }
        }
        if faults.is_empty() { Ok(()) } else { Err(faults) }
    }

    /// A template that gives only white space gives no file.
    fn add(&self, files: &mut Files, name: &str, path: String, local: &tera::Context) -> Result<(), Vec<Diagnostic>> {
        match self.text(name, local)?.trim_start_matches('\n').trim_end() {
            "" => files.remove(&path),
            text => files.insert(path, format!("{text}\n").into_bytes().into()),
        };
        Ok(())
    }

    fn text(&self, name: &str, local: &tera::Context) -> Result<String, Vec<Diagnostic>> {
        self.tera.render(name, local).map_err(|error| faults::of(&error, Some(name), self.templates))
    }
}

impl Header {
    fn new(text: &str) -> Self {
        let text = printable::lines(&text.trim().replace('\t', "    "));
        let comment = |mark| {
            let lines = text.lines().map(|line| format!("{mark} {line}").trim_end().to_owned());
            lines.collect::<Vec<_>>().join("\n")
        };
        Self { rust: comment("//"), hash: comment("#"), html: format!("<!-- {} -->", text.replace('>', "&gt;")) }
    }
}

fn local(module: &impl Serialize) -> tera::Context {
    let mut context = tera::Context::new();
    context.insert("module", module);
    context
}

fn is_partial(name: &str) -> bool {
    name.rsplit('/').next().is_some_and(|file| file.starts_with('_'))
}
