//! One jq expression: checked when it is made, compiled when it first runs, and held to exactly one output.

use super::names::{self, Uses};
use super::operand::Operand;
use super::program::{Failure, Program, Purpose};
use super::syntax::{self, Term};
use super::{Fault, Library, Scope, SourceError, shortened};
use crate::value::Val;
use std::fmt;
use std::ops::Range;
use std::sync::OnceLock;

pub struct Expression {
    library: Library,
    source: Box<str>,
    form: Form,
    uses: Uses,
    variables: Vec<String>,
    program: OnceLock<Program>,
    replacing: OnceLock<Program>,
}

/// The first two need no program.
#[derive(PartialEq)]
enum Form {
    Input,
    Variable,
    Other,
}

impl Expression {
    pub(super) fn new(library: &Library, source: &str) -> Result<Expression, Vec<SourceError>> {
        let (form, uses) = syntax::with_stack_for(source.len(), || {
            let mut term = syntax::term(source)?;
            let form = match term {
                Term::Id => Form::Input,
                Term::Var(_) => Form::Variable,
                _ => Form::Other,
            };
            names::uses(source, &mut term, &library.definitions).map(|uses| (form, uses))
        })?;
        let variables = distinct(uses.variables.iter().map(|(name, _)| name));
        let (program, replacing) = Default::default();
        Ok(Expression { library: library.clone(), source: source.into(), form, uses, variables, program, replacing })
    }

    /// The free variables, those reached through `defs` too.
    pub fn variables(&self) -> &[String] {
        &self.variables
    }

    /// Where each free variable is used in the source. One that a definition uses is placed at the call.
    pub fn variable_ranges(&self) -> Vec<(String, Range<usize>)> {
        self.uses.variables.clone()
    }

    pub fn value(&self, input: Val, scope: &dyn Scope) -> Result<Val, Fault> {
        self.evaluate(input, scope, false)
    }

    pub fn condition(&self, input: Val, scope: &dyn Scope) -> Result<bool, Fault> {
        match self.value(input, scope)? {
            Val::Bool(holds) => Ok(holds),
            other => Err(self.broken(&format!("a condition must be true or false, not {}", Operand::given(other)))),
        }
    }

    /// Gives `input` with `by` at each of this expression's paths that exists. A path that does not fit is passed over.
    pub fn replace(&self, input: Val, by: &Val, scope: &dyn Scope) -> Result<Val, Fault> {
        let program = self.replacing.get_or_init(|| self.compile(Purpose::Replace));
        let values: Vec<Val> = self.values(scope).chain([by.clone()]).collect();
        program.run(&input, &values, scope, false).map_err(|failure| self.fault(failure))
    }

    pub(super) fn evaluate(&self, input: Val, scope: &dyn Scope, omits_absent: bool) -> Result<Val, Fault> {
        match self.form {
            Form::Input => Ok(input),
            Form::Variable => Ok(scope.variable(&self.variables[0])),
            Form::Other => {
                let program = self.program.get_or_init(|| self.compile(Purpose::Value));
                let values: Vec<Val> = self.values(scope).collect();
                program.run(&input, &values, scope, omits_absent).map_err(|failure| self.fault(failure))
            }
        }
    }

    pub(super) fn whole_variable(&self) -> Option<&str> {
        (self.form == Form::Variable).then(|| self.variables[0].as_str())
    }

    pub(super) fn broken(&self, reason: &str) -> Fault {
        let one_line = self.source.split_whitespace().collect::<Vec<_>>().join(" ");
        Fault::Broken(format!("The expression `{}` failed: {reason}.", shortened(&one_line, 200)))
    }

    fn values(&self, scope: &dyn Scope) -> impl Iterator<Item = Val> {
        self.variables.iter().map(|name| scope.variable(name))
    }

    fn compile(&self, purpose: Purpose) -> Program {
        let defs_length = if self.uses.definitions.is_empty() { 0 } else { self.library.source.len() };
        syntax::with_stack_for(self.source.len().max(defs_length), || {
            Program::compile(&self.library, &self.source, &self.uses, &self.variables, purpose)
        })
    }

    fn fault(&self, failure: Failure) -> Fault {
        match failure {
            Failure::Raised(prose) => Fault::Raised(prose),
            Failure::Broken(reason) => self.broken(&reason),
        }
    }
}

impl fmt::Debug for Expression {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_tuple("Expression").field(&self.source).finish()
    }
}

/// Each name once, in order of first use.
pub(super) fn distinct<'n>(names: impl Iterator<Item = &'n String>) -> Vec<String> {
    names.collect::<indexmap::IndexSet<_>>().into_iter().cloned().collect()
}
