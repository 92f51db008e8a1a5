//! Writes each drafted tool as TOML.

use std::fmt::Write as _;

use super::collections::{self, Collection, DEPTH, Detail, Listing, plain_fields, required};
use super::fields::{self, Field};
use super::paging::Paging;
use super::text::{key, quoted, words};
use crate::bind::{self, Survey, Surveyed, takes_text};
use crate::shape::Outline;

const MOST_COLLECTIONS: usize = 3;
/// With fewer tools than this from collections, other reads are added.
const FEWEST_TOOLS: usize = 4;
const FIELDS_IN_A_LIST: usize = 6;
const FIELDS_JOINED: usize = 3;
const FIELDS_IN_A_DETAIL: usize = 14;
const MOST_FILTERS: usize = 3;
const ITEMS: usize = 25;
/// Each costs a request.
const ITEMS_JOINED: usize = 10;
const SEARCHES: [&str; 8] = ["q", "query", "search", "name", "keyword", "filter", "status", "state"];
/// Built-in variables, and the draft's steps.
const TAKEN: [&str; 5] = ["vars", "caller", "item", "found", "details"];

pub struct Drafted {
    pub name: String,
    pub text: String,
}

pub fn draft(survey: &Survey) -> Vec<Drafted> {
    let mut tools = Vec::new();
    let mut has_join = false;
    let collections = collections::find(survey);
    for collection in collections.iter().take(MOST_COLLECTIONS) {
        let joined = if has_join { Vec::new() } else { only_in_detail(collection) };
        has_join |= !joined.is_empty();
        tools.push(list(survey, collection, &joined));
        tools.extend(collection.detail.as_ref().map(|detail| {
            let label = Field::at(detail.field.clone()).label;
            let origin = format!(" Its `{}` is the `{label}` from {}.", detail.argument, collection.list.tool.name);
            single(detail.operation, &detail.reply, &origin)
        }));
    }
    let mut others: Vec<_> = collections::reads(survey).collect();
    others.retain(|other| tools.iter().all(|tool| tool.name != other.tool.name));
    others.sort_by_key(|other| required(other).len());
    let wanted = FEWEST_TOOLS.saturating_sub(tools.len());
    tools.extend(others.into_iter().take(wanted).map(|it| single(it, &Outline::of_reply(&it.target, DEPTH), "")));
    tools
}

fn listed_fields(Collection { listing, detail, .. }: &Collection) -> Vec<Field> {
    fields::choose(&listing.record, detail.as_ref().map(|it| Field::at(it.field.clone())), FIELDS_IN_A_LIST)
}

/// What is worth a request for each listed record, since the list does not have it.
fn only_in_detail(collection: &Collection) -> Vec<Field> {
    let Some(Detail { reply, .. }) = collection.detail.as_ref().filter(|it| is_record(it.operation, &it.reply)) else {
        return Vec::new();
    };
    let listed = listed_fields(collection);
    let mut fields = fields::choose(reply, None, FIELDS_IN_A_DETAIL);
    fields.retain(|field| {
        collection.listing.record.fields.iter().all(|known| known.name != field.names[0])
            && listed.iter().all(|known| known.label != field.label)
    });
    fields.truncate(FIELDS_JOINED);
    fields
}

/// A few of its fields can stand for it. Not so for a wrapper, or for a reply that has pages.
fn is_record(operation: &Surveyed, reply: &Outline) -> bool {
    let is_paged = operation.target.declares_link() || !bind::paging_arguments(&operation.target).is_empty();
    reply.is("object") && !is_paged && Listing::of(reply).is_none() && fields::choose(reply, None, 3).len() > 1
}

