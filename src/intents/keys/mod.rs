//! Every key of an intents file, with its type and help. The parser, the editors' schema and the manual read these.

mod argument;
mod editor;
mod file;
mod provided;
mod test;
mod tool;

use std::fmt;

pub use argument::SCHEMA;
pub use editor::json_schema;
pub use file::FILE;
pub use tool::{CALL, PAGING_KINDS};

/// A table with fixed keys.
pub struct Section {
    pub name: &'static str,
    /// How a message names it: "`x` is not a key of …".
    pub place: &'static str,
    pub about: &'static str,
    /// In groups, which sections share.
    groups: &'static [&'static [Key]],
}

pub struct Key {
    pub name: &'static str,
    pub kind: Kind,
    pub help: &'static str,
}

pub enum Kind {
    Text,
    /// Text in which `{{ jq }}` embeds an expression.
    Template,
    Jq,
    Duration,
    Rate,
    Word(&'static [&'static str]),
    Bool,
    Exactly(bool),
    Number,
    /// From the first to the second.
    Integer(i64, i64),
    Any,
    List(&'static Kind),
    /// A table whose keys the author chooses.
    Map(&'static Kind),
    Table(&'static Section),
    /// Alternatives, no two of which have the same TOML type.
    Either(&'static [Kind]),
}

static WHOLE_FILE: Kind = Kind::Table(&FILE);
const TEXTS: Kind = Kind::List(&Kind::Text);
const ACCESS: Kind = Kind::Word(&["read", "write"]);
const ERRORS: Kind = Kind::Map(&Kind::Template);
const MAX_COUNT: i64 = 1_000_000_000;

const fn key(name: &'static str, kind: Kind, help: &'static str) -> Key {
    Key { name, kind, help }
}

/// All sections, each before those within it.
pub fn sections() -> Vec<&'static Section> {
    let mut found: Vec<&Section> = vec![];
    let mut waiting = vec![&WHOLE_FILE];
    while let Some(kind) = waiting.pop() {
        match kind {
            Kind::Table(section) if found.iter().all(|known| known.name != section.name) => {
                found.push(section);
                waiting.extend(section.keys().rev().map(|key| &key.kind));
            }
            Kind::List(kind) | Kind::Map(kind) => waiting.push(kind),
            Kind::Either(kinds) => waiting.extend(*kinds),
            _ => {}
        }
    }
    found
}

impl Section {
    pub fn keys(&self) -> impl DoubleEndedIterator<Item = &'static Key> + use<> {
        self.groups.iter().copied().flatten()
    }

    pub fn key(&self, name: &str) -> Option<&'static Key> {
        self.keys().find(|key| key.name == name)
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = match self {
            Kind::Text => "string".to_owned(),
            Kind::Template => "template string".to_owned(),
            Kind::Jq => "jq string".to_owned(),
            Kind::Duration => "duration such as \"10s\"".to_owned(),
            Kind::Rate => "rate such as \"20/s\"".to_owned(),
            Kind::Word(words) => words.iter().map(|word| format!("\"{word}\"")).collect::<Vec<_>>().join(" or "),
            Kind::Bool => "true or false".to_owned(),
            Kind::Exactly(value) => value.to_string(),
            Kind::Number => "number".to_owned(),
            Kind::Integer(..) => "integer".to_owned(),
            Kind::Any => "any value".to_owned(),
            Kind::List(kind) => format!("[{kind}, …]"),
            Kind::Map(kind) => format!("{{ NAME = {kind} }}"),
            Kind::Table(section) => format!("{} table", section.name),
            Kind::Either(kinds) => kinds.iter().map(Kind::to_string).collect::<Vec<_>>().join(" or "),
        };
        formatter.write_str(&text)
    }
}
