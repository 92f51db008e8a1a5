//! OpenAPI's parameter styles, which follow RFC 6570: a value becomes one text or a list of pairs.
//!
//! Errors end a sentence that starts with the argument's name.

use std::borrow::Cow;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::plan::Style;
use crate::value::{self, Val};

const ALL: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// Even under `allowReserved`, whatever ends a segment or a pair is escaped.
const PATH_RESERVED: &AsciiSet = &ALL
    .remove(b':')
    .remove(b'@')
    .remove(b'!')
    .remove(b'$')
    .remove(b'\'')
    .remove(b'(')
    .remove(b')')
    .remove(b'*')
    .remove(b',');
const QUERY_RESERVED: &AsciiSet = &PATH_RESERVED.remove(b'/').remove(b'?').remove(b'%');

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Escape {
    All,
    PathReserved,
    QueryReserved,
    /// For headers, cookies of style `cookie` and multipart fields.
    None,
}

/// Both sides are escaped.
pub(super) struct Pair {
    pub name: String,
    pub value: String,
}

impl Pair {
    pub fn joined(&self) -> String {
        [&self.name, "=", &self.value].concat()
    }
}

pub(super) struct Writer {
    pub style: Style,
    pub explode: bool,
    pub escape: Escape,
}

impl Writer {
    /// For a path or a header. RFC 6570 counts null and an empty list or object as undefined, which is `None`.
    pub fn text(&self, name: &str, value: &Val) -> Result<Option<String>, String> {
        if self.style == Style::Matrix {
            let pairs = self.pairs(name, value)?;
            let pieces = pairs.iter().map(|pair| if pair.value.is_empty() { pair.name.clone() } else { pair.joined() });
            return Ok((!pairs.is_empty()).then(|| pieces.map(|piece| format!(";{piece}")).collect()));
        }
        let text = self.joined(value)?;
        Ok(if self.style == Style::Label { text.map(|text| format!(".{text}")) } else { text })
    }

    /// For a query, cookies or a form.
    pub fn pairs(&self, name: &str, value: &Val) -> Result<Vec<Pair>, String> {
        let mut pairs = Vec::new();
        match value {
            _ if self.style == Style::DeepObject => self.nest(name, value, &mut pairs)?,
            Val::Arr(items) if self.explode => pairs.extend(present(items).map(|item| self.pair(name, item))),
            Val::Obj(_) if self.explode => pairs.extend(present_fields(value).map(|(key, it)| self.pair(&key, it))),
            _ => pairs.extend(self.joined(value)?.map(|value| Pair { name: self.name(name), value })),
        }
        Ok(pairs)
    }

    pub fn pair(&self, name: &str, value: &Val) -> Pair {
        Pair { name: self.name(name), value: self.escaped(&plain(value)) }
    }

    fn nest(&self, name: &str, value: &Val, pairs: &mut Vec<Pair>) -> Result<(), String> {
        match value {
            Val::Null => {}
            Val::Arr(items) => {
                for (index, item) in items.iter().enumerate() {
                    self.nest(&format!("{}[{index}]", name.trim_end_matches("[]")), item, pairs)?;
                }
            }
            Val::Obj(_) => {
                for (key, field) in fields(value) {
                    if key.contains(['[', ']']) {
                        return Err(format!("has the key `{key}`, whose bracket the API would read as nesting"));
                    }
                    self.nest(&format!("{name}[{key}]"), field, pairs)?;
                }
            }
            _ => pairs.push(self.pair(name, value)),
        }
        Ok(())
    }

    fn joined(&self, value: &Val) -> Result<Option<String>, String> {
        let delimiter = match self.style {
            Style::SpaceDelimited => " ",
            Style::PipeDelimited => "|",
            Style::TabDelimited => "\t",
            Style::Label if self.explode => ".",
            _ => ",",
        };
        // An escaped comma differs from the delimiter. The other delimiters are themselves escaped, and so cannot.
        let is_ambiguous = self.escape == Escape::None || !matches!(delimiter, "," | ".");
        let item = |text: &str| match is_ambiguous && text.contains(delimiter) {
            true => Err(format!("has an item that holds {delimiter:?}, which the API would read as two items")),
            false if self.escape == Escape::None => Ok(text.to_owned()),
            false => Ok(self.escaped(text).replace(',', "%2C")),
        };
        let delimiter = if is_ambiguous { self.escaped(delimiter) } else { delimiter.to_owned() };
        let between = if self.explode { "=" } else { &delimiter };
        let items: Result<Vec<_>, String> = match value {
            Val::Null => return Ok(None),
            Val::Arr(items) => present(items).map(|value| item(&plain(value))).collect(),
            Val::Obj(_) => {
                present_fields(value).map(|(key, value)| Ok(item(&key)? + between + &item(&plain(value))?)).collect()
            }
            _ => return Ok(Some(self.escaped(&plain(value)))),
        };
        Ok(Some(items?).filter(|items| !items.is_empty()).map(|items| items.join(&delimiter)))
    }

    fn name(&self, name: &str) -> String {
        if self.escape == Escape::None { name.to_owned() } else { percent_encode(name) }
    }

    fn escaped(&self, text: &str) -> String {
        match self.escape {
            Escape::All => percent_encode(text),
            Escape::PathReserved => utf8_percent_encode(text, PATH_RESERVED).to_string(),
            Escape::QueryReserved => escape_stray_percents(&utf8_percent_encode(text, QUERY_RESERVED).to_string()),
            Escape::None => text.to_owned(),
        }
    }
}

/// Leaves only RFC 3986's unreserved characters as they are.
pub(in crate::upstream) fn percent_encode(text: &str) -> String {
    utf8_percent_encode(text, ALL).collect()
}

/// A string as it is. Anything else is JSON, since no style defines a list or an object inside another.
pub(super) fn plain(value: &Val) -> Cow<'_, str> {
    match value {
        Val::TStr(text) | Val::BStr(text) => String::from_utf8_lossy(text),
        _ => value::to_string(value).into(),
    }
}

/// An object's fields; none for any other value.
pub(super) fn fields(value: &Val) -> impl Iterator<Item = (Cow<'_, str>, &Val)> {
    let fields = if let Val::Obj(fields) = value { Some(fields.iter()) } else { None };
    fields.into_iter().flatten().map(|(key, field)| (plain(key), field))
}

/// The items of a list, or the value alone, less nulls.
pub(super) fn items(value: &Val) -> impl Iterator<Item = &Val> {
    present(if let Val::Arr(items) = value { items } else { std::slice::from_ref(value) })
}

fn present(items: &[Val]) -> impl Iterator<Item = &Val> {
    items.iter().filter(|item| !matches!(item, Val::Null))
}

fn present_fields(value: &Val) -> impl Iterator<Item = (Cow<'_, str>, &Val)> {
    fields(value).filter(|(_, field)| !matches!(field, Val::Null))
}

/// Reserved expansion passes `%2F` through, but not a percent sign that starts no escape.
fn escape_stray_percents(text: &str) -> String {
    let mut pieces = text.split('%');
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |text, piece| {
        let is_escape = piece.as_bytes().get(..2).is_some_and(|digits| digits.iter().all(u8::is_ascii_hexdigit));
        text + if is_escape { "%" } else { "%25" } + piece
    })
}
