//! Takes a syntax tree and finds what each name in it means: gives its free variables, the `defs` that it calls, and
//! an error for each name that means nothing.

use super::syntax::{self, Def, Pattern, Term};
use super::{SourceError, builtins};
use crate::suggest::nearest;
use jaq_core::load::parse::BinaryOp;
use jaq_core::load::span;
use std::collections::BTreeSet;
use std::ops::Range;

/// One of the file's `defs`.
#[derive(Debug)]
pub struct Definition {
    name: String,
    arity: usize,
    uses: Uses,
}

/// What a term needs from outside, directly or through `defs`.
#[derive(Debug, Default)]
pub struct Uses {
    /// Each use of a free variable. One that a definition uses is placed at the call.
    pub variables: Vec<(String, Range<usize>)>,
    /// Positions among the file's `defs`.
    pub definitions: BTreeSet<usize>,
}

pub fn definitions(source: &str) -> Result<Vec<Definition>, Vec<SourceError>> {
    let (mut definitions, mut errors) = (Vec::new(), Vec::new());
    for mut definition in syntax::definitions(source)? {
        let mut resolver = Resolver::new(source, &definitions);
        resolver.definition(&mut definition);
        errors.append(&mut resolver.errors);
        let mut uses = resolver.uses;
        uses.variables.sort_by(|left, right| left.0.cmp(&right.0));
        uses.variables.dedup_by(|left, right| left.0 == right.0);
        definitions.push(Definition { name: definition.name.to_owned(), arity: definition.args.len(), uses });
    }
    if errors.is_empty() { Ok(definitions) } else { Err(errors) }
}

pub fn uses<'s>(source: &'s str, term: &mut Term<'s>, definitions: &[Definition]) -> Result<Uses, Vec<SourceError>> {
    let mut resolver = Resolver::new(source, definitions);
    resolver.term(term);
    if resolver.errors.is_empty() { Ok(resolver.uses) } else { Err(resolver.errors) }
}

