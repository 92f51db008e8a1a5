//! The server and its APIs, as the body of `plan()`.

use mcpgen_runtime::plan::{Api, Json, OAuth, Plan, Scheme, SchemeKind};
use quote::quote;

use super::chain::{Chain, apply};
use super::literal::{included, prose, string, variant};
use super::{Code, Imports};
use crate::emit::Folder;

pub fn plan(plan: &Plan, folder: &mut Folder) -> Code {
    let Plan { name, version, instructions, vars, defs, definitions, apis, tools, catalog, resources, prompts } = plan;
    let (name, version) = (string(name), string(version));
    let mut document = |json: &Json, name| (*json != Json::default()).then(|| included(json, name, folder));
    let chain = Chain(quote!(Plan::new(#name, #version)))
        .each("instructions", instructions.as_deref().map(prose))
        .each("vars", document(vars, "vars.json"))
        .each("defs", (!defs.is_empty()).then(|| string(defs)))
        .each("definitions", document(definitions, "definitions.json"))
        .each("api", apis.iter().map(api))
        .each("tools", (!tools.is_empty()).then(|| quote!(tools::LISTED)))
        .each("catalog", (!catalog.is_empty()).then(|| quote!(tools::CATALOG)))
        .each("resources", (!resources.is_empty()).then(|| quote!(resources::ALL)))
        .each("prompts", (!prompts.is_empty()).then(|| quote!(prompts::ALL)));
    Code::new(chain.0, Imports::default())
}

fn api(api: &Api) -> Chain {
    let Api { name, base_url, headers, schemes, timeout, rate, fail_when, redact, errors } = api;
    Chain(name.as_deref().map(string).map_or(quote!(Api::main()), |name| quote!(Api::named(#name))))
        .text("base_url", base_url)
        .named_templates("header", headers)
        .each("scheme", schemes.iter().map(scheme))
        .timeout(timeout)
        .rate(rate)
        .jq("fail_when", fail_when)
        .jq("redact", redact)
        .named_templates("error", errors)
}

fn scheme(Scheme { name, kind, from_header }: &Scheme) -> Chain {
    let scheme = string(name);
    let start = match kind {
        SchemeKind::Bearer => quote!(Scheme::bearer(#scheme)),
        SchemeKind::Basic => quote!(Scheme::basic(#scheme)),
        SchemeKind::Header { name, prefix } if prefix.is_empty() => {
            apply(quote!(Scheme::header), [scheme, string(name)])
        }
        SchemeKind::Header { name, prefix } => {
            apply(quote!(Scheme::prefixed_header), [scheme, string(name), string(prefix)])
        }
        SchemeKind::Query { name } => apply(quote!(Scheme::query), [scheme, string(name)]),
        SchemeKind::Cookie { name } => apply(quote!(Scheme::cookie), [scheme, string(name)]),
        SchemeKind::OAuth2(flow) => apply(quote!(Scheme::oauth2), [scheme, oauth(flow).0]),
    };
    Chain(start).text("sent_by_caller_in", from_header)
}

fn oauth(OAuth { token_url, scopes, grant }: &OAuth) -> Chain {
    let grant = variant(grant);
    Chain(quote!(OAuth::new(Grant::#grant))).text("token_url", token_url).list("scopes", scopes)
}
