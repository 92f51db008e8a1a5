//! Runs jq on shapes in place of values: takes a term and its input's shape, and gives its output's shape.

mod builtins;
mod environment;
mod operators;
mod paths;

use std::collections::HashMap;

use jaq_core::load::lex::StrPart;
use jaq_core::load::parse::BinaryOp;
use jaq_core::ops::Cmp;
use mcpgen_runtime::jq::syntax::{self, Def, Pattern, Term};

use self::environment::{Binding, Environment};
use super::findings::{Findings, Mode};
use super::kinds::{ANY, ARRAY, BOOLEAN, Kinds, NULL, NUMBER, OBJECT, STRING};
use super::model::Shape;
use crate::diagnostic::{Diagnostic, Span};
use crate::intents::Text;

/// Terms visited for one string, and within each other. Past these, the rest is unknown.
const MAX_TERMS: usize = 20_000;
const MAX_DEPTH: usize = 400;

pub struct Inference<'d, 'a> {
    pub findings: Findings<'a>,
    /// By name, without the `$`.
    pub variables: HashMap<&'a str, Shape<'a>>,
    /// What each step of the tool calls.
    pub operations: Vec<&'a str>,
    library: Environment<'d, 'a>,
    /// The names of the definitions being followed.
    calls: Vec<&'a str>,
    /// How often `type` or `has` was called, which shows whether a condition tests for them.
    probes: usize,
    /// Inside `del`, which depends on no field being there.
    is_deleting: bool,
    /// The last name that was read, where a fault in a term that has no name of its own is placed.
    last_name: &'a str,
    terms: usize,
    depth: usize,
}

impl<'d, 'a> Inference<'d, 'a> {
    pub fn new(sources: &'a [Text], definitions: &'d [Def<'a>]) -> Self {
        let (library, findings) = (Environment::default().defining(definitions), Findings::new(sources));
        Self {
            findings,
            variables: HashMap::new(),
            library,
            calls: Vec::new(),
            operations: Vec::new(),
            is_deleting: false,
            last_name: "",
            probes: 0,
            terms: 0,
            depth: 0,
        }
    }

    pub fn expression(&mut self, text: &'a Text, input: &Shape<'a>) -> Shape<'a> {
        self.source(text, &text.value, input)
    }

