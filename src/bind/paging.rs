//! `paginate`, and the rule that a tool never quietly computes from one page of many.

use mcpgen_runtime::plan::{Access, Location, Pages, Paging};
use serde_json::Value;

use super::api::jq;
use super::with::{self, Supplied};
use super::{BoundStep, Target, conflict, input, missing_key};
use crate::diagnostic::Diagnostic;
use crate::intents::{self, Paginate, Text, keys::PAGING_KINDS};

/// Names of paging parameters, in lower case and without separators, by the kind of paging that they suggest.
const PAGING_NAMES: [(&str, &[&str]); 3] = [
    ("page", &["page", "pagenumber", "pagenum", "pageno", "pageindex", "currentpage"]),
    ("offset", &["offset", "skip", "pageoffset", "startat", "startindex"]),
    (
        "cursor",
        &[
            "cursor",
            "startingafter",
            "pagetoken",
            "nexttoken",
            "marker",
            "continue",
            "pagecursor",
            "pageafter",
            "startcursor",
            "nextpagetoken",
            "continuationtoken",
            "paginationtoken",
            "nextcursor",
            "skiptoken",
            "after",
        ],
    ),
];

/// Gives the `paginate` in force and its plan, and adds the argument that it sets to `supplied`.
pub fn plan<'a>(
    step: &BoundStep<'a>,
    target: &Target<'a>,
    tool: &intents::Tool,
    supplied: &mut Supplied,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<(&'a Paginate, Pages)> {
    let intents = step.intents;
    let paginate = match &intents.paginate {
        Some(own) => own,
        None if intents.keys.has("paginate") || step.access == Access::Write || !supplied.complete => return None,
        None => {
            let example = unbound_paging(target, supplied)?;
            let fits = |default: &&Paginate| {
                intents.until.is_none()
                    && parameter(default).is_none_or(|name| with::argument(&target.plan, &name.value).is_some())
            };
            let default = target.default_paginate.filter(fits);
            if default.is_none() && (!tool.short_form || intents.result.is_some()) {
                supplied.complete = false;
                diagnostics.push(unpaged(intents.call.as_ref()?, target, &example, tool.has_handler));
            }
            default?
        }
    };
    let pages = match check_keys(paginate) {
        Some(fault) => Err(Some(fault)),
        None if paginate.damaged => Err(None),
        None => pages(paginate, target, supplied).map_err(Some),
    };
    supplied.complete &= pages.is_ok();
    Some((paginate, pages.map_err(|fault| diagnostics.extend(fault)).ok()?))
}

pub fn check_keys(paginate: &Paginate) -> Option<Diagnostic> {
    if paginate.damaged {
        return None;
    }
    let Some(kind) = paginate.keys.0.iter().map(|key| key.value.as_str()).find(|key| PAGING_KINDS.contains(key)) else {
        let fix = "add one of `page`, `offset`, `cursor` and `link`";
        return Some(missing_key(&paginate.span, "`paginate` does not say how to reach the next page", fix));
    };
    let suits = |key: &str| match key {
        "first" => matches!(kind, "page" | "offset"),
        "next" => kind == "cursor",
        _ => key == kind || !PAGING_KINDS.contains(&key),
    };
    if let Some(key) = paginate.keys.0.iter().find(|key| !suits(&key.value)) {
        return Some(conflict(
            &key.span,
            format!("paging by `{kind}` has no use for `{}`", key.value),
            "remove one of them",
        ));
    }
    let fix = "add `next`, such as `next = \".next_cursor\"`";
    (kind == "cursor" && paginate.next.is_none())
        .then(|| missing_key(&paginate.span, "paging by `cursor` needs to know where a reply has the next one", fix))
}

fn parameter(paginate: &Paginate) -> Option<&Text> {
    match paginate.paging.as_ref()? {
        intents::Paging::Page(name) | intents::Paging::Offset(name) | intents::Paging::Cursor(name) => Some(name),
        intents::Paging::LinkHeader | intents::Paging::Link(_) => None,
    }
}

fn pages(paginate: &Paginate, target: &Target, supplied: &mut Supplied) -> Result<Pages, Diagnostic> {
    let operation = &target.plan;
    let mut argument = |name: &Text| {
        let (argument, schema) = with::argument(operation, &name.value).ok_or_else(|| {
            with::unknown(name, &format!("`{}` has no argument", operation.id), operation.input.value()).0
        })?;
        if !supplied.names.insert(argument.to_owned()) {
            let message = format!("`paginate` sets `{argument}`, and so does `with` or `args`");
            return Err(conflict(&name.span, message, "leave it to `paginate`, or write `paginate = false`"));
        }
        Ok((argument.to_owned(), paginate.first.or_else(|| first_of(schema))))
    };
    let paging = match (&paginate.paging, &paginate.next) {
        (Some(intents::Paging::Page(name)), _) => match argument(name)? {
            (argument, Some(first)) => Paging::Page { argument, first },
            (argument, None) => return Err(unknown_first(name, &argument, target)),
        },
        (Some(intents::Paging::Offset(name)), _) => {
            let (argument, first) = argument(name)?;
            // SCIM counts it from 1, and others from 0.
            if first.is_none() && letters(&argument) == "startindex" {
                return Err(unknown_first(name, &argument, target));
            }
            Paging::Offset { argument, first: first.unwrap_or(0) }
        }
        (Some(intents::Paging::Cursor(name)), Some(next)) => {
            Paging::Cursor { argument: argument(name)?.0, next: jq(next) }
        }
        (Some(intents::Paging::Link(next)), _) => Paging::Link(jq(next)),
        _ => Paging::LinkHeader,
    };
    if let (None, Some(list)) = (&paginate.items, target.list_path().filter(|path| !path.is_empty())) {
        let message = format!("the reply of `{}` is an object, not the list itself", operation.id);
        return Err(missing_key(
            &paginate.span,
            message,
            format!("say where its list is, such as `items = \"{list}\"`"),
        ));
    }
    Ok(Pages {
        paging,
        items: paginate.items.as_ref().map(jq),
        more: paginate.more.as_ref().map(jq),
        max_items: paginate.max_items,
    })
}

