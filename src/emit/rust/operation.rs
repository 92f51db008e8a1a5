//! An operation, as the body of its function.

use mcpgen_runtime::plan::{Body, BodyArguments, Encoding, Location, Operation, Parameter, Style};
use proc_macro2::TokenStream;
use quote::quote;

use super::Imports;
use super::chain::{Chain, apply};
use super::literal::{included, string, strings, variant};
use crate::emit::Folder;

pub fn operation(operation: &Operation, function: &str, imports: &mut Imports, folder: &mut Folder) -> String {
    let Operation {
        api,
        id,
        method,
        path,
        base_url,
        security,
        parameters,
        body,
        accept,
        input,
        idempotency_header,
        secret_fields,
    } = operation;
    let route = [id, method, path].map(|text| string(text));
    let chain = Chain(quote!(Operation::new(#(#route),*)))
        .text("api", api)
        .text("base_url", base_url)
        .each("security", security.iter().map(strings))
        .each("parameter", parameters.iter().map(parameter))
        .each("body", body.as_ref().map(self::body))
        .text("accept", accept)
        .each("input", [included(input, &format!("{function}.input.json"), folder)])
        .text("idempotency_header", idempotency_header)
        .list("secret_fields", secret_fields);
    super::body(chain.0, imports)
}

fn parameter(parameter: &Parameter) -> Chain {
    let Parameter { argument, name, location, style, explode, allow_reserved, media_type } = parameter;
    let constructor = match location {
        Location::Path => quote!(path),
        Location::Query => quote!(query),
        Location::QueryString => quote!(query_string),
        Location::Header => quote!(header),
        Location::Cookie => quote!(cookie),
    };
    let (usual, literal) = (Parameter::usual(*location, name), string(name));
    Chain(quote!(Parameter::#constructor(#literal)))
        .each("argument", (argument != name).then(|| string(argument)))
        .each("style", (*style != usual.style).then(|| self::style(*style)))
        .each("explode", (*explode != usual.explode).then_some(explode))
        .flag("allow_reserved", *allow_reserved)
        .text("media_type", media_type)
}

fn body(Body { media_type, required, arguments, encodings }: &Body) -> Chain {
    let media_type = string(media_type);
    let chain = match arguments {
        BodyArguments::Fields(fields) => {
            let names = strings(fields.iter().map(|(_, field)| field));
            let renamed = fields.iter().filter(|(argument, field)| argument != field);
            let renamed = renamed.map(|(argument, field)| [string(field), string(argument)]);
            Chain(quote!(Body::fields(#media_type, #names))).each("field_from", renamed.map(|pair| quote!(#(#pair),*)))
        }
        BodyArguments::Whole(argument) => Chain(apply(quote!(Body::whole), [media_type, string(argument)])),
        BodyArguments::File(argument) => Chain(apply(quote!(Body::file), [media_type, string(argument)])),
    };
    chain.flag("required", *required).each("encoding", encodings.iter().map(encoding))
}

fn encoding(Encoding { field, media_type, style, allow_reserved, file }: &Encoding) -> Chain {
    let field = string(field);
    let method = if matches!(style, Some((_, true))) { "exploded" } else { "style" };
    Chain(quote!(Encoding::of(#field)))
        .text("media_type", media_type)
        .each(method, style.map(|(style, _)| self::style(style)))
        .flag("allow_reserved", *allow_reserved)
        .flag("file", *file)
}

fn style(style: Style) -> TokenStream {
    let style = variant(style);
    quote!(Style::#style)
}
