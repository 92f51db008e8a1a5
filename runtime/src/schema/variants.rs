//! Chooses, among the variants of a union that all refuse a value, the one that was meant.

use super::findings::{Finding, Problem};

/// `variants` holds what each variant finds wrong with the value at `pointer`.
pub(super) fn closest<'s>(pointer: &str, variants: Vec<Vec<Finding<'s>>>) -> Vec<Finding<'s>> {
    let here = |problem| Finding { pointer: pointer.to_owned(), problem };
    if variants.is_empty() {
        return vec![here(Problem::Forbidden)];
    }
    let (mistyped, mut variants): (Vec<_>, Vec<_>) =
        variants.into_iter().partition(|findings| wanted_types(pointer, findings).is_some());
    if variants.is_empty() {
        let names = mistyped.iter().filter_map(|findings| wanted_types(pointer, findings)).flatten().copied();
        return vec![here(Problem::Type(distinct(names)))];
    }

    if let Some(tag) = unknown_tag(&variants) {
        return vec![tag];
    }
    variants.sort_by_cached_key(|findings| distance(pointer, findings));
    match distinct(variants.iter().map_while(|findings| only_missing(pointer, findings))) {
        sets if sets.len() > 1 => vec![here(Problem::MissingOneOf(sets))],
        _ => variants.swap_remove(0),
    }
}

fn wanted_types<'f>(pointer: &str, findings: &'f [Finding]) -> Option<&'f [&'static str]> {
    findings.iter().find_map(|finding| match &finding.problem {
        Problem::Type(names) if finding.pointer == pointer => Some(names.as_slice()),
        _ => None,
    })
}

/// How far a value is from a variant. A wrong tag counts for most, and faults further down for least.
fn distance(pointer: &str, findings: &[Finding]) -> (usize, usize) {
    let weight = |finding: &Finding| {
        let levels_down = finding.pointer[pointer.len()..].matches('/').count();
        match (levels_down, &finding.problem) {
            (1, Problem::Values(values)) if values.len() == 1 => 100,
            (1, Problem::Forbidden) => 100,
            (0, Problem::Unknown(..)) | (0 | 1, Problem::Values(_)) => 3,
            (0, _) => 2,
            (1, Problem::Type(_) | Problem::Union(_)) => 1,
            _ => 0,
        }
    };
    (findings.iter().map(weight).sum(), findings.len())
}

/// A place at which every variant wants other values, with all of those.
fn unknown_tag<'s>(variants: &[Vec<Finding<'s>>]) -> Option<Finding<'s>> {
    let [first, _, ..] = variants else { return None };
    first.iter().find_map(|candidate| {
        let lists = variants.iter().map(|findings| {
            findings.iter().find_map(|finding| match &finding.problem {
                Problem::Values(values) if finding.pointer == candidate.pointer => Some(values),
                _ => None,
            })
        });
        let values = distinct(lists.collect::<Option<Vec<_>>>()?).into_iter().flatten().cloned();
        Some(Finding { pointer: candidate.pointer.clone(), problem: Problem::Values(distinct(values)) })
    })
}

fn only_missing(pointer: &str, findings: &[Finding]) -> Option<Vec<String>> {
    let name = |finding: &Finding| match &finding.problem {
        Problem::Missing(name) if finding.pointer == pointer => Some(name.clone()),
        _ => None,
    };
    findings.iter().map(name).collect()
}

fn distinct<T: Eq + std::hash::Hash>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    indexmap::IndexSet::<T>::from_iter(items).into_iter().collect()
}
