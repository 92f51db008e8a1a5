//! Resources' URI templates: the part of RFC 6570 that can be read back from a URI as well as filled in.

use std::ops::Range;
use std::sync::OnceLock;

use fancy_regex::Regex;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
const ESCAPED_IN_PATH: &AsciiSet = &ESCAPED.remove(b'/');

#[derive(Debug)]
pub struct UriTemplate {
    source: String,
    variables: Vec<Variable>,
    /// The text before each variable outside the query, then the text after the last.
    literals: Vec<Range<usize>>,
    pattern: OnceLock<Option<Regex>>,
}

#[derive(Debug)]
pub struct Variable {
    pub name: String,
    pub place: Place,
    /// Of its name in the template.
    pub range: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// `{name}`
    Segment,
    /// `{+name}`, which may hold `/`.
    Path,
    /// `{?name,other}`, which may be left out.
    Query,
}

impl UriTemplate {
    /// The error completes the sentence "this URI template …".
    pub fn new(source: &str) -> Result<Self, String> {
        let is_scheme = |scheme: &str| {
            scheme.starts_with(|first: char| first.is_ascii_alphabetic())
                && scheme.chars().all(|next| next.is_ascii_alphanumeric() || "+-.".contains(next))
        };
        if !source.split_once(':').is_some_and(|(scheme, _)| is_scheme(scheme)) {
            return Err("does not begin with a scheme, such as `docs:`".into());
        }
        let mut template =
            Self { source: source.into(), variables: Vec::new(), literals: Vec::new(), pattern: OnceLock::new() };
        let mut position = 0;
        while let Some(open) = source[position..].find('{').map(|at| position + at) {
            let close = open + source[open..].find('}').ok_or("has a `{` that is never closed")?;
            template.literals.push(position..open);
            if template.expression(open + 1..close)? == Place::Query {
                if close + 1 < source.len() {
                    return Err("goes on after `{?…}`, which must come last".into());
                }
            } else if open == position {
                return Err("has two variables with nothing between them".into());
            }
            position = close + 1;
        }
        if !template.has_query() {
            template.literals.push(position..source.len());
        }
        let is_stray = |next: &char| !next.is_ascii_graphic() || "\"<>\\^`|}?#".contains(*next);
        match template.literals.iter().flat_map(|range| source[range.clone()].chars()).find(is_stray) {
            Some(stray) => Err(format!("cannot hold {stray:?}")),
            None => Ok(template),
        }
    }

    fn expression(&mut self, inside: Range<usize>) -> Result<Place, String> {
        let text = &self.source[inside.clone()];
        let (place, names) = match text.split_at_checked(1) {
            Some(("+", name)) => (Place::Path, vec![name]),
            Some(("?", names)) => (Place::Query, names.split(',').collect()),
            _ => (Place::Segment, vec![text]),
        };
        let mut start = inside.start + usize::from(place != Place::Segment);
        for name in names {
            if name.is_empty() || !name.chars().all(|next| next.is_ascii_alphanumeric() || next == '_') {
                return Err(format!("cannot have `{{{text}}}`"));
            }
            if self.variables.iter().any(|known| known.name == name) {
                return Err(format!("names `{name}` twice"));
            }
            self.variables.push(Variable { name: name.into(), place, range: start..start + name.len() });
            start += name.len() + ",".len();
        }
        Ok(place)
    }

    pub fn variables(&self) -> &[Variable] {
        &self.variables
    }

    /// The variables that every URI has a value for.
    pub fn required(&self) -> impl Iterator<Item = &Variable> {
        self.variables.iter().filter(|variable| variable.place != Place::Query)
    }

    /// The text before its first variable.
    pub fn start(&self) -> &str {
        &self.source[self.literals[0].clone()]
    }

    fn has_query(&self) -> bool {
        self.variables.last().is_some_and(|variable| variable.place == Place::Query)
    }

