//! Takes the forms that a value could and can take, and gives how their types, listed values and bounds differ.

use indexmap::IndexSet;
use serde_json::Value;

use super::difference::{Difference, Kind, listed};
use super::form::{Form, TYPES};

/// Those that a server checks. Any other is a remark.
#[rustfmt::skip]
const FORMATS: [&str; 20] = [
    "byte", "date", "date-time", "duration", "email", "hostname", "idn-email", "idn-hostname", "ipv4", "ipv6", "iri",
    "iri-reference", "json-pointer", "regex", "relative-json-pointer", "time", "uri", "uri-reference", "uri-template",
    "uuid",
];

pub fn types(old: &[Form<'_>], new: &[Form<'_>]) -> Option<Difference> {
    let admitted = |forms: &[Form<'_>]| -> Vec<_> {
        TYPES.into_iter().filter(|name| forms.iter().any(|form| form.admits(name))).collect()
    };
    let (old, new) = (admitted(old), admitted(new));
    let kind = match (old.iter().any(|name| !new.contains(name)), new.iter().any(|name| !old.contains(name))) {
        (true, true) => Kind::TypeChanged,
        (true, false) => Kind::TypeRemoved,
        (false, true) => Kind::TypeAdded,
        (false, false) => return None,
    };
    let show = |names: Vec<&str>| match names.len() {
        0 => "nothing".to_owned(),
        count if count == TYPES.len() => "anything".to_owned(),
        _ => {
            let shown = names.iter().filter(|name| **name != "integer" || !names.contains(&"number"));
            shown.copied().collect::<Vec<_>>().join(" or ")
        }
    };
    Some(Difference::new(kind, "", format!("was {} and is now {}", show(old), show(new))))
}

/// The values of one type that these forms take; `None` unless every form lists them.
pub fn values(forms: &[&Form<'_>], name: &str) -> Option<IndexSet<String>> {
    let all_booleans = || (name == "boolean").then(|| ["true".to_owned(), "false".to_owned()].into());
    let sets = forms.iter().map(|form| form.values(name).or_else(all_booleans)).collect::<Option<Vec<_>>>()?;
    Some(sets.into_iter().flatten().collect())
}

pub fn of_values(old: &IndexSet<String>, new: &IndexSet<String>) -> impl Iterator<Item = Difference> {
    let sides = [(Kind::ValueRemoved, "can no longer be", old - new), (Kind::ValueAdded, "can now also be", new - old)];
    let changed = sides.into_iter().filter(|(_, _, values)| !values.is_empty());
    changed.map(|(kind, verb, values)| Difference::new(kind, "", format!("{verb} {}", listed(values))))
}

/// Compares the keywords that apply to one type and hold no schema to descend into.
pub fn of_type(name: &str, old: &Form<'_>, new: &Form<'_>) -> Vec<Difference> {
    let (bounds, rules): (&[_], &[_]) = match name {
        "string" => (&["minLength", "maxLength"], &["pattern", "format"]),
        "integer" | "number" => (&["minimum", "maximum"], &["multipleOf"]),
        "array" => (&["minItems", "maxItems", "minContains", "maxContains"], &["uniqueItems"]),
        "object" => (&["minProperties", "maxProperties"], &["dependentRequired"]),
        _ => (&[], &[]),
    };
    let whole = !old.admits("number") || !new.admits("number");
    let bounds = bounds.iter().filter_map(|keyword| bound(keyword, old, new, whole));
    let rules = rules.iter().chain(&["not"]).filter_map(|keyword| rule(keyword, old, new));
    let conditions = if name == "object" { &[][..] } else { &["if", "then", "else"] };
    let rules = rules.chain(conditions.iter().filter_map(|keyword| rule(keyword, old, new)));
    let unions = (old.unions != new.unions)
        .then(|| Difference::new(Kind::Tightened, "", "changed in a union that is too large to compare"));
    bounds.chain(rules).chain(unions).collect()
}

fn bound(keyword: &str, old: &Form<'_>, new: &Form<'_>, whole: bool) -> Option<Difference> {
    // Upper bounds are negated, so that greater is always tighter.
    let sign = if keyword.starts_with("min") { 1.0 } else { -1.0 };
    let exclusive = match keyword {
        "minimum" => Some("exclusiveMinimum"),
        "maximum" => Some("exclusiveMaximum"),
        _ => None,
    };
    let tightest = |form: &Form<'_>| {
        let keywords = [(keyword, false)].into_iter().chain(exclusive.map(|keyword| (keyword, true)));
        let stated = keywords.flat_map(|(keyword, open)| form.all(keyword).map(move |value| (keyword, open, value)));
        let ranked = stated.filter_map(|(keyword, open, value)| {
            let limit = value.as_f64()? * sign;
            let rank = if open && whole { (limit.floor() + 1.0, false) } else { (limit, open) };
            let says_nothing = exclusive.is_none() && sign > 0.0 && limit <= 0.0;
            (!says_nothing).then(|| (rank, format!("{keyword} {value}")))
        });
        ranked.reduce(|left, right| if right.0 > left.0 { right } else { left }).unzip()
    };
    let ((old_rank, old), (new_rank, new)) = (tightest(old), tightest(new));
    (old_rank != new_rank).then(|| changed(new_rank > old_rank, old, new))
}

/// Whether one pattern takes all that another did is not worked out, so a changed rule counts as tighter.
fn rule(keyword: &str, old: &Form<'_>, new: &Form<'_>) -> Option<Difference> {
    let binds = |value: &&Value| *value != false && (keyword != "format" || FORMATS.iter().any(|name| *value == name));
    let [old, new] = [old, new].map(|form| form.all(keyword).filter(binds).collect::<Vec<_>>());
    let is_implied = |rule: &Value| {
        let divides = |step: &&Value| step.as_f64().zip(rule.as_f64()).is_some_and(|(step, rule)| step % rule == 0.0);
        old.contains(&rule) || old.iter().any(divides)
    };
    let tighter = !new.iter().copied().all(is_implied);
    let show = |rules: &[&Value], others: &[&Value]| {
        let rule = rules.iter().find(|rule| !others.contains(rule))?;
        Some(if rule.is_object() { format!("a `{keyword}` rule") } else { format!("{keyword} `{rule}`") })
    };
    let (before, after) = (show(&old, &new), show(&new, &old));
    (before.is_some() || after.is_some()).then(|| changed(tighter, before, after))
}

fn changed(tighter: bool, old: Option<String>, new: Option<String>) -> Difference {
    let text = match (old, new) {
        (Some(old), Some(new)) if old == new => format!("has {new} that changed"),
        (Some(old), Some(new)) => format!("now has {new}, where it had {old}"),
        (None, new) => format!("now has {}", new.unwrap_or_default()),
        (Some(old), None) => format!("no longer has {old}"),
    };
    Difference::new(if tighter { Kind::Tightened } else { Kind::Loosened }, "", text)
}
