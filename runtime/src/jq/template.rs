//! Text with `{{ jq }}` in it: gives prose, or a value for `with`.

use super::expression::distinct;
use super::{Expression, Fault, Library, Scope, SourceError, syntax};
use crate::value::{self, Val};
use std::ops::Range;

#[derive(Debug)]
pub struct Template {
    source: Box<str>,
    /// Each expression, with its place between the braces.
    embeddings: Vec<(Range<usize>, Expression)>,
    variables: Vec<String>,
}

impl Template {
    pub(super) fn new(library: &Library, source: &str) -> Result<Template, Vec<SourceError>> {
        let (mut embeddings, mut errors) = (Vec::new(), Vec::new());
        for range in syntax::embeddings(source)? {
            match library.expression(&source[range.clone()]) {
                Ok(expression) => embeddings.push((range, expression)),
                Err(found) => errors.extend(
                    found.into_iter().map(|error| SourceError { range: shifted(&error.range, range.start), ..error }),
                ),
            }
        }
        let variables = distinct(embeddings.iter().flat_map(|(_, expression)| expression.variables()));
        if errors.is_empty() { Ok(Template { source: source.into(), embeddings, variables }) } else { Err(errors) }
    }

    /// The free variables, those reached through `defs` too.
    pub fn variables(&self) -> &[String] {
        &self.variables
    }

    /// Where each free variable is used in the source.
    pub fn variable_ranges(&self) -> Vec<(String, Range<usize>)> {
        let placed = self.embeddings.iter().flat_map(|(place, expression)| {
            expression.variable_ranges().into_iter().map(|(name, range)| (name, shifted(&range, place.start)))
        });
        placed.collect()
    }

    /// The name, if the source is `{{ $name }}` and nothing else.
    pub fn whole_variable(&self) -> Option<&str> {
        self.whole()?.whole_variable()
    }

    /// Strings are written bare, and other values as JSON.
    pub fn prose(&self, input: Val, scope: &dyn Scope) -> Result<String, Fault> {
        self.fill(|expression| expression.value(input.clone(), scope))
    }

    /// The value for `with`, or `None` to leave it out. One `{{ }}` and nothing else keeps its type.
    pub fn binding(&self, scope: &dyn Scope) -> Result<Option<Val>, Fault> {
        if let Some(whole) = self.whole() {
            return Ok(match whole.evaluate(Val::Null, scope, true)? {
                Val::Null if self.variables.iter().any(|name| scope.is_absent(name)) => None,
                value => Some(value),
            });
        }
        let text = self.fill(|expression| match expression.evaluate(Val::Null, scope, true)? {
            Val::Null => Err(expression.broken("it gave null, which cannot be sent as part of a longer string")),
            value => Ok(value),
        })?;
        Ok(Some(Val::utf8_str(text)))
    }

    fn whole(&self) -> Option<&Expression> {
        match self.embeddings.as_slice() {
            [(place, only)] if place.len() + "{{}}".len() == self.source.len() => Some(only),
            _ => None,
        }
    }

    fn fill(&self, evaluate: impl Fn(&Expression) -> Result<Val, Fault>) -> Result<String, Fault> {
        let mut text = String::with_capacity(self.source.len());
        let mut position = 0;
        for (place, expression) in &self.embeddings {
            text.push_str(&self.source[position..place.start - "{{".len()]);
            text.push_str(&value::to_text(&evaluate(expression)?));
            position = place.end + "}}".len();
        }
        text.push_str(&self.source[position..]);
        Ok(text)
    }
}

fn shifted(range: &Range<usize>, by: usize) -> Range<usize> {
    range.start + by..range.end + by
}