fn unknown_first(name: &Text, argument: &str, target: &Target) -> Diagnostic {
    let message = format!("the spec does not say whether `{argument}` of `{}` counts from 0 or 1", target.plan.id);
    missing_key(&name.span, message, "add `first = 1` or `first = 0`")
}

/// As [`PAGING_NAMES`] spells a name.
fn letters(name: &str) -> String {
    name.replace(|next: char| !next.is_ascii_alphanumeric(), "").to_lowercase()
}

/// Any other bound, such as that of `int32`, says nothing about where pages start.
pub fn first_of(schema: &Value) -> Option<i64> {
    let number = |key: &str| schema.get(key).and_then(|value| value.as_f64().or_else(|| value.as_str()?.parse().ok()));
    let least = number("exclusiveMinimum").map(|bound| bound + 1.0).or(number("minimum"));
    let default = number("default").filter(|default| least.is_none_or(|least| *default >= least));
    [default, least].into_iter().flatten().find(|first| [0.0, 1.0].contains(first)).map(|first| first as i64)
}

fn unpaged(call: &Text, target: &Target, example: &str, in_handler: bool) -> Diagnostic {
    let misfit = if target.default_paginate.is_some() { ", and the API's `paginate` does not fit it" } else { "" };
    let message = format!("`{}` is paged{misfit}, so this would see only its first page", call.value);
    if in_handler {
        let entry = format!("{{ call = \"{}\", paginate = {{ {example} }} }}", call.value);
        let fix = format!("write `{entry}`, or with `paginate = false` turn the pages in the handler");
        return Diagnostic::warning("missing-paginate", message).at(&call.span).fix(fix);
    }
    Diagnostic::error("missing-paginate", message)
        .at(&call.span)
        .fix(format!("add `paginate = {{ {example} }}`, or `paginate = false` if the first page is enough"))
}

/// If the operation is paged and the step does not choose a page, gives keys of a `paginate` that may suit it.
fn unbound_paging(target: &Target, supplied: &Supplied) -> Option<String> {
    let arguments = paging_arguments(target);
    // `after` also names filters by date, so it counts only when it stands alone.
    let chooses =
        |(_, name): &(&str, &str)| supplied.names.contains(*name) && (arguments.len() == 1 || *name != "after");
    if arguments.iter().any(chooses) {
        return None;
    }
    let keys = match arguments.first() {
        _ if target.declares_link() => "link = true".to_owned(),
        Some(("page", name)) => format!("page = \"{name}\", first = 1"),
        Some(("cursor", name)) => format!("cursor = \"{name}\", next = \"…\""),
        Some((kind, name)) => format!("{kind} = \"{name}\""),
        None => return None,
    };
    target.list_path().map(|list| if list.is_empty() { keys.clone() } else { format!("{keys}, items = \"{list}\"") })
}

/// Each with its kind of paging. The API's `paginate` may name one that no list of ours could foresee.
pub fn paging_arguments<'t>(target: &'t Target) -> Vec<(&'static str, &'t str)> {
    let operation = &target.plan;
    let stated = target.default_paginate.and_then(parameter).and_then(|name| with::argument(operation, &name.value));
    let in_path =
        |name: &str| operation.parameters.iter().any(|each| each.argument == name && each.location == Location::Path);
    let kind = |name: &str| {
        let letters = letters(name);
        // `start_at` also names filters by date.
        if letters == "startat" && takes_text(target, name) {
            return None;
        }
        PAGING_NAMES
            .iter()
            .find(|(_, names)| names.contains(&letters.as_str()))
            .map(|(kind, _)| *kind)
            .or(stated.filter(|(stated, _)| *stated == name).map(|_| "cursor"))
    };
    let mut arguments: Vec<_> = input::names(operation.input.value())
        .filter_map(|name| Some((kind(name)?, name)))
        .filter(|(_, name)| !in_path(name))
        .collect();
    arguments.sort_by_key(|(_, name)| *name == "after");
    arguments
}

pub fn takes_text(target: &Target, argument: &str) -> bool {
    let schema = target.plan.input.value()["properties"][argument].as_object();
    schema.and_then(mcpgen_runtime::schema::types).is_some_and(|types| types.contains(&"string"))
}