    /// A regular expression for the part before the query. Templates that match the same URIs have the same one.
    pub fn pattern(&self) -> String {
        let mut pattern = String::from("^");
        let mut required = self.required();
        for literal in &self.literals {
            pattern += &fancy_regex::escape(&self.source[literal.clone()]);
            pattern += required.next().map_or("$", |it| if it.place == Place::Path { "([^#]+)" } else { "([^/#]+)" });
        }
        pattern
    }

    /// The decoded values in a URI, if it is one of this template's. The query's names come as they are, known or not.
    pub fn read(&self, uri: &str) -> Option<Vec<(String, String)>> {
        let (path, query) = uri.split_once('?').unwrap_or((uri, ""));
        let found = self.pattern.get_or_init(|| Regex::new(&self.pattern()).ok()).as_ref()?.captures(path).ok()??;
        let in_path = self.required().zip(found.iter().skip(1).flatten()).map(|(it, text)| (&*it.name, text.as_str()));
        let in_query = query.split('&').filter(|pair| !pair.is_empty());
        let mut values: Vec<(String, String)> = Vec::new();
        for (name, text) in in_path.chain(in_query.map(|pair| pair.split_once('=').unwrap_or((pair, "")))) {
            if values.iter().any(|(known, _)| known == name) {
                return None;
            }
            values.push((name.into(), percent_decode_str(text).decode_utf8().ok()?.into_owned()));
        }
        Some(values)
    }

    /// The error is the name of a required variable that has no value.
    pub fn fill(&self, value: impl Fn(&str) -> Option<String>) -> Result<String, &str> {
        let mut uri = String::new();
        let mut required = self.required();
        for literal in &self.literals {
            uri += &self.source[literal.clone()];
            if let Some(Variable { name, place, .. }) = required.next() {
                let text = value(name).filter(|text| !text.is_empty()).ok_or(name.as_str())?;
                uri.extend(utf8_percent_encode(&text, if *place == Place::Path { ESCAPED_IN_PATH } else { ESCAPED }));
            }
        }
        let in_query = self.variables.iter().filter(|variable| variable.place == Place::Query);
        for (index, (name, text)) in in_query.filter_map(|it| Some((&it.name, value(&it.name)?))).enumerate() {
            uri += &format!("{}{name}={}", if index == 0 { '?' } else { '&' }, utf8_percent_encode(&text, ESCAPED));
        }
        Ok(uri)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_values_are_read_back_as_they_were_filled_in() {
        let template = UriTemplate::new("x://a.b/{id}/files/{+path}{?q,r}").unwrap();
        let alphabet: Vec<char> = "ab/?#&=%+ .é{}\n".chars().collect();
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..500 {
            let mut text = || String::from_iter((0..random.usize(1..6)).filter_map(|_| random.choice(&alphabet)));
            let values = ["id", "path", "q", "r"].map(|name| (name.to_owned(), text())).to_vec();
            let uri = template.fill(|name| values.iter().find(|it| it.0 == name).map(|it| it.1.clone())).unwrap();
            assert_eq!(template.read(&uri), Some(values), "{uri}");
        }
    }

    #[test]
    fn other_uris_do_not_match() {
        let template = UriTemplate::new("x://a.b/{id}/log").unwrap();
        for uri in ["x://aXb/1/log", "x://a.b//log", "x://a.b/1/2/log", "x://a.b/1/log/", "x://a.b/1/log?id=2"] {
            assert_eq!(template.read(uri), None, "{uri}");
        }
    }

    #[test]
    fn what_cannot_be_read_back_is_refused() {
        for source in
            ["a/{b}", "x:{a", "x:{a}{b}", "x:{a}/{a}", "x:{?a}/b", "x:{/a}", "x:{a*}", "x:{}", "x:a b", "x:a}"]
        {
            assert!(UriTemplate::new(source).is_err(), "{source}");
        }
    }
}
