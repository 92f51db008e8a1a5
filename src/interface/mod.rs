//! Takes the bound tools and gives the types that each Rust handler works with, as plain data. It knows nothing of Rust.

mod parts;
mod reader;

use mcpgen_runtime::plan::{Call, Jq, Tool};
use mcpgen_runtime::upstream::media::{self, Kind};

use self::parts::Parts;
use self::reader::Reader;
use crate::bind::{self, Bound, BoundTool, Target};
use crate::shape::Definitions;

#[derive(Clone, Debug)]
pub struct Interface {
    pub tool: String,
    pub arguments: Vec<Field>,
    pub calls: Vec<Signature>,
    /// What [`Type::Named`] counts in.
    pub types: Vec<Definition>,
}

/// An entry of `uses`.
#[derive(Clone, Debug)]
pub struct Signature {
    pub step: String,
    /// `GET /path`.
    pub route: String,
    pub summary: Option<String>,
    pub arguments: Vec<Field>,
    pub reply: Type,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    Any,
    Boolean,
    Integer,
    Unsigned,
    Number,
    Text,
    List(Box<Type>),
    Map(Box<Type>),
    Nullable(Box<Type>),
    Named(usize),
    /// A named type within itself.
    Recursive(usize),
}

#[derive(Clone, Debug)]
pub struct Definition {
    /// The schema's name, or words for its place. It need not be unique.
    pub name: String,
    pub role: Role,
    pub form: Form,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    Argument,
    Reply,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Form {
    Record(Vec<Field>),
    Choice(Vec<String>),
}

#[derive(Clone, Debug)]
pub struct Field {
    pub name: String,
    pub description: Option<String>,
    pub is_required: bool,
    pub of: Type,
}

/// Wording does not make another type.
impl PartialEq for Field {
    fn eq(&self, other: &Self) -> bool {
        (&self.name, self.is_required, &self.of) == (&other.name, other.is_required, &other.of)
    }
}

pub fn all(bound: &Bound) -> Vec<Interface> {
    let definitions = Definitions::Plan(bound.plan.definitions.value());
    let tools = bound.tools.iter().zip(&bound.plan.tools).filter(|(_, tool)| tool.handler.is_some());
    tools.map(|(source, tool)| interface(source, tool, definitions)).collect()
}

fn interface(source: &BoundTool, tool: &Tool, definitions: Definitions) -> Interface {
    let mut reader = Reader::default();
    let steps = source.steps.iter().zip(&tool.steps);
    let uses =
        Vec::from_iter(steps.filter_map(|(source, step)| Some((source.target.as_ref()?, step.as_call()?, step))));
    // Replies come first, so that theirs are the plain names.
    let replies = Vec::from_iter(uses.iter().map(|(target, call, _)| reply(target, call, &mut reader)));

    let mut arguments = reader.fields(&Parts::of(tool.input.value(), definitions), "", Role::Argument);
    for field in &mut arguments {
        let has_default = tool.arguments.iter().any(|it| it.name == field.name && it.default.is_some());
        field.is_required |= has_default;
    }
    let calls = uses.into_iter().zip(replies).map(|((target, call, step), reply)| {
        let input = Parts::of(call.operation.input.value(), definitions);
        let mut arguments = reader.fields(&input, &call.operation.id, Role::Argument);
        arguments.retain(|field| bind::unbound(call).any(|name| name == field.name));
        let route = target.operation.route();
        Signature { step: step.name.clone(), route, summary: target.operation.summary.clone(), arguments, reply }
    });
    Interface { tool: tool.name.clone(), arguments, calls: calls.collect(), types: reader.types }
}

fn reply(target: &Target, call: &Call, reader: &mut Reader) -> Type {
    let definitions = Definitions::Spec(&target.api.schemas);
    let contents = || target.operation.successes().flat_map(|reply| &reply.content);
    let schemas = contents().filter(|media| media.may_be_json()).map(|media| &media.schema);
    let (body, name) = (Parts::either(schemas.collect(), definitions), format!("{} reply", call.operation.id));
    if let Some(pages) = &call.pages {
        let path = pages.items.as_ref().map_or(".", |Jq(path)| path.trim());
        // An expression that is more than a path names no field, and so gives items of any type.
        let list = path.split('.').filter(|name| !name.is_empty()).fold(body, |parts, name| parts.field(name));
        return Type::List(reader.of(&list.items(), &name, Role::Reply).into());
    }
    let is_text = |media_type: &str| media::kind(media_type) == Kind::Text;
    match reader.of(&body, &name, Role::Reply) {
        _ if contents().next().is_some() && contents().all(|media| is_text(&media.media_type)) => Type::Text,
        of if target.operation.successes().any(|reply| reply.content.is_empty()) => of.or_null(),
        of => of,
    }
}

impl Type {
    fn or_null(self) -> Self {
        if matches!(self, Self::Any | Self::Nullable(_)) { self } else { Self::Nullable(self.into()) }
    }
}
