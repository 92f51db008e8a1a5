//! Takes text from the inputs and gives text that shows as it is: nothing in it drives a terminal or reorders a line.

use std::borrow::Cow;
use std::fmt::Write;

use serde::Serialize;

/// Control characters, line feeds included, and those that are invisible or change the direction of text.
pub fn is_hidden(character: char) -> bool {
    character.is_control()
        || matches!(
            character,
            '\u{ad}' | '\u{61c}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{206f}' | '\u{feff}'
        )
}

/// One line, with each hidden character as its escape.
pub fn line(text: &str) -> Cow<'_, str> {
    if !text.contains(is_hidden) {
        return text.into();
    }
    let mut shown = String::new();
    for character in text.chars() {
        if is_hidden(character) { shown.extend(character.escape_default()) } else { shown.push(character) }
    }
    shown.into()
}

/// As [`line()`], but line feeds stay.
pub fn lines(text: &str) -> String {
    text.split('\n').map(line).collect::<Vec<_>>().join("\n")
}

/// As [`line()`], with all Markdown escaped but plain code spans.
pub fn markdown(text: &str) -> String {
    let (mut rest, mut escaped) = (&*line(text), String::new());
    while let Some(character) = rest.chars().next() {
        let code = rest.strip_prefix('`').and_then(|rest| rest.split_once('`')).map(|(code, _)| code);
        let code = code.filter(|code| !code.is_empty() && !code.contains(['<', '[', '|', '\\']));
        let is_markup = match character {
            '`' => code.is_none(),
            '\\' | '*' | '[' | ']' | '<' | '>' | '|' | '~' | '&' => true,
            // Inside a word it opens no emphasis.
            '_' => !escaped.ends_with(char::is_alphanumeric),
            '#' | '-' | '+' => escaped.is_empty(),
            _ => false,
        };
        if is_markup {
            escaped.push('\\');
        }
        let (taken, after) = rest.split_at(code.map_or(character.len_utf8(), |code| code.len() + 2));
        escaped += taken;
        rest = after;
    }
    escaped
}

/// Indented JSON with a final line feed, and each hidden character as its escape.
pub fn json(value: &impl Serialize) -> String {
    let text = serde_json::to_string_pretty(value).expect("maps have string keys") + "\n";
    // `serde_json` has escaped those below the space.
    let is_left = |character: char| character > '~' && is_hidden(character);
    if (text.is_ascii() && !text.contains('\u{7f}')) || !text.contains(is_left) {
        return text;
    }
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if is_left(character) {
            let _ = write!(shown, "\\u{:04x}", u32::from(character));
        } else {
            shown.push(character);
        }
    }
    shown
}

#[cfg(test)]
mod tests {
    use super::*;

    const HOSTILE: &str = "é\u{1b}[2J\u{9b}\u{7f}\r\u{202e}\nend";

    #[test]
    fn hidden_characters_become_escapes() {
        assert_eq!(line(HOSTILE), r"é\u{1b}[2J\u{9b}\u{7f}\r\u{202e}\nend");
        assert_eq!(lines("a\u{7}\nb"), "a\\u{7}\nb");
    }

    #[test]
    fn json_keeps_its_value() {
        let text = json(&HOSTILE);
        assert!(!text.trim_end().contains(is_hidden));
        assert_eq!(serde_json::from_str::<String>(&text).unwrap(), HOSTILE);
    }
}
