//! Fits a result into a number of tokens: lists are cut between items, long strings are shortened, and a note says how.

use std::borrow::Cow;

use super::tokens::{estimate_bytes, estimate_tokens};
use crate::value::{self, Val};

const CUTS_NAMED: usize = 3;
/// A field is worth showing only with this many tokens.
const LEAST_PER_FIELD: usize = 12;

/// Leaves a value within `limit` alone, and cuts any other to `budget`.
pub(super) fn fit(value: Val, limit: usize, budget: usize) -> (Val, Option<String>) {
    if cost(&value, limit) <= limit {
        return (value, None);
    }
    let mut cuts = Vec::new();
    let value = cut(&value, budget, "", &mut cuts);
    let more = cuts.len().saturating_sub(CUTS_NAMED);
    cuts.truncate(CUTS_NAMED);
    cuts.extend((more > 0).then(|| format!("{more} more places are shortened")));
    (value, Some(note(&cuts.join("; "))))
}

pub(super) fn fit_text(text: String, limit: usize, budget: usize) -> (String, Option<String>) {
    if text.len() <= limit || estimate_tokens(&text) <= limit {
        return (text, None);
    }
    let kept = prefix(&text, budget);
    let kept = kept.rfind('\n').filter(|end| *end > kept.len() / 2).map_or(kept, |end| &kept[..end]);
    (format!("{kept}…"), Some(note(&characters_kept("the text", kept, &text))))
}

fn note(cuts: &str) -> String {
    format!("The result was too long and is cut: {cuts}. Narrow the request to see what is left out.")
}

fn characters_kept(place: &str, kept: &str, whole: &str) -> String {
    format!("{place} shows the first {} of {} characters", kept.chars().count(), whole.chars().count())
}

/// At most `length` bytes of the text, with an ellipsis when that is not all.
pub(crate) fn shorten(text: &str, length: usize) -> Cow<'_, str> {
    if text.len() <= length { text.into() } else { format!("{}…", &text[..text.floor_char_boundary(length)]).into() }
}

fn cut(value: &Val, budget: usize, path: &str, cuts: &mut Vec<String>) -> Val {
    if cost(value, budget) <= budget {
        return value.clone();
    }
    let place = if path.is_empty() { "it" } else { path };
    match value {
        Val::Arr(items) => {
            let whole = count_within(items.iter().map(|item| cost(item, budget)), budget);
            if whole.max(1) < items.len() {
                cuts.push(format!("{place} shows the first {} of {} items", whole.max(1), items.len()));
            }
            match whole {
                0 => items.iter().take(1).map(|first| cut(first, budget, &format!("{path}[0]"), cuts)).collect(),
                _ => items[..whole].iter().cloned().collect(),
            }
        }
        Val::Obj(fields) => {
            let costs: Vec<_> = fields.iter().map(|(key, field)| (cost(key, budget), cost(field, budget))).collect();
            let kept = count_within(costs.iter().map(|(key, field)| key + field.min(&LEAST_PER_FIELD)), budget);
            let (kept, share) = if kept == costs.len() {
                (kept, fair_share(&costs, budget))
            } else {
                // A map too large to show every key is cut like a list.
                let whole = count_within(costs.iter().map(|(key, field)| key + field), budget).max(1);
                cuts.push(format!("{place} shows the first {whole} of {} fields", costs.len()));
                (whole, budget)
            };
            let cut_field = |(key, field): (&Val, &Val)| {
                let path = format!("{path}.{}", shorten(value::as_str(key).unwrap_or_default(), 40));
                (key.clone(), cut(field, share, &path, cuts))
            };
            Val::obj(fields.iter().take(kept).map(cut_field).collect())
        }
        _ => match value::as_str(value) {
            Some(text) => {
                let kept = prefix(text, budget.saturating_sub(3));
                cuts.push(characters_kept(place, kept, text));
                Val::from(format!("{kept}…"))
            }
            None => value.clone(),
        },
    }
}

fn count_within(costs: impl Iterator<Item = usize>, budget: usize) -> usize {
    let mut total = 1;
    costs
        .take_while(|cost| {
            total += cost;
            total <= budget
        })
        .count()
}

/// The most that any one field may take, so that small fields stay whole and large ones share the rest.
fn fair_share(costs: &[(usize, usize)], budget: usize) -> usize {
    let mut left = budget.saturating_sub(costs.iter().map(|(key, _)| key).sum());
    let mut fields: Vec<_> = costs.iter().map(|(_, field)| *field).collect();
    fields.sort_unstable();
    for (index, field) in fields.iter().enumerate() {
        let share = left / (fields.len() - index);
        if *field > share {
            return share;
        }
        left -= field;
    }
    budget
}

fn prefix(text: &str, budget: usize) -> &str {
    let (mut fits, mut too_long) = (0, text.len().min(budget * 8) + 1);
    while too_long - fits > 1 {
        let middle = fits.midpoint(too_long);
        if estimate_bytes(&text.as_bytes()[..middle]) <= budget { fits = middle } else { too_long = middle }
    }
    &text[..text.floor_char_boundary(fits)]
}

/// Its tokens as JSON, with the separator after it. Counting stops past `limit`.
#[inline]
fn cost(value: &Val, limit: usize) -> usize {
    match value {
        Val::Null | Val::Bool(_) => 2,
        Val::Num(jaq_json::Num::Int(number)) => 2 + number.unsigned_abs().checked_ilog10().unwrap_or(0) as usize / 3,
        Val::Num(_) => 1 + estimate_tokens(&value::to_string(value)),
        Val::TStr(bytes) | Val::BStr(bytes) => 1 + estimate_bytes(&bytes[..bytes.len().min(limit * 16 + 16)]),
        Val::Arr(items) => total_cost(items.iter(), limit, cost),
        Val::Obj(fields) => total_cost(fields.iter(), limit, |(key, field), left| cost(key, left) + cost(field, left)),
    }
}

fn total_cost<T>(parts: impl Iterator<Item = T>, limit: usize, cost: impl Fn(T, usize) -> usize) -> usize {
    let mut total = 1;
    for part in parts {
        total += cost(part, limit.saturating_sub(total));
        if total > limit {
            break;
        }
    }
    total
}
