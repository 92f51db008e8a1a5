//! Takes JSON bytes and gives a value whose strings are slices of those bytes.

use super::{Map, Num, Val, unescaped_length};
use bytes::Bytes;
use hifijson::escape::{self, Lex as _};
use hifijson::num::LexWrite as _;
use hifijson::str::LexWrite as _;
use hifijson::token::Lex as _;
use hifijson::{Error, Expect, Read as _, SliceLexer};
use std::borrow::Cow;

/// How deep arrays and objects may nest. Code that walks a value may recurse this far.
pub const MAX_DEPTH: usize = 128;

/// Converting a longer integer takes quadratic time, so it is kept as text.
const MAX_INTEGER_DIGITS: usize = 300;

/// Reads strict JSON. Numbers keep every digit; bytes and escapes that are no character become U+FFFD.
pub fn parse(json: Bytes) -> Result<Val, String> {
    let json = match encoding_rs::UTF_8.decode_with_bom_removal(&json).0 {
        Cow::Borrowed(text) => json.slice_ref(text.as_bytes()),
        Cow::Owned(mended) => mended.into(),
    };
    let mut reader = Reader { json: &json, fields: Vec::new() };
    let mut lexer = SliceLexer::new(&json);
    lexer.exactly_one(SliceLexer::ws_peek, |next, lexer| reader.value(next, lexer, 0)).map_err(|error| match error {
        Error::Depth => format!("arrays and objects are nested more than {MAX_DEPTH} deep"),
        error => format!("{error} at byte {}", json.len() - lexer.as_slice().len()),
    })
}

/// The number that a valid JSON literal spells.
pub(super) fn number(literal: &str) -> Num {
    if let Some(small) = literal.parse().ok().filter(|_| literal != "-0") {
        return Num::Int(small);
    }
    let is_integer = literal.len() <= MAX_INTEGER_DIGITS && literal != "-0" && !literal.contains(['.', 'e', 'E']);
    let integer = is_integer.then(|| Num::from_str_radix(literal, 10)).flatten();
    integer.unwrap_or_else(|| Num::Dec(literal.to_owned().into()))
}

struct Reader<'j> {
    json: &'j Bytes,
    /// Fields of the objects that are still open, so that each map is allocated once, at its final size.
    fields: Vec<(Val, Val)>,
}

impl<'j> Reader<'j> {
    fn value(&mut self, next: u8, lexer: &mut SliceLexer<'j>, depth: usize) -> Result<Val, Error> {
        match next {
            b'"' => self.string(lexer),
            b'0'..=b'9' | b'-' => Ok(Val::Num(number(lexer.num_string().validated()?.0))),
            b'n' if lexer.strip_prefix(b"null") => Ok(Val::Null),
            b't' if lexer.strip_prefix(b"true") => Ok(Val::Bool(true)),
            b'f' if lexer.strip_prefix(b"false") => Ok(Val::Bool(false)),
            b'[' | b'{' if depth == MAX_DEPTH => Err(Error::Depth),
            b'[' => self.array(lexer, depth + 1),
            b'{' => self.object(lexer, depth + 1),
            _ => Err(Expect::Value.into()),
        }
    }

    fn array(&mut self, lexer: &mut SliceLexer<'j>, depth: usize) -> Result<Val, Error> {
        let mut items = Vec::new();
        lexer.discarded().seq(b']', SliceLexer::ws_peek, |next, lexer| {
            self.value(next, lexer, depth).map(|item| items.push(item))
        })?;
        Ok(Val::Arr(items.into()))
    }

    fn object(&mut self, lexer: &mut SliceLexer<'j>, depth: usize) -> Result<Val, Error> {
        let start = self.fields.len();
        lexer.discarded().seq(b'}', SliceLexer::ws_peek, |next, lexer| {
            if next != b'"' {
                return Err(Error::from(Expect::String));
            }
            let name = self.string(lexer)?;
            lexer.expect(SliceLexer::ws_peek, b':').ok_or(Expect::Colon)?;
            let value = self.value(lexer.ws_peek().ok_or(Expect::Value)?, lexer, depth)?;
            self.fields.push((name, value));
            Ok(())
        })?;
        Ok(Val::obj(self.fields.drain(start..).collect::<Map>()))
    }

    fn string(&self, lexer: &mut SliceLexer<'j>) -> Result<Val, Error> {
        let rest = &lexer.as_slice()[1..];
        if let (text, [b'"', rest @ ..]) = rest.split_at(unescaped_length(rest)) {
            *lexer = SliceLexer::new(rest);
            return Ok(Val::utf8_str(self.json.slice_ref(text)));
        }
        self.escaped_string(lexer)
    }

    fn escaped_string(&self, lexer: &mut SliceLexer<'j>) -> Result<Val, Error> {
        let on_text = |text: &mut &'j [u8], out: &mut Vec<u8>| {
            out.extend_from_slice(text);
            Ok(())
        };
        let on_escape = |lexer: &mut SliceLexer<'j>, out: &mut Vec<u8>| {
            let kind = lexer.take_next().ok_or(escape::Error::Eof)?;
            let character = match lexer.escape(kind) {
                // APIs that cut text by UTF-16 units send half of a surrogate pair.
                Err(escape::Error::InvalidChar(_) | escape::Error::ExpectedLowSurrogate) => char::REPLACEMENT_CHARACTER,
                other => other?,
            };
            out.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
            Ok::<_, hifijson::str::Error>(())
        };
        Ok(Val::utf8_str(lexer.discarded().str_fold(Vec::new(), on_text, on_escape)?))
    }
}
