//! Compiles the file's `defs` and each distinct expression once, and tells which variables an expression uses.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::rc::Rc;

use mcpgen_runtime::jq::{Library, SourceError};

use crate::diagnostic::{Diagnostic, Span};
use crate::intents::{Intents, Text};

pub struct Language {
    /// Those of all files, joined.
    pub defs: String,
    /// `None` when `defs` has a fault, after which any call of a function might look wrong.
    library: Option<Library>,
    analyses: RefCell<HashMap<(Syntax, String), Rc<Analysis>>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Syntax {
    Jq,
    Template,
}

#[derive(Default)]
pub struct Analysis {
    /// Each with its first place in the source. `None` after a fault.
    pub variables: Option<Vec<(String, Range<usize>)>>,
    /// The source is `{{ $name }}` and nothing else.
    pub whole_variable: Option<String>,
    errors: Vec<SourceError>,
}

impl Language {
    pub fn new(intents: &Intents, diagnostics: &mut Vec<Diagnostic>) -> Self {
        let defs = intents.defs.iter().map(|text| text.value.as_str()).collect::<Vec<_>>().join("\n");
        let library = Library::new(&defs).map_err(|errors| {
            diagnostics.extend(errors.iter().map(|error| invalid(error, span_in_defs(&intents.defs, &error.range))));
        });
        Self { defs, library: library.ok(), analyses: RefCell::default() }
    }

    pub fn analyse(&self, text: &Text, syntax: Syntax) -> Rc<Analysis> {
        let mut analyses = self.analyses.borrow_mut();
        analyses
            .entry((syntax, text.value.clone()))
            .or_insert_with(|| Rc::new(self.compile(&text.value, syntax)))
            .clone()
    }

    fn compile(&self, source: &str, syntax: Syntax) -> Analysis {
        let Some(library) = &self.library else { return Analysis::default() };
        let found = |mut variables: Vec<(String, Range<usize>)>, whole: Option<&str>| {
            let mut seen = HashSet::new();
            variables.retain(|(name, _)| seen.insert(name.clone()));
            Analysis { variables: Some(variables), whole_variable: whole.map(str::to_owned), errors: Vec::new() }
        };
        let analysis = match syntax {
            Syntax::Jq => library.expression(source).map(|jq| found(jq.variable_ranges(), None)),
            Syntax::Template => {
                library.template(source).map(|text| found(text.variable_ranges(), text.whole_variable()))
            }
        };
        analysis.unwrap_or_else(|errors| Analysis { errors, ..Analysis::default() })
    }
}

impl Analysis {
    pub fn faults(&self, text: &Text) -> impl Iterator<Item = Diagnostic> {
        self.errors.iter().map(|error| invalid(error, Some(text.span_of(error.range.clone()))))
    }
}

fn invalid(error: &SourceError, span: Option<Span>) -> Diagnostic {
    Diagnostic { fix: error.fix.clone(), span, ..Diagnostic::error("invalid-expression", &error.message) }
}

fn span_in_defs(defs: &[Text], range: &Range<usize>) -> Option<Span> {
    let mut start = 0;
    for text in defs {
        if range.start <= start + text.value.len() {
            return Some(text.span_of(range.start - start..range.end.saturating_sub(start)));
        }
        start += text.value.len() + "\n".len();
    }
    defs.last().map(|text| text.span.clone())
}
