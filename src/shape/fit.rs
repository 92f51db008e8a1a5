//! Takes the shape of a `with` value and that of its parameter, and gives the reason if it can never fit.

use super::infer::mismatch;
use super::kinds::{ARRAY, NULL, OBJECT};
use super::model::Shape;
use super::object::Object;
use crate::diagnostic::Diagnostic;

const MAX_DEPTH: usize = 4;

/// `name` is how the message calls the parameter.
pub fn refusal(name: &str, value: &Shape, wanted: &Shape, depth: usize) -> Option<Diagnostic> {
    if value.is_unknown || wanted.is_unknown || depth > MAX_DEPTH {
        return None;
    }
    if value.is_never(wanted.kinds) {
        let message = format!("`{name}` takes {}, but this is {}", wanted.kinds, value.kinds - NULL);
        return Some(mismatch(message, value.kinds, wanted.kinds));
    }
    if let (true, Some(given), Some(allowed)) = (value.shares_no_string_with(wanted), &value.strings, &wanted.strings) {
        let given = given.first()?;
        let message = format!("`{name}` does not take \"{given}\", nor any other value that this can have");
        return Some(Diagnostic::error("value-breaks-schema", message).suggest(given, allowed.iter().copied()));
    }
    match ((value.kinds & wanted.kinds) - NULL, &value.objects[..], &wanted.objects[..]) {
        (ARRAY, ..) => refusal(&format!("{name}[]"), &value.items(), &wanted.items(), depth + 1),
        (OBJECT, [object], [target]) => object_refusal(name, object, target, depth),
        _ => None,
    }
}

fn object_refusal(name: &str, object: &Object, target: &Object, depth: usize) -> Option<Diagnostic> {
    let declared = target.declared().filter(|_| object.is_built())?;
    let in_fields = object.names().into_iter().find_map(|field| match target.find(field) {
        found if !found.lacks() => {
            refusal(&format!("{name}.{field}"), &object.find(field).shape, &found.shape, depth + 1)
        }
        _ => declared.is_closed().then(|| {
            Diagnostic::error("unknown-argument", format!("`{name}` has no field `{field}`"))
                .suggest(field, target.names())
        }),
    });
    in_fields.or_else(|| {
        let missing = declared.required().find(|field| object.find(field).lacks())?;
        Some(Diagnostic::error("missing-argument", format!("`{name}` requires `{missing}`")).fix("add it"))
    })
}
