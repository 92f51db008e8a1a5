//! The keys outside `[tools]`.

use super::provided::{PROMPT, RESOURCE};
use super::tool::{PAGINATE, TOOL};
use super::{ACCESS, ERRORS, Key, Kind, Section, TEXTS, key};

pub static FILE: Section = Section {
    name: "file",
    place: "an intents file",
    about: "The top level. `include`, `vars` and `defs` go above the first `[table]` header.",
    groups: &[&[
        key("include", TEXTS, "Packs to build on, in order. This file's values win over theirs."),
        key("vars", Kind::Map(&Kind::Any), "Constants, which expressions read as `$vars.NAME`."),
        key("defs", Kind::Jq, "jq function definitions that any expression may call."),
        key("server", Kind::Table(&SERVER), "The server's identity."),
        key("api", Kind::Table(&API), "Settings of the API whose spec is on the command line."),
        key("apis", Kind::Map(&Kind::Table(&FURTHER_API)), "More APIs, by name."),
        key(
            "tools",
            Kind::Map(&Kind::Either(&[Kind::Table(&TOOL), Kind::Exactly(false)])),
            "Tools by name. `false` drops a pack's tool.",
        ),
        key("expose", Kind::List(&Kind::Table(&EXPOSE)), "Operations that become tools as they are."),
        key(
            "resources",
            Kind::Map(&Kind::Either(&[Kind::Table(&RESOURCE), Kind::Exactly(false)])),
            "Resources by name. `false` drops a pack's.",
        ),
        key(
            "prompts",
            Kind::Map(&Kind::Either(&[Kind::Table(&PROMPT), Kind::Exactly(false)])),
            "Prompts by name. `false` drops a pack's.",
        ),
    ]],
};

static SERVER: Section = Section {
    name: "server",
    place: "[server]",
    about: "How the server presents itself.",
    groups: &[&[
        key("name", Kind::Text, "Required. Names the crate, its binary and its environment variables."),
        key("version", Kind::Text, "A semantic version. Default: `0.1.0`."),
        key("instructions", Kind::Text, "What the host tells the model about the server as a whole."),
    ]],
};

static API: Section =
    Section { name: "api", place: "[api]", about: "Settings shared by all requests to one API.", groups: &[API_KEYS] };

static FURTHER_API: Section = Section {
    name: "apis",
    place: "[apis.NAME]",
    about: "Another API. A step reaches it with `call = \"NAME:operation\"`.",
    groups: &[&[key("spec", Kind::Text, "Required. The path or URL of its OpenAPI document.")], API_KEYS],
};

static API_KEYS: &[Key] = &[
    key("overlays", TEXTS, "OpenAPI Overlay files, applied to the spec in order."),
    key("base_url", Kind::Text, "Takes the place of every server URL in the spec, base path included."),
    key("headers", Kind::Map(&Kind::Template), "Sent with each request. Credentials belong in `auth`."),
    key("timeout", Kind::Duration, "How long one request may take."),
    key("rate", Kind::Rate, "The most requests that the server sends to this API."),
    key(
        "paginate",
        Kind::Either(&[Kind::Table(&PAGINATE), Kind::Exactly(false)]),
        "Used by each step that reads a paged operation, has no `paginate` and leaves its paging argument unbound. \
         `false` drops a pack's.",
    ),
    key("fail_when", Kind::Jq, "True of a reply that reports a failure although its status says success."),
    key("idempotency_header", Kind::Text, "A header under which the API applies a repeated write only once."),
    key("redact", Kind::List(&Kind::Jq), "jq paths whose values are masked in each reply."),
    key("errors", ERRORS, "Prose by `404`, `4XX` or `default`, for steps and tools that have none of their own."),
    key("auth", Kind::Map(&Kind::Table(&AUTH)), "Security schemes by name."),
];

static AUTH: Section = Section {
    name: "auth",
    place: "[api.auth.NAME]",
    about: "Changes the spec's security scheme of this name, or adds one that all of the API's operations use. \
            The credential itself comes from the environment.",
    groups: &[&[
        key(
            "type",
            Kind::Word(&["bearer", "basic", "header", "query", "cookie", "oauth2"]),
            "How the credential is presented. Required for a new scheme.",
        ),
        key("name", Kind::Text, "The header, query parameter or cookie that carries it."),
        key("prefix", Kind::Text, "For `header`: text that goes before the credential, with its space."),
        key("token_url", Kind::Text, "For `oauth2`: where access tokens come from."),
        key("scopes", TEXTS, "For `oauth2`: the scopes to ask for."),
        key(
            "grant",
            Kind::Word(&["client_credentials", "refresh_token", "token_exchange"]),
            "For `oauth2`: how to get a token. `token_exchange` trades each caller's own for one that the API takes.",
        ),
        key(
            "from_header",
            Kind::Text,
            "Over HTTP, the header in which each caller's client sends a credential of their own. Never `Authorization`.",
        ),
    ]],
};

static EXPOSE: Section = Section {
    name: "expose",
    place: "[[expose]]",
    about: "Makes a tool of each operation that any of `tags`, `operations` and `paths` matches, or of all when none is \
            given. In a pattern, `*` is any text and `?` any character.",
    groups: &[&[
        key("api", Kind::Text, "A name under `[apis]`. Default: the main API."),
        key("tags", TEXTS, "Patterns for an operation's tags."),
        key(
            "operations",
            TEXTS,
            "Patterns for what `call` takes: an `operationId`, `GET /path`, or `API:` and either.",
        ),
        key("paths", TEXTS, "Patterns for an operation's path, as the spec writes it."),
        key("exclude", TEXTS, "Patterns of any of those three kinds, for operations to leave out."),
        key("access", ACCESS, "`read`, the default, takes GET, HEAD and QUERY. `write` takes every method."),
        key("catalog", Kind::Bool, "Lists four tools that search, describe and call these, in place of a tool each."),
    ]],
};
