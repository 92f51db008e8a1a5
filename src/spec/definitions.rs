//! Gives each schema that a `$ref` reaches one name, and works out which of them a fault reaches.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::discriminator::Family;
use super::documents::{Documents, Node};
use super::identify::Version;
use super::limits::{Spent, weight};
use super::{Schemas, lenient, schema};

pub struct Definitions<'a> {
    pub documents: Documents<'a>,
    pub version: Version,
    /// The spec's `components.schemas` or `definitions`.
    pub components: Option<Node<'a>>,
    /// Made for the first discriminator.
    pub family: Option<Family<'a>>,
    /// What the schemas upgraded since this was last taken lead to.
    pub reach: Reach,
    definitions: Vec<Definition<'a>>,
    by_identity: HashMap<*const Value, usize>,
    component_names: HashMap<*const Value, &'a str>,
    names: HashSet<String>,
}

#[derive(Default)]
pub struct Reach {
    definitions: Vec<usize>,
    fault: Option<String>,
}

struct Definition<'a> {
    name: String,
    node: Node<'a>,
    schema: Value,
    fault: Option<String>,
}

impl<'a> Definitions<'a> {
    pub fn new(mut documents: Documents<'a>, root: Node<'a>, version: Version) -> Self {
        let mut child = |node, key| documents.child(node, key).ok().flatten();
        let components = child(root, "components").and_then(|components| child(components, "schemas"));
        let components = components.or_else(|| child(root, "definitions"));
        let named = components.into_iter().flat_map(|components| lenient::entries(components.value));
        let component_names = named.map(|(name, value)| (std::ptr::from_ref(value), name)).collect();
        let (reach, definitions, by_identity, names) = Default::default();
        Self { documents, version, components, family: None, reach, definitions, by_identity, component_names, names }
    }

    /// The `#/$defs/NAME` that stands for `target`. Its schema is upgraded later, so recursion needs no stack.
    pub fn refer(&mut self, target: Node<'a>, reference: &str) -> String {
        let next = self.definitions.len();
        let index = *self.by_identity.entry(target.identity()).or_insert(next);
        if index == next {
            let name = self.new_name(target, reference);
            self.definitions.push(Definition { name, node: target, schema: Value::Null, fault: None });
        }
        self.reach.definitions.push(index);
        format!("#/$defs/{}", self.definitions[index].name)
    }

    /// Notes a fault, and gives the schema that stands in for the broken one: it says nothing.
    pub fn broken(&mut self, reason: String) -> Value {
        self.reach.fault.get_or_insert(reason);
        lenient::object([])
    }

    /// Upgrades every schema referred to so far, and passes each fault on to all that lead to it.
    pub fn complete(&mut self) -> Result<(), Spent> {
        let mut users: HashMap<usize, Vec<usize>> = HashMap::new();
        let mut faulty = Vec::new();
        let mut index = 0;
        while let Some(node) = self.definitions.get(index).map(|definition| definition.node) {
            let schema = schema::upgrade(self, node);
            self.documents.budget.spend(weight(&schema))?;
            let reach = std::mem::take(&mut self.reach);
            for used in reach.definitions {
                users.entry(used).or_default().push(index);
            }
            let definition = &mut self.definitions[index];
            definition.schema = schema;
            definition.fault = reach.fault.map(|fault| format!("in the schema `{}`, {fault}", definition.name));
            faulty.extend(definition.fault.is_some().then_some(index));
            index += 1;
        }
        while let Some(used) = faulty.pop() {
            for user in users.remove(&used).unwrap_or_default() {
                if self.definitions[user].fault.is_none() {
                    self.definitions[user].fault = self.definitions[used].fault.clone();
                    faulty.push(user);
                }
            }
        }
        Ok(())
    }

    /// Meaningful after [`Self::complete`].
    pub fn fault(&self, reach: Reach) -> Option<String> {
        reach.fault.or_else(|| reach.definitions.iter().find_map(|&index| self.definitions[index].fault.clone()))
    }

    pub fn into_schemas(self) -> Schemas {
        self.definitions.into_iter().map(|definition| (definition.name, definition.schema)).collect()
    }

    /// The name that the spec gives a schema: its key among the components, else the end of the reference to it.
    pub fn own_name<'r>(&self, target: Node<'a>, reference: &'r str) -> &'r str
    where
        'a: 'r,
    {
        if let Some(name) = self.component_names.get(&target.identity()) {
            return name;
        }
        let (file, pointer) = reference.split_once('#').unwrap_or((reference, ""));
        let last = |path: &'r str| path.rsplit('/').next().unwrap_or(path);
        let file = last(file);
        if last(pointer).is_empty() { file.rsplit_once('.').map_or(file, |(stem, _)| stem) } else { last(pointer) }
    }

    fn new_name(&mut self, target: Node<'a>, reference: &str) -> String {
        let portable = |character: char| character.is_ascii_alphanumeric() || "_.-".contains(character);
        let mut name = self.own_name(target, reference).replace(|character| !portable(character), "_");
        let owner = self.components.and_then(|components| components.value.get(&name));
        let reserved = owner.is_some_and(|owner| !std::ptr::eq(owner, target.value));
        if name.is_empty() || reserved || self.names.contains(&name) {
            name = format!("{name}_{}", self.definitions.len());
        }
        while !self.names.insert(name.clone()) {
            name.push('_');
        }
        name
    }
}
