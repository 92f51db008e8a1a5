use super::strings;
use crate::plan::{Body, BodyArguments, Encoding, Location, Operation, Parameter, Style};

impl Operation {
    pub fn new(id: &str, method: &str, path: &str) -> Self {
        Self { id: id.into(), method: method.into(), path: path.into(), ..Self::default() }
    }

    pub fn api(self, api: &str) -> Self {
        Self { api: Some(api.into()), ..self }
    }

    pub fn base_url(self, base_url: &str) -> Self {
        Self { base_url: Some(base_url.into()), ..self }
    }

    /// Adds an alternative: schemes that are sent together.
    pub fn security(mut self, schemes: &[&str]) -> Self {
        self.security.push(strings(schemes));
        self
    }

    pub fn parameter(mut self, parameter: Parameter) -> Self {
        self.parameters.push(parameter);
        self
    }

    pub fn body(self, body: Body) -> Self {
        Self { body: Some(body), ..self }
    }

    pub fn accept(self, accept: &str) -> Self {
        Self { accept: Some(accept.into()), ..self }
    }

    pub fn input(self, schema: &'static str) -> Self {
        Self { input: schema.into(), ..self }
    }

    pub fn idempotency_header(self, idempotency_header: &str) -> Self {
        Self { idempotency_header: Some(idempotency_header.into()), ..self }
    }

    pub fn secret_fields(self, secret_fields: &[&str]) -> Self {
        Self { secret_fields: strings(secret_fields), ..self }
    }
}

impl Parameter {
    pub fn path(name: &str) -> Self {
        Self::usual(Location::Path, name)
    }

    pub fn query(name: &str) -> Self {
        Self::usual(Location::Query, name)
    }

    pub fn query_string(name: &str) -> Self {
        Self::usual(Location::QueryString, name)
    }

    pub fn header(name: &str) -> Self {
        Self::usual(Location::Header, name)
    }

    pub fn cookie(name: &str) -> Self {
        Self::usual(Location::Cookie, name)
    }

    /// A parameter that is written the default way for its location.
    pub fn usual(location: Location, name: &str) -> Self {
        let (style, explode) = match location {
            Location::Path | Location::Header => (Style::Simple, false),
            Location::Query | Location::QueryString | Location::Cookie => (Style::Form, true),
        };
        Self {
            argument: name.into(),
            name: name.into(),
            location,
            style,
            explode,
            allow_reserved: false,
            media_type: None,
        }
    }

    pub fn argument(self, argument: &str) -> Self {
        Self { argument: argument.into(), ..self }
    }

    pub fn style(self, style: Style) -> Self {
        Self { style, ..self }
    }

    pub fn explode(self, explode: bool) -> Self {
        Self { explode, ..self }
    }

    pub fn allow_reserved(self) -> Self {
        Self { allow_reserved: true, ..self }
    }

    pub fn media_type(self, media_type: &str) -> Self {
        Self { media_type: Some(media_type.into()), ..self }
    }
}

impl Body {
    /// An object, each of whose fields is the argument of the same name.
    pub fn fields(media_type: &str, fields: &[&str]) -> Self {
        let fields = fields.iter().map(|field| (field.to_string(), field.to_string())).collect();
        Self::made_of(media_type, BodyArguments::Fields(fields))
    }

    pub fn whole(media_type: &str, argument: &str) -> Self {
        Self::made_of(media_type, BodyArguments::Whole(argument.into()))
    }

    pub fn file(media_type: &str, argument: &str) -> Self {
        Self::made_of(media_type, BodyArguments::File(argument.into()))
    }

    /// Fills one of the [`fields`](Self::fields) from an argument of another name.
    pub fn field_from(mut self, field: &str, argument: &str) -> Self {
        if let BodyArguments::Fields(fields) = &mut self.arguments
            && let Some(pair) = fields.iter_mut().find(|(_, name)| name == field)
        {
            pair.0 = argument.into();
        }
        self
    }

    pub fn required(self) -> Self {
        Self { required: true, ..self }
    }

    pub fn encoding(mut self, encoding: Encoding) -> Self {
        self.encodings.push(encoding);
        self
    }

    fn made_of(media_type: &str, arguments: BodyArguments) -> Self {
        Self { media_type: media_type.into(), required: false, arguments, encodings: Vec::new() }
    }
}

impl Encoding {
    pub fn of(field: &str) -> Self {
        Self { field: field.into(), ..Self::default() }
    }

    pub fn media_type(self, media_type: &str) -> Self {
        Self { media_type: Some(media_type.into()), ..self }
    }

    pub fn style(self, style: Style) -> Self {
        Self { style: Some((style, false)), ..self }
    }

    pub fn exploded(self, style: Style) -> Self {
        Self { style: Some((style, true)), ..self }
    }

    pub fn allow_reserved(self) -> Self {
        Self { allow_reserved: true, ..self }
    }

    pub fn file(self) -> Self {
        Self { file: true, ..self }
    }
}
