//! Finds the operations that list records, and for each the operation that gives one record.

use std::cmp::Reverse;

use super::text::{is_identifier, path, words};
use crate::bind::{Survey, Surveyed};
use crate::shape::Outline;

/// Deep enough for `.data.items[].metadata.name`.
pub const DEPTH: usize = 4;
const ENVELOPES: [&str; 9] = ["items", "data", "results", "entries", "content", "records", "values", "value", "result"];
/// An object with more scalars than this beside its list is a record, not a page.
const MOST_BESIDE_A_LIST: usize = 8;
const IDENTIFIERS: [&str; 8] = ["id", "sid", "uuid", "uid", "key", "slug", "number", "name"];

/// A reply that is, or wraps, a list of records.
pub struct Listing {
    /// In jq.
    pub path: String,
    /// Has the fields of one record.
    pub record: Outline,
}

pub struct Collection<'s> {
    pub list: &'s Surveyed<'s>,
    pub reply: Outline,
    pub listing: Listing,
    pub detail: Option<Detail<'s>>,
}

pub struct Detail<'s> {
    pub operation: &'s Surveyed<'s>,
    pub reply: Outline,
    /// The argument that picks the record, and the field of a listed record that holds its value.
    pub argument: &'s str,
    pub field: Vec<String>,
}

impl Listing {
    pub fn of(reply: &Outline) -> Option<Self> {
        let is_list = |outline: &Outline| outline.is("list of object") && !outline.fields.is_empty();
        if is_list(reply) {
            return Some(Self { path: path(&[]), record: reply.clone() });
        }
        let scalars = reply.fields.iter().filter(|field| field.is_scalar() && !words(&field.name).contains("page"));
        if scalars.count() > MOST_BESIDE_A_LIST || reply.fields.iter().any(|field| field.name == "id") {
            return None;
        }
        let is_envelope = |outline: &Outline| ENVELOPES.contains(&words(&outline.name).as_str());
        let top = plain_fields(reply).map(|field| (vec![&*field.name], field));
        let inner = plain_fields(reply)
            .filter(|field| field.is("object") && is_envelope(field))
            .flat_map(|outer| plain_fields(outer).map(|field| (vec![&*outer.name, &*field.name], field)));
        let is_aside = |field: &Outline| ["errors", "warnings", "links", "order", "sort"].contains(&&*field.name);
        let lists = top.chain(inner).filter(|(_, field)| is_list(field) && !is_aside(field));
        let (names, list) = lists.min_by_key(|(_, list)| (!is_envelope(list), Reverse(list.fields.len())))?;
        Some(Self { path: path(&names), record: list.clone() })
    }
}

/// The fields that an expression can read by name, whichever variant it gets.
pub fn plain_fields(object: &Outline) -> impl Iterator<Item = &Outline> {
    object.fields.iter().filter(|field| is_identifier(&field.name) && !field.in_some_variants)
}

pub fn reads<'s>(survey: &'s Survey<'s>) -> impl Iterator<Item = &'s Surveyed<'s>> {
    survey.operations.iter().filter(|operation| is_read(operation))
}

fn is_read(surveyed: &Surveyed) -> bool {
    surveyed.target.operation.method == "GET" && !surveyed.target.operation.deprecated
}

pub fn required<'s>(operation: &'s Surveyed) -> Vec<&'s str> {
    let names = operation.target.plan.input.value()["required"].as_array().into_iter().flatten();
    names.filter_map(|name| name.as_str()).collect()
}

/// The most promising first: those with a detail, with few required arguments, and with many operations beneath.
pub fn find<'s>(survey: &'s Survey<'s>) -> Vec<Collection<'s>> {
    let mut by_route: Vec<_> = survey.operations.iter().collect();
    by_route.sort_by_key(|operation| route(operation));
    let collection = |list: &'s Surveyed<'s>| {
        let reply = Outline::of_reply(&list.target, DEPTH);
        let listing = Listing::of(&reply)?;
        Some(Collection { detail: detail(survey, &by_route, list, &listing.record), list, reply, listing })
    };
    let mut found: Vec<_> = reads(survey).filter(|it| !route(it).ends_with('}')).filter_map(collection).collect();
    found.sort_by_cached_key(|Collection { list, detail, .. }| {
        (detail.is_none(), required(list).len(), Reverse(beneath(&by_route, route(list)).len()))
    });
    found
}

fn beneath<'r, 's>(by_route: &'r [&'s Surveyed<'s>], parent: &str) -> &'r [&'s Surveyed<'s>] {
    let prefix = format!("{parent}/");
    let rest = &by_route[by_route.partition_point(|operation| route(operation) < prefix.as_str())..];
    &rest[..rest.partition_point(|operation| route(operation).starts_with(&prefix))]
}

fn route<'s>(operation: &'s Surveyed) -> &'s str {
    operation.target.operation.path.trim_end_matches('/').trim_end_matches(".json")
}

fn detail<'s>(survey: &Survey, by_route: &[&'s Surveyed<'s>], list: &Surveyed, record: &Outline) -> Option<Detail<'s>> {
    let parent = route(list).trim_end_matches("/json");
    beneath(by_route, parent).iter().copied().filter(|operation| is_read(operation)).find_map(|operation| {
        let name = route(operation).trim_end_matches("/json").strip_prefix(parent)?.strip_prefix("/{")?;
        let parameters = &operation.target.plan.parameters;
        let argument = &*parameters.iter().find(|it| name.strip_suffix('}') == Some(&it.name))?.argument;
        let arguments = Outline::of_arguments(&operation.target, &survey.definitions, 1);
        let field = identifier(record, arguments.fields.iter().find(|field| field.name == argument)?)?;
        let reply = Outline::of_reply(&operation.target, DEPTH);
        let is_reachable = required(operation).iter().all(|name| *name == argument || required(list).contains(name));
        is_reachable.then_some(Detail { operation, reply, argument, field })
    })
}

/// The field of a record that `argument` takes: its namesake, else the kind of identifier that its name ends in.
fn identifier(record: &Outline, argument: &Outline) -> Option<Vec<String>> {
    let metadata = plain_fields(record).filter(|field| field.name == "metadata");
    let nested = metadata.flat_map(|outer| plain_fields(outer).map(|field| (Some(&outer.name), field)));
    let fields: Vec<_> = plain_fields(record).map(|field| (None, field)).chain(nested).collect();
    let wanted = words(&argument.name);
    let ending = IDENTIFIERS.into_iter().find(|ending| wanted.rsplit('_').next() == Some(ending));
    let fits = |field: &Outline| field.is_scalar() && (argument.is("string") || !field.is("string"));
    let named = |name: &str| fields.iter().find(|(_, field)| words(&field.name) == name && fits(field));
    let (outer, field) = named(&wanted).or_else(|| named(ending?))?;
    Some(outer.iter().map(ToString::to_string).chain([field.name.clone()]).collect())
}
