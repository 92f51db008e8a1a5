//! Copies a checked and merged tree into [`Intents`]. Reports nothing: `conform` has done that.

use std::sync::LazyLock;
use std::time::Duration;

use mcpgen_runtime::plan::{Access, Grant, Optional, Rate};

use super::document::{Entry, Node, Table, Value};
use super::packs::Merged;
use super::{Api, Argument, Auth, Confirm, Expose, Given, Intents, Keys, Paginate, Paging, Server, Step, Tool};
use super::{Role, Spanned, Test, Text, conform, keys, provided};

static EMPTY: LazyLock<Table> = LazyLock::new(Table::default);

pub fn intents(merged: &Merged) -> Intents {
    let file = &merged.table;
    let further = file.child("apis").named().map(|(name, entry)| api(Some(name), Some(&entry.node)));
    Intents {
        server: server(merged),
        vars: file.child("vars").0.iter().map(|(name, entry)| (name.clone(), entry.node.json())).collect(),
        defs: merged.defs.clone(),
        apis: std::iter::once(api(None, file.get("api"))).chain(further).collect(),
        tools: file.child("tools").named().map(|(name, entry)| tool(name, entry)).collect(),
        provided: provided::tools(file),
        exposes: file.get("expose").map_or(&[][..], Node::items).iter().map(expose).collect(),
        damaged: file.is_damaged(),
    }
}

fn server(merged: &Merged) -> Server {
    let (node, table) = (merged.table.get("server"), merged.table.child("server"));
    Server {
        span: node.map_or(&merged.start, |node| &node.span).clone(),
        name: table.text("name"),
        version: table.text("version"),
        instructions: table.text("instructions"),
        damaged: node.map_or_else(|| merged.table.is_damaged(), Node::is_damaged),
    }
}

fn api(name: Option<Text>, node: Option<&Node>) -> Api {
    let table = node.map_or(&*EMPTY, Node::entries);
    Api {
        name,
        spec: table.text("spec"),
        overlays: table.texts("overlays"),
        base_url: table.text("base_url"),
        headers: table.pairs("headers"),
        timeout: table.duration("timeout"),
        rate: table.rate(),
        paginate: table.get("paginate").and_then(paginate),
        fail_when: table.text("fail_when"),
        idempotency_header: table.text("idempotency_header"),
        redact: table.texts("redact"),
        errors: table.pairs("errors"),
        auth: table.child("auth").named().map(|(scheme, entry)| auth(scheme, &entry.node)).collect(),
        damaged: node.is_some_and(Node::is_damaged),
    }
}

fn auth(scheme: Text, node: &Node) -> Auth {
    let table = node.entries();
    Auth {
        scheme,
        keys: table.keys(),
        kind: table.text("type"),
        name: table.text("name"),
        prefix: table.text("prefix"),
        from_header: table.text("from_header"),
        token_url: table.text("token_url"),
        scopes: table.get("scopes").map(|_| table.texts("scopes").into_iter().map(|scope| scope.value).collect()),
        grant: table.text("grant").map(|grant| match grant.value.as_str() {
            "refresh_token" => Grant::RefreshToken,
            "token_exchange" => Grant::TokenExchange,
            _ => Grant::ClientCredentials,
        }),
        damaged: node.is_damaged(),
    }
}

fn expose(node: &Node) -> Expose {
    let table = node.entries();
    Expose {
        span: node.span.clone(),
        api: table.text("api"),
        tags: table.texts("tags"),
        operations: table.texts("operations"),
        paths: table.texts("paths"),
        filtered: ["tags", "operations", "paths"].into_iter().any(|key| table.get(key).is_some()),
        exclude: table.texts("exclude"),
        access: table.access().map_or(Access::Read, |access| access.value),
        catalog: table.is_true("catalog"),
        damaged: node.is_damaged(),
    }
}

pub(super) fn tool(name: Text, entry: &Entry) -> Tool {
    let table = entry.node.entries();
    let has_handler = table.get("handler").is_some();
    let short_form = !has_handler && table.get("call").is_some() && table.get("steps").is_none();
    let steps = if has_handler {
        table.get("uses").map_or(&[][..], Node::items).iter().map(used).collect()
    } else if short_form {
        let mut step =
            Step { confirm: None, errors: Vec::new(), timeout: None, ..step(name.clone(), &entry.node, entry.layer) };
        step.keys.0.retain(|key| keys::CALL.iter().any(|known| known.name == key.value));
        vec![step]
    } else {
        table.child("steps").named().map(|(name, entry)| step(name, &entry.node, entry.layer)).collect()
    };
    Tool {
        name,
        role: Role::Tool,
        keys: table.keys(),
        title: table.text("title"),
        description: table.text("description"),
        arguments: table.child("args").named().map(|(name, entry)| argument(name, entry.node.entries())).collect(),
        access: table.access(),
        destructive: table.bool("destructive"),
        confirm: table.text("confirm").map(Confirm::Ask).or(table.bool("confirm").map(|_| Confirm::Never)),
        short_form,
        has_handler,
        steps,
        result: table.text("result").filter(|_| !short_form),
        text: table.text("text"),
        empty: table.text("empty"),
        errors: table.pairs("errors"),
        untrusted: table.is_true("untrusted"),
        scopes: table.texts("scopes"),
        rate: table.rate(),
        timeout: table.duration("timeout"),
        max_tokens: table.count("max_tokens"),
        tests: table.get("tests").map_or(&[][..], Node::items).iter().map(test).collect(),
        damaged: entry.node.is_damaged(),
    }
}

