//! Collects what inference finds, and places it in the intents file.
//!
//! A name in a syntax tree is a slice of its source, so its address tells which string holds it, and where.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use jaq_core::load::lex::StrPart;
use mcpgen_runtime::jq::syntax::{Term, for_each_child};

use super::declared::Origin;
use super::kinds::Kinds;
use crate::diagnostic::{Diagnostic, Span};
use crate::intents::Text;

/// How much the author has allowed for the value to be other than the spec says. Later ones report less.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mode {
    Strict,
    /// In a branch or beside `//`. In `defs`, it is enough that some caller has the field.
    Conditional,
    /// Under `try` or `?`, which catch a wrong type, but not a wrong name.
    Caught,
    /// In `fail_when`, whose field specs often leave out. Only a likely misspelling is reported.
    Doubting,
    /// After a test of `type` or `has`.
    Quiet,
}

pub struct Read {
    /// Some variant of the schema names the field.
    pub is_named: bool,
    pub kinds: Kinds,
    pub is_required: bool,
    pub span: Span,
}

pub struct Findings<'a> {
    pub mode: Mode,
    /// The tool being checked.
    pub tool: Option<&'a str>,
    /// The string being checked.
    pub text: Option<&'a Text>,
    pub reads: BTreeMap<Origin, Read>,
    defs: &'a [Text],
    /// Each with the address of a name whose presence elsewhere would excuse it.
    diagnostics: Vec<(Diagnostic, Option<usize>)>,
    present: HashSet<usize>,
}

impl<'a> Findings<'a> {
    pub fn new(defs: &'a [Text]) -> Self {
        let (reads, diagnostics, present) = Default::default();
        Self { mode: Mode::Strict, tool: None, text: None, reads, defs, diagnostics, present }
    }

    pub fn report(&mut self, diagnostic: Diagnostic, span: &Span) {
        self.push(diagnostic, span, None);
    }

    pub fn report_absent(&mut self, diagnostic: Diagnostic, name: &str) {
        let is_excusable = self.mode > Mode::Strict && self.defs.iter().any(|text| offset(text, name).is_some());
        self.push(diagnostic, &self.span(name), is_excusable.then(|| name.as_ptr().addr()));
    }

    pub fn note_present(&mut self, name: &str) {
        self.present.insert(name.as_ptr().addr());
    }

    fn push(&mut self, mut diagnostic: Diagnostic, span: &Span, excuse: Option<usize>) {
        let is_inside =
            |text: &Text| text.span.source.name == span.source.name && text.span.range.contains(&span.range.start);
        if let Some(tool) = self.tool.filter(|_| self.defs.iter().any(is_inside)) {
            diagnostic.message.push_str(&format!(", when the tool `{tool}` calls this"));
        }
        diagnostic.tool = self.tool.map(str::to_owned);
        self.diagnostics.push((diagnostic.at(span), excuse));
    }

    pub fn into_diagnostics(self) -> Vec<Diagnostic> {
        let stands = |excuse: &Option<usize>| excuse.is_none_or(|address| !self.present.contains(&address));
        self.diagnostics.into_iter().filter(|(_, excuse)| stands(excuse)).map(|(diagnostic, _)| diagnostic).collect()
    }

    /// The source that comes before a name.
    pub fn before(&self, name: &str) -> &'a str {
        self.locate(name).map_or("", |(text, range)| &text.value[..range.start])
    }

    pub fn span(&self, name: &str) -> Span {
        self.spanning(&[name])
    }

    /// From the first name or literal of these terms to the last.
    pub fn span_of(&self, terms: &[&Term<'a>]) -> Span {
        let mut leaves = Vec::new();
        terms.iter().for_each(|term| collect_leaves(&mut Term::clone(term), &mut leaves));
        self.spanning(&leaves)
    }

    fn spanning(&self, parts: &[&str]) -> Span {
        let places = parts.iter().filter_map(|part| self.locate(part));
        let whole = places.reduce(|(text, all), (_, next)| (text, all.start.min(next.start)..all.end.max(next.end)));
        let Some((text, mut range)) = whole else {
            return self.text.expect("inference runs on a string").span.clone();
        };
        range.start -= usize::from(text.value[..range.start].ends_with('.'));
        // A string at either end is marked with its quotes.
        let quotes = text.value[range.clone()].matches('"').count();
        if quotes % 2 == 1 && text.value[range.end..].starts_with('"') {
            range.end += 1;
        } else if quotes % 2 == 1 && text.value[..range.start].ends_with('"') {
            range.start -= 1;
        }
        text.span_of(range)
    }

    fn locate(&self, part: &str) -> Option<(&'a Text, Range<usize>)> {
        let mut texts = self.text.into_iter().chain(self.defs);
        texts.find_map(|text| offset(text, part).map(|start| (text, start..start + part.len())))
    }
}

fn offset(text: &Text, part: &str) -> Option<usize> {
    part.as_ptr().addr().checked_sub(text.value.as_ptr().addr()).filter(|start| *start < text.value.len())
}

fn collect_leaves<'a>(term: &mut Term<'a>, leaves: &mut Vec<&'a str>) {
    match term {
        Term::Num(leaf) | Term::Var(leaf) | Term::Call(leaf, _) => leaves.push(leaf),
        Term::Str(_, parts) => leaves.extend(parts.iter().filter_map(|part| match part {
            StrPart::Str(leaf) => Some(*leaf),
            _ => None,
        })),
        _ => {}
    }
    for_each_child(term, &mut |child| collect_leaves(child, leaves));
}
