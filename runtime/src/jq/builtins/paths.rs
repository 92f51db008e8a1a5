//! Natives that change a value at paths such as `["a", 0]`.

use super::Function;
use crate::jq::budget::Exceeded;
use crate::jq::operand::{Error, MAX_DEPTH, Operand, Outcome, Update, slice_bounds};
use crate::jq::program::Jq;
use crate::value::Val;
use jaq_core::box_iter::box_once;
use jaq_core::native::v;
use jaq_core::{Bind, Cv, Native, ValT as _, ValX};
use std::collections::BTreeSet;

type Path = Vec<Operand>;

pub fn all() -> Vec<Function> {
    vec![
        ("setpath", v(2), Native::new(|call| box_once(set(call)))),
        (
            "delpaths",
            v(1),
            Native::<Jq>::new(|(mut context, input)| {
                let paths = context.pop_var().values().map(|path| steps(&path?)).collect::<Outcome<_>>();
                box_once(paths.map_err(Into::into).and_then(|paths| delete_all(input, paths)))
            }),
        ),
        ("__update", [Bind::Var(()), Bind::Fun(())].into(), Native::new(|call| box_once(update_all(call)))),
    ]
}

fn set((mut context, input): Cv<'_, Jq>) -> ValX<'_, Operand> {
    let (new, path) = (context.pop_var(), context.pop_var());
    Ok(update(input, &steps(&path)?, &mut |_| Ok(Some(new.clone())))?.unwrap_or_default())
}

/// `__update($paths; f)`. Parts for which `f` gives nothing are removed last, so that the other paths stay true.
fn update_all((mut context, mut input): Cv<'_, Jq>) -> ValX<'_, Operand> {
    let (filter, filter_context) = context.pop_fun();
    let mut removed = Vec::new();
    for path in context.pop_var().values() {
        let path = steps(&path?)?;
        let mut apply = |old: Operand| match filter.run((filter_context.clone(), old.clone())).next() {
            Some(new) => new.map(Some),
            None => {
                removed.push(path.clone());
                Ok(Some(old))
            }
        };
        input = update(input, &path, &mut apply)?.unwrap_or_default();
    }
    delete_all(input, removed)
}

fn steps(path: &Operand) -> Outcome<Path> {
    let steps = path.items()?;
    if steps.len() > MAX_DEPTH {
        Exceeded::Nesting.stop();
    }
    Ok(steps.iter().map(|step| path.part(step)).collect())
}

fn update<'a>(input: Operand, path: &[Operand], apply: Update<'_, 'a>) -> ValX<'a, Option<Operand>, Operand> {
    match path.split_first() {
        Some((key, rest)) => input.update(key, &mut |part| update(part, rest, apply)).map(Some),
        None => apply(input),
    }
}

fn delete_all<'a>(input: Operand, mut paths: Vec<Path>) -> ValX<'a, Operand> {
    paths.sort();
    match paths.first() {
        Some(root) if root.is_empty() => Ok(Operand::default()),
        Some(_) => delete(input, &paths, 0),
        None => Ok(input),
    }
}

/// `paths` are sorted, and all lead through `input`, which lies `level` steps down. Each container is rebuilt once.
fn delete<'a>(mut input: Operand, paths: &[Path], level: usize) -> ValX<'a, Operand> {
    let mut keys = BTreeSet::new();
    for group in paths.chunk_by(|left, right| left[level] == right[level]) {
        let key = &group[0][level];
        if group[0].len() == level + 1 {
            keys.insert(key);
        } else if !matches!(input.clone().index(key)?.val, Val::Null) {
            input = input.update(key, &mut |part| delete(part, group, level + 1).map(Some))?;
        }
    }
    match (&input.val, keys.first()) {
        (Val::Null, _) | (_, None) => Ok(input),
        (Val::Arr(items), _) => {
            let mut is_kept = vec![true; items.len()];
            for key in keys {
                is_kept[slice_bounds(key, items.len())?].fill(false);
            }
            Ok(items.iter().zip(is_kept).filter(|(_, is_kept)| *is_kept).map(|(item, _)| input.part(item)).collect())
        }
        (Val::Obj(fields), _) if keys.iter().all(|key| matches!(key.val, Val::TStr(_))) => {
            let fields = fields.iter().map(|(name, value)| (input.part(name), input.part(value)));
            Ok(Operand::object(fields.filter(|(name, _)| !keys.contains(name)))?)
        }
        (_, Some(key)) => Err(Error::str(format_args!("cannot delete {key} from {input}")).into()),
    }
}
