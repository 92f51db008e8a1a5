//! Takes a `$ref` and gives the value that it points to, reading each further document once, when first needed.

use std::collections::HashMap;
use std::sync::Arc;

use indexmap::IndexMap;
use percent_encoding::percent_decode_str;
use serde_json::Value;
use typed_arena::Arena;
use url::Url;

use super::fetch::{self, Fetcher};
use super::limits::{Budget, MAX_DOCUMENTS, MAX_HOPS, MAX_WARNINGS};
use super::{lenient, syntax};
use crate::diagnostic::{Diagnostic, Severity, Source};
use crate::source::MAX_BYTES;

pub struct Document {
    pub url: Url,
    pub source: Arc<Source>,
    pub value: Value,
}

/// A value, with what is needed to resolve the references in it.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    pub document: &'a Document,
    /// The nearest enclosing schema that has an `$id` or definitions of its own; else the document's root.
    pub resource: &'a Value,
    pub value: &'a Value,
}

impl<'a> Node<'a> {
    /// Another value of the same document.
    pub fn with(self, value: &'a Value) -> Self {
        Self { value, ..self }
    }

    pub fn reference(self) -> Option<&'a str> {
        self.value.get("$ref")?.as_str()
    }

    /// Equal for all references to one value, however they are spelt.
    pub fn identity(self) -> *const Value {
        self.value
    }

    fn root(document: &'a Document) -> Self {
        Self { document, resource: &document.value, value: &document.value }
    }
}

pub struct Documents<'a> {
    /// What is left for copies of shared parts. It grows with each document.
    pub budget: Budget,
    arena: &'a Arena<Document>,
    fetcher: Fetcher,
    by_url: HashMap<Url, Result<Node<'a>, Diagnostic>>,
    bytes: usize,
    /// By document: its schemas, under each `$id` and `#anchor`.
    labels: HashMap<*const Document, HashMap<String, &'a Value>>,
    broken: IndexMap<String, Diagnostic>,
}

impl<'a> Documents<'a> {
    pub fn new(arena: &'a Arena<Document>, fetcher: Fetcher) -> Self {
        let (by_url, labels, broken) = Default::default();
        Self { budget: Budget::for_input(0), arena, fetcher, by_url, bytes: 0, labels, broken }
    }

