//! Natives over arrays and objects.

use super::Function;
use crate::jq::budget;
use crate::jq::operand::{Error, Operand, Outcome, equal};
use crate::jq::program::Jq;
use crate::value::{self, Val};
use jaq_core::box_iter::box_once;
use jaq_core::{Bind, Cv, Native, ValT as _, ValXs};

pub fn all() -> Vec<Function> {
    vec![
        native!("length", 0, |input, []| length(input)),
        native!("has", 1, |input, [key]| has(input, key)),
        native!("contains", 1, |input, [part]| {
            if value::type_name(&input.val) != value::type_name(&part.val) {
                return Err(Error::str(format_args!("cannot look for {part} in {input}")));
            }
            Ok(contains(&input.val, &part.val).into())
        }),
        native!("reverse", 0, |input, []| match &input.val {
            Val::TStr(_) => Ok(input.str()?.chars().rev().collect::<String>().into()),
            Val::Null => Ok(Operand::from_iter([])),
            _ => Ok(input.items()?.iter().rev().map(|item| input.part(item)).collect()),
        }),
        native!("add", 0, |input, []| input.values().try_fold(Operand::default(), |sum, item| sum + item?)),
        native!("to_entries", 0, |input, []| {
            let (key, value) = (Operand::text("key"), Operand::text("value"));
            let entry = |(name, content)| Operand::object([(key.clone(), name), (value.clone(), content)]);
            input.key_values().map(|field| field.and_then(entry)).collect()
        }),
        native!("__from_pairs", 0, |input, []| {
            let pair = |pair: Operand| Ok((pair.clone().index(&0_isize.into())?, pair.index(&1_isize.into())?));
            Operand::object(input.values().map(|item| pair(item?)).collect::<Outcome<Vec<_>>>()?)
        }),
        ("IN", [Bind::Fun(())].into(), Native::<Jq>::new(is_among)),
        native!("bsearch", 1, |input, [target]| {
            let found = input.items()?.binary_search_by(|item| input.part(item).cmp(&target));
            Ok(found.map_or_else(|insertion| -1 - insertion as isize, |index| index as isize).into())
        }),
    ]
}

fn is_among((mut context, input): Cv<'_, Jq>) -> ValXs<'_, Operand> {
    let (candidates, context) = context.pop_fun();
    let found = candidates.run((context, input.clone())).find(|item| !item.as_ref().is_ok_and(|item| *item != input));
    box_once(found.transpose().map(|found| found.is_some().into()))
}

fn length(input: Operand) -> Outcome {
    match &input.val {
        Val::Null => Ok(0_usize.into()),
        Val::Num(_) if input.number()? < 0.0 => -input,
        Val::Num(_) => Ok(input),
        Val::Arr(items) => Ok(items.len().into()),
        Val::Obj(fields) => Ok(fields.len().into()),
        Val::Bool(_) => Err(Error::str(format_args!("{input} has no length"))),
        _ => Ok(input.str()?.chars().count().into()),
    }
}

fn has(input: Operand, key: Operand) -> Outcome {
    match (&input.val, &key.val) {
        (Val::Null, _) => Ok(false.into()),
        (Val::Obj(fields), Val::TStr(_)) => Ok(fields.contains_key(&key.val).into()),
        (Val::Arr(items), Val::Num(_)) => Ok((0.0..items.len() as f64).contains(&key.number()?).into()),
        _ => Err(Error::str(format_args!("cannot check whether {input} has the key {key}"))),
    }
}

fn contains(whole: &Val, part: &Val) -> bool {
    budget::work(1);
    match (whole, part) {
        (Val::Obj(whole), Val::Obj(part)) => {
            part.iter().all(|(name, part)| whole.get(name).is_some_and(|whole| contains(whole, part)))
        }
        (Val::Arr(whole), Val::Arr(part)) => part.iter().all(|part| whole.iter().any(|whole| contains(whole, part))),
        (Val::TStr(whole), Val::TStr(part)) => {
            budget::scan(whole.len());
            memchr::memmem::find(whole, part).is_some()
        }
        _ => equal(whole, part),
    }
}
