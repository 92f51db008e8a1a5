//! Picks the few fields of a record that tell a reader most.

use super::collections::plain_fields;
use super::text::{path, words};
use crate::shape::Outline;

/// By the last word of a field's name, the most telling first.
const TELLING: [&[&str]; 4] = [
    &["name", "title", "subject", "summary", "login", "username", "email"],
    &["status", "state", "phase"],
    &["amount", "total", "price", "description", "content", "message", "text", "type", "namespace"],
    &["at", "date", "time", "timestamp", "created", "updated"],
];
/// The rank of a field whose name tells nothing.
const UNTELLING: usize = 2 * TELLING.len();
const DULL: [&str; 9] = ["url", "uri", "href", "link", "etag", "hash", "html", "icon", "avatar"];
const SECRET: [&str; 6] = ["password", "secret", "token", "credential", "authorization", "key"];

#[derive(Clone, PartialEq)]
pub struct Field {
    pub label: String,
    pub names: Vec<String>,
}

impl Field {
    pub fn at(names: Vec<String>) -> Self {
        let label = match &names[..] {
            [outer, inner] if outer != "metadata" => words(&format!("{outer} {inner}")),
            _ => names.last().cloned().unwrap_or_default(),
        };
        Self { label, names }
    }

    pub fn path(&self) -> String {
        path(&Vec::from_iter(self.names.iter().map(String::as_str)))
    }
}

/// Scalars, of the record and of the objects in it. `first` is kept whatever its rank.
pub fn choose(record: &Outline, first: Option<Field>, most: usize) -> Vec<Field> {
    let own = plain_fields(record).filter_map(|field| Some((rank(field)?, vec![field.name.clone()])));
    let nested = plain_fields(record).filter(|outer| outer.is("object") && !outer.secret).flat_map(|outer| {
        let penalty = if outer.name == "metadata" { 0 } else { UNTELLING };
        let ranked = plain_fields(outer).filter_map(|field| Some((rank(field)?, field)));
        let telling = ranked.filter(|(rank, _)| *rank < UNTELLING);
        telling.map(move |(rank, field)| (rank + penalty, vec![outer.name.clone(), field.name.clone()]))
    });
    let mut ranked: Vec<_> = own.chain(nested).collect();
    ranked.sort_by_key(|(rank, _)| *rank);
    let mut chosen = Vec::from_iter(first);
    for field in ranked.into_iter().map(|(_, names)| Field::at(names)) {
        if chosen.len() < most && chosen.iter().all(|known| known.label != field.label) {
            chosen.push(field);
        }
    }
    chosen
}

fn rank(field: &Outline) -> Option<usize> {
    let name = words(&field.name);
    let last = name.rsplit('_').next().unwrap_or_default();
    let is_secret = field.secret || (name != "key" && SECRET.iter().any(|word| name.contains(word)));
    if !field.is_scalar() || is_secret || DULL.contains(&last) {
        return None;
    }
    // `name` tells more than `android_app_name`.
    let is_compound = name != last && !TELLING[TELLING.len() - 1].contains(&last);
    let group = TELLING.iter().position(|names| names.contains(&last));
    let telling = group.map(|group| 1 + group + if is_compound { TELLING.len() - 1 } else { 0 });
    Some(if name == "id" { 0 } else { telling.unwrap_or(UNTELLING + usize::from(!field.required)) })
}

/// A jq object of these fields.
pub fn object(fields: &[Field]) -> String {
    let entry = |field: &Field| match field.names.len() {
        1 => field.label.clone(),
        _ => format!("{}: {}", field.label, field.path()),
    };
    format!("{{ {} }}", fields.iter().map(entry).collect::<Vec<_>>().join(", "))
}
