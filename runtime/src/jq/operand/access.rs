//! Reading and updating the parts of a value: `.a`, `.[0]`, `.[1:2]` and `.[]`.

use super::arithmetic::{fields_mut, items_mut};
use super::{Error, Operand, Outcome, equal, float};
use crate::jq::budget::{self, Exceeded};
use crate::value::{self, Val};
use jaq_core::path::Opt;
use jaq_core::{ValT, ValX};
use jaq_std::ValT as _;
use std::mem::take;
use std::ops::Range;

const ITERABLE: &str = "an array or object";

/// Gives a part's new value, or `None` to remove the part.
pub type Update<'f, 'a> = &'f mut dyn FnMut(Operand) -> ValX<'a, Option<Operand>, Operand>;

impl ValT for Operand {
    fn from_num(literal: &str) -> Outcome {
        // jq also takes `.5` and `007`, which are not JSON.
        let exact = value::parse(literal.to_owned().into()).ok().filter(|val| matches!(val, Val::Num(_)));
        let number = exact.map(Operand::given).or_else(|| literal.parse::<f64>().ok().map(Operand::from));
        number.ok_or_else(|| Error::typ(Operand::text(literal), "a number"))
    }

    fn from_map<I: IntoIterator<Item = (Operand, Operand)>>(entries: I) -> Outcome {
        Operand::object(entries)
    }

    fn key_values(self) -> Box<dyn Iterator<Item = Outcome<(Operand, Operand)>>> {
        self.each(|container, index| match &container.val {
            Val::Obj(fields) => {
                fields.get_index(index).map(|(name, value)| (container.part(name), container.part(value)))
            }
            _ => Some((index.into(), container.nth(index)?)),
        })
    }

    fn values(self) -> Box<dyn Iterator<Item = Outcome>> {
        self.each(Operand::nth)
    }

    fn index(self, key: &Operand) -> Outcome {
        let found = match (&self.val, &key.val) {
            (Val::Null, Val::TStr(_) | Val::Num(_) | Val::Obj(_) | Val::Null) => None,
            (Val::Obj(fields), Val::TStr(name)) => {
                budget::scan(name.len());
                fields.get(&key.val)
            }
            (Val::Arr(items), Val::Num(_)) => position(key.number()?, items.len()).and_then(|index| items.get(index)),
            (Val::Arr(items), Val::Arr(run)) => {
                let matches =
                    |window: &[Val]| !run.is_empty() && window.iter().zip(run.iter()).all(|(a, b)| equal(a, b));
                let windows = items.windows(run.len().max(1)).enumerate();
                return Ok(windows
                    .filter(|(_, window)| matches(window))
                    .map(|(index, _)| Operand::from(index))
                    .collect());
            }
            (Val::Arr(_) | Val::TStr(_), Val::Obj(_)) => return self.slice(key),
            _ => return Err(Error::index(self, key.clone())),
        };
        Ok(found.map(|val| self.part(val)).unwrap_or_default())
    }

    fn range(self, range: jaq_core::val::Range<&Operand>) -> Outcome {
        self.index(&(range.start.cloned()..range.end.cloned()).into())
    }

    fn map_values<'a, I: Iterator<Item = ValX<'a, Operand>>>(
        self,
        opt: Opt,
        f: impl Fn(Operand) -> I,
    ) -> ValX<'a, Operand> {
        let updated = |val: &Val| f(self.part(val)).next();
        match &self.val {
            Val::Arr(_) => self.items()?.iter().filter_map(updated).collect(),
            Val::Obj(fields) => {
                let fields =
                    fields.iter().filter_map(|(name, value)| Some(updated(value)?.map(|new| (self.part(name), new))));
                Ok(Operand::object(fields.collect::<Result<Vec<_>, _>>()?)?)
            }
            _ => opt.fail(self, |scalar| Error::typ(scalar, ITERABLE).into()),
        }
    }

    // `rewrite` leaves no update with a `?` to jaq.
    fn map_index<'a, I: Iterator<Item = ValX<'a, Operand>>>(
        self,
        key: &Operand,
        _: Opt,
        f: impl Fn(Operand) -> I,
    ) -> ValX<'a, Operand> {
        self.update(key, &mut |part| f(part).next().transpose())
    }

    fn map_range<'a, I: Iterator<Item = ValX<'a, Operand>>>(
        self,
        range: jaq_core::val::Range<&Operand>,
        opt: Opt,
        f: impl Fn(Operand) -> I,
    ) -> ValX<'a, Operand> {
        self.map_index(&(range.start.cloned()..range.end.cloned()).into(), opt, f)
    }

    fn as_bool(&self) -> bool {
        self.val.as_bool()
    }

    fn into_string(self) -> Operand {
        self.into_text().unwrap_or_else(|_| Exceeded::NotFinite.stop())
    }
}

