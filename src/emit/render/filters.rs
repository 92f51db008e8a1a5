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
    printable::markdown(&text.split_whitespace().collect::<Vec<_>>().join(" "))
}

#[cfg(test)]
mod tests {
    #[test]
    fn markup_becomes_text() {
        let escaped = super::markdown("# `a*` a|b\n```\n<img> ![x](y) _it_ day_rate \u{202e} `<b>`");
        assert_eq!(escaped, r"\# `a*` a\|b \`\`\` \<img\> !\[x\](y) \_it_ day_rate \\u{202e} \`\<b\>\`");
    }
}
