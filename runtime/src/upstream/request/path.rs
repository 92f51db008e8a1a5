//! Fills in an operation's path template, keeping each value inside its segment.

use super::{refusal, style, writer_of};
use crate::plan::{Location, Operation};
use crate::value::{self, Val};

/// The escaped path, and the query that some specs write into it. A fragment only tells operations apart.
pub(super) fn expand(operation: &Operation, arguments: &Val) -> Result<(String, Option<String>), String> {
    let template = operation.path.split('#').next().unwrap_or_default();
    let (template, query) = template.split_once('?').map_or((template, None), |(path, query)| (path, Some(query)));
    let mut path = String::with_capacity(template.len() + 32);
    for segment in template.strip_prefix('/').unwrap_or(template).split('/') {
        path.push('/');
        let start = path.len();
        if let Some(argument) = fill(segment, operation, arguments, &mut path)?
            && leaves_route(&path[start..])
        {
            return Err(route_refusal(argument));
        }
    }
    let query = query.map(|template| {
        let mut query = String::new();
        fill(template, operation, arguments, &mut query).map(|_| query)
    });
    Ok((path, query.transpose()?))
}

/// Gives the name of the last argument written, if any.
fn fill<'o>(
    mut template: &str,
    operation: &'o Operation,
    arguments: &Val,
    out: &mut String,
) -> Result<Option<&'o str>, String> {
    let mut last = None;
    while let Some((literal, rest)) = template.split_once('{')
        && let Some((name, rest)) = rest.split_once('}')
    {
        let parameter = operation.parameters.iter().find(|it| it.location == Location::Path && it.name == name);
        let parameter = parameter.ok_or_else(|| format!("The path of {} has no value for `{name}`.", operation.id))?;
        let argument = parameter.argument.as_str();
        let value = value::field(arguments, argument).ok_or_else(|| refusal(argument, "is required"))?;
        let (writer, value) = writer_of(parameter, value);
        let text = writer.text(name, &value).map_err(|why| refusal(argument, &why))?;
        match text {
            Some(text) if !style::items(&value).all(|item| leaves_route(&style::plain(item))) => {
                out.extend([literal, &text]);
            }
            _ => return Err(route_refusal(argument)),
        }
        (template, last) = (rest, Some(argument));
    }
    out.push_str(template);
    Ok(last)
}

/// No escaping helps: URL parsers read `%2E%2E` as `..` too.
fn leaves_route(text: &str) -> bool {
    matches!(text, "" | "." | "..")
}

fn route_refusal(argument: &str) -> String {
    refusal(argument, "is part of the URL's path, so it cannot be empty, `.` or `..`")
}