    /// One `{{ }}` and nothing else has its expression's shape.
    pub fn template(&mut self, text: &'a Text, input: &Shape<'a>) -> Shape<'a> {
        let mut shape = Shape::scalar(STRING);
        for range in syntax::embeddings(&text.value).unwrap_or_default() {
            let embedded = self.source(text, &text.value[range.clone()], input);
            if range.len() + "{{}}".len() == text.value.len() {
                shape = embedded;
            }
        }
        shape
    }

    pub fn in_mode<T>(&mut self, mode: Mode, task: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.findings.mode;
        self.findings.mode = outer.max(mode);
        let outcome = task(self);
        self.findings.mode = outer;
        outcome
    }

    /// `bind` reports source that does not parse.
    fn source(&mut self, text: &'a Text, source: &'a str, input: &Shape<'a>) -> Shape<'a> {
        (self.findings.text, self.terms, self.last_name) = (Some(text), 0, source);
        syntax::term(source).map_or_else(|_| Shape::unknown(), |term| self.term(&term, input, &self.library.clone()))
    }

    fn term<'t>(&mut self, term: &'t Term<'a>, input: &Shape<'a>, scope: &Environment<'t, 'a>) -> Shape<'a> {
        self.terms += 1;
        if self.terms > MAX_TERMS || self.depth == MAX_DEPTH {
            return Shape::unknown();
        }
        if let Term::Var(name) | Term::Call(name, _) = term {
            self.last_name = name;
        }
        self.depth += 1;
        let shape = self.follow(term, input, scope);
        self.depth -= 1;
        shape
    }

    fn follow<'t>(&mut self, term: &'t Term<'a>, input: &Shape<'a>, scope: &Environment<'t, 'a>) -> Shape<'a> {
        match term {
            Term::Id => input.clone(),
            Term::Recurse => Shape::unknown(),
            Term::Break(_) => Shape::never(),
            Term::Num(literal) if literal.parse().is_ok_and(|number: f64| number < 1e15) => Shape::small_number(),
            Term::Num(_) => Shape::scalar(NUMBER),
            Term::Str(_, parts) => {
                for part in parts {
                    if let StrPart::Term(inner) = part {
                        self.term(inner, input, scope);
                    }
                }
                literal(term).map_or_else(|| Shape::scalar(STRING), |text| Shape::one_of([text]))
            }
            Term::Arr(items) => {
                Shape::array(items.as_ref().map_or_else(Shape::never, |items| self.term(items, input, scope)))
            }
            Term::Obj(entries) => self.object(entries, input, scope),
            Term::Neg(inner) => {
                let shape = self.term(inner, input, scope);
                self.expect(&shape, NUMBER, "`-`", |findings| findings.span_of(&[inner]));
                Shape::scalar(NUMBER)
            }
            Term::BinOp(left, operator, right) => self.operation(left, operator, right, input, scope),
            Term::Label(_, body) => self.term(body, input, scope),
            Term::Fold(_, items, pattern, arguments) => self.fold(items, pattern, arguments, input, scope),
            Term::TryCatch(body, handler) => {
                let caught =
                    handler.as_ref().map_or_else(Shape::never, |handler| self.term(handler, &Shape::unknown(), scope));
                self.in_mode(Mode::Caught, |this| this.term(body, input, scope)).or(caught)
            }
            Term::IfThenElse(branches, otherwise) => self.choice(branches, otherwise.as_deref(), input, scope),
            Term::Def(definitions, rest) => self.term(rest, input, &scope.defining(definitions)),
            Term::Call(name, arguments) => self.call(name, arguments, input, scope),
            Term::Var(name) => {
                scope.variable(name).or(self.variables.get(&name[1..])).cloned().unwrap_or_else(Shape::unknown)
            }
            Term::Path(head, path) => {
                let head = self.term(head, input, scope);
                path.0.iter().fold(head, |shape, part| self.part(&shape, part, input, scope))
            }
        }
    }

    fn object<'t>(
        &mut self,
        entries: &'t [(Term<'a>, Option<Term<'a>>)],
        input: &Shape<'a>,
        scope: &Environment<'t, 'a>,
    ) -> Shape<'a> {
        let (mut fields, mut others) = (Vec::new(), Vec::new());
        for (key, value) in entries {
            let key_shape = self.term(key, input, scope);
            match (key, literal(key), value) {
                (Term::Var(name), _, None) => fields.push((&name[1..], key_shape)),
                (_, Some(name), None) => fields.push((name, self.field(input, name))),
                (_, Some(name), Some(value)) => fields.push((name, self.term(value, input, scope))),
                (_, None, Some(value)) => others.push(self.term(value, input, scope)),
                (_, None, None) => others.push(Shape::unknown()),
            }
        }
        let named = Shape::object(fields);
        if others.is_empty() { named } else { operators::merged(&named, &Shape::map(Shape::any_of(others))) }
    }

    /// Checks a condition, and gives the mode for what depends on it.
    fn condition<'t>(&mut self, condition: &'t Term<'a>, input: &Shape<'a>, scope: &Environment<'t, 'a>) -> Mode {
        let probes = self.probes;
        let orders = matches!(condition, Term::BinOp(_, BinaryOp::Cmp(Cmp::Lt | Cmp::Le | Cmp::Gt | Cmp::Ge), _));
        self.in_mode(if orders { Mode::Strict } else { Mode::Conditional }, |this| this.term(condition, input, scope));
        if self.probes == probes { Mode::Conditional } else { Mode::Quiet }
    }

    fn choice<'t>(
        &mut self,
        branches: &'t [(Term<'a>, Term<'a>)],
        otherwise: Option<&'t Term<'a>>,
        input: &Shape<'a>,
        scope: &Environment<'t, 'a>,
    ) -> Shape<'a> {
        let (mut shape, mut mode) = (Shape::never(), Mode::Strict);
        for (condition, then) in branches {
            mode = mode.max(self.in_mode(mode, |this| this.condition(condition, input, scope)));
            shape = shape.or(self.in_mode(mode, |this| this.term(then, &input.clone().narrowed(), scope)));
        }
        shape.or(self.in_mode(mode, |this| this.term(otherwise.unwrap_or(&Term::Id), &input.clone().narrowed(), scope)))
    }

    fn fold<'t>(
        &mut self,
        items: &'t Term<'a>,
        pattern: &'t Pattern<'a>,
        arguments: &'t [Term<'a>],
        input: &Shape<'a>,
        scope: &Environment<'t, 'a>,
    ) -> Shape<'a> {
        const REHEARSALS: usize = 2;
        let [start, update, extract @ ..] = arguments else { return Shape::unknown() };
        let item = self.term(items, input, scope);
        let mut state = self.term(start, input, scope).unsure();
        let scope = self.bind(pattern, item, scope.clone());
        // The update may read what an earlier turn added, so it is judged only once the state has had time to grow.
        for mode in [Mode::Quiet; REHEARSALS].into_iter().chain([Mode::Strict]) {
            state = self.in_mode(mode, |this| this.term(update, &state, &scope)).or(state);
        }
        extract.first().map_or(state.clone(), |extract| self.term(extract, &state, &scope))
    }

    fn bind<'t>(
        &mut self,
        pattern: &'t Pattern<'a>,
        shape: Shape<'a>,
        scope: Environment<'t, 'a>,
    ) -> Environment<'t, 'a> {
        match pattern {
            Pattern::Var(name) => scope.with(Binding::Variable(name, shape)),
            Pattern::Arr(items) => {
                items.iter().fold(scope, |scope, item| self.bind(item, shape.items().or_null(), scope))
            }
            Pattern::Obj(entries) => entries.iter().fold(scope, |scope, (key, value)| {
                let field = literal(key).map_or_else(Shape::unknown, |name| self.field(&shape, name));
                self.bind(value, field, scope)
            }),
        }
    }

    fn call<'t>(
        &mut self,
        name: &'a str,
        arguments: &'t [Term<'a>],
        input: &Shape<'a>,
        scope: &Environment<'t, 'a>,
    ) -> Shape<'a> {
        let (definition, mut inner) = match scope.function(name, arguments.len()) {
            Some((Binding::Filter(_, term, captured), _)) => return self.term(term, input, captured),
            Some((Binding::Definition(definition), inner)) => (*definition, inner.clone()),
            _ => return self.builtin(name, arguments, input, scope),
        };
        for (parameter, argument) in definition.args.iter().zip(arguments) {
            inner = inner.with(Binding::Filter(parameter.trim_start_matches('$'), argument, scope.clone()));
            if parameter.starts_with('$') {
                inner = inner.with(Binding::Variable(parameter, self.term(argument, input, scope)));
            }
        }
        if self.calls.iter().any(|active| std::ptr::eq(*active, definition.name)) {
            return Shape::unknown();
        }
        self.calls.push(definition.name);
        let shape = self.term(&definition.body, input, &inner);
        self.calls.pop();
        shape
    }

    /// Whether a wrong type would be a fault here. A branch of a definition may be meant for another caller.
    fn minds_types(&self) -> bool {
        self.findings.mode == Mode::Strict || (self.findings.mode == Mode::Conditional && self.calls.is_empty())
    }

    /// Gives whether `shape` may be of the kinds that `user` takes.
    fn expect(
        &mut self,
        shape: &Shape<'a>,
        kinds: Kinds,
        user: &str,
        span: impl FnOnce(&Findings<'a>) -> Span,
    ) -> bool {
        let fits = kinds == ANY || !shape.is_never(kinds);
        if !fits && self.minds_types() {
            let message = format!("{user} takes {}, but this is {}", kinds - NULL, shape.kinds - NULL);
            self.findings.report(mismatch(message, shape.kinds, kinds), &span(&self.findings));
        }
        fits
    }
}

pub fn mismatch(message: String, found: Kinds, wanted: Kinds) -> Diagnostic {
    let fix = match (found - NULL, wanted - NULL) {
        (STRING, NUMBER) => "convert it with `tonumber`",
        (NUMBER | BOOLEAN, STRING) => "convert it with `tostring`",
        (ARRAY, _) if !wanted.meets(BOOLEAN) => "take its items with `map(…)`, `.[]` or `first`",
        (OBJECT, _) if !wanted.meets(BOOLEAN) => "take one of its fields",
        (_, BOOLEAN) => "write a comparison, such as `… != null`",
        _ => "change the expression",
    };
    Diagnostic::error("type-mismatch", message).fix(format!("{fix}; if the spec is wrong, mend it with an overlay"))
}

/// The text of a string with no escape or interpolation.
fn literal<'a>(term: &Term<'a>) -> Option<&'a str> {
    match term {
        Term::Str(None, parts) => match parts[..] {
            [StrPart::Str(text)] => Some(text),
            _ => None,
        },
        _ => None,
    }
}
