//! The keys of tools and steps.

use super::argument::ARGUMENT;
use super::test::TEST;
use super::{ACCESS, ERRORS, Key, Kind, MAX_COUNT, Section, TEXTS, key};

pub const PAGING_KINDS: [&str; 4] = ["page", "offset", "cursor", "link"];

pub static TOOL: Section = Section {
    name: "tool",
    place: "[tools.NAME]",
    about: "One task. The long form has `steps`. The short form has `call`, and the other keys of that one step \
            directly on the tool.",
    groups: &[
        &[
            key("description", Kind::Text, "What the tool does and when to choose it, for the model."),
            key("title", Kind::Text, "A name for people."),
            key(
                "args",
                Kind::Map(&Kind::Either(&[Kind::Table(&ARGUMENT), Kind::Exactly(false)])),
                "Arguments by name; `false` drops a pack's. The short form passes each to the operation's argument of \
                 that name, and without `args` offers all that `with` does not set.",
            ),
            key(
                "steps",
                Kind::Map(&Kind::Either(&[Kind::Table(&STEP), Kind::Exactly(false)])),
                "Steps by name, in order; `false` drops a pack's.",
            ),
            key(
                "handler",
                Kind::Word(&["rust"]),
                "The tool's body is `src/handlers/NAME.rs` in its crate, in place of `steps` and `result`. An argument \
                 with no `type` takes the schemas of its namesakes in `uses`.",
            ),
            key(
                "uses",
                Kind::List(&Kind::Either(&[Kind::Text, Kind::Table(&USE)])),
                "The operations that the handler may call, each written as in `call` or as a table.",
            ),
            key("access", ACCESS, "Needed once a step uses a method other than GET, HEAD or QUERY."),
            key("destructive", Kind::Bool, "The user is asked before the first write. Always so with a DELETE."),
            key(
                "confirm",
                Kind::Either(&[Kind::Template, Kind::Exactly(false)]),
                "The question to ask before the first write, or `false` not to ask.",
            ),
            key(
                "result",
                Kind::Jq,
                "The answer. Default: the value of the last step that has one. In the short form, `.` is the reply.",
            ),
            key("text", Kind::Template, "The answer as prose, with the result as `.`. Default: a compact rendering."),
            key("empty", Kind::Template, "Said when the result is `[]`, `{}` or `null`."),
            key("errors", ERRORS, "Prose for a failed reply, by `404`, `4XX` or `default`."),
            key("untrusted", Kind::Bool, "Marks the answer as other people's text, which the model must not obey."),
            key("scopes", TEXTS, "OAuth scopes that a caller's token must have."),
            key("rate", Kind::Rate, "The most calls of this tool."),
            key("timeout", Kind::Duration, "How long a whole call may take."),
            key("max_tokens", Kind::Integer(1, MAX_COUNT), "A longer answer is cut, with a note. Default: 8,000."),
            key(
                "tests",
                Kind::List(&Kind::Table(&TEST)),
                "Calls with recorded replies, for `mcpgen test`. They replace a pack's.",
            ),
        ],
        CALL,
    ],
};

pub static STEP: Section = Section {
    name: "step",
    place: "[tools.NAME.steps.NAME]",
    about: "Has one of `call`, `value`, `require` and `confirm`. Steps below it read its value as `$NAME`. A write, a \
            `require` or a `confirm` holds back all steps below it; other steps run as soon as their inputs are ready.",
    groups: &[
        CALL,
        &[
            key("result", Kind::Jq, "The step's value, from the reply as `.`, or from all items after `paginate`."),
            key("access", ACCESS, "Corrects what the method implies, as for a search by POST."),
            key("errors", ERRORS, "Prose for a failed reply, by `404`, `4XX` or `default`. Wins over the tool's."),
            key("timeout", Kind::Duration, "How long this step may take."),
            key("value", Kind::Jq, "Computes a value, with no request."),
            key("require", Kind::Jq, "A condition without which the call stops."),
            key("otherwise", Kind::Template, "Said when `require` is false."),
            key("confirm", Kind::Template, "A question that the user must say yes to."),
            key("before", Kind::Text, "For a step added to a pack's tool: the step that it goes above."),
        ],
    ],
};

static USE: Section = Section {
    name: "use",
    place: "a table in `uses`",
    about: "An operation that a handler may call, with settings.",
    groups: &[&[
        key("call", Kind::Text, "The operation, as in a step."),
        key("access", ACCESS, "Corrects what the method implies, as for a search by POST."),
        key(
            "paginate",
            Kind::Either(&[Kind::Table(&PAGINATE), Kind::Exactly(false)]),
            "Each call gives the items of every page. With `false` the handler turns the pages itself.",
        ),
        key("errors", ERRORS, "Prose for a failed reply, by `404`, `4XX` or `default`. Wins over the tool's."),
        key("timeout", Kind::Duration, "How long one call of it may take."),
    ]],
};

/// The keys of a step that the short form has too, with the same meaning.
pub static CALL: &[Key] = &[
    key(
        "call",
        Kind::Text,
        "The operation: its `operationId` or `GET /path`, after `NAME:` for an API under `[apis]`.",
    ),
    key(
        "with",
        Kind::Map(&Kind::Any),
        "The operation's arguments. Strings at any depth are templates. An optional argument that the caller left out \
         is not sent.",
    ),
    key("when", Kind::Jq, "If false, the step does not run and its value is `null`."),
    key("for_each", Kind::Jq, "A list. Sends a request for each `$item`; the value lists their results in order."),
    key(
        "paginate",
        Kind::Either(&[Kind::Table(&PAGINATE), Kind::Exactly(false)]),
        "Reads every page and joins the items. `false` reads only the first.",
    ),
    key("until", Kind::Jq, "Repeats a read until this is true of the reply."),
    key("every", Kind::Duration, "The pause between the reads of `until`."),
    key(
        "optional",
        Kind::Either(&[Kind::Bool, Kind::List(&Kind::Integer(300, 599))]),
        "For a read. With `true`, any failure gives `null` and a note. With statuses, those give `null` silently.",
    ),
    key("expect", Kind::Jq, "For a write: what its reply must show for the write to count as done."),
    key("partial", Kind::Bool, "At the limit of `paginate`, `for_each` or `until`, adds a note instead of failing."),
];

pub static PAGINATE: Section = Section {
    name: "paginate",
    place: "`paginate`",
    about: "Has one of `page`, `offset`, `cursor` and `link`. The first two stop at a page with no items, the others \
            when no next is given.",
    groups: &[&[
        key("page", Kind::Text, "The argument that takes a page's number."),
        key("offset", Kind::Text, "The argument that takes the count of items to skip."),
        key("cursor", Kind::Text, "The argument that takes the value of `next`."),
        key(
            "link",
            Kind::Either(&[Kind::Exactly(true), Kind::Jq]),
            "`true` follows the `Link` header; an expression gives the next page's URL.",
        ),
        key(
            "first",
            Kind::Integer(0, MAX_COUNT),
            "The first page or offset. `page` needs it unless the spec's `default` or `minimum` is 0 or 1.",
        ),
        key("next", Kind::Jq, "For `cursor`: the next cursor, from the reply."),
        key("items", Kind::Jq, "The list in a reply. Default: `.`."),
        key("more", Kind::Jq, "Paging stops when this is false of a reply."),
        key("max_items", Kind::Integer(1, MAX_COUNT), "More items than this fail the call. Default: 1,000."),
    ]],
};