#[derive(PartialEq)]
enum Local<'s> {
    Variable(&'s str),
    Label(&'s str),
    Function(&'s str, usize),
}

struct Resolver<'s, 'd> {
    source: &'s str,
    definitions: &'d [Definition],
    locals: Vec<Local<'s>>,
    uses: Uses,
    errors: Vec<SourceError>,
}

impl<'s, 'd> Resolver<'s, 'd> {
    fn new(source: &'s str, definitions: &'d [Definition]) -> Self {
        Resolver { source, definitions, locals: Vec::new(), uses: Uses::default(), errors: Vec::new() }
    }

    fn term(&mut self, term: &mut Term<'s>) {
        let outer = self.locals.len();
        match term {
            Term::Var(name) => self.variable(name),
            Term::Break(label) if !self.locals.contains(&Local::Label(label)) => {
                self.report(label, format!("there is no `label {label}` around this `break`"), None);
            }
            Term::Label(label, body) => {
                self.locals.push(Local::Label(label));
                self.term(body);
            }
            Term::BinOp(value, BinaryOp::Pipe(Some(pattern)), body) => {
                self.term(value);
                self.bind(pattern);
                self.term(body);
            }
            Term::Fold(keyword, items, pattern, arguments) => self.fold(keyword, items, pattern, arguments),
            Term::Def(definitions, rest) => {
                definitions.iter_mut().for_each(|definition| self.definition(definition));
                self.term(rest);
            }
            _ => {
                match term {
                    Term::Call(name, arguments) => self.call(name, arguments.len()),
                    Term::Str(Some(format), _) => self.call(format, 0),
                    _ => {}
                }
                syntax::for_each_child(term, &mut |child| self.term(child));
            }
        }
        self.locals.truncate(outer);
    }

    fn fold(&mut self, keyword: &'s str, items: &mut Term<'s>, pattern: &mut Pattern<'s>, arguments: &mut [Term<'s>]) {
        if !matches!((keyword, arguments.len()), (_, 2) | ("foreach", 3)) {
            let fix = format!("write `{keyword} ITEMS as $item (START; UPDATE)`");
            return self.report(keyword, format!("`{keyword}` takes a start and an update"), Some(fix));
        }
        self.term(items);
        self.term(&mut arguments[0]);
        self.bind(pattern);
        arguments[1..].iter_mut().for_each(|argument| self.term(argument));
    }

    /// Leaves the definition in scope.
    fn definition(&mut self, definition: &mut Def<'s>) {
        self.locals.push(Local::Function(definition.name, definition.args.len()));
        let outer = self.locals.len();
        for parameter in &definition.args {
            self.locals.extend([Local::Variable(parameter), Local::Function(parameter.trim_start_matches('$'), 0)]);
        }
        self.term(&mut definition.body);
        self.locals.truncate(outer);
    }

    fn bind(&mut self, pattern: &mut Pattern<'s>) {
        let mut variables = Vec::new();
        self.pattern(pattern, &mut variables);
        self.locals.append(&mut variables);
    }

    fn pattern(&mut self, pattern: &mut Pattern<'s>, variables: &mut Vec<Local<'s>>) {
        match pattern {
            Pattern::Var(name) => variables.push(Local::Variable(name)),
            Pattern::Arr(items) => items.iter_mut().for_each(|item| self.pattern(item, variables)),
            Pattern::Obj(entries) => {
                for (key, value) in entries {
                    self.term(key);
                    self.pattern(value, variables);
                }
            }
        }
    }

    fn variable(&mut self, name: &'s str) {
        match name {
            _ if self.locals.contains(&Local::Variable(name)) => {}
            "$ENV" | "$__loc__" | "$__prog_args" => self.withheld(name),
            _ => self.uses.variables.push((name[1..].to_owned(), span(self.source, name))),
        }
    }

    fn call(&mut self, name: &'s str, arity: usize) {
        if self.locals.contains(&Local::Function(name, arity)) {
            return;
        }
        if let Some(index) = self.definitions.iter().rposition(|known| known.name == name && known.arity == arity) {
            let (used, range) = (&self.definitions[index].uses, span(self.source, name));
            self.uses.variables.extend(used.variables.iter().map(|(variable, _)| (variable.clone(), range.clone())));
            self.uses.definitions.extend(used.definitions.iter().chain([&index]));
        } else if builtins::WITHHELD.contains(&name) {
            self.withheld(name);
        } else if !builtins::is_offered(name, arity) {
            self.unknown(name, arity);
        }
    }

    fn withheld(&mut self, name: &'s str) {
        let fix = "expressions see only arguments, steps, `$vars` and `$caller`".to_owned();
        self.report(name, format!("`{name}` does not exist in mcpgen's jq"), Some(fix));
    }

    fn unknown(&mut self, name: &'s str, arity: usize) {
        let locals = self.locals.iter().filter_map(|local| match local {
            Local::Function(name, arity) => Some((*name, *arity)),
            _ => None,
        });
        let mut known: BTreeSet<(&str, usize)> = builtins::offered().collect();
        known.extend(locals);
        known.extend(self.definitions.iter().map(|definition| (definition.name.as_str(), definition.arity)));
        let arities: Vec<_> = known.iter().filter(|known| known.0 == name).map(|known| known.1.to_string()).collect();
        let (message, fix) = if !arities.is_empty() {
            let noun = if arities == ["1"] { "argument" } else { "arguments" };
            let fix = (arity > 0).then(|| "jq separates arguments with `;`".to_owned());
            (format!("`{name}` takes {} {noun}, not {arity}", arities.join(" or ")), fix)
        } else if self.source[span(self.source, name).end..].contains(&format!("def {name}")) {
            (format!("`{name}` is used above its definition"), Some(format!("move `def {name}` up")))
        } else {
            let fix = match nearest(name, known.iter().map(|known| known.0)) {
                Some(nearest) => Some(format!("did you mean `{nearest}`?")),
                None => (arity == 0).then(|| format!("a field is `.{name}`, a variable `${name}`, text `\"{name}\"`")),
            };
            (format!("jq has no function `{name}`"), fix)
        };
        self.report(name, message, fix);
    }

    fn report(&mut self, name: &'s str, message: String, fix: Option<String>) {
        self.errors.push(SourceError { range: span(self.source, name), message, fix });
    }
}
