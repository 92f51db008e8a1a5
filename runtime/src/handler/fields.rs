//! What generated types need to tell `null`, empty and absent apart.

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

/// An optional argument that may also be `null`, which many APIs take as "clear it".
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Nullable<T> {
    Null,
    Value(T),
}

// Not derived, since an untagged enum cannot read exact numbers.
impl<'de, T: Deserialize<'de>> Deserialize<'de> for Nullable<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Option::deserialize(deserializer)?.map_or(Self::Null, Self::Value))
    }
}

/// Reads an optional field that is there, even as `null`.
#[doc(hidden)]
pub fn given<'de, D: Deserializer<'de>, T: Deserialize<'de>>(deserializer: D) -> Result<Option<T>, D::Error> {
    T::deserialize(deserializer).map(Some)
}

/// Go servers write an empty list or map as `null`.
#[doc(hidden)]
pub fn or_empty<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(deserializer: D) -> Result<T, D::Error> {
    Option::deserialize(deserializer).map(Option::unwrap_or_default)
}
