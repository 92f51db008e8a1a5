//! The keys of resources and prompts, which run steps as a read tool does.

use super::argument::ARGUMENT;
use super::tool::{CALL, STEP};
use super::{ERRORS, Key, Kind, MAX_COUNT, Section, TEXTS, key};

pub static RESOURCE: Section = Section {
    name: "resource",
    place: "[resources.NAME]",
    about: "Something that a client reads by URI. It has a read tool's `call` or `steps`, or only `text`.",
    groups: &[
        &[
            key(
                "uri",
                Kind::Text,
                "Required. A URI template, whose `{name}`, `{+path}` and `{?a,b}` are the arguments.",
            ),
            key("media_type", Kind::Text, "Default: that of a binary reply, `text/plain` or `application/json`."),
            key("text", Kind::Template, "The contents, with the result as `.`. Default: the result itself."),
            key("empty", Kind::Template, "The contents when the result is `[]`, `{}` or `null`."),
            key("untrusted", Kind::Bool, "Marks the contents as other people's text, which the model must not obey."),
            key("list", Kind::Table(&LIST), "Finds the resources of this template, for `resources/list`."),
        ],
        OFFER,
        READ,
        CALL,
    ],
};

static LIST: Section = Section {
    name: "list",
    place: "a resource's `list`",
    about: "Gives a list of objects. Each has the template's variables, and may have `name`, `title` and `description`.",
    groups: &[READ, CALL],
};

pub static PROMPT: Section = Section {
    name: "prompt",
    place: "[prompts.NAME]",
    about: "A message that a user picks in their client. It may have a read tool's `call` or `steps`.",
    groups: &[
        &[
            key("text", Kind::Template, "Required. The message, with the result of its steps as `.`."),
            key("embed", Kind::List(&Kind::Template), "URIs of this server's resources, to send before the message."),
        ],
        OFFER,
        READ,
        CALL,
    ],
};

static OFFER: &[Key] = &[
    key("description", Kind::Text, "What it holds or is for."),
    key("title", Kind::Text, "A name for people."),
    key(
        "args",
        Kind::Map(&Kind::Either(&[Kind::Table(&ARGUMENT), Kind::Exactly(false)])),
        "Arguments by name. They arrive as strings, which are read as JSON where the schema wants another type.",
    ),
    key("scopes", TEXTS, "OAuth scopes that a caller's token must have."),
    key("max_tokens", Kind::Integer(1, MAX_COUNT), "Longer text is cut, with a note. Default: 8,000."),
];

static READ: &[Key] = &[
    key("steps", Kind::Map(&Kind::Either(&[Kind::Table(&STEP), Kind::Exactly(false)])), "Steps by name, in order."),
    key("result", Kind::Jq, "As in a tool. Default: the value of the last step that has one."),
    key("access", Kind::Word(&["read"]), "Beside `call`: says that a method such as POST changes nothing here."),
    key("errors", ERRORS, "Prose for a failed reply, by `404`, `4XX` or `default`."),
    key("rate", Kind::Rate, "The most requests for it."),
    key("timeout", Kind::Duration, "How long one request for it may take."),
];