fn test(node: &Node) -> Test {
    let table = node.entries();
    Test {
        span: node.span.clone(),
        name: table.text("name"),
        arguments: table.get("args").map_or_else(|| serde_json::json!({}), Node::json),
        caller: table.get("caller").map(Node::json),
        replies: table.text("replies"),
        result: table.get("result").map(Node::json),
        text: table.text("text"),
        error: table.text("error"),
    }
}

pub(super) fn argument(name: Text, table: &Table) -> Argument {
    let is_keyword = |name: &str| name != "default" && keys::SCHEMA.key(name).is_some();
    let keywords = table.0.iter().filter(|(name, entry)| is_keyword(name) && !entry.node.is_damaged());
    Argument {
        name,
        schema: keywords.map(|(name, entry)| (name.clone(), entry.node.json())).collect(),
        default: table.get("default").filter(|node| !node.is_damaged()).map(|node| node.with(node.json())),
        optional: table.is_true("optional"),
        invalid: table.text("invalid"),
        sensitive: table.is_true("sensitive"),
    }
}

fn used(node: &Node) -> Step {
    let name = node.text().or_else(|| node.entries().text("call")).unwrap_or_else(|| node.with(String::new()));
    let mut step = step(name, node, 0);
    if let Some(call) = node.text() {
        step.keys.0.push(node.with("call".to_owned()));
        step.call = Some(call);
    }
    step
}

fn step(name: Text, node: &Node, layer: usize) -> Step {
    let table = node.entries();
    let statuses = |nodes: &[Node]| nodes.iter().filter_map(|node| u16::try_from(node.integer()?).ok()).collect();
    Step {
        name,
        keys: table.keys(),
        layer,
        before: table.text("before"),
        when: table.text("when"),
        call: table.text("call"),
        value: table.text("value"),
        require: table.text("require"),
        otherwise: table.text("otherwise"),
        confirm: table.text("confirm"),
        access: table.access(),
        with: given_table(table.child("with")),
        for_each: table.text("for_each"),
        paginate: table.get("paginate").and_then(paginate),
        until: table.text("until"),
        every: table.duration("every"),
        result: table.text("result"),
        expect: table.text("expect"),
        optional: match table.get("optional").map(|node| &node.value) {
            Some(Value::Bool(true)) => Optional::Always,
            Some(Value::List(nodes)) if !nodes.is_empty() => Optional::Statuses(statuses(nodes)),
            _ => Optional::No,
        },
        partial: table.is_true("partial"),
        errors: table.pairs("errors"),
        timeout: table.duration("timeout"),
        damaged: node.is_damaged(),
    }
}

fn given_table(table: &Table) -> Vec<(Text, Spanned<Given>)> {
    table
        .named()
        .filter(|(_, entry)| !entry.node.is_damaged())
        .map(|(name, entry)| (name, given(&entry.node)))
        .collect()
}

fn given(node: &Node) -> Spanned<Given> {
    node.with(match &node.value {
        Value::Text(text) if text.contains("{{") => Given::Template(node.with(text.clone())),
        Value::List(items) => Given::List(items.iter().map(given).collect()),
        Value::Table(table) => Given::Table(given_table(table)),
        _ => Given::Scalar(node.json()),
    })
}

fn paginate(node: &Node) -> Option<Paginate> {
    let table = node.table()?;
    let paging = table.0.keys().find_map(|key| match key.as_str() {
        "page" => table.text(key).map(Paging::Page),
        "offset" => table.text(key).map(Paging::Offset),
        "cursor" => table.text(key).map(Paging::Cursor),
        "link" => table.text(key).map(Paging::Link).or(table.bool(key).map(|_| Paging::LinkHeader)),
        _ => None,
    });
    Some(Paginate {
        span: node.span.clone(),
        keys: table.keys(),
        paging,
        first: table.get("first").and_then(Node::integer),
        next: table.text("next"),
        items: table.text("items"),
        more: table.text("more"),
        max_items: table.count("max_items"),
        damaged: node.is_damaged(),
    })
}

impl Node {
    pub(super) fn entries(&self) -> &Table {
        self.table().unwrap_or(&EMPTY)
    }
}

impl Table {
    pub(super) fn child(&self, key: &str) -> &Table {
        self.get(key).map_or(&EMPTY, Node::entries)
    }

    fn keys(&self) -> Keys {
        Keys(self.named().map(|(key, _)| key).collect())
    }

    fn pairs(&self, key: &str) -> Vec<(Text, Text)> {
        self.child(key).named().filter_map(|(name, entry)| Some((name, entry.node.text()?))).collect()
    }

    fn bool(&self, key: &str) -> Option<Spanned<bool>> {
        let node = self.get(key)?;
        if let Value::Bool(value) = node.value { Some(node.with(value)) } else { None }
    }

    fn is_true(&self, key: &str) -> bool {
        self.bool(key).is_some_and(|flag| flag.value)
    }

    fn count(&self, key: &str) -> Option<usize> {
        self.get(key)?.integer()?.try_into().ok()
    }

    fn duration(&self, key: &str) -> Option<Duration> {
        conform::duration(&self.text(key)?.value)
    }

    fn rate(&self) -> Option<Rate> {
        self.text("rate")?.value.parse().ok()
    }

    fn access(&self) -> Option<Spanned<Access>> {
        let Text { value, span } = self.text("access")?;
        Some(Spanned { value: if value == "write" { Access::Write } else { Access::Read }, span })
    }
}
