//! Takes a syntax tree and gives one that jaq runs with jq's meaning, our strict comparisons, and bounded recursion.
//!
//! The functions whose names start with `__` are in `builtins`. Authors cannot call them.

use super::syntax::{Def, Pattern, Term, for_each_child};
use jaq_core::load::lex::StrPart;
use jaq_core::load::parse::BinaryOp;
use jaq_core::ops::{Cmp, Math};
use jaq_core::path::{Opt, Part, Path};
use std::mem::take;

/// Holds an operator's right side. No source can spell it.
const RIGHT: &str = "$!right";

pub struct Rewriter<'f> {
    /// False for the built-ins, which order any two values, and are written for jaq.
    pub is_authored: bool,
    /// Whether this use of a variable may be an absent argument.
    pub is_free: &'f dyn Fn(&str) -> bool,
}

impl Rewriter<'_> {
    pub fn term(&self, term: &mut Term<'_>) {
        if let Term::Def(definitions, rest) = term {
            definitions.iter_mut().for_each(|definition| self.definition(definition));
            return self.term(rest);
        }
        for_each_child(term, &mut |child| self.term(child));
        match term {
            Term::Obj(entries) if !entries.is_empty() => *term = self.object(take(entries)),
            Term::Arr(Some(items)) => self.skip_absent(items),
            Term::Str(format, parts) if parts.iter().filter(|part| part_branches(part)).count() > 1 => {
                let strings = take(parts).into_iter().map(|part| Term::Str(*format, vec![part]));
                *term =
                    strings.reduce(|left, right| operation(left, BinaryOp::Math(Math::Add), right)).unwrap_or_default();
            }
            // In jq, the state is the update's last output, or null.
            Term::Fold("reduce", _, _, arguments) if self.is_authored => {
                arguments[1] = Term::Call("__last", vec![take(&mut arguments[1])]);
            }
            Term::BinOp(left, operator, right) if self.is_authored => {
                *term = operation(take(left), operator.clone(), take(right));
            }
            _ => {}
        }
    }

    pub fn definition(&self, definition: &mut Def<'_>) {
        self.term(&mut definition.body);
        // In jq, `def f($x): …` is short for `def f(x): x as $x | …`, so the body may also say `x`.
        for parameter in definition.args.iter_mut().rev() {
            let variable = *parameter;
            if let Some(filter) = variable.strip_prefix('$').filter(|filter| calls(&mut definition.body, filter, 0)) {
                let binding = BinaryOp::Pipe(Some(Pattern::Var(variable)));
                definition.body = binary(Term::Call(filter, Vec::new()), binding, take(&mut definition.body));
                *parameter = filter;
            }
        }
        if calls(&mut definition.body, definition.name, definition.args.len()) {
            // Tail calls keep their pending outputs on the heap, so each is counted.
            definition.body = pipe(Term::Call("__recur", Vec::new()), take(&mut definition.body));
            // They could also chain closures too long to drop. Out of tail position, the stack's limit bounds those.
            if definition.args.iter().any(|parameter| !parameter.starts_with('$')) {
                definition.body = pipe(take(&mut definition.body), Term::Id);
            }
        }
    }

    /// jaq would build an object for each entry and add them up. One call builds it whole.
    fn object<'s>(&self, entries: Vec<(Term<'s>, Option<Term<'s>>)>) -> Term<'s> {
        let mut arguments = vec![Term::Call("__start", Vec::new())];
        for entry in entries {
            let (key, value) = match entry {
                (key, Some(value)) => (key, value),
                (Term::Var(name), None) => (text(&name[1..]), Term::Var(name)),
                (key, None) => {
                    (key.clone(), Term::Path(Term::Id.into(), Path(vec![(Part::Index(key), Opt::Essential)])))
                }
            };
            arguments.extend([self.if_absent(&value, "__omit", key), value]);
        }
        Term::Call("__object", arguments)
    }

    fn skip_absent(&self, items: &mut Term<'_>) {
        match items {
            Term::BinOp(left, BinaryOp::Comma, right) => {
                self.skip_absent(left);
                self.skip_absent(right);
            }
            Term::Var(name) => *items = self.if_absent(&Term::Var(name), "!empty", Term::Var(name)),
            _ => {}
        }
    }

    fn if_absent<'s>(&self, value: &Term<'s>, then: &'static str, otherwise: Term<'s>) -> Term<'s> {
        match value {
            Term::Var(name) if (self.is_free)(name) => {
                let is_absent = Term::Call("__is_absent", vec![text(&name[1..])]);
                Term::IfThenElse(vec![(is_absent, Term::Call(then, Vec::new()))], Some(otherwise.into()))
            }
            _ => otherwise,
        }
    }
}

