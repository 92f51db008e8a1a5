//! Works out a list's `paginate` from the names in its operation.

use super::collections::{Listing, plain_fields};
use super::text::{path, quoted, words};
use crate::bind::{self, Target, takes_text};
use crate::shape::Outline;

/// How the path of a field that holds the next cursor ends, the surest first.
const NEXT_CURSORS: [&str; 11] = [
    "next_cursor",
    "next_page_token",
    "next_token",
    "next_marker",
    "end_cursor",
    "continuation_token",
    "continue",
    "next_starting_after",
    "next_after",
    "cursors_after",
    "cursor_after",
];
const NEXT_LINKS: [&str; 5] = ["next_page_url", "next_url", "next_link", "links_next", "next_page_uri"];
const MORE: [&str; 3] = ["has_more", "has_next_page", "has_next"];

pub enum Paging {
    None,
    /// The keys of `paginate`, as TOML.
    Known(String),
    /// The spec does not say enough to follow this argument.
    Unsure {
        argument: String,
    },
}

impl Paging {
    pub fn of(target: &Target, reply: &Outline, listing: &Listing) -> Self {
        let mut around = Vec::new();
        scalars(reply, &[], &mut around);
        let find = |endings: &[&str], kind: &str| {
            let ends = |name: &str, ending: &str| name == ending || name.ends_with(&format!("_{ending}"));
            let found =
                |ending: &&str| around.iter().find(|(path, field)| ends(&words(path), ending) && field.is(kind));
            endings.iter().find_map(found).map(|(path, _)| path.as_str())
        };
        let is_cursor = |field: &Outline| field.description.as_ref().is_some_and(|text| words(text).contains("cursor"));
        let described = around.iter().find(|(_, field)| field.name == "next" && field.is("string") && is_cursor(field));
        let next = find(&NEXT_CURSORS, "string").or(described.map(|(path, _)| path.as_str()));
        let arguments = bind::paging_arguments(target);
        let by_argument = arguments.iter().find_map(|&(kind, name)| {
            let argument = format!("{kind} = {}", quoted(name));
            match kind {
                "page" => first_page(target, name).map(|first| format!("{argument}, first = {first}")),
                "offset" => Some(argument),
                _ => next.map(|next| format!("{argument}, next = {}", quoted(next))),
            }
        });
        let by_link = || find(&NEXT_LINKS, "string").map(|link| format!("link = {}", quoted(link)));
        let by_header = target.declares_link().then(|| "link = true".to_owned());
        let Some(mut keys) = by_header.or_else(by_link).or(by_argument) else {
            return arguments.first().map_or(Self::None, |(_, name)| Self::Unsure { argument: (*name).into() });
        };
        if listing.path != "." {
            keys += &format!(", items = {}", quoted(&listing.path));
        }
        if let Some(more) = find(&MORE, "boolean") {
            keys += &format!(", more = \"{more} != false\"");
        }
        Self::Known(keys)
    }
}

/// The scalars outside any list, each with its path.
fn scalars<'o>(object: &'o Outline, names: &[&'o str], found: &mut Vec<(String, &'o Outline)>) {
    for field in plain_fields(object).filter(|_| object.is("object")) {
        let names = [names, &[&field.name]].concat();
        found.extend(field.is_scalar().then(|| (path(&names), field)));
        scalars(field, &names, found);
    }
}

fn first_page(target: &Target, argument: &str) -> Option<i64> {
    let schema = &target.plan.input.value()["properties"][argument];
    let description = words(schema["description"].as_str().unwrap_or_default());
    let says = |phrases: [&str; 2]| phrases.iter().any(|phrase| description.contains(phrase));
    let stated = [(0, ["zero_based", "0_based"]), (1, ["one_based", "1_based"])].into_iter().find(|it| says(it.1));
    let is_number = !takes_text(target, argument);
    bind::first_of(schema).or(stated.map(|(first, _)| first)).filter(|_| is_number)
}
