//! One variant of an object: layers of fields, the last on top, as `a + b` stacks them.

use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};

use super::declared::Declared;
use super::model::Shape;

const MAX_LAYERS: usize = 32;

#[derive(Clone)]
pub struct Object<'a>(Rc<[Layer<'a>]>);

#[derive(Clone)]
pub enum Layer<'a> {
    /// Fields that an expression wrote out.
    Built(Rc<IndexMap<&'a str, Shape<'a>>>),
    Declared(Rc<Declared<'a>>),
    /// Any keys, with such values.
    Map(Rc<Shape<'a>>),
    /// Hides a field of the layers beneath.
    Without(&'a str),
}

/// What an object says of one name.
pub struct Found<'a> {
    pub shape: Shape<'a>,
    pub is_named: bool,
    /// The object may have fields that it does not name.
    pub is_open: bool,
    /// The field is always there.
    pub is_certain: bool,
    /// The schemas that were consulted.
    pub schemas: Vec<Rc<Declared<'a>>>,
}

impl Found<'_> {
    pub fn lacks(&self) -> bool {
        !self.is_named && !self.is_open
    }
}

impl<'a> Object<'a> {
    pub fn of(layer: Layer<'a>) -> Self {
        Self([layer].into())
    }

    pub fn under(&self, top: &Self) -> Self {
        match self.0.len() + top.0.len() {
            ..=MAX_LAYERS => Self(self.0.iter().chain(top.0.iter()).cloned().collect()),
            _ => Self::of(Layer::Map(Shape::unknown().into())),
        }
    }

    pub fn find(&self, name: &str) -> Found<'a> {
        let mut found =
            Found { shape: Shape::never(), is_named: false, is_open: false, is_certain: false, schemas: Vec::new() };
        for layer in self.0.iter().rev() {
            let (named, other) = match layer {
                Layer::Without(hidden) if *hidden == name => break,
                Layer::Without(_) => continue,
                Layer::Built(fields) => {
                    found.is_certain = fields.contains_key(name);
                    (fields.get(name).cloned(), None)
                }
                Layer::Map(values) => (None, Some(Shape::clone(values))),
                Layer::Declared(declared) => {
                    found.is_certain = declared.requires(name);
                    found.schemas.push(declared.clone());
                    // A reply may have any field, whatever its spec says, and then hides those beneath.
                    found.shape.is_sure = false;
                    declared.field(name).map_or_else(|| (None, declared.others()), |field| (Some(field), None))
                }
            };
            found.is_named |= named.is_some();
            found.is_open |= other.is_some();
            found.shape = named.into_iter().chain(other).fold(found.shape, Shape::or);
            if found.is_certain {
                break;
            }
        }
        found
    }

    pub fn names(&self) -> IndexSet<&'a str> {
        let mut names = IndexSet::new();
        for layer in self.0.iter() {
            match layer {
                Layer::Built(fields) => names.extend(fields.keys()),
                Layer::Declared(declared) => names.extend(declared.names()),
                Layer::Without(hidden) => drop(names.shift_remove(hidden)),
                Layer::Map(_) => {}
            }
        }
        names
    }

    pub fn values(&self) -> Shape<'a> {
        let others = self.0.iter().filter_map(|layer| match layer {
            Layer::Map(values) => Some(Shape::clone(values)),
            Layer::Declared(declared) => Some(declared.others().unwrap_or_else(|| Shape::never().unsure())),
            _ => None,
        });
        Shape::any_of(self.names().into_iter().map(|name| self.find(name).shape).chain(others))
    }

    /// Its schema, if it is just as a schema describes it.
    pub fn declared(&self) -> Option<&Declared<'a>> {
        match &*self.0 {
            [Layer::Declared(declared)] => Some(declared),
            _ => None,
        }
    }

    /// Whether an expression wrote out all of its fields.
    pub fn is_built(&self) -> bool {
        self.0.iter().all(|layer| matches!(layer, Layer::Built(_) | Layer::Without(_)))
    }

    /// The shapes that it holds already, as opposed to those that its schemas describe.
    pub fn inner(&self) -> impl Iterator<Item = &Shape<'a>> {
        self.0.iter().flat_map(|layer| match layer {
            Layer::Built(fields) => fields.values().collect(),
            Layer::Map(values) => vec![&**values],
            _ => Vec::new(),
        })
    }

    pub fn is_same(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
            || self.declared().zip(other.declared()).is_some_and(|(left, right)| left.is_same(right))
    }
}
