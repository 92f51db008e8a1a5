//! Follows `include`, and lays each file over the packs that it includes.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::document::{self, Entry, Table, Value};
use super::keys::PAGING_KINDS;
use super::{Text, conform};
use crate::diagnostic::{Diagnostic, Span};
use crate::source;

const MAX_FILES: usize = 256;

pub struct Merged {
    pub table: Table,
    /// Every file's `defs`, packs first. A pack's tools need its functions whatever the including file defines.
    pub defs: Vec<Text>,
    /// The start of the outermost file.
    pub start: Span,
}

pub fn load(path: &Path, diagnostics: &mut Vec<Diagnostic>) -> Option<Merged> {
    let mut loader = Loader { files: Vec::new(), finished: HashMap::new(), diagnostics };
    loader.file(path, None)?;
    let start = loader.files.last()?.1.clone();
    let mut merged = Merged { table: Table::default(), defs: Vec::new(), start };
    for (layer, (table, _)) in loader.files.into_iter().enumerate() {
        merged.defs.extend(table.text("defs"));
        Merger { layer, diagnostics }.table(&mut merged.table, table, &[]);
    }
    Some(merged)
}

struct Loader<'a> {
    /// Each after those that it includes.
    files: Vec<(Table, Span)>,
    /// Whether each file met so far is read to its end; one that is not is including the current one.
    finished: HashMap<PathBuf, bool>,
    diagnostics: &'a mut Vec<Diagnostic>,
}

impl Loader<'_> {
    fn file(&mut self, path: &Path, included_at: Option<&Span>) -> Option<()> {
        let identity = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let read = match self.finished.get(&identity) {
            Some(true) => return Some(()),
            Some(false) => Err(Diagnostic::error("invalid-include", format!("{} includes itself", path.display()))
                .fix("remove this include, or move what the files share into a pack of its own")),
            None if self.finished.len() >= MAX_FILES => {
                Err(Diagnostic::error("invalid-include", format!("the intents span more than {MAX_FILES} files"))
                    .fix("merge some packs"))
            }
            None => source::read(path),
        };
        let source = read
            .map_err(|fault| self.diagnostics.push(Diagnostic { span: included_at.cloned().or(fault.span), ..fault }))
            .ok()?;
        self.finished.insert(identity.clone(), false);
        let table = document::parse(&source, self.diagnostics).and_then(|table| self.with_packs(table));
        self.finished.insert(identity, true);
        self.files.push((table?, Span { source, range: 0..0 }));
        Some(())
    }

    /// Gives `None` if a pack is lost, since most of what the file says would then look wrong.
    fn with_packs(&mut self, mut table: Table) -> Option<Table> {
        conform::file(&mut table, self.diagnostics);
        let mut whole = table.get("include").is_none_or(|include| !include.is_damaged());
        for pack in table.texts("include") {
            whole &= self.file(&pack.path(), Some(&pack.span)).is_some();
        }
        whole.then_some(table)
    }
}

struct Merger<'a> {
    layer: usize,
    diagnostics: &'a mut Vec<Diagnostic>,
}

impl Merger<'_> {
    fn table(&mut self, base: &mut Table, over: Table, path: &[&str]) {
        // Resources, their lists and prompts merge as tools do.
        let path: &[&str] = match path {
            ["resources" | "prompts"] => &["tools"],
            ["tools", name, "list"] => &["tools", *name],
            _ => path,
        };
        let restates_call = matches!(path, ["tools", _]) && over.get("call").is_some();
        for (name, mut entry) in over.0 {
            let path = [path, &[name.as_str()]].concat();
            let has = |key: &str| entry.node.table().is_some_and(|table| table.get(key).is_some());
            entry.layer = self.layer;
            let replaces = match path[..] {
                ["tools", _] | ["tools", _, "steps" | "args", _] if matches!(entry.node.value, Value::Bool(false)) => {
                    self.drop(base, &name, &entry);
                    continue;
                }
                ["tools", _, "steps", _] => {
                    if has("before") {
                        base.0.shift_remove(&name);
                    }
                    entry.layer = base.0.get(&name).map_or(self.layer, |namesake| namesake.layer);
                    true
                }
                // The short form's step is replaced whole too: another operation has other arguments.
                ["tools", _, "with"] => restates_call,
                ["api", "paginate"] | ["apis" | "tools", _, "paginate"] => PAGING_KINDS.into_iter().any(has),
                _ => false,
            };
            if !replaces && let Value::Table(over) = &mut entry.node.value {
                let mut table = match base.0.get_mut(&name).map(|entry| &mut entry.node.value) {
                    Some(Value::Table(table)) => std::mem::take(table),
                    _ => Table::default(),
                };
                self.table(&mut table, std::mem::take(over), &path);
                *over = table;
            }
            base.0.insert(name, entry);
        }
    }

    fn drop(&mut self, base: &mut Table, name: &str, entry: &Entry) {
        if base.0.shift_remove(name).is_none() {
            let message = format!("`{name} = false` drops nothing: no included pack has `{name}` here");
            let diagnostic = Diagnostic::error("nothing-to-drop", message).at(&entry.key).fix("remove this line");
            self.diagnostics.push(diagnostic.suggest(name, base.0.keys().map(String::as_str)));
        }
    }
}
