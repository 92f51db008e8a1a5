//! Takes an old and a new schema, and gives their differences, each at its shortest path.
//!
//! Schemas are recursive and tools share them, so each pair of places is compared once, with no recursion, and
//! remembered as a node of a graph.

use std::collections::{HashMap, HashSet, VecDeque};

use serde_json::Value;

use super::difference::{Difference, Kind};
use super::form::{Lookup, forms};
use super::place::{self, Findings, Place};

/// Real specs have about as many pairs as fields, but `allOf` over recursive schemas can make exponentially many.
const MAX_PAIRS: usize = 1_000_000;

pub struct Comparison<'l, 's> {
    lookups: [Lookup<'l, 's>; 2],
    indices: HashMap<[Vec<*const Value>; 2], usize>,
    pairs: Vec<Pair>,
}

#[derive(Default)]
struct Pair {
    differences: Vec<Difference>,
    /// Each with the step of the path that leads there.
    children: Vec<(String, usize)>,
    parents: Vec<usize>,
    /// It or something below it has a difference.
    differs: bool,
}

impl<'l, 's> Comparison<'l, 's> {
    /// The lookups give the old and the new definitions by name.
    pub fn new(old: Lookup<'l, 's>, new: Lookup<'l, 's>) -> Self {
        Self { lookups: [old, new], indices: HashMap::new(), pairs: Vec::new() }
    }

    pub fn differences(&mut self, old: &'s Value, new: &'s Value) -> Vec<Difference> {
        let mut pending = Vec::new();
        let Some(root) = self.index([vec![old], vec![new]], &mut pending) else { return Vec::new() };
        while let Some((index, place)) = pending.pop() {
            self.compare(index, &place, &mut pending);
        }
        let mut differences = indexmap::IndexSet::new();
        let mut seen = HashSet::from([root]);
        let mut queue = VecDeque::from([(root, String::new())]);
        while let Some((index, path)) = queue.pop_front() {
            let pair = &self.pairs[index];
            differences.extend(pair.differences.iter().map(|difference| {
                let path = format!("{path}{}", difference.path);
                Difference { path: path.strip_prefix('.').unwrap_or(&path).to_owned(), ..difference.clone() }
            }));
            let children = pair.children.iter().filter(|(_, child)| self.pairs[*child].differs && seen.insert(*child));
            queue.extend(children.map(|(step, child)| (*child, format!("{path}{step}"))));
        }
        differences.into_iter().collect()
    }

    /// `None` for a place where nothing can differ.
    fn index(&mut self, mut place: Place<'s>, pending: &mut Vec<(usize, Place<'s>)>) -> Option<usize> {
        if place[0] == place[1] && !place[0].iter().copied().any(has_reference) {
            return None;
        }
        for (schemas, lookup) in place.iter_mut().zip(self.lookups) {
            let mut seen = HashSet::new();
            for schema in schemas.iter_mut().filter(|schema| schema.as_object().is_some_and(|only| only.len() == 1)) {
                *schema = super::form::target(schema, lookup).unwrap_or(schema);
            }
            schemas.retain(|schema| seen.insert(std::ptr::from_ref(*schema)));
        }
        let key = place.each_ref().map(|schemas| schemas.iter().copied().map(std::ptr::from_ref).collect());
        Some(*self.indices.entry(key).or_insert_with(|| {
            pending.push((self.pairs.len(), place));
            self.pairs.push(Pair::default());
            self.pairs.len() - 1
        }))
    }

    fn compare(&mut self, index: usize, place: &Place<'s>, pending: &mut Vec<(usize, Place<'s>)>) {
        let Findings { differences, children } = if index < MAX_PAIRS {
            place::compare(&forms(&place[0], self.lookups[0]), &forms(&place[1], self.lookups[1]))
        } else {
            let difference = Difference::new(Kind::Tightened, "", "is too intricate to compare");
            Findings { differences: vec![difference], children: Vec::new() }
        };
        let mut differs = !differences.is_empty();
        self.pairs[index].differences = differences;
        for (step, place) in children {
            let Some(child) = self.index(place, pending) else { continue };
            differs |= self.pairs[child].differs;
            self.pairs[child].parents.push(index);
            self.pairs[index].children.push((step, child));
        }
        let mut marked = Vec::from_iter(differs.then_some(index));
        while let Some(index) = marked.pop() {
            self.pairs[index].differs = true;
            marked.append(&mut self.pairs[index].parents);
        }
    }
}

fn has_reference(value: &Value) -> bool {
    match value {
        Value::Object(fields) => fields.iter().any(|(key, value)| key == "$ref" || has_reference(value)),
        Value::Array(items) => items.iter().any(has_reference),
        _ => false,
    }
}
