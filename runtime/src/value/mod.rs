//! The engine's values: JSON bytes in, jaq's `Val` throughout, JSON bytes out.

mod parse;
mod write;

pub use jaq_json::{Map, Num, Val};
pub use parse::{MAX_DEPTH, parse};
pub use write::{to_string, write};

use serde_json::Value;
use std::hash::{Hash, Hasher};

pub fn from_json(value: &Value) -> Val {
    match value {
        Value::Null => Val::Null,
        Value::Bool(boolean) => Val::Bool(*boolean),
        Value::Number(number) => Val::Num(parse::number(number.as_str())),
        Value::String(text) => string(text),
        Value::Array(items) => items.iter().map(from_json).collect(),
        Value::Object(fields) => {
            Val::obj(fields.iter().map(|(name, value)| (string(name), from_json(value))).collect())
        }
    }
}

pub fn to_json(value: &Val) -> Value {
    match value {
        Val::Null => Value::Null,
        Val::Bool(boolean) => Value::Bool(*boolean),
        Val::Num(Num::Int(integer)) => Value::from(*integer),
        Val::Num(_) => to_string(value).parse().map_or(Value::Null, Value::Number),
        Val::TStr(_) | Val::BStr(_) => Value::String(to_text(value)),
        Val::Arr(items) => items.iter().map(to_json).collect(),
        Val::Obj(fields) => fields.iter().map(|(name, value)| (to_text(name), to_json(value))).collect(),
    }
}

/// A string as it is, and anything else as JSON: jq's `tostring`.
pub fn to_text(value: &Val) -> String {
    match value {
        Val::TStr(bytes) | Val::BStr(bytes) => String::from_utf8_lossy(bytes).into_owned(),
        _ => to_string(value),
    }
}

pub fn string(text: &str) -> Val {
    Val::utf8_str(bytes::Bytes::copy_from_slice(text.as_bytes()))
}

pub fn as_str(value: &Val) -> Option<&str> {
    match value {
        Val::TStr(bytes) | Val::BStr(bytes) => str::from_utf8(bytes).ok(),
        _ => None,
    }
}

pub fn field<'v>(object: &'v Val, name: &str) -> Option<&'v Val> {
    match object {
        Val::Obj(fields) => fields.get(&Name(name)),
        _ => None,
    }
}

/// The name that jq's `type` gives.
pub fn type_name(value: &Val) -> &'static str {
    match value {
        Val::Null => "null",
        Val::Bool(_) => "boolean",
        Val::Num(_) => "number",
        Val::TStr(_) | Val::BStr(_) => "string",
        Val::Arr(_) => "array",
        Val::Obj(_) => "object",
    }
}

/// How many bytes come before the first that JSON must escape. Strings are most of a reply, so this reads eight at a time.
fn unescaped_length(bytes: &[u8]) -> usize {
    const ONES: u64 = u64::from_le_bytes([1; 8]);
    // Sets the high bit of the first byte that is below `bound`. Later bytes may be marked wrongly.
    let below = |word: u64, bound: u8| word.wrapping_sub(ONES * u64::from(bound)) & !word & (ONES << 7);
    let equal = |word: u64, byte: u8| below(word ^ (ONES * u64::from(byte)), 1);
    let (words, rest) = bytes.as_chunks::<8>();
    for (index, word) in words.iter().map(|word| u64::from_le_bytes(*word)).enumerate() {
        let marks = below(word, b' ') | equal(word, b'"') | equal(word, b'\\');
        if marks != 0 {
            return index * 8 + marks.trailing_zeros() as usize / 8;
        }
    }
    words.len() * 8 + rest.iter().take_while(|byte| !matches!(byte, ..b' ' | b'"' | b'\\')).count()
}

/// A key that hashes as a string `Val` does, so that a look-up allocates nothing.
struct Name<'n>(&'n str);

impl Hash for Name<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        const STRING_TAG: u8 = 5;
        state.write_u8(STRING_TAG);
        self.0.as_bytes().hash(state);
    }
}

impl indexmap::Equivalent<Val> for Name<'_> {
    fn equivalent(&self, key: &Val) -> bool {
        matches!(key, Val::TStr(bytes) | Val::BStr(bytes) if bytes.as_ref() == self.0.as_bytes())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(json: &str) -> Result<Val, String> {
        parse(json.to_owned().into())
    }

    #[test]
    fn json_comes_out_as_it_went_in() {
        let json = r#"{"z":[1,-0,1.10,1e999,123456789012345678901234567890],"a":"é\n\"\u0001","n":null,"t":true}"#;
        let value = read(json).unwrap();
        assert_eq!(to_string(&value), json);
        assert_eq!(from_json(&to_json(&value)), value);
    }

    #[test]
    fn any_character_at_any_place_is_read_and_written_as_serde_does() {
        for character in ('\0'..='\u{ff}').chain(['€']) {
            for place in 0..18 {
                let text = format!("{}{character}!{}", "#".repeat(place), "a".repeat(17 - place));
                let json = serde_json::to_string(&text).unwrap();
                assert_eq!(to_string(&string(&text)), json);
                assert_eq!(as_str(&read(&json).unwrap()), Some(text.as_str()));
            }
        }
    }

    #[test]
    fn fields_are_found_by_name() {
        let value = read(r#"{"a":1,"b":"x","":3}"#).unwrap();
        assert_eq!(field(&value, "b").and_then(as_str), Some("x"));
        assert_eq!(field(&value, ""), Some(&Val::from(3_isize)));
        assert_eq!(field(&value, "c"), None);
    }

    #[test]
    fn what_is_not_json_is_refused() {
        for text in ["", "NaN", "01", "+1", "1.", "[1,]", "{1:2}", "{\"a\"}", "1 2", "\"\n\"", "# c\n1", "tru", "\"a"] {
            assert!(read(text).is_err(), "{text}");
        }
        assert_eq!(read("[1,,2]").unwrap_err(), "value expected at byte 3");
        assert!(read(&"[".repeat(100_000)).unwrap_err().contains("nested more than 128"));
    }

    #[test]
    fn broken_characters_are_replaced() {
        assert_eq!(as_str(&read(r#""a\ud83d b \ud83d\ude00""#).unwrap()), Some("a\u{fffd} b 😀"));
        assert_eq!(as_str(&parse(b"\"a\xff\"".as_slice().into()).unwrap()), Some("a\u{fffd}"));
    }

    #[test]
    fn floats_print_as_in_jq() {
        let printed = [2.0, 0.1 + 0.2, 1e17, 1e-5, 0.0001, -1.5e300, f64::NAN].map(|float| to_string(&float.into()));
        assert_eq!(printed, ["2", "0.30000000000000004", "1e+17", "1e-05", "0.0001", "-1.5e+300", "null"]);
    }
}
