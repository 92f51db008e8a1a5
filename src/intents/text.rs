//! Values with their place, and places inside a TOML string.

use std::ops::Range;
use std::path::{Path, PathBuf};

use crate::diagnostic::Span;

#[derive(Clone, Debug)]
pub struct Spanned<T> {
    pub value: T,
    pub span: Span,
}

/// A string or a key. Its span includes its quotes.
pub type Text = Spanned<String>;

impl Text {
    /// Where these bytes of the value stand in the file, whatever the string's quoting and escapes.
    pub fn span_of(&self, range: Range<usize>) -> Span {
        let written = &self.span.source.text[self.span.range.clone()];
        let place = |offset: usize| self.span.range.start + written_offset(written, offset.min(self.value.len()));
        Span { source: self.span.source.clone(), range: place(range.start)..place(range.end.max(range.start)) }
    }

    /// The value as a path, relative to the file that holds it.
    pub fn path(&self) -> PathBuf {
        Path::new(&self.span.source.name).with_file_name("").join(&self.value)
    }
}

/// Finds in `written`, a string as the file has it, the byte that gives byte `offset` of its value.
fn written_offset(written: &str, offset: usize) -> usize {
    let quote = ["\"\"\"", "'''", "\"", "'"].into_iter().find(|quote| written.starts_with(quote)).unwrap_or("");
    let mut rest = &written[quote.len()..];
    if quote.len() == 3 {
        rest = rest.strip_prefix('\n').unwrap_or(rest);
    }
    let has_escapes = quote.starts_with('"');
    let mut decoded = 0;
    while let Some(character) = rest.chars().next() {
        let (taken, given) =
            if has_escapes && character == '\\' { escape(rest) } else { (character.len_utf8(), character.len_utf8()) };
        if decoded + given > offset {
            break;
        }
        decoded += given;
        rest = &rest[taken..];
    }
    written.len() - rest.len()
}

/// The length of the valid escape that opens `text`, as written and as decoded.
fn escape(text: &str) -> (usize, usize) {
    let digits = match text.as_bytes()[1] {
        b'x' => 2,
        b'u' => 4,
        b'U' => 8,
        // A backslash at the end of a line swallows the white space after it.
        b' ' | b'\t' | b'\r' | b'\n' => {
            return (text.len() - text[1..].trim_start_matches([' ', '\t', '\r', '\n']).len(), 0);
        }
        _ => return (2, 1),
    };
    let character = u32::from_str_radix(&text[2..2 + digits], 16).ok().and_then(char::from_u32);
    (2 + digits, character.map_or(1, char::len_utf8))
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use crate::diagnostic::Source;
    use crate::intents::document;

    #[test]
    fn a_place_in_a_value_is_found_under_any_quoting() {
        for written in [
            r#"'é \n .here'"#,
            r#""\"é\" \u00e9\U0001F600\xe9 \\ .here and more""#,
            "'''\none\n  .here'''",
            "\"\"\"\none \\  \n\n   two\\t\"\" \\\n .here\"\"\"\"",
        ] {
            let source = Arc::new(Source { name: "test".into(), text: format!("key = {written}") });
            let text = document::parse(&source, &mut Vec::new()).unwrap().text("key").unwrap();
            let start = text.value.find(".here").unwrap();
            assert_eq!(&source.text[text.span_of(start..start + 5).range], ".here", "{written}");
        }
    }
}
