//! One way in which two schemas differ, and whom it breaks.

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Difference {
    pub kind: Kind,
    /// From the schema's root, as in `lines[].price`. Empty for the root itself.
    pub path: String,
    /// What happened there, as the rest of a sentence.
    pub text: String,
    /// For a field that is gone, the new field that seems to take its place.
    pub renamed_to: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// From a closed object.
    FieldRemoved,
    /// From an object that takes other fields too.
    FieldUndeclared,
    FieldAdded,
    FieldRequired,
    FieldOptional,
    TypeChanged,
    TypeRemoved,
    TypeAdded,
    ValueRemoved,
    ValueAdded,
    VariantRemoved,
    VariantAdded,
    Tightened,
    Loosened,
}

impl Difference {
    pub fn new(kind: Kind, path: &str, text: impl Into<String>) -> Self {
        Self { kind, path: path.to_owned(), text: text.into(), renamed_to: None }
    }

    /// The same difference, seen from the object in whose `field` it is.
    pub fn inside(self, field: &str) -> Self {
        let dot = if self.path.is_empty() || self.path.starts_with('[') { "" } else { "." };
        Self { path: format!("{field}{dot}{}", self.path), ..self }
    }

    /// The last name in its path.
    pub fn field(&self) -> &str {
        self.path.trim_end_matches("[]").rsplit('.').next().unwrap_or_default()
    }

    /// A sentence about `whole`, or about the `part` of it that differs.
    pub fn of(&self, whole: &str, part: &str) -> String {
        let subject = if self.path.is_empty() { format!("{whole}:") } else { format!("{part} `{}`", self.path) };
        match &self.renamed_to {
            Some(name) => format!("{subject} {}, probably renamed to `{name}`", self.text),
            None => format!("{subject} {}", self.text),
        }
    }
}

impl Kind {
    /// A value that a caller could send is now refused.
    pub fn breaks_input(self) -> bool {
        use Kind::{FieldRemoved, FieldRequired, Tightened, TypeChanged, TypeRemoved, ValueRemoved, VariantRemoved};
        matches!(
            self,
            FieldRemoved | FieldRequired | TypeChanged | TypeRemoved | ValueRemoved | VariantRemoved | Tightened
        )
    }

    /// What a caller could read may now be missing, or of another type. Callers are expected to bear new values.
    pub fn breaks_output(self) -> bool {
        use Kind::{FieldOptional, FieldRemoved, FieldUndeclared, TypeAdded, TypeChanged};
        matches!(self, FieldRemoved | FieldUndeclared | FieldOptional | TypeChanged | TypeAdded)
    }

    pub fn code(self) -> &'static str {
        match self {
            Self::FieldRemoved | Self::FieldUndeclared => "field-removed",
            Self::FieldAdded => "field-added",
            Self::FieldRequired => "field-required",
            Self::FieldOptional => "field-optional",
            Self::TypeChanged => "type-changed",
            Self::TypeRemoved => "type-removed",
            Self::TypeAdded => "type-added",
            Self::ValueRemoved => "value-removed",
            Self::ValueAdded => "value-added",
            Self::VariantRemoved => "variant-removed",
            Self::VariantAdded => "variant-added",
            Self::Tightened => "constraint-tightened",
            Self::Loosened => "constraint-loosened",
        }
    }
}

/// The first few, in backticks.
pub fn listed<T: AsRef<str>>(items: impl IntoIterator<Item = T>) -> String {
    const SHOWN: usize = 5;
    let mut items = items.into_iter();
    let shown: Vec<_> = items.by_ref().take(SHOWN).map(|item| format!("`{}`", item.as_ref())).collect();
    match items.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}
