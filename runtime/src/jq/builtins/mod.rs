//! jq's built-in functions: gives the names on offer, and the definitions and natives that a program needs.
//!
//! Natives come from jaq where it agrees with jq 1.7 and stays within the budget. The rest are here.

/// A native with `$arity` value arguments and one output.
macro_rules! native {
    ($name:literal, $arity:literal, $function:expr) => {
        ($name, jaq_core::native::v($arity), jaq_core::Native::new(|call| super::apply::<$arity>(call, $function)))
    };
}

mod collections;
mod control;
mod paths;
mod regex;
mod text;
mod time;

use super::operand::{Operand, Outcome};
use super::program::Jq;
use super::rewrite::Rewriter;
use super::syntax::{self, Def, Term};
use jaq_core::{Cv, ValXs};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

type Function = jaq_core::native::Fun<Jq>;
type Signature<'s> = (&'s str, usize);

/// What jq has and a sandbox must not.
pub const WITHHELD: &[&str] = &[
    "debug",
    "env",
    "get_jq_origin",
    "get_prog_origin",
    "get_search_list",
    "halt",
    "halt_error",
    "input",
    "input_filename",
    "input_line_number",
    "inputs",
    "modulemeta",
    "stderr",
];

const FROM_JAQ: &str = "acos acosh ascii_downcase ascii_upcase asin asinh atan atan2 atanh cbrt ceil copysign cos cosh \
    endswith erf erfc exp exp10 exp2 explode expm1 fabs fdim first floor fma fmax fmin fmod frexp fromdateiso8601 \
    group_by hypot implode j0 j1 keys_unsorted ldexp lgamma limit log log10 log1p log2 ltrim modf nextafter path pow \
    remainder rint round rtrim scalbln sin sinh skip sort sort_by split sqrt startswith tan tanh tgamma trim trunc \
    utf8bytelength y0 y1";

/// jaq's natives that only the prelude calls.
const FROM_JAQ_HIDDEN: &[&str] =
    &["__decode_uri", "__encode_base64", "__encode_uri", "__jn", "__max_by_or_empty", "__min_by_or_empty", "__yn"];

/// One definition a line, each after those that it calls, so that a program parses only the lines that it needs.
const PRELUDE: &str = include_str!("prelude.jq");

/// A function's line in the prelude, with its number. Natives have none.
type Line = Option<(usize, &'static str)>;

static FUNCTIONS: LazyLock<BTreeMap<Signature<'static>, Line>> = LazyLock::new(|| {
    let defined = PRELUDE.lines().enumerate().filter_map(|(number, line)| {
        let (head, _) = line.strip_prefix("def ")?.split_once(':')?;
        let signature = head.split_once('(').map_or((head, 0), |(name, rest)| (name, rest.split(';').count()));
        Some((signature, Some((number, line))))
    });
    natives().map(|(name, arguments, _)| ((name, arguments.len()), None)).chain(defined).collect()
});

pub fn is_offered(name: &str, arity: usize) -> bool {
    let functions: &BTreeMap<Signature, Line> = &FUNCTIONS;
    !name.starts_with("__") && functions.contains_key(&(name, arity))
}

pub fn offered<'s>() -> impl Iterator<Item = Signature<'s>> {
    FUNCTIONS.keys().filter(|(name, _)| !name.starts_with("__")).map(|&(name, arity)| (name, arity))
}

/// All that `authored` may call, directly or not. jaq compiles all that it is given, so it is given no more.
pub fn needed_by<'s>(authored: &mut [Def<'s>]) -> (Vec<Def<'s>>, Vec<Function>) {
    let functions: &BTreeMap<Signature, Line> = &FUNCTIONS;
    let (mut pending, mut called, mut lines) = (Vec::new(), BTreeSet::new(), BTreeMap::new());
    authored.iter_mut().for_each(|definition| collect_calls(&mut definition.body, &mut pending));
    while let Some(signature) = pending.pop() {
        if let (true, Some(Some((number, line)))) = (called.insert(signature), functions.get(&signature)) {
            let mut definition: Def<'s> = syntax::definitions(line).expect("the prelude is valid").remove(0);
            Rewriter { is_authored: false, is_free: &|_| false }.definition(&mut definition);
            collect_calls(&mut definition.body, &mut pending);
            lines.insert(number, definition);
        }
    }
    let objects = called.iter().filter(|(name, _)| *name == "__object").map(|(_, arity)| control::object(*arity));
    let natives = natives().filter(|(name, arguments, _)| called.contains(&(*name, arguments.len())));
    (lines.into_values().collect(), natives.chain(objects).collect())
}

fn collect_calls<'s>(term: &mut Term<'s>, calls: &mut Vec<Signature<'s>>) {
    match term {
        Term::Call(name, arguments) => calls.push((name, arguments.len())),
        Term::Str(Some(format), _) => calls.push((format, 0)),
        _ => {}
    }
    syntax::for_each_child(term, &mut |child| collect_calls(child, calls));
}

fn natives() -> impl Iterator<Item = Function> {
    static TAKEN: LazyLock<BTreeMap<&str, &str>> = LazyLock::new(|| {
        let names = FROM_JAQ.split(' ').chain(FROM_JAQ_HIDDEN.iter().copied());
        names.map(|name| (name.trim_start_matches('_'), name)).collect()
    });
    let from_jaq = jaq_core::funs().chain(jaq_std::funs());
    let own = [collections::all, control::all, paths::all, regex::all, text::all, time::all];
    let taken = from_jaq.filter_map(|(name, arguments, native)| Some((*TAKEN.get(name)?, arguments, native)));
    taken.chain(own.into_iter().flat_map(|all| all()))
}

fn apply<const ARITY: usize>(
    (mut context, input): Cv<'_, Jq>,
    function: fn(Operand, [Operand; ARITY]) -> Outcome,
) -> ValXs<'_, Operand> {
    let mut arguments = std::array::from_fn(|_| context.pop_var());
    arguments.reverse();
    jaq_core::native::bome(function(input, arguments))
}