impl Operand {
    /// Replaces the part at `key`. As in jq, null turns into the container that the key needs, and arrays grow.
    pub fn update<'a>(self, key: &Operand, update: Update<'_, 'a>) -> ValX<'a, Operand> {
        let mut depth = self.depth;
        let inner = depth.saturating_sub(1);
        let mut apply = |old: Val, old_depth: usize| {
            let new = update(Operand::new(old, old_depth))?;
            // A slice is replaced by the items of an array, so this bound may be one too high.
            depth = depth.max(1 + new.as_ref().map_or(0, |new| new.depth));
            Ok::<_, jaq_core::Exn<'a, Operand>>(new.map(|new| new.val))
        };
        let container = match (self.val, &key.val) {
            (Val::Null, Val::TStr(_)) => Val::Obj(Default::default()),
            (Val::Null, Val::Num(_) | Val::Obj(_)) => Val::Arr(Default::default()),
            (container, _) => container,
        };
        let updated = match (container, &key.val) {
            (Val::Obj(mut shared), Val::TStr(_)) => {
                let fields = fields_mut(&mut shared, 1);
                match apply(fields.get_mut(&key.val).map(take).unwrap_or_default(), inner)? {
                    Some(new) => drop(fields.insert(key.val.clone(), new)),
                    None => {
                        budget::work(fields.len());
                        fields.shift_remove(&key.val);
                    }
                }
                Val::Obj(shared)
            }
            (Val::Arr(mut shared), Val::Num(_)) => {
                let index = position(key.number()?, shared.len());
                let index =
                    index.ok_or_else(|| Error::str(format_args!("the index {key} is before the array's start")))?;
                let added = index.saturating_add(1).saturating_sub(shared.len());
                let items = items_mut(&mut shared, added);
                match apply(items.get_mut(index).map(take).unwrap_or_default(), inner)? {
                    Some(new) => {
                        items.resize(items.len() + added, Val::Null);
                        items[index] = new;
                    }
                    None if added == 0 => {
                        budget::work(items.len());
                        items.remove(index);
                    }
                    None => {}
                }
                Val::Arr(shared)
            }
            (Val::Arr(mut shared), Val::Obj(_)) => {
                let range = slice_bounds(key, shared.len())?;
                budget::work(shared.len());
                let old = shared[range.clone()].iter().cloned().collect();
                let Val::Arr(new) = apply(old, inner + 1)?.unwrap_or_else(|| Val::from_iter([])) else {
                    return Err(Error::str("only an array can replace a slice").into());
                };
                items_mut(&mut shared, new.len()).splice(range, new.iter().cloned());
                Val::Arr(shared)
            }
            (other, _) => return Err(Error::index(Operand::new(other, inner + 1), key.clone()).into()),
        };
        Ok(Operand::new(updated, depth))
    }

    fn slice(&self, bounds: &Operand) -> Outcome {
        if let Val::Arr(items) = &self.val {
            return Ok(items[slice_bounds(bounds, items.len())?].iter().map(|item| self.part(item)).collect());
        }
        let text = self.str()?;
        let range = slice_bounds(bounds, text.chars().count())?;
        let offset = |characters| text.char_indices().nth(characters).map_or(text.len(), |(offset, _)| offset);
        Ok(self.as_sub_str(&text.as_bytes()[offset(range.start)..offset(range.end)]))
    }

    fn nth(&self, index: usize) -> Option<Operand> {
        match &self.val {
            Val::Arr(items) => items.get(index),
            Val::Obj(fields) => fields.get_index(index).map(|(_, value)| value),
            _ => None,
        }
        .map(|val| self.part(val))
    }

    /// Iterates without copying the container, so that `first(.[])` is quick.
    fn each<T: 'static>(self, nth: fn(&Operand, usize) -> Option<T>) -> Box<dyn Iterator<Item = Outcome<T>>> {
        let length = match &self.val {
            Val::Arr(items) => items.len(),
            Val::Obj(fields) => fields.len(),
            _ => return Box::new(std::iter::once(Err(Error::typ(self, ITERABLE)))),
        };
        Box::new((0..length).inspect(|_| budget::work(1)).filter_map(move |index| nth(&self, index).map(Ok)))
    }
}

/// A negative index counts from the end.
fn position(index: f64, length: usize) -> Option<usize> {
    let index = if index < 0.0 { index.trunc() + length as f64 } else { index };
    (index >= 0.0).then_some(index as usize)
}

/// The positions that `{start, end}`, or a single index, covers in a sequence.
pub fn slice_bounds(key: &Operand, length: usize) -> Outcome<Range<usize>> {
    if let Some(index) = float(&key.val) {
        return Ok(position(index, length).filter(|index| *index < length).map_or(0..0, |index| index..index + 1));
    }
    let bound = |name, default: usize| match value::field(&key.val, name) {
        Some(Val::Null) => Ok(default as f64),
        Some(bound) => key.part(bound).number().map(|bound| if bound < 0.0 { bound + length as f64 } else { bound }),
        None => Err(Error::typ(key.clone(), "an index")),
    };
    let start = (bound("start", 0)? as usize).min(length);
    Ok(start..(bound("end", length)?.ceil() as usize).clamp(start, length))
}
