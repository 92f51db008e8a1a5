//! jq's `+`, `-`, `*`, `/` and `%`.

use super::{Error, FIELD, ITEM, Operand, Outcome, compare, float};
use crate::jq::budget;
use crate::value::{Map, Num, Val};
use bytes::BytesMut;
use jaq_core::ops::Math;
use jaq_std::ValT as _;
use std::ops::{Add, Div, Mul, Neg, Rem, Sub};
use std::sync::Arc;

impl Add for Operand {
    type Output = Outcome;

    fn add(self, other: Operand) -> Outcome {
        let depth = self.depth.max(other.depth);
        let sum = match (self.val, other.val) {
            (Val::Null, only) | (only, Val::Null) => only,
            (Val::Num(left), Val::Num(right)) => return Ok(number(left + right)),
            (Val::TStr(left), Val::TStr(right)) => {
                budget::grow(left.len(), right.len(), !left.is_unique());
                let mut joined = BytesMut::from(*left);
                joined.extend_from_slice(&right);
                Val::utf8_str(joined)
            }
            (Val::Arr(mut left), Val::Arr(right)) => {
                items_mut(&mut left, right.len()).extend_from_slice(&right);
                Val::Arr(left)
            }
            (Val::Obj(mut left), Val::Obj(right)) => {
                fields_mut(&mut left, right.len()).extend(Arc::unwrap_or_clone(right));
                Val::Obj(left)
            }
            (left, right) => return Err(Error::math(Operand::new(left, depth), Math::Add, Operand::new(right, depth))),
        };
        Ok(Operand::new(sum, depth))
    }
}

impl Sub for Operand {
    type Output = Outcome;

    fn sub(self, other: Operand) -> Outcome {
        match (&self.val, &other.val) {
            (Val::Num(left), Val::Num(right)) => Ok(number(left.clone() - right.clone())),
            (Val::Arr(left), Val::Arr(right)) => {
                let mut removed: Vec<&Val> = right.iter().collect();
                removed.sort_by(|left, right| compare(left, right));
                let is_kept = |item: &&Val| removed.binary_search_by(|removed| compare(removed, item)).is_err();
                Ok(left.iter().filter(is_kept).map(|item| self.part(item)).collect())
            }
            _ => Err(Error::math(self, Math::Sub, other)),
        }
    }
}

impl Mul for Operand {
    type Output = Outcome;

    fn mul(self, other: Operand) -> Outcome {
        match (&self.val, &other.val) {
            (Val::Num(Num::Int(left)), Val::Num(Num::Int(right))) => {
                Ok(left.checked_mul(*right).map_or_else(|| (*left as f64 * *right as f64).into(), Operand::from))
            }
            // Exact products of big integers would double in length each time.
            (Val::Num(_), Val::Num(_)) => Ok((self.number()? * other.number()?).into()),
            (Val::Num(_), Val::TStr(_)) => other.mul(self),
            (Val::TStr(_), Val::Num(_)) => {
                let (text, times) = (self.str()?, other.number()?);
                budget::check_size(text.len().saturating_mul(times as usize));
                Ok(if times >= 0.0 { text.repeat(times as usize).into() } else { Operand::default() })
            }
            (Val::Obj(left), Val::Obj(right)) => {
                let mut merged = left.clone();
                merge(&mut merged, right);
                Ok(Operand::new(Val::Obj(merged), self.depth.max(other.depth)))
            }
            _ => Err(Error::math(self, Math::Mul, other)),
        }
    }
}

impl Div for Operand {
    type Output = Outcome;

    fn div(self, other: Operand) -> Outcome {
        if let (Some(dividend), Some(divisor)) = (float(&self.val), float(&other.val)) {
            return if divisor == 0.0 { Err(by_zero(&self)) } else { Ok((dividend / divisor).into()) };
        }
        let piece = |piece: &str| self.as_sub_str(piece.as_bytes());
        match (self.str(), other.str()) {
            (Ok(""), Ok(_)) => Ok(Operand::from_iter([])),
            (Ok(text), Ok("")) => Ok(text.split_inclusive(|_| true).map(piece).collect()),
            (Ok(text), Ok(separator)) => Ok(text.split(separator).map(piece).collect()),
            _ => Err(Error::math(self.clone(), Math::Div, other.clone())),
        }
    }
}

impl Rem for Operand {
    type Output = Outcome;

    fn rem(self, other: Operand) -> Outcome {
        let whole = |operand: &Operand| operand.val.as_isize().or_else(|| Some(float(&operand.val)? as isize));
        match (whole(&self), whole(&other)) {
            (Some(_), Some(0)) => Err(by_zero(&self)),
            (Some(_), Some(_)) if self.number()?.is_nan() => Ok(self),
            (Some(dividend), Some(divisor)) => Ok(dividend.wrapping_rem(divisor).into()),
            _ => Err(Error::math(self, Math::Rem, other)),
        }
    }
}

impl Neg for Operand {
    type Output = Outcome;

    fn neg(self) -> Outcome {
        match self.val {
            Val::Num(positive) => Ok(number(-positive)),
            _ => Err(Error::typ(self, "a number")),
        }
    }
}

fn number(number: Num) -> Operand {
    match number {
        Num::Float(float) => float.into(),
        exact => Operand::new(Val::Num(exact), 0),
    }
}

fn by_zero(dividend: &Operand) -> Error {
    Error::str(format_args!("cannot divide {dividend} by zero"))
}

fn merge(left: &mut Arc<Map>, right: &Map) {
    let left = fields_mut(left, right.len());
    for (name, value) in right {
        match (left.get_mut(name), value) {
            (Some(Val::Obj(left)), Val::Obj(right)) => merge(left, right),
            _ => drop(left.insert(name.clone(), value.clone())),
        }
    }
}

/// The items, ready to change and to grow by `added`.
pub(super) fn items_mut(items: &mut Arc<Vec<Val>>, added: usize) -> &mut Vec<Val> {
    budget::grow(items.len() * ITEM, added.saturating_mul(ITEM), Arc::strong_count(items) > 1);
    Arc::make_mut(items)
}

/// The fields, ready to change and to grow by `added`.
pub(super) fn fields_mut(fields: &mut Arc<Map>, added: usize) -> &mut Map {
    budget::grow(fields.len() * FIELD, added * FIELD, Arc::strong_count(fields) > 1);
    Arc::make_mut(fields)
}
