//! A value while jq runs: a `Val` that behaves as in jq 1.7, and whose every operation is charged to the budget.

mod access;
mod arithmetic;
mod order;

pub use access::{Update, slice_bounds};
pub use order::{compare, equal};

use super::budget::{self, Exceeded};
use super::shortened;
use crate::value::{self, Map, Num, Val};
use std::fmt;
use std::sync::Arc;

pub type Error = jaq_core::Error<Operand>;
pub type Outcome<T = Operand> = Result<T, Error>;

/// Bytes that the budget counts for an array's item, an object's field, and a container or string as such.
pub const ITEM: usize = size_of::<Val>();
pub const FIELD: usize = 3 * ITEM;
const HEADER: usize = 48;

/// How deep a value may nest during a run. Dropping one recurses this far.
pub const MAX_DEPTH: usize = 2 * value::MAX_DEPTH;

#[derive(Clone, Debug, Default)]
pub struct Operand {
    pub val: Val,
    /// An upper bound on how deep `val` nests, so that building a value seldom has to measure it.
    depth: usize,
}

impl Operand {
    /// A value from outside the run.
    pub fn given(val: Val) -> Operand {
        Operand::new(val, value::MAX_DEPTH)
    }

    fn new(val: Val, bound: usize) -> Operand {
        let depth = match val {
            Val::Arr(_) | Val::Obj(_) if bound > MAX_DEPTH => Measure::of(&val, MAX_DEPTH).depth,
            Val::Arr(_) | Val::Obj(_) => bound,
            _ => 0,
        };
        Operand { val, depth }
    }

    pub fn text(text: &str) -> Operand {
        Operand::from(text.to_owned())
    }

    /// Later fields replace earlier ones of the same name.
    pub fn object(entries: impl IntoIterator<Item = (Operand, Operand)>) -> Outcome {
        let entries = entries.into_iter();
        let mut fields = Map::with_capacity_and_hasher(entries.size_hint().0, Default::default());
        let mut depth = 0;
        budget::allocate(2 * HEADER);
        for (name, value) in entries {
            if !matches!(name.val, Val::TStr(_)) {
                return Err(Error::typ(name, "an object's key, which must be a string"));
            }
            budget::allocate(FIELD + HEADER);
            depth = depth.max(value.depth);
            fields.insert(name.val, value.val);
        }
        Ok(Operand::new(Val::obj(fields), depth + 1))
    }

    /// Wraps a value that was found inside this one.
    pub fn part(&self, val: &Val) -> Operand {
        Operand::new(val.clone(), self.depth.saturating_sub(1))
    }

    pub fn items(&self) -> Outcome<&[Val]> {
        let Val::Arr(items) = &self.val else { return Err(Error::typ(self.clone(), "an array")) };
        budget::work(items.len());
        Ok(items)
    }

    pub fn str(&self) -> Outcome<&str> {
        let text = value::as_str(&self.val).ok_or_else(|| Error::typ(self.clone(), "a string"))?;
        budget::scan(text.len());
        Ok(text)
    }

    pub fn number(&self) -> Outcome<f64> {
        float(&self.val).ok_or_else(|| Error::typ(self.clone(), "a number"))
    }

    /// The value, once it is known to have JSON of a bounded size.
    pub fn printable(&self) -> Outcome<&Val> {
        self.check(MAX_DEPTH).map(|()| &self.val)
    }

    /// The value, once it is fit to leave the run and to enter another.
    pub fn into_output(self) -> Outcome<Val> {
        self.check(value::MAX_DEPTH).map(|()| self.val)
    }

    fn check(&self, max_depth: usize) -> Outcome<()> {
        let is_finite = Measure::of(&self.val, max_depth).is_finite;
        if is_finite { Ok(()) } else { Err(Error::str(Exceeded::NotFinite.reason())) }
    }

    pub fn to_json(&self) -> Outcome {
        Ok(value::to_string(self.printable()?).into())
    }

    pub fn into_text(self) -> Outcome {
        if matches!(self.val, Val::TStr(_)) { Ok(self) } else { self.to_json() }
    }
}

fn float(val: &Val) -> Option<f64> {
    jaq_std::ValT::as_f64(val)
}

/// Parts may be shared, so a value that is small in memory can be vast in print. Measuring stops at the limits.
struct Measure {
    depth: usize,
    size: usize,
    is_finite: bool,
}

impl Measure {
    fn of(val: &Val, max_depth: usize) -> Measure {
        let mut measure = Measure { depth: 0, size: 0, is_finite: true };
        measure.add(val, 0, max_depth);
        measure
    }

