use std::sync::Arc;
use std::time::Duration;

use super::{Access, Errors, Jq, Json, Operation, Template};

#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    pub name: String,
    /// When false, the step is skipped and its value is `null`.
    pub when: Option<Jq>,
    pub action: Action,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Call(Box<Call>),
    Value(Jq),
    Require { condition: Jq, otherwise: Option<Template> },
    Confirm(Template),
}

/// A step that sends requests.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Call {
    pub operation: Arc<Operation>,
    pub access: Access,
    /// Values by the operation's argument names.
    pub with: Vec<(String, Binding)>,
    /// Also passes each of the tool's arguments that the operation has by that name and `with` leaves unbound.
    pub forward: bool,
    pub for_each: Option<Jq>,
    pub pages: Option<Pages>,
    pub until: Option<Until>,
    pub result: Option<Jq>,
    pub expect: Option<Jq>,
    pub optional: Optional,
    /// Reaching a limit adds a note, where it would fail the call.
    pub partial: bool,
    pub errors: Errors,
    pub timeout: Option<Duration>,
    /// Fields of a reply's body that the tool reads and the spec requires.
    pub required_fields: Vec<FieldPath>,
}

/// A value in `with`.
#[derive(Clone, Debug, PartialEq)]
pub enum Binding {
    /// Holds no expression at any depth.
    Literal(Json),
    Template(Template),
    List(Vec<Binding>),
    Table(Vec<(String, Binding)>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Pages {
    pub paging: Paging,
    /// The list in a reply; `None` when the reply is the list.
    pub items: Option<Jq>,
    pub more: Option<Jq>,
    pub max_items: Option<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Paging {
    Page {
        argument: String,
        first: i64,
    },
    Offset {
        argument: String,
        first: i64,
    },
    Cursor {
        argument: String,
        next: Jq,
    },
    /// The RFC 8288 `Link` header.
    LinkHeader,
    /// An expression that gives the next URL.
    Link(Jq),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Until {
    pub condition: Jq,
    pub every: Option<Duration>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Optional {
    #[default]
    No,
    /// Any failure gives `null` and a note.
    Always,
    /// These statuses give `null` and no note.
    Statuses(Vec<u16>),
}

/// A place in a reply, from its root. The last segment is a field.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct FieldPath(pub Vec<Segment>);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Segment {
    Field(String),
    /// Every element of a list or value of a map.
    Each,
}
