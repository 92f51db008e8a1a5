//! Gives each input of an operation a name that every host takes and no other input has.

use std::collections::{HashMap, HashSet};

use mcpgen_runtime::plan::Location;

use super::Input;

const LONGEST_NAME: usize = 64;

/// In the order in which places keep a name.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Place {
    Parameter(Location),
    Body,
}

impl Place {
    fn suffix(self) -> &'static str {
        match self {
            Self::Parameter(Location::Path) => "_path",
            Self::Parameter(Location::Query | Location::QueryString) => "_query",
            Self::Parameter(Location::Header) => "_header",
            Self::Parameter(Location::Cookie) => "_cookie",
            Self::Body => "_body",
        }
    }
}

/// The spelling of a parameter's or field's name as an argument, before clashes are settled.
pub fn argument_name(name: &str) -> String {
    let is_kept = |letter: char| letter.is_ascii_alphanumeric() || "_.-<>".contains(letter);
    let name = name.trim_matches(|letter| !is_kept(letter)).replace(|letter| !is_kept(letter), "_");
    let mut name = name.replace('<', "_lt").replace('>', "_gt");
    name.truncate(LONGEST_NAME);
    if name.is_empty() { "argument".to_owned() } else { name }
}

/// A name for each input, in their order.
pub(super) fn assign(inputs: &[Input]) -> Vec<String> {
    let mut names: Vec<_> = inputs.iter().map(|input| argument_name(&input.name)).collect();
    let mut order: Vec<_> = (0..inputs.len()).collect();
    order.sort_by_key(|index| inputs[*index].place);

    // A made-up name never displaces one that the spec has.
    let mut taken: HashSet<_> = names.iter().cloned().collect();
    let mut keepers = HashMap::new();
    let mut counts = HashMap::new();
    for index in order {
        let (name, place) = (&names[index], inputs[index].place);
        let Some(keeper) = keepers.get(name) else {
            keepers.insert(name.clone(), place);
            continue;
        };
        let suffix = if *keeper == place { "" } else { place.suffix() };
        let count: &mut usize = counts.entry((name.clone(), suffix)).or_default();
        names[index] = loop {
            *count += 1;
            let ending = if *count == 1 { suffix.to_owned() } else { format!("{suffix}_{count}") };
            let candidate = format!("{}{ending}", &name[..name.len().min(LONGEST_NAME - ending.len())]);
            if taken.insert(candidate.clone()) {
                break candidate;
            }
        };
    }
    names
}