/// Reads `.a[].b` as `.a?[]?.b?`, since one `redact` path meets replies of every shape.
pub fn pass_over_misfits(term: &mut Term) {
    if let Term::Path(_, path) = term {
        path.0.iter_mut().for_each(|(_, optional)| *optional = Opt::Optional);
    }
    for_each_child(term, &mut pass_over_misfits);
}

fn operation<'s>(left: Term<'s>, operator: BinaryOp<&'s str>, right: Term<'s>) -> Term<'s> {
    let held = || Term::Var(RIGHT);
    let holding = |right, body| binary(right, BinaryOp::Pipe(Some(Pattern::Var(RIGHT))), body);
    let modify = |paths, update| Term::Call("__modify", vec![paths, update]);
    match operator {
        // In jq, the right side is the outer loop.
        BinaryOp::Math(_) | BinaryOp::Cmp(_) if branches(&left) && branches(&right) => {
            holding(right, operation(left, operator, held()))
        }
        BinaryOp::Cmp(Cmp::Lt) => Term::Call("__less", vec![left, right]),
        BinaryOp::Cmp(Cmp::Le) => Term::Call("__at_most", vec![left, right]),
        BinaryOp::Cmp(Cmp::Gt) => Term::Call("__greater", vec![left, right]),
        BinaryOp::Cmp(Cmp::Ge) => Term::Call("__at_least", vec![left, right]),
        // jaq updates as it walks, which is faster. jq finds all paths first. They agree on plain paths.
        _ if is_plain_path(&left) => binary(left, operator, right),
        BinaryOp::Update => modify(left, right),
        BinaryOp::Assign => holding(right, modify(left, held())),
        BinaryOp::UpdateMath(math) => holding(right, modify(left, binary(Term::Id, BinaryOp::Math(math), held()))),
        BinaryOp::UpdateAlt => holding(right, modify(left, binary(Term::Id, BinaryOp::Alt, held()))),
        _ => binary(left, operator, right),
    }
}

/// Whether a term is written to give several outputs.
fn branches(term: &Term) -> bool {
    match term {
        Term::BinOp(_, BinaryOp::Comma, _) | Term::Call("range", _) | Term::Recurse => true,
        Term::BinOp(left, _, right) => branches(left) || branches(right),
        Term::Str(_, parts) => parts.iter().any(part_branches),
        Term::Path(_, path) => path.0.iter().any(|(part, _)| matches!(part, Part::Range(None, None))),
        _ => false,
    }
}

fn part_branches(part: &StrPart<&str, Term>) -> bool {
    matches!(part, StrPart::Term(inner) if branches(inner))
}

fn is_plain_path(term: &Term) -> bool {
    let Term::Path(head, path) = term else { return false };
    let is_plain = |part: &(Part<Term>, Opt)| match part {
        (_, Opt::Optional) => false,
        (Part::Index(index), _) => !branches(index),
        (Part::Range(..), _) => true,
    };
    matches!(**head, Term::Id) && path.0.iter().all(is_plain)
}

fn calls(term: &mut Term, name: &str, arity: usize) -> bool {
    let mut found = matches!(term, Term::Call(called, arguments) if *called == name && arguments.len() == arity);
    for_each_child(term, &mut |child| found = found || calls(child, name, arity));
    found
}

fn binary<'s>(left: Term<'s>, operator: BinaryOp<&'s str>, right: Term<'s>) -> Term<'s> {
    Term::BinOp(left.into(), operator, right.into())
}

fn pipe<'s>(left: Term<'s>, right: Term<'s>) -> Term<'s> {
    binary(left, BinaryOp::Pipe(None), right)
}

fn text(text: &str) -> Term<'_> {
    Term::Str(None, vec![StrPart::Str(text)])
}
