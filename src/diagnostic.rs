//! A fault in the inputs, as data. Every stage makes these; only the CLI renders them.

use std::ops::Range;
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic {
    /// Stable, in kebab case, named for the fault: `unused-argument`.
    pub code: &'static str,
    pub severity: Severity,
    pub message: String,
    /// What to change.
    pub fix: Option<String>,
    pub span: Option<Span>,
    /// The tool that it is about, where it is about one.
    pub tool: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Error,
    Warning,
}

impl Diagnostic {
    pub fn error(code: &'static str, message: impl Into<String>) -> Self {
        Self { code, severity: Severity::Error, message: message.into(), fix: None, span: None, tool: None }
    }

    pub fn warning(code: &'static str, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(code, message) }
    }

    pub fn at(self, span: &Span) -> Self {
        Self { span: Some(span.clone()), ..self }
    }

    pub fn fix(self, fix: impl Into<String>) -> Self {
        Self { fix: Some(fix.into()), ..self }
    }

    /// The fix for an unknown `name`: the nearest of `names`, else the fix already set, else the first few names.
    pub fn suggest<'n>(self, name: &str, names: impl IntoIterator<Item = &'n str>) -> Self {
        const MOST_LISTED: usize = 30;
        let names: Vec<_> = names.into_iter().collect();
        match mcpgen_runtime::suggest::nearest(name, names.iter().copied()) {
            Some(nearest) => self.fix(format!("did you mean `{nearest}`?")),
            None if self.fix.is_some() => self,
            None if names.is_empty() => self.fix("remove it"),
            None => {
                let more = if names.len() > MOST_LISTED { ", …" } else { "" };
                self.fix(format!("use one of: {}{more}", names[..names.len().min(MOST_LISTED)].join(", ")))
            }
        }
    }

    /// Runs a check, and marks what it adds to `diagnostics` as being about `tool`.
    pub fn about<T>(tool: &str, diagnostics: &mut Vec<Self>, check: impl FnOnce(&mut Vec<Self>) -> T) -> T {
        let known = diagnostics.len();
        let checked = check(diagnostics);
        for diagnostic in &mut diagnostics[known..] {
            diagnostic.tool = Some(tool.to_owned());
        }
        checked
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

/// An input file, decoded.
#[derive(PartialEq, Eq)]
pub struct Source {
    /// The path or URL as the user gave it.
    pub name: String,
    pub text: String,
}

/// Bytes of a [`Source`].
#[derive(Clone, PartialEq, Eq)]
pub struct Span {
    pub source: Arc<Source>,
    pub range: Range<usize>,
}

impl Span {
    /// Counted from 1; the column in characters.
    pub fn line_and_column(&self) -> (usize, usize) {
        let before = &self.source.text[..self.source.text.floor_char_boundary(self.range.start)];
        let line_start = before.rfind('\n').map_or(0, |at| at + 1);
        (before.matches('\n').count() + 1, before[line_start..].chars().count() + 1)
    }
}

impl std::fmt::Debug for Span {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (line, column) = self.line_and_column();
        write!(formatter, "{}:{line}:{column}", self.source.name)
    }
}
