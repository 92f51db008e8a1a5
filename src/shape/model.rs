//! What is known of a value before it exists.

use std::collections::BTreeSet;
use std::rc::Rc;

use serde_json::Value;

use super::kinds::{ANY, ARRAY, BOOLEAN, Kinds, NONE, NULL, NUMBER, OBJECT, STRING};
use super::object::{Layer, Object};

/// Past these limits a shape becomes unknown.
pub const MAX_VARIANTS: usize = 128;
const MAX_DEPTH: usize = 16;

/// The values that an expression may give. With no kinds, it gives none.
#[derive(Clone)]
pub struct Shape<'a> {
    pub kinds: Kinds,
    /// It may also be something of which nothing is known.
    pub is_unknown: bool,
    /// `kinds` hold even when a reply strays from its spec. If not, nothing inside it is sure either.
    pub is_sure: bool,
    /// It passed a test, so some of its variants may be ruled out.
    pub is_narrowed: bool,
    /// It may be an integer past 2^53, which an answer carries as a string.
    pub may_be_huge: bool,
    /// The strings that it may be, where they can be listed.
    pub strings: Option<Rc<BTreeSet<&'a str>>>,
    items: Option<Rc<Shape<'a>>>,
    pub objects: Vec<Object<'a>>,
    depth: usize,
}

impl<'a> Shape<'a> {
    pub fn never() -> Self {
        Self::scalar(NONE)
    }

    pub fn unknown() -> Self {
        Self { is_unknown: true, is_sure: false, ..Self::scalar(ANY) }
    }

    pub fn scalar(kinds: Kinds) -> Self {
        Self {
            kinds,
            is_unknown: false,
            is_sure: true,
            is_narrowed: false,
            may_be_huge: kinds.meets(NUMBER),
            strings: None,
            items: None,
            objects: Vec::new(),
            depth: 0,
        }
    }

    pub fn small_number() -> Self {
        Self { may_be_huge: false, ..Self::scalar(NUMBER) }
    }

    pub fn one_of(strings: impl IntoIterator<Item = &'a str>) -> Self {
        Self { strings: Some(Rc::new(strings.into_iter().collect())), ..Self::scalar(STRING) }
    }

    pub fn array(items: Self) -> Self {
        let items = items.shallow();
        Self { depth: items.depth + 1, items: Some(items.into()), ..Self::scalar(ARRAY) }
    }

    pub fn object(fields: impl IntoIterator<Item = (&'a str, Self)>) -> Self {
        let fields = fields.into_iter().map(|(name, shape)| (name, shape.shallow()));
        Self::layered(Object::of(Layer::Built(Rc::new(fields.collect()))))
    }

    /// An object whose keys are not known.
    pub fn map(values: Self) -> Self {
        Self::layered(Object::of(Layer::Map(values.shallow().into())))
    }

    pub fn layered(object: Object<'a>) -> Self {
        let depth = object.inner().map(|shape| shape.depth).max().unwrap_or(0) + 1;
        Self { depth, objects: vec![object], ..Self::scalar(OBJECT) }
    }

    pub fn of_value(value: &'a Value) -> Self {
        match value {
            Value::Array(items) => Self::array(Self::any_of(items.iter().map(Self::of_value))),
            Value::Object(fields) => {
                Self::object(fields.iter().map(|(name, value)| (name.as_str(), Self::of_value(value))))
            }
            scalar => Self::scalar(Kinds::of(scalar)),
        }
    }

    pub fn any_of(shapes: impl IntoIterator<Item = Self>) -> Self {
        shapes.into_iter().fold(Self::never(), Self::or)
    }

    pub fn or(mut self, other: Self) -> Self {
        self.strings = match (self.kinds.meets(STRING), other.kinds.meets(STRING)) {
            (true, true) => self.strings.zip(other.strings).map(|(left, right)| Rc::new(&*left | &*right)),
            (true, false) => self.strings,
            (false, _) => other.strings,
        };
        self.items = match (self.items, other.items) {
            (Some(left), Some(right)) => Some(Rc::unwrap_or_clone(left).or(Rc::unwrap_or_clone(right)).into()),
            (left, right) => left.or(right),
        };
        for object in other.objects {
            if !self.objects.iter().any(|known| known.is_same(&object)) {
                self.objects.push(object);
            }
        }
        self.kinds = self.kinds | other.kinds;
        self.is_unknown |= other.is_unknown;
        self.is_sure &= other.is_sure;
        self.is_narrowed |= other.is_narrowed;
        self.may_be_huge |= other.may_be_huge;
        self.depth = self.depth.max(other.depth);
        if self.objects.len() > MAX_VARIANTS { Self::unknown() } else { self }
    }

    pub fn or_null(self) -> Self {
        self.or(Self::scalar(NULL))
    }

    /// Those of its values that are of these kinds.
    pub fn only(mut self, kinds: Kinds) -> Self {
        self.kinds = self.kinds & kinds;
        self.items = self.items.filter(|_| kinds.meets(ARRAY));
        self.objects.retain(|_| kinds.meets(OBJECT));
        self
    }

    pub fn unsure(self) -> Self {
        Self { is_sure: false, ..self }
    }

    pub fn any_string(self) -> Self {
        Self { strings: None, ..self }
    }

    pub fn narrowed(self) -> Self {
        Self { is_narrowed: true, ..self }
    }

    /// Passes on to `part` the doubts about the value that holds it.
    pub fn holding(&self, mut part: Self) -> Self {
        part.is_sure &= self.is_sure;
        part.is_narrowed |= self.is_narrowed;
        if self.is_unknown { part.or(Self::unknown()) } else { part }
    }

    /// The items of its lists.
    pub fn items(&self) -> Self {
        self.holding(self.items.as_deref().cloned().unwrap_or_else(Self::never))
    }

    /// What `.[]` gives.
    pub fn values(&self) -> Self {
        self.holding(Self::any_of(self.objects.iter().map(Object::values))).or(self.items())
    }

    /// What `.[name]` gives, or unknown if no variant has that field, so that one mistake is reported once.
    pub fn field(&self, name: &str) -> Self {
        let field = self.field_or_null(name);
        if field.kinds - NULL == NONE && self.kinds - NULL != NONE { Self::unknown() } else { field }
    }

    pub fn field_or_null(&self, name: &str) -> Self {
        let found: Vec<_> = self.objects.iter().map(|object| object.find(name)).collect();
        let is_nullable = self.kinds.meets(NULL) || found.iter().any(|found| !found.is_certain);
        let field = self.holding(Self::any_of(found.into_iter().map(|found| found.shape)));
        if is_nullable { field.or_null() } else { field }
    }

    /// Whether it has values other than null, and none of them is of these kinds.
    pub fn is_never(&self, kinds: Kinds) -> bool {
        self.kinds - NULL != NONE && !(self.kinds - NULL).meets(kinds)
    }

    /// Whether both are among listed strings, and have none in common.
    pub fn shares_no_string_with(&self, other: &Self) -> bool {
        let only_strings = (self.kinds & other.kinds) - NULL == STRING && !self.is_unknown && !other.is_unknown;
        only_strings
            && self.strings.as_ref().zip(other.strings.as_ref()).is_some_and(|(left, right)| left.is_disjoint(right))
    }

    pub fn boolean() -> Self {
        Self::scalar(BOOLEAN)
    }

    fn shallow(self) -> Self {
        if self.depth < MAX_DEPTH { self } else { Self::unknown() }
    }
}