    pub fn add(&mut self, document: Document) -> Node<'a> {
        self.bytes += document.source.text.len();
        self.budget.add_input(document.source.text.len());
        let root = Node::root(self.arena.alloc(document));
        self.by_url.insert(root.document.url.clone(), Ok(root));
        root
    }

    /// The value itself, or the one at the end of its chain of `$ref`s.
    pub fn follow(&mut self, node: Node<'a>) -> Result<Node<'a>, String> {
        let Some(reference) = node.reference() else { return Ok(node) };
        self.chain(node, &mut 0).map_err(|cause| self.record(node, reference, cause))
    }

    /// A field, followed. Specs that are split into files put `$ref` anywhere, whatever the standard allows.
    pub fn child(&mut self, node: Node<'a>, key: &str) -> Result<Option<Node<'a>>, String> {
        node.value.get(key).filter(|value| !value.is_null()).map(|value| self.follow(node.with(value))).transpose()
    }

    /// What one reference in `from` points to, provided that any chain from there ends.
    pub fn resolve(&mut self, from: Node<'a>, reference: &str) -> Result<Node<'a>, String> {
        let target = self.step(from, reference, &mut 0).and_then(|target| self.chain(target, &mut 0).map(|_| target));
        target.map_err(|cause| self.record(from, reference, cause))
    }

    /// One for each reference that could not be resolved.
    pub fn warnings(&mut self) -> impl Iterator<Item = Diagnostic> {
        std::mem::take(&mut self.broken).into_values()
    }

    fn record(&mut self, from: Node<'a>, reference: &str, cause: Diagnostic) -> String {
        let message = format!("the reference `{reference}` cannot be resolved: {}", cause.message);
        let reason = cause.fix.as_ref().map_or_else(|| message.clone(), |fix| format!("{message}; {fix}"));
        if self.broken.len() < MAX_WARNINGS && !self.broken.contains_key(&reason) {
            let span = cause.span.or_else(|| syntax::find(&from.document.source, reference, 0));
            let fix = cause.fix.or_else(|| Some("correct the reference, in the spec or with an overlay".to_owned()));
            self.broken.insert(reason.clone(), Diagnostic { severity: Severity::Warning, message, fix, span, ..cause });
        }
        reason
    }

    fn chain(&mut self, mut node: Node<'a>, hops: &mut usize) -> Result<Node<'a>, Diagnostic> {
        while let Some(reference) = node.reference() {
            node = self.step(node, reference, hops)?;
        }
        Ok(node)
    }

    fn step(&mut self, from: Node<'a>, reference: &str, hops: &mut usize) -> Result<Node<'a>, Diagnostic> {
        *hops += 1;
        if *hops > MAX_HOPS {
            return Err(broken(format!("it leads in a circle, or through more than {MAX_HOPS} references")));
        }
        let (address, fragment) = reference.trim().split_once('#').unwrap_or((reference.trim(), ""));
        let root = if address.is_empty() { Node::root(from.document) } else { self.locate(from, address)? };
        let fragment = percent_decode_str(fragment).decode_utf8_lossy();
        // Under an `$id`, `#` is that schema. Tools that paste a whole JSON Schema into a spec mean the same without.
        let starts = match (address.is_empty(), from.resource.get("$id")) {
            (false, _) => [Some(root), None],
            (true, Some(_)) => [Some(from.with(from.resource)), Some(root)],
            (true, None) => [Some(root), Some(from.with(from.resource))],
        };
        for start in starts.into_iter().flatten() {
            if let Some(target) = self.descend(start, &fragment, hops)? {
                return Ok(target);
            }
        }
        self.labelled(root, &format!("#{fragment}")).ok_or_else(|| broken("there is nothing at that place"))
    }

    fn descend(&mut self, mut node: Node<'a>, pointer: &str, hops: &mut usize) -> Result<Option<Node<'a>>, Diagnostic> {
        for segment in pointer.split_terminator('/').skip(usize::from(pointer.starts_with('/'))) {
            let key = if segment.contains('~') { &segment.replace("~1", "/").replace("~0", "~") } else { segment };
            let get = |value: &'a Value| value.get(key).or_else(|| value.get(key.parse::<usize>().ok()?));
            if get(node.value).is_none() {
                node = self.chain(node, hops)?;
            }
            let Some(value) = get(node.value) else { return Ok(None) };
            let resource = if matches!(key, "$defs" | "definitions") { node.value } else { node.resource };
            node = Node { resource, value, ..node };
        }
        Ok(Some(node))
    }

    /// The schema with this `$id`, else the document at this address.
    fn locate(&mut self, from: Node<'a>, address: &str) -> Result<Node<'a>, Diagnostic> {
        let base = from.resource["$id"].as_str().and_then(|id| Url::parse(id).ok());
        let absolute = base.and_then(|base| base.join(address).ok());
        for id in [Some(address), absolute.as_ref().map(Url::as_str)].into_iter().flatten() {
            if let Some(schema) = self.labelled(from, id) {
                return Ok(Node { resource: schema.value, ..schema });
            }
        }
        let url = from.document.url.join(address).map_err(|error| broken(format!("it is not a URL ({error})")))?;
        // Before the cache, which may hold a local file that a local document read.
        fetch::check_reference(&from.document.url, &url)?;
        if let Some(known) = self.by_url.get(&url) {
            return known.clone();
        }
        if self.by_url.len() >= MAX_DOCUMENTS || self.bytes > MAX_BYTES {
            let limit = format!("{MAX_DOCUMENTS} files or {} MiB in all", MAX_BYTES >> 20);
            return Err(broken(format!("the spec is past the limit of {limit}")));
        }
        let root = self.fetcher.referenced(&url).and_then(|(url, source)| {
            let value = syntax::parse(&source)?;
            Ok(self.add(Document { url, source, value }))
        });
        self.by_url.insert(url, root.clone());
        root
    }

    fn labelled(&mut self, near: Node<'a>, label: &str) -> Option<Node<'a>> {
        let labels = self.labels.entry(near.document).or_insert_with(|| {
            let mut labels = HashMap::new();
            collect_labels(&near.document.value, &mut labels);
            labels
        });
        labels.get(label).map(|value| near.with(value))
    }
}

fn collect_labels<'a>(value: &'a Value, labels: &mut HashMap<String, &'a Value>) {
    for (key, child) in lenient::entries(value) {
        match (key, child) {
            ("$id", Value::String(id)) => drop(labels.insert(id.trim_end_matches('#').to_owned(), value)),
            ("$anchor" | "$dynamicAnchor", Value::String(name)) => drop(labels.insert(format!("#{name}"), value)),
            _ => collect_labels(child, labels),
        }
    }
    for item in value.as_array().into_iter().flatten() {
        collect_labels(item, labels);
    }
}

fn broken(why: impl Into<String>) -> Diagnostic {
    Diagnostic::error("broken-reference", why)
}
