//! Constants, generators, errors, and the natives that `rewrite` calls.

use super::Function;
use crate::jq::budget;
use crate::jq::operand::{Error, Operand, Outcome};
use crate::jq::program::Jq;
use crate::value::{self, Val};
use jaq_core::box_iter::box_once;
use jaq_core::native::{bome, v};
use jaq_core::{Bind, Cv, Native, ValXs};
use std::cmp::Ordering;
use std::iter;

/// Memory counted for each turn of a loop, since its caller may keep something for each.
const RECURSION: usize = 256;
const RANGE_STEP: usize = 64;

pub fn all() -> Vec<Function> {
    vec![
        native!("null", 0, |_, []| Ok(Operand::default())),
        native!("true", 0, |_, []| Ok(true.into())),
        native!("false", 0, |_, []| Ok(false.into())),
        native!("nan", 0, |_, []| Ok(f64::NAN.into())),
        native!("infinite", 0, |_, []| Ok(f64::INFINITY.into())),
        native!("not", 0, |input, []| Ok(matches!(input.val, Val::Null | Val::Bool(false)).into())),
        native!("type", 0, |input, []| Ok(Operand::text(value::type_name(&input.val)))),
        native!("isnan", 0, |input, []| Ok(input.number()?.is_nan().into())),
        native!("isinfinite", 0, |input, []| Ok(input.number()?.is_infinite().into())),
        native!("isnormal", 0, |input, []| Ok(input.number()?.is_normal().into())),
        native!("builtins", 0, |_, []| {
            Ok(super::offered().map(|(name, arity)| Operand::from(format!("{name}/{arity}"))).collect())
        }),
        native!("__fail", 1, |_, [reason]| Err(Error::new(reason))),
        native!("__less", 2, |_, sides| order(sides, "<", Ordering::is_lt)),
        native!("__at_most", 2, |_, sides| order(sides, "<=", Ordering::is_le)),
        native!("__greater", 2, |_, sides| order(sides, ">", Ordering::is_gt)),
        native!("__at_least", 2, |_, sides| order(sides, ">=", Ordering::is_ge)),
        // Byte strings come about in no other way, so they can mark places among `__object`'s arguments.
        native!("__start", 0, |_, []| Ok(Operand::given(Val::byte_str("start")))),
        native!("__omit", 0, |_, []| Ok(Operand::given(Val::byte_str("omit")))),
        ("empty", v(0), Native::new(|_| Box::new(iter::empty())).with_paths(|_| Box::new(iter::empty()))),
        ("now", v(0), Native::new(|(context, _): Cv<Jq>| bome(Ok(context.data().scope.now().into())))),
        ("range", v(3), Native::<Jq>::new(range)),
        ("__raise", v(0), Native::<Jq>::new(raise)),
        ("__is_absent", v(1), Native::<Jq>::new(is_absent)),
        ("__recur", v(0), Native::new(|(_, input)| recur(input)).with_paths(|(_, input)| recur(input))),
        (
            "__last",
            [Bind::Fun(())].into(),
            Native::<Jq>::new(|(mut context, input)| {
                let (filter, context) = context.pop_fun();
                box_once(filter.run((context, input)).try_fold(Operand::default(), |_, output| output))
            })
            .with_paths(|(mut context, input)| {
                let (filter, context) = context.pop_fun();
                Box::new(
                    filter.paths((context, input)).try_fold(None, |_, output| output.map(Some)).transpose().into_iter(),
                )
            }),
        ),
    ]
}

/// `__object(__start; key; value; key; value; …)`
pub fn object(arity: usize) -> Function {
    let native = Native::<Jq>::new(|(mut context, _)| {
        let is_mark = |operand: &Operand| matches!(operand.val, Val::BStr(_));
        let mut entries: Vec<_> = iter::from_fn(|| {
            let value = Some(context.pop_var()).filter(|value| !is_mark(value))?;
            Some((context.pop_var(), value))
        })
        .collect();
        entries.retain(|(key, _)| !is_mark(key));
        bome(Operand::object(entries.into_iter().rev()))
    });
    ("__object", v(arity), native)
}

fn order([left, right]: [Operand; 2], operator: &str, holds: fn(Ordering) -> bool) -> Outcome {
    let (left_type, right_type) = (value::type_name(&left.val), value::type_name(&right.val));
    if left_type != right_type {
        return Err(Error::str(format_args!("{left} {operator} {right} compares {left_type} with {right_type}")));
    }
    if left_type == "number" && (left.number()?.is_nan() || right.number()?.is_nan()) {
        return Err(Error::str(format_args!("{left} {operator} {right} compares with NaN")));
    }
    Ok(holds(left.cmp(&right)).into())
}

fn range((mut context, _): Cv<'_, Jq>) -> ValXs<'_, Operand> {
    let [step, end, start] = std::array::from_fn(|_| context.pop_var());
    if let Some(error) = [&start, &end, &step].into_iter().find_map(|bound| bound.number().err()) {
        return bome(Err(error));
    }
    let direction = step.cmp(&0_isize.into());
    let numbers = iter::successors(Some(start), move |number| (number.clone() + step.clone()).ok());
    let within = numbers.take_while(move |number| direction.is_ne() && end.cmp(number) == direction);
    Box::new(within.inspect(|_| budget::allocate(RANGE_STEP)).map(Ok))
}

fn raise((context, input): Cv<'_, Jq>) -> ValXs<'_, Operand> {
    context.data().raised.replace(Some(input.clone()));
    bome(Err(Error::new(input)))
}

fn is_absent((mut context, _): Cv<'_, Jq>) -> ValXs<'_, Operand> {
    let (name, run) = (context.pop_var(), context.data());
    bome(name.str().map(|name| (run.omits_absent && run.scope.is_absent(name)).into()))
}

fn recur<'a, T: 'a>(input: T) -> ValXs<'a, T, Operand> {
    budget::allocate(RECURSION);
    box_once(Ok(input))
}
