//! Takes text, numbers and durations, and gives them as a person would write them in Rust.

use std::fmt::{Debug, Display};
use std::time::Duration;

use mcpgen_runtime::plan::Json;
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{ToTokens, format_ident, quote};

use crate::emit::Folder;
use crate::printable::is_hidden;

/// Where `prettyplease` puts a long argument of a chain's method, and how much then fits on a line.
const PROSE_INDENT: &str = "             ";
const PROSE_WIDTH: usize = 90;

/// Raw where that saves escapes, as in jq. Line feeds stay, so that a long expression keeps its layout.
pub fn string(text: &str) -> TokenStream {
    let is_visible = !text.contains(|character| character != '\n' && is_hidden(character));
    let mut fences = ["", "#", "##"].into_iter();
    match fences.find(|fence| !text.contains(&format!("\"{fence}"))) {
        Some(fence) if is_visible && text.contains(['"', '\\']) => parse(&format!("r{fence}\"{text}\"{fence}")),
        _ => {
            let mut source = String::from('"');
            for character in text.chars() {
                if character == '\n' { source.push('\n') } else { escape(character, &mut source) }
            }
            parse(&(source + "\""))
        }
    }
}

/// Continued over several lines when it is long.
pub fn prose(text: &str) -> TokenStream {
    let mut source = String::from('"');
    let mut width = 0;
    for word in text.split_inclusive([' ', '\n']) {
        let is_full = width > 0 && width + word.len() > PROSE_WIDTH;
        // A continuation swallows the white space after it.
        if is_full && !word.starts_with(char::is_whitespace) {
            source += "\\\n";
            source += PROSE_INDENT;
            width = 0;
        }
        word.chars().for_each(|character| escape(character, &mut source));
        width += if word.ends_with('\n') { PROSE_WIDTH } else { word.len() };
    }
    parse(&(source + "\""))
}

pub fn strings(texts: impl IntoIterator<Item = impl AsRef<str>>) -> TokenStream {
    let texts = texts.into_iter().map(|text| string(text.as_ref()));
    quote!(&[#(#texts),*])
}

pub fn json(json: &Json) -> TokenStream {
    string(&json.value().to_string())
}

/// Puts `json` in a file beside the module.
pub fn included(json: &Json, name: &str, folder: &mut Folder) -> TokenStream {
    folder.add(name, json);
    quote!(include_str!(#name))
}

pub fn number(number: impl Display) -> TokenStream {
    number.to_string().parse().expect("an integer is Rust")
}

pub fn duration(duration: Duration) -> TokenStream {
    let nanoseconds = duration.as_nanos();
    let units = [("from_hours", 3_600_000), ("from_mins", 60_000), ("from_secs", 1000), ("from_millis", 1)];
    let mut units = units.into_iter().map(|(unit, milliseconds)| (unit, milliseconds * 1_000_000));
    let (unit, size) = units.find(|(_, size)| nanoseconds.is_multiple_of(*size)).unwrap_or(("from_nanos", 1));
    let (unit, count) = (format_ident!("{unit}"), number(nanoseconds / size));
    quote!(Duration::#unit(#count))
}

/// The name of a variant that has no fields.
pub fn variant(variant: impl Debug) -> Ident {
    format_ident!("{}", format!("{variant:?}"))
}

fn escape(character: char, source: &mut String) {
    match character {
        '"' | '\\' => source.extend(['\\', character]),
        _ if is_hidden(character) => source.extend(character.escape_default()),
        _ => source.push(character),
    }
}

fn parse(source: &str) -> TokenStream {
    source.parse::<Literal>().expect("escaped text is one literal").into_token_stream()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_survives_as_a_literal_with_nothing_hidden() {
        let pieces =
            ["\"", "#", "\\", "\n", "\r", " ", "\t", "\u{a0}", "\u{202e}", "\0", "7", "é", "```", "a long word"];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let pieces = &pieces[..random.usize(1..=pieces.len())];
            let text: String = (0..random.usize(..60)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            for source in [string(&text).to_string(), prose(&text).to_string()] {
                assert_eq!(syn::parse_str::<syn::LitStr>(&source).unwrap().value(), text);
                assert!(!source.replace('\n', "").contains(is_hidden), "{source}");
            }
        }
    }
}
