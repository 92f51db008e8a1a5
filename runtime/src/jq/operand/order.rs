//! jq's total order and its equality.

use super::{Operand, float};
use crate::jq::budget;
use crate::value::{Map, Val};
use std::cmp::Ordering;

pub fn compare(left: &Val, right: &Val) -> Ordering {
    budget::work(1);
    match (left, right) {
        (Val::Arr(left), Val::Arr(right)) => in_turn(left.iter(), right.iter()).then(left.len().cmp(&right.len())),
        (Val::Obj(left), Val::Obj(right)) => {
            let (left, right) = (sorted(left), sorted(right));
            in_turn(left.iter().map(|field| field.0), right.iter().map(|field| field.0))
                .then(left.len().cmp(&right.len()))
                .then_with(|| in_turn(left.iter().map(|field| field.1), right.iter().map(|field| field.1)))
        }
        (Val::TStr(left), Val::TStr(right)) => {
            budget::scan(left.len().min(right.len()));
            left.cmp(right)
        }
        // Sorting needs NaN to equal itself.
        _ => match left.cmp(right) {
            Ordering::Less if [left, right].into_iter().all(|side| float(side).is_some_and(f64::is_nan)) => {
                Ordering::Equal
            }
            ordering => ordering,
        },
    }
}

pub fn equal(left: &Val, right: &Val) -> bool {
    budget::work(1);
    match (left, right) {
        (Val::Arr(left), Val::Arr(right)) => {
            left.len() == right.len() && left.iter().zip(right.iter()).all(|(left, right)| equal(left, right))
        }
        (Val::Obj(left), Val::Obj(right)) => {
            let is_in_right = |(name, value)| right.get::<Val>(name).is_some_and(|other| equal(value, other));
            left.len() == right.len() && left.iter().all(is_in_right)
        }
        (Val::TStr(left), Val::TStr(right)) => {
            budget::work(left.len().min(right.len()) / 64);
            left == right
        }
        _ => left == right,
    }
}

fn in_turn<'v>(left: impl Iterator<Item = &'v Val>, right: impl Iterator<Item = &'v Val>) -> Ordering {
    left.zip(right).map(|(left, right)| compare(left, right)).find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
}

fn sorted(fields: &Map) -> Vec<(&Val, &Val)> {
    let mut fields: Vec<_> = fields.iter().collect();
    fields.sort_by(|left, right| compare(left.0, right.0));
    fields
}

impl Ord for Operand {
    fn cmp(&self, other: &Operand) -> Ordering {
        compare(&self.val, &other.val)
    }
}

impl PartialOrd for Operand {
    fn partial_cmp(&self, other: &Operand) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Operand {
    fn eq(&self, other: &Operand) -> bool {
        equal(&self.val, &other.val)
    }
}

impl Eq for Operand {}