    fn add(&mut self, val: &Val, depth: usize, max_depth: usize) {
        budget::work(1);
        self.size += 4;
        match val {
            Val::Arr(_) | Val::Obj(_) if depth == max_depth => Exceeded::Nesting.stop(),
            Val::Arr(items) => items.iter().for_each(|item| self.add(item, depth + 1, max_depth)),
            Val::Obj(fields) => {
                fields.iter().flat_map(<[_; 2]>::from).for_each(|part| self.add(part, depth + 1, max_depth));
            }
            Val::TStr(bytes) | Val::BStr(bytes) => self.size += bytes.len(),
            Val::Num(Num::Dec(literal)) => self.size += literal.len(),
            Val::Num(Num::Float(number)) => self.is_finite &= number.is_finite(),
            _ => {}
        }
        self.depth = self.depth.max(depth + usize::from(matches!(val, Val::Arr(_) | Val::Obj(_))));
        budget::check_size(self.size);
    }
}

/// A few words, for error messages.
impl fmt::Display for Operand {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        const LENGTH: usize = 40;
        match &self.val {
            Val::Arr(_) => formatter.write_str("an array"),
            Val::Obj(_) => formatter.write_str("an object"),
            Val::Num(Num::Float(number)) if !number.is_finite() => number.fmt(formatter),
            Val::TStr(bytes) => {
                let start = String::from_utf8_lossy(&bytes[..bytes.len().min(4 * (LENGTH + 1))]);
                formatter.write_str(&value::to_string(&value::string(&shortened(&start, LENGTH))))
            }
            other => formatter.write_str(&shortened(&value::to_string(other), LENGTH)),
        }
    }
}

impl From<bool> for Operand {
    fn from(boolean: bool) -> Operand {
        Operand::new(boolean.into(), 0)
    }
}

impl From<isize> for Operand {
    fn from(integer: isize) -> Operand {
        Operand::new(integer.into(), 0)
    }
}

impl From<usize> for Operand {
    fn from(integer: usize) -> Operand {
        Operand::new(integer.into(), 0)
    }
}

/// jq has one kind of number, so a whole float becomes an integer.
impl From<f64> for Operand {
    fn from(number: f64) -> Operand {
        const EXACT: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;
        let is_whole = number.abs() <= EXACT && number as isize as f64 == number;
        Operand::new(if is_whole { (number as isize).into() } else { number.into() }, 0)
    }
}

impl From<String> for Operand {
    fn from(text: String) -> Operand {
        budget::grow(0, text.len(), false);
        Operand::new(Val::utf8_str(text), 0)
    }
}

impl From<jaq_core::val::Range<Operand>> for Operand {
    fn from(range: jaq_core::val::Range<Operand>) -> Operand {
        let bounds = [("start", range.start), ("end", range.end)];
        Operand::object(bounds.map(|(name, bound)| (Operand::text(name), bound.unwrap_or_default())))
            .unwrap_or_default()
    }
}

impl FromIterator<Operand> for Operand {
    fn from_iter<I: IntoIterator<Item = Operand>>(operands: I) -> Operand {
        let mut depth = 0;
        budget::allocate(HEADER);
        let items = operands.into_iter().enumerate().map(|(index, item)| {
            let boxed = if matches!(item.val, Val::TStr(_)) { HEADER } else { 0 };
            budget::grow(index * ITEM, ITEM + boxed, false);
            depth = depth.max(item.depth);
            item.val
        });
        let items = Arc::new(items.collect());
        Operand::new(Val::Arr(items), depth + 1)
    }
}

impl jaq_std::ValT for Operand {
    fn into_seq<S: FromIterator<Operand>>(self) -> Result<S, Operand> {
        let items = self.items().map_err(|_| self.clone())?;
        Ok(items.iter().map(|item| self.part(item)).collect())
    }

    fn is_int(&self) -> bool {
        self.val.is_int()
    }

    fn as_isize(&self) -> Option<isize> {
        self.val.as_isize().or_else(|| Operand::from(float(&self.val)?).val.as_isize())
    }

    fn as_f64(&self) -> Option<f64> {
        float(&self.val)
    }

    fn is_utf8_str(&self) -> bool {
        self.val.is_utf8_str()
    }

    fn as_bytes(&self) -> Option<&[u8]> {
        self.val.as_bytes().inspect(|bytes| budget::scan(bytes.len()))
    }

    fn as_sub_str(&self, part: &[u8]) -> Operand {
        Operand::new(self.val.as_sub_str(part), 0)
    }

    fn from_utf8_bytes(bytes: impl AsRef<[u8]> + Send + 'static) -> Operand {
        String::from_utf8_lossy(bytes.as_ref()).into_owned().into()
    }
}
