//! Takes an upgraded operation, types it with `openapiv3`, and gives it with its schemas put back.

use indexmap::IndexMap;
use mcpgen_runtime::plan::{Encoding, Location, Style};
use openapiv3::{ParameterSchemaOrContent, ReferenceOr};
use serde_json::Value;

use super::parameters::{STYLE, WHOLE_QUERY};
use super::{Media, Operation, Parameter, Reply, RequestBody, lenient};

/// Fills in the operation's parameters, body and replies.
pub fn fill(operation: &mut Operation, upgraded: Value, schemas: Vec<Value>) -> Result<(), String> {
    let typed: openapiv3::Operation =
        serde_json::from_value(upgraded).map_err(|error| format!("it is not valid OpenAPI: {error}"))?;
    let mut aside = Aside(schemas);
    let parameters = typed.parameters.into_iter().filter_map(ReferenceOr::into_item);
    operation.parameters = parameters.map(|typed| parameter(typed, &mut aside)).collect::<Result<_, _>>()?;
    super::path::mend(operation)?;
    if let Some(ReferenceOr::Item(body)) = typed.request_body {
        let content = content(body.content, &mut aside)?;
        operation.body = Some(RequestBody { required: body.required, description: body.description, content });
    }
    let statuses = typed.responses.responses.into_iter().map(|(status, reply)| (status.to_string(), reply));
    for (status, reply) in statuses.chain(typed.responses.default.map(|reply| ("default".to_owned(), reply))) {
        let ReferenceOr::Item(reply) = reply else { continue };
        let headers = reply.headers.keys().map(|name| name.to_ascii_lowercase()).collect();
        operation.replies.push(Reply {
            status,
            headers,
            content: content(reply.content, &mut aside).unwrap_or_default(),
        });
    }
    Ok(())
}

struct Aside(Vec<Value>);

impl Aside {
    fn take(&mut self, stand_in: Option<ReferenceOr<openapiv3::Schema>>) -> Value {
        let Some(ReferenceOr::Reference { reference }) = stand_in else { return lenient::object([]) };
        let schema = reference.parse().ok().and_then(|index: usize| self.0.get_mut(index));
        schema.map_or_else(|| lenient::object([]), Value::take)
    }
}

fn parameter(typed: openapiv3::Parameter, aside: &mut Aside) -> Result<Parameter, String> {
    use openapiv3::Parameter::{Cookie, Header, Path, Query};
    let (location, allow_reserved) = match &typed {
        Query { parameter_data, .. } if parameter_data.extensions.contains_key(WHOLE_QUERY) => {
            (Location::QueryString, false)
        }
        Query { allow_reserved, .. } => (Location::Query, *allow_reserved),
        Path { .. } => (Location::Path, false),
        Header { .. } => (Location::Header, false),
        Cookie { .. } => (Location::Cookie, false),
    };
    let data = typed.parameter_data();
    let stated = stated_style(&data.extensions, &data.name)?;
    let style = style_in(location, stated);
    // `simple` in a query is not allowed, but it plainly asks for commas.
    let explodes = matches!(style, Style::Form | Style::Cookie) && stated != Some(Style::Simple);
    let (media_type, schema) = match data.format {
        ParameterSchemaOrContent::Schema(schema) => (None, aside.take(Some(schema))),
        ParameterSchemaOrContent::Content(content) => {
            let (media_type, media) = content.into_iter().next().unwrap_or_default();
            (Some(media_type), aside.take(media.schema))
        }
    };
    Ok(Parameter {
        name: data.name,
        location,
        required: data.required,
        description: data.description,
        style,
        explode: data.explode.unwrap_or(explodes),
        allow_reserved,
        media_type,
        schema,
    })
}

fn stated_style(extensions: &IndexMap<String, Value>, name: &str) -> Result<Option<Style>, String> {
    let Some(Value::String(style)) = extensions.get(STYLE) else { return Ok(None) };
    Ok(Some(match style.to_ascii_lowercase().as_str() {
        "simple" => Style::Simple,
        "label" => Style::Label,
        "matrix" => Style::Matrix,
        "form" => Style::Form,
        "spacedelimited" => Style::SpaceDelimited,
        "pipedelimited" => Style::PipeDelimited,
        "tabdelimited" => Style::TabDelimited,
        "deepobject" => Style::DeepObject,
        "cookie" => Style::Cookie,
        _ => return Err(format!("`{name}` has the unknown style `{style}`")),
    }))
}

/// A style that makes no sense in a location gives way to that location's default.
fn style_in(location: Location, stated: Option<Style>) -> Style {
    match (location, stated) {
        (_, Some(style @ (Style::SpaceDelimited | Style::PipeDelimited | Style::TabDelimited)))
        | (Location::Path, Some(style @ (Style::Label | Style::Matrix)))
        | (Location::Query, Some(style @ Style::DeepObject))
        | (Location::Cookie, Some(style @ Style::Cookie)) => style,
        (Location::Path | Location::Header, _) => Style::Simple,
        _ => Style::Form,
    }
}

fn content(typed: openapiv3::Content, aside: &mut Aside) -> Result<Vec<Media>, String> {
    let media = |(media_type, media): (String, openapiv3::MediaType)| {
        let encodings = media.encoding.into_iter().map(encoding).collect::<Result<_, _>>()?;
        Ok(Media { media_type, schema: aside.take(media.schema), encodings })
    };
    typed.into_iter().map(media).collect()
}

fn encoding((field, typed): (String, openapiv3::Encoding)) -> Result<Encoding, String> {
    let style = stated_style(&typed.extensions, &field)?;
    let style = style.map(|style| (style_in(Location::Query, Some(style)), typed.explode));
    Ok(Encoding { field, media_type: typed.content_type, style, allow_reserved: typed.allow_reserved, file: false })
}
