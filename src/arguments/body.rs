//! Chooses a request body's media type and turns the body into inputs: its fields, one value, or a file.

use indexmap::IndexSet;
use mcpgen_runtime::plan::{self, BodyArguments, Encoding};
use serde_json::{Value, json};

use super::enforce::Enforcer;
use super::fields::{Fields, Rules};
use super::media::Kind;
use super::names::Place;
use super::{Input, describe, files};
use crate::spec::{Media, RequestBody};

/// A body whose arguments have no names yet.
pub(super) struct Draft {
    pub inputs: Vec<Input>,
    form: Form,
    media_type: String,
    required: bool,
    encodings: Vec<Encoding>,
}

enum Form {
    Fields(Rules),
    Whole,
    File,
}

/// `None` when the spec lists no media type.
pub(super) fn draft<'a>(body: &'a RequestBody, enforcer: &mut Enforcer<'a>) -> Result<Option<Draft>, String> {
    let Some(mut media) = body.content.iter().min_by_key(|media| Kind::of(&media.media_type)) else { return Ok(None) };
    let mut schema = enforcer.enforce(&media.schema, "body")?;
    // Frameworks list every type that they parse under one schema, though only multipart can carry its file.
    if let Some(multipart) = body.content.iter().find(|media| Kind::of(&media.media_type) == Kind::Multipart)
        && files::requires_file(&schema, enforcer)
    {
        (media, schema) = (multipart, enforcer.enforce(&multipart.schema, "body")?);
    }
    let kind = Kind::of(&media.media_type);
    let is_file = kind == Kind::Binary || files::is_binary(enforcer.resolve(&schema));
    let mut encodings = if matches!(kind, Kind::Form | Kind::Multipart) { media.encodings.clone() } else { Vec::new() };
    if kind == Kind::Multipart {
        let file_fields = files::replace_fields(&mut schema, &media.encodings, enforcer);
        mark_files(file_fields, &mut encodings);
    }
    let whole = |mut schema| {
        describe(&mut schema, body.description.as_deref());
        vec![Input { name: "body".to_owned(), place: Place::Body, schema, required: body.required }]
    };
    let (form, inputs) = if is_file {
        (Form::File, whole(files::schema()))
    } else if kind == Kind::Text {
        (Form::Whole, whole(text_schema(schema, media, enforcer)))
    } else if let Some(fields) = Fields::of(&schema, enforcer.subtype_tag(&media.schema), enforcer) {
        let (inputs, rules) = fields.into_inputs(body.required);
        (Form::Fields(rules), inputs)
    } else {
        (Form::Whole, whole(schema))
    };
    let media_type = match (media.media_type.contains('*'), kind) {
        (false, _) => &media.media_type,
        (true, _) if is_file => "application/octet-stream",
        (true, Kind::Multipart) => "multipart/form-data",
        (true, Kind::Text) => "text/plain",
        (true, _) => "application/json",
    };
    Ok(Some(Draft { inputs, form, media_type: media_type.to_owned(), required: body.required, encodings }))
}

impl Draft {
    /// Takes pairs of an argument's name and its input's. Also gives the rules that hold between the arguments.
    pub fn finish(self, names: Vec<(String, String)>, parameters: &[String]) -> (plan::Body, Vec<Value>) {
        let (arguments, rules) = match self.form {
            Form::Fields(rules) => {
                let rules = rules.between(&names, parameters);
                (BodyArguments::Fields(names), rules)
            }
            Form::Whole => (BodyArguments::Whole(names[0].0.clone()), Vec::new()),
            Form::File => (BodyArguments::File(names[0].0.clone()), Vec::new()),
        };
        (
            plan::Body { media_type: self.media_type, required: self.required, arguments, encodings: self.encodings },
            rules,
        )
    }
}

/// Structured values have no one way to be written as XML or CSV, so the caller gives the text.
fn text_schema(schema: Value, media: &Media, enforcer: &Enforcer) -> Value {
    match enforcer.resolve(&schema)["type"].as_str() {
        Some("string" | "integer" | "number" | "boolean") => schema,
        _ => json!({ "type": "string", "description": format!("The body, written as {}.", media.media_type) }),
    }
}

fn mark_files(mut fields: IndexSet<String>, encodings: &mut Vec<Encoding>) {
    for encoding in encodings.iter_mut() {
        encoding.file = fields.shift_remove(&encoding.field);
    }
    encodings.extend(fields.into_iter().map(|field| Encoding { field, file: true, ..Encoding::default() }));
}
