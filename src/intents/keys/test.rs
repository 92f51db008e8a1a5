//! The keys of a tool's tests.

use super::{Kind, Section, key};

pub static TEST: Section = Section {
    name: "test",
    place: "[[tools.NAME.tests]]",
    about: "One call, with recorded replies in place of the API. It has `error`, or one or both of `result` and `text`.",
    groups: &[&[
        key("name", Kind::Text, "What it shows. Default: its number."),
        key("args", Kind::Map(&Kind::Any), "The call's arguments."),
        key("caller", Kind::Map(&Kind::Any), "The claims behind `$caller`. The tool's scopes are always granted."),
        key("replies", Kind::Text, "A fixture file, from `mcpgen call --record`. Without one, no request may be made."),
        key("result", Kind::Any, "The whole result. Leave out the fields that are null."),
        key("text", Kind::Text, "Part of the answer's text."),
        key("error", Kind::Text, "Part of the prose with which the call fails."),
    ]],
};
