//! The filters by which a template keeps text from the inputs as text.

use tera::{Kwargs, State, Tera};

use crate::emit::rust;
use crate::printable;

pub fn register(tera: &mut Tera) {
    tera.register_filter("quoted", |text: &str, _: Kwargs, _: &State| printable::json(&text).trim_end().to_owned());
    tera.register_filter("rust", |text: &str, _: Kwargs, _: &State| rust::string(text).to_string());
    tera.register_filter("markdown", |text: &str, _: Kwargs, _: &State| markdown(text));
}

/// One line that is safe as a paragraph, in a heading or in a table's cell. Of markup, only plain code spans stay.
fn markdown(text: &str) -> String {
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    let (mut rest, mut escaped) = (&*printable::line(&text), String::new());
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

#[cfg(test)]
mod tests {
    #[test]
    fn markup_becomes_text() {
        let escaped = super::markdown("# `a*` a|b\n```\n<img> ![x](y) _it_ day_rate \u{202e} `<b>`");
        assert_eq!(escaped, r"\# `a*` a\|b \`\`\` \<img\> !\[x\](y) \_it_ day_rate \\u{202e} \`\<b\>\`");
    }
}
