//! Takes checked source and gives a compiled program; takes a program and values and gives its one output.

use super::budget::{self, Exceeded};
use super::names::Uses;
use super::operand::Operand;
use super::rewrite::{self, Rewriter};
use super::syntax::{self, Def, Term};
use super::{Library, Scope, builtins};
use crate::value::{self, Val};
use jaq_core::data::HasLut;
use jaq_core::load::{Arena, File, Loader};
use jaq_core::{Compiler, Ctx, DataT, Filter, Lut, Vars};
use std::cell::RefCell;

/// Names, for jaq, the types that a run works with.
pub struct Jq;

impl DataT for Jq {
    type V<'a> = Operand;
    type Data<'a> = &'a Run<'a>;
}

pub struct Run<'a> {
    lut: &'a Lut<Jq>,
    pub scope: &'a dyn Scope,
    pub omits_absent: bool,
    /// What `error` was last given. It tells the author's errors from jq's own.
    pub raised: RefCell<Option<Operand>>,
}

impl<'a> HasLut<'a, Jq> for &'a Run<'a> {
    fn lut(&self) -> &'a Lut<Jq> {
        budget::enter_term();
        self.lut
    }
}

pub enum Failure {
    Raised(String),
    /// The end of the sentence "The expression failed: …".
    Broken(String),
}

#[derive(PartialEq)]
pub enum Purpose {
    Value,
    /// Sets the source's paths to the value that follows the variables.
    Replace,
}

pub struct Program(Filter<Jq>);

impl Program {
    /// `run` takes the values of `variables` in this order.
    pub fn compile(library: &Library, source: &str, uses: &Uses, variables: &[String], purpose: Purpose) -> Program {
        const CHECKED: &str = "the source was checked when the expression was made";
        let mut authored = Vec::new();
        if !uses.definitions.is_empty() {
            let all = syntax::definitions(&library.source).expect(CHECKED).into_iter().enumerate();
            authored.extend(all.filter(|(index, _)| uses.definitions.contains(index)).map(|(_, used)| used));
        }
        let rewriter = Rewriter { is_authored: true, is_free: &|_| false };
        authored.iter_mut().for_each(|definition| rewriter.definition(definition));

        let mut body = syntax::term(source).expect(CHECKED);
        let mut variables: Vec<String> = variables.iter().map(|name| format!("${name}")).collect();
        if purpose == Purpose::Replace {
            const REPLACEMENT: &str = "$!replacement";
            variables.push(REPLACEMENT.to_owned());
            rewrite::pass_over_misfits(&mut body);
            body = Term::Call("__replace", vec![body, Term::Var(REPLACEMENT)]);
        }
        let is_free = |name: &str| uses.variables.iter().any(|(_, range)| std::ptr::eq(&source[range.clone()], name));
        Rewriter { is_authored: true, is_free: &is_free }.term(&mut body);
        authored.push(Def { name: "__main", args: Vec::new(), body });

        let (mut prelude, natives): (Vec<Def>, _) = builtins::needed_by(&mut authored);
        prelude.append(&mut authored);

        let arena = Arena::default();
        let modules = Loader::new(prelude).load(&arena, File { code: "__main", path: () }).expect(CHECKED);
        let compiler = Compiler::<&str, Jq>::default()
            .with_funs(natives.into_iter().map(|(name, binds, run)| (name as &str, binds, run)));
        Program(compiler.with_global_vars(variables.iter().map(String::as_str)).compile(modules).expect(CHECKED))
    }

    pub fn run(&self, input: &Val, variables: &[Val], scope: &dyn Scope, omits_absent: bool) -> Result<Val, Failure> {
        let outcome = budget::run(|| {
            let run = Run { lut: &self.0.lut, scope, omits_absent, raised: RefCell::new(None) };
            let context = Ctx::<Jq>::new(&run, Vars::new(variables.iter().cloned().map(Operand::given)));
            let mut outputs = self.0.id.run((context, Operand::given(input.clone())));
            let error = match outputs.next().transpose().and_then(|first| Ok((first, outputs.next().transpose()?))) {
                Ok((Some(only), None)) => return only.into_output().map_err(|error| failure(error.into_val(), &run)),
                Ok((None, _)) => "it gave no value. Add `// null` if that is meant",
                Ok(_) => "it gave several values. Collect them with `[…]`, or take `first(…)`",
                Err(exception) => match exception.get_err() {
                    Ok(error) => return Err(failure(error.into_val(), &run)),
                    Err(_) => "a `break` left its `label`",
                },
            };
            Err(Failure::Broken(error.to_owned()))
        });
        outcome.unwrap_or_else(|exceeded: Exceeded| Err(Failure::Broken(exceeded.reason().to_owned())))
    }
}

fn failure(error: Operand, run: &Run) -> Failure {
    let is_raised = run.raised.borrow().as_ref() == Some(&error);
    let prose = error.printable().map_or_else(|_| error.to_string(), value::to_text);
    if is_raised { Failure::Raised(prose) } else { Failure::Broken(prose) }
}