fn list(survey: &Survey, collection: &Collection, joined: &[Field]) -> Drafted {
    let Collection { list, reply, listing, detail } = collection;
    let name = &list.tool.name;
    let paging = Paging::of(&list.target, reply, listing);
    let mut optional = filters(survey, list);
    optional.extend(if let Paging::Unsure { argument } = &paging { Some(argument.clone()) } else { None });
    optional.retain(|argument| !required(list).contains(&argument.as_str()));

    let more = detail.as_ref().map(|it| format!(" For more of one, use {}.", it.operation.tool.name));
    let mut text = heading(list, &more.unwrap_or_default());
    let mut with = Vec::new();
    let arguments = required(list).into_iter().map(|name| (name, "{}"));
    for (argument, keys) in arguments.chain(optional.iter().map(|name| (name.as_str(), "{ optional = true }"))) {
        let _ = writeln!(text, "args.{} = {keys}", variable(list, argument));
        with.push((argument, format!("${}", variable(list, argument))));
    }
    let (is_paged, is_joined) = (matches!(paging, Paging::Known(_)), !joined.is_empty());
    match (is_paged, is_joined) {
        (false, true) => text += "result = '{ found: ($found | length), first: $details }'\n",
        (false, false) => text += "# A longer answer is cut, with a note that says so.\nmax_tokens = 2000\n",
        (true, _) => {}
    }

    let _ = write!(text, "\n[tools.{name}.steps.found]\ncall = {}\n{}", quoted(&list.call), bindings(&with));
    match &paging {
        Paging::Known(keys) => {
            let most = if is_joined { ITEMS_JOINED } else { ITEMS };
            let _ = writeln!(text, "paginate = {{ {keys}, max_items = {most} }}");
            text += "# When there are more, the answer says so.\npartial = true\n";
        }
        Paging::Unsure { .. } => {
            text += "# The spec does not tell how to walk the pages, so the model picks one. To read all, add `paginate`.\n";
        }
        Paging::None => {}
    }
    let items = if is_paged { String::new() } else { format!("{} // [] | ", listing.path) };
    let chosen = listed_fields(collection);
    let shaped = if chosen.is_empty() { ".".into() } else { format!("map({})", fields::object(&chosen)) };
    let _ = writeln!(text, "result = '{}{shaped}'", items.trim_start_matches(". // [] | "));

    if let Some(detail) = detail.as_ref().filter(|_| is_joined) {
        with.retain(|(argument, _)| required(detail.operation).contains(argument) && *argument != detail.argument);
        with.push((detail.argument, identifier(collection, detail)));
        let elements = if is_paged { "$found".into() } else { format!("$found[:{ITEMS_JOINED}]") };
        let _ = write!(
            text,
            "\n# One request for each, all at once, adds what the list leaves out.\n[tools.{name}.steps.details]\n\
             for_each = \"{elements}\"\ncall = {}\n{}result = '$item + {}'\n",
            quoted(&detail.operation.call),
            bindings(&with),
            fields::object(joined)
        );
    }
    Drafted { name: name.clone(), text }
}

/// The expression that gives a listed record's identifier as the detail takes it.
fn identifier(collection: &Collection, detail: &Detail) -> String {
    let field = detail
        .field
        .iter()
        .try_fold(&collection.listing.record, |object, name| plain_fields(object).find(|field| field.name == *name));
    let takes_text = takes_text(&detail.operation.target, detail.argument);
    let conversion = if takes_text && field.is_some_and(|field| !field.is("string")) { " | tostring" } else { "" };
    format!("$item.{}{conversion}", Field::at(detail.field.clone()).label)
}

/// The short form, with the operation's required arguments.
fn single(operation: &Surveyed, reply: &Outline, origin: &str) -> Drafted {
    let mut text = heading(operation, origin);
    let _ = writeln!(text, "call = {}", quoted(&operation.call));
    if is_record(operation, reply) {
        let arguments = Vec::from_iter(required(operation).into_iter().map(|name| format!(" {} = {{}}", key(name))));
        let _ = writeln!(text, "args = {{{} }}", arguments.join(","));
        let _ = writeln!(text, "result = '{}'", fields::object(&fields::choose(reply, None, FIELDS_IN_A_DETAIL)));
    } else {
        text +=
            "# A longer answer is cut, with a note that says so. `result` would pick its fields.\nmax_tokens = 2000\n";
    }
    Drafted { name: operation.tool.name.clone(), text }
}

fn heading(operation: &Surveyed, more: &str) -> String {
    let summary = bind::summary(&operation.tool.description);
    let description = format!("{}.{more}", summary.trim_end_matches('.'));
    format!("[tools.{}]\ndescription = {}\n", operation.tool.name, quoted(&description))
}

/// Searches first, then choices among listed values.
fn filters(survey: &Survey, list: &Surveyed) -> Vec<String> {
    let arguments = Outline::of_arguments(&list.target, &survey.definitions, 1);
    let paging = bind::paging_arguments(&list.target);
    let is_free = |it: &&Outline| !it.required && it.is_scalar() && paging.iter().all(|(_, name)| *name != it.name);
    let in_query = |it: &&Outline| {
        let mut parameters = list.target.plan.parameters.iter();
        parameters.any(|known| known.argument == it.name && known.location == mcpgen_runtime::plan::Location::Query)
    };
    let is_search = |it: &Outline| SEARCHES.contains(&words(&it.name).as_str());
    let mut filters: Vec<_> = arguments.fields.iter().filter(is_free).filter(in_query).collect();
    filters.retain(|it| is_search(it) || it.values.len() > 1);
    filters.sort_by_key(|it| !is_search(it));
    filters.into_iter().take(MOST_FILTERS).map(|it| it.name.clone()).collect()
}

/// A name that jq can spell, and that none of the operation's other arguments gets.
fn variable(operation: &Surveyed, argument: &str) -> String {
    let name = words(argument);
    let all = operation.target.plan.input.value()["properties"].as_object().into_iter().flat_map(|all| all.keys());
    let namesakes = all.take_while(|other| *other != argument).filter(|other| words(other) == name).count();
    let is_free = name.starts_with(|first: char| first.is_ascii_alphabetic()) && !TAKEN.contains(&name.as_str());
    let name = if is_free { name } else { format!("the_{name}") };
    if namesakes == 0 { name } else { format!("{name}_{}", namesakes + 1) }
}

fn bindings(with: &[(&str, String)]) -> String {
    with.iter().map(|(argument, jq)| format!("with.{} = \"{{{{ {jq} }}}}\"\n", key(argument))).collect()
}
