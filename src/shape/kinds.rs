//! Sets of JSON types.

use std::fmt;
use std::ops::{BitAnd, BitOr, Sub};

use serde_json::Value;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Kinds(u8);

pub const NONE: Kinds = Kinds(0);
pub const NULL: Kinds = Kinds(1);
pub const BOOLEAN: Kinds = Kinds(2);
pub const NUMBER: Kinds = Kinds(4);
pub const STRING: Kinds = Kinds(8);
pub const ARRAY: Kinds = Kinds(16);
pub const OBJECT: Kinds = Kinds(32);
pub const ANY: Kinds = Kinds(63);

/// Each type's name in JSON Schema and in prose.
const NAMES: [(Kinds, &str, &str); 6] = [
    (OBJECT, "object", "an object"),
    (ARRAY, "array", "a list"),
    (NUMBER, "number", "a number"),
    (STRING, "string", "a string"),
    (BOOLEAN, "boolean", "a boolean"),
    (NULL, "null", "null"),
];

impl Kinds {
    pub fn named(name: &str) -> Kinds {
        let name = if name == "integer" { "number" } else { name };
        NAMES.iter().find(|known| known.1 == name).map_or(NONE, |known| known.0)
    }

    pub fn of(value: &Value) -> Kinds {
        match value {
            Value::Null => NULL,
            Value::Bool(_) => BOOLEAN,
            Value::Number(_) => NUMBER,
            Value::String(_) => STRING,
            Value::Array(_) => ARRAY,
            Value::Object(_) => OBJECT,
        }
    }

    pub fn meets(self, other: Kinds) -> bool {
        self & other != NONE
    }

    pub fn names(self) -> Vec<&'static str> {
        NAMES.iter().filter(|known| self.meets(known.0)).map(|known| known.1).collect()
    }
}

impl fmt::Display for Kinds {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let names: Vec<_> = NAMES.iter().filter(|known| self.meets(known.0)).map(|known| known.2).collect();
        formatter.write_str(&if *self == ANY { "anything".to_owned() } else { names.join(" or ") })
    }
}

impl BitOr for Kinds {
    type Output = Kinds;

    fn bitor(self, other: Kinds) -> Kinds {
        Kinds(self.0 | other.0)
    }
}

impl BitAnd for Kinds {
    type Output = Kinds;

    fn bitand(self, other: Kinds) -> Kinds {
        Kinds(self.0 & other.0)
    }
}

impl Sub for Kinds {
    type Output = Kinds;

    fn sub(self, other: Kinds) -> Kinds {
        Kinds(self.0 & !other.0)
    }
}
