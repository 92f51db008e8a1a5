//! Takes an operation whose path may be in a router's own syntax, and makes the path and the parameters agree.

use std::collections::HashSet;

use indexmap::IndexSet;
use mcpgen_runtime::plan::{Location, Style};

use super::{Operation, Parameter, lenient};

pub fn mend(operation: &mut Operation) -> Result<(), String> {
    let declared = names(operation, Location::Path);
    drop_query_variables(operation, &declared);
    let braced = with_braces(&operation.path, &declared);
    let mut used = HashSet::new();
    let mut pieces = braced.split('{');
    let mut path = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let variable = piece.split_once('}').filter(|(variable, _)| !variable.is_empty());
        let (variable, rest) = variable.ok_or("its path has a `{` that opens no variable")?;
        let name = parameter_for(variable, &braced, &declared).unwrap_or(variable);
        path.extend(["{", name, "}", rest]);
        if used.insert(name) && !declared.contains(name) {
            operation.parameters.push(undeclared(name, Location::Path));
        }
    }
    operation.parameters.retain(|parameter| parameter.location != Location::Path || used.contains(&*parameter.name));
    operation.path = path;
    Ok(())
}

fn names(operation: &Operation, location: Location) -> IndexSet<String> {
    let there = operation.parameters.iter().filter(|parameter| parameter.location == location);
    there.map(|parameter| parameter.name.clone()).collect()
}

/// The parameter that `{id}`, `{id+}`, `{*id}`, `{id:int}`, `{id=shelves/*}` or `{ID}` means.
fn parameter_for<'d>(variable: &str, path: &str, declared: &'d IndexSet<String>) -> Option<&'d str> {
    let stem = variable.split([':', '=']).next().unwrap_or(variable).trim_matches(['+', '*', '?', ' ']);
    let is_spare_namesake = |name: &&String| name.eq_ignore_ascii_case(stem) && !path.contains(&format!("{{{name}}}"));
    let exact = declared.get(variable).or_else(|| declared.get(stem));
    exact.or_else(|| declared.iter().find(is_spare_namesake)).map(String::as_str)
}

/// Writes the segments `:id`, `<id>` and `<int:id>` as `{id}`. Without such a parameter they are literal.
fn with_braces(path: &str, declared: &IndexSet<String>) -> String {
    let braced = |segment: &str| {
        let variable = segment.strip_prefix(':').or_else(|| segment.strip_prefix('<')?.strip_suffix('>'));
        let name = variable.and_then(|variable| declared.get(variable.rsplit(':').next()?));
        name.map_or_else(|| segment.to_owned(), |name| format!("{{{name}}}"))
    };
    path.split('/').map(braced).collect::<Vec<_>>().join("/")
}

/// `{?a,b}`, and `?a={a}` beside a query parameter `a`, only restate what the parameters send.
fn drop_query_variables(operation: &mut Operation, in_path: &IndexSet<String>) {
    let mut in_query = names(operation, Location::Query);
    let mut pieces = operation.path.split('{');
    let mut path = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let expansion = piece.strip_prefix(['?', '&']).and_then(|piece| piece.split_once('}'));
        let Some((list, rest)) = expansion.filter(|(list, _)| !in_path.contains(*list)) else {
            path.extend(["{", piece]);
            continue;
        };
        let listed = list.split(',').map(|name| name.trim_matches([' ', '*']));
        let missing = listed.filter(|name| !name.is_empty() && in_query.insert((*name).to_owned()));
        operation.parameters.extend(missing.map(|name| undeclared(name, Location::Query)));
        path += rest;
    }
    let is_restated = |pair: &str| {
        let variable = pair.strip_suffix('}').and_then(|pair| pair.split_once("={"));
        variable.is_some_and(|(key, variable)| in_query.contains(key) && !in_path.contains(variable))
    };
    operation.path = match path.split_once('?').filter(|(_, query)| query.split('&').any(is_restated)) {
        Some((route, query)) => {
            let kept: Vec<_> = query.split('&').filter(|pair| !is_restated(pair)).collect();
            if kept.is_empty() { route.to_owned() } else { format!("{route}?{}", kept.join("&")) }
        }
        None => path,
    };
}

fn undeclared(name: &str, location: Location) -> Parameter {
    let is_in_path = location == Location::Path;
    Parameter {
        name: name.to_owned(),
        location,
        required: is_in_path,
        description: None,
        style: if is_in_path { Style::Simple } else { Style::Form },
        explode: !is_in_path,
        allow_reserved: false,
        media_type: None,
        schema: lenient::object([("type", "string".into())]),
    }
}
