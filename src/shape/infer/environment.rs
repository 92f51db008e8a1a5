//! The names that jq's own syntax binds at a point of an expression.

use std::rc::Rc;

use mcpgen_runtime::jq::syntax::{Def, Term};

use crate::shape::model::Shape;

/// The innermost binding, and the environment around it.
#[derive(Clone, Default)]
pub struct Environment<'t, 'a>(Option<Rc<(Binding<'t, 'a>, Environment<'t, 'a>)>>);

pub enum Binding<'t, 'a> {
    /// Named with its `$`.
    Variable(&'a str, Shape<'a>),
    /// A parameter, with the environment of the caller who wrote its term.
    Filter(&'a str, &'t Term<'a>, Environment<'t, 'a>),
    Definition(&'t Def<'a>),
}

impl<'t, 'a> Environment<'t, 'a> {
    pub fn with(self, binding: Binding<'t, 'a>) -> Self {
        Self(Some(Rc::new((binding, self))))
    }

    pub fn defining(&self, definitions: &'t [Def<'a>]) -> Self {
        definitions.iter().map(Binding::Definition).fold(self.clone(), Self::with)
    }

    pub fn variable(&self, name: &str) -> Option<&Shape<'a>> {
        self.bindings().find_map(|(binding, _)| match binding {
            Binding::Variable(bound, shape) if *bound == name => Some(shape),
            _ => None,
        })
    }

    /// What a call means, and the environment in which that was bound.
    pub fn function(&self, name: &str, arity: usize) -> Option<(&Binding<'t, 'a>, &Self)> {
        self.bindings().find(|(binding, _)| match binding {
            Binding::Definition(definition) => definition.name == name && definition.args.len() == arity,
            Binding::Filter(bound, ..) => *bound == name && arity == 0,
            Binding::Variable(..) => false,
        })
    }

    fn bindings(&self) -> impl Iterator<Item = (&Binding<'t, 'a>, &Self)> {
        let scopes = std::iter::successors(Some(self), |scope| scope.0.as_ref().map(|link| &link.1));
        scopes.filter_map(|scope| Some((&scope.0.as_ref()?.0, scope)))
    }
}
