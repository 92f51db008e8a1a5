use super::Json;

/// How arguments become one HTTP request.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Operation {
    /// The name of its [`Api`](super::Api).
    pub api: Option<String>,
    /// The `operationId`, else `GET /path`.
    pub id: String,
    /// In upper case.
    pub method: String,
    /// With `{name}` for each path parameter.
    pub path: String,
    /// Absolute; set only where it differs from the API's.
    pub base_url: Option<String>,
    /// Alternatives, each a set of scheme names. No alternative, or an empty one, needs no credential.
    pub security: Vec<Vec<String>>,
    pub parameters: Vec<Parameter>,
    pub body: Option<Body>,
    /// The `Accept` header.
    pub accept: Option<String>,
    /// The enforced schema: a closed object with a property per argument.
    pub input: Json,
    /// A header under which the upstream applies a repeated write once.
    pub idempotency_header: Option<String>,
    /// Names of reply fields that are masked, at any depth.
    pub secret_fields: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Parameter {
    /// Its name as an argument.
    pub argument: String,
    /// Its name on the wire.
    pub name: String,
    pub location: Location,
    pub style: Style,
    pub explode: bool,
    pub allow_reserved: bool,
    /// When set, the value is written in this media type and `style` plays no part.
    pub media_type: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Location {
    Path,
    Query,
    /// The whole query string as one value.
    QueryString,
    Header,
    Cookie,
}

/// The delimited styles also occur in paths and headers, where they have no `name=`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Simple,
    Label,
    Matrix,
    Form,
    SpaceDelimited,
    PipeDelimited,
    TabDelimited,
    DeepObject,
    /// As `Form`, but pairs are joined by `; ` and values are not percent-encoded.
    Cookie,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Body {
    pub media_type: String,
    pub required: bool,
    pub arguments: BodyArguments,
    /// The fields of a form or multipart body that are not written the default way.
    pub encodings: Vec<Encoding>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum BodyArguments {
    /// An object's fields, as pairs of the argument's name and the field's.
    Fields(Vec<(String, String)>),
    /// This argument is the whole body.
    Whole(String),
    /// This argument is a file, `{ filename, content | content_base64, media_type }`, whose bytes are the body.
    File(String),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Encoding {
    pub field: String,
    pub media_type: Option<String>,
    /// When set, the field is written like a query parameter of this style and `explode`.
    pub style: Option<(Style, bool)>,
    pub allow_reserved: bool,
    /// The value is a file or a list of files.
    pub file: bool,
}
