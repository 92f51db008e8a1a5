//! Takes YAML and gives JSON: every key is text, integers keep their digits, and aliases and merge keys are expanded.

use std::borrow::Cow;
use std::fmt;

use serde::de::{self, DeserializeSeed, EnumAccess, MapAccess, SeqAccess, VariantAccess, Visitor};
use serde_json::{Map, Number, Value};

use super::anchors;
use super::limits::{Budget, NODE_WEIGHT};
use super::syntax::{Cause, Fault};

pub fn parse(text: &str) -> Result<Value, Fault> {
    let text = without_control_characters(text);
    refuse_deep_brackets(&text)?;
    // The text as written comes first, since a fault's offset must point into it.
    let value = first_document(&text, false)?;
    match anchors::made_unique(&text) {
        Some(renamed) => first_document(&renamed, true).map_err(|fault| Fault { offset: 0, ..fault }),
        None => Ok(value),
    }
}

fn first_document(text: &str, is_renamed: bool) -> Result<Value, Fault> {
    let Some(document) = serde_yaml::Deserializer::from_str(text).next() else { return Ok(Value::Null) };
    let mut expansion = Expansion { budget: Budget::for_input(text.len()), spent: false, is_renamed };
    (&mut expansion).deserialize(document).map_err(|error| Fault {
        offset: error.location().map_or(0, |location| location.index()),
        cause: if expansion.spent { Cause::Aliases } else { Cause::of(&error) },
    })
}

/// YAML forbids these, but descriptions that were pasted from elsewhere have them. Offsets stay the same.
fn without_control_characters(text: &str) -> Cow<'_, str> {
    let forbidden = |character: char| character.is_control() && !matches!(character, '\t' | '\n' | '\r');
    if !text.contains(forbidden) {
        return Cow::Borrowed(text);
    }
    let blank = |character: char| if character.is_ascii() { ' ' } else { '\u{a0}' };
    text.chars().map(|character| if forbidden(character) { blank(character) } else { character }).collect()
}

/// The parser scans a whole document before it checks depth, in time quadratic in the brackets left open. So where
/// many seem to be open (they may be in strings), it first gets only the text up to there.
fn refuse_deep_brackets(text: &str) -> Result<(), Fault> {
    let (mut open, mut suspect) = (0_usize, 2048);
    for (offset, byte) in text.bytes().enumerate() {
        match byte {
            b'[' | b'{' => open += 1,
            b']' | b'}' => open = open.saturating_sub(1),
            _ => continue,
        }
        if open == suspect {
            suspect *= 2;
            if let Err(fault @ Fault { cause: Cause::Depth, .. }) = first_document(&text[..offset], false) {
                return Err(fault);
            }
        }
    }
    Ok(())
}

struct Expansion {
    budget: Budget,
    spent: bool,
    /// The text came from [`anchors::made_unique`].
    is_renamed: bool,
}

impl Expansion {
    fn spend<E: de::Error>(&mut self, weight: usize) -> Result<(), E> {
        self.budget.spend(weight).map_err(|spent| {
            self.spent = true;
            E::custom(spent)
        })
    }
}

impl<'de> DeserializeSeed<'de> for &mut Expansion {
    type Value = Value;

    fn deserialize<D: de::Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        self.spend(NODE_WEIGHT)?;
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut Expansion {
    type Value = Value;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a YAML value")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_none<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Value, E> {
        Ok(flag.into())
    }

    fn visit_i64<E>(self, number: i64) -> Result<Value, E> {
        Ok(number.into())
    }

    fn visit_u64<E>(self, number: u64) -> Result<Value, E> {
        Ok(number.into())
    }

    fn visit_i128<E>(self, number: i128) -> Result<Value, E> {
        Ok(Number::from_i128(number).into())
    }

    fn visit_u128<E>(self, number: u128) -> Result<Value, E> {
        Ok(Number::from_u128(number).into())
    }

    fn visit_f64<E>(self, number: f64) -> Result<Value, E> {
        Ok(number.into())
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Value, E> {
        self.spend(text.len())?;
        Ok(if self.is_renamed { anchors::as_written(text).into() } else { text.into() })
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Value, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = access.next_element_seed(&mut *self)? {
            items.push(item);
        }
        Ok(items.into())
    }

    /// Of two equal keys the last wins, as in JSON. A merged key never replaces another.
    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Value, A::Error> {
        let mut fields = Map::new();
        while let Some(key) = access.next_key::<String>()? {
            self.spend(key.len())?;
            let key = if self.is_renamed { anchors::as_written(&key) } else { key };
            let merged = match access.next_value_seed(&mut *self)? {
                Value::Array(maps) if key == "<<" => maps,
                map @ Value::Object(_) if key == "<<" => vec![map],
                value => {
                    fields.insert(key, value);
                    continue;
                }
            };
            for map in merged {
                let Value::Object(map) = map else { return Err(de::Error::custom("`<<` merges only maps")) };
                for (key, value) in map {
                    fields.entry(key).or_insert(value);
                }
            }
        }
        Ok(fields.into())
    }

    /// A value with a tag, such as `!Ref name`, stands for itself.
    fn visit_enum<A: EnumAccess<'de>>(self, access: A) -> Result<Value, A::Error> {
        access.variant::<de::IgnoredAny>()?.1.newtype_variant_seed(self)
    }
}
