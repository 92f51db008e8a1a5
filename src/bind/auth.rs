//! `[api.auth]` over the spec's security schemes.

use mcpgen_runtime::plan::{self, Grant, Location, OAuth, Scheme, SchemeKind};

use super::api::{check_header_name, check_header_value, check_url};
use super::{conflict, invalid_value, missing_key};
use crate::diagnostic::{Diagnostic, Span};
use crate::intents::{Auth, Text};
use crate::spec;

const AUTHORIZATION: &str = "authorization";
/// What clients, browsers and proxies send of their own accord, beside `Mcp-*`.
const SERVERS_HEADERS: [&str; 8] =
    [AUTHORIZATION, "proxy-authorization", "cookie", "host", "origin", "accept", "content-type", "content-length"];

pub fn schemes(auths: &[Auth], spec: Option<&spec::Api>, diagnostics: &mut Vec<Diagnostic>) -> Vec<Scheme> {
    let mut schemes = spec.map(|spec| spec.schemes.clone()).unwrap_or_default();
    for auth in auths {
        let known = schemes.iter().position(|scheme| scheme.name == auth.scheme.value);
        diagnostics.extend(check_from_header(auth));
        let from_header = auth.from_header.as_ref().map(|header| header.value.clone());
        let scheme = |kind| Scheme { name: auth.scheme.value.clone(), kind, from_header };
        match (kind(auth, known.map(|at| &schemes[at].kind), &schemes).map(scheme), known) {
            (Ok(scheme), Some(at)) => schemes[at] = scheme,
            (Ok(scheme), None) => schemes.push(scheme),
            (Err(_), _) if auth.damaged || (spec.is_none() && auth.kind.is_none()) => {}
            (Err(fault), _) => diagnostics.push(fault),
        }
    }
    schemes
}

fn check_from_header(auth: &Auth) -> Option<Diagnostic> {
    let header = auth.from_header.as_ref()?;
    let name = header.value.to_ascii_lowercase();
    if name.starts_with("mcp-") || SERVERS_HEADERS.contains(&name.as_str()) {
        let message = format!("the header `{}` is meant for this server, and never goes upstream", header.value);
        return Some(invalid_value(&header.span, message, "choose a header of its own, such as `X-Upstream-Key`"));
    }
    if auth.grant == Some(Grant::TokenExchange) {
        let message = "`from_header` and token exchange each give the caller's credential";
        return Some(conflict(&header.span, message, "keep one of them"));
    }
    check_header_name(header)
}

fn kind(auth: &Auth, known: Option<&SchemeKind>, schemes: &[Scheme]) -> Result<SchemeKind, Diagnostic> {
    let scheme = &auth.scheme;
    let (known_type, known_name) = known.map(type_and_name).unzip();
    let Some(kind) = auth.kind.as_ref().map(|kind| kind.value.as_str()).or(known_type) else {
        let message = format!("the spec has no scheme `{}`, and a new one needs a `type`", scheme.value);
        let diagnostic = missing_key(&scheme.span, message, "add `type`, such as \"bearer\" or \"header\"");
        return Err(diagnostic.suggest(&scheme.value, schemes.iter().map(|scheme| scheme.name.as_str())));
    };
    let keys: &[&str] = match kind {
        "header" => &["name", "prefix"],
        "query" | "cookie" => &["name"],
        "oauth2" => &["token_url", "scopes", "grant"],
        _ => &[],
    };
    let is_known = |key: &str| ["type", "from_header"].contains(&key) || keys.contains(&key);
    if let Some(key) = auth.keys.0.iter().find(|key| !is_known(&key.value)) {
        let message = format!("a scheme of type `{kind}` has no `{}`", key.value);
        return Err(conflict(&key.span, message, "remove it, or change `type`"));
    }
    let name_fault = auth.name.as_ref().filter(|_| kind != "query").and_then(check_header_name);
    let prefix_fault = auth.prefix.as_ref().and_then(check_header_value);
    if let Some(fault) = name_fault.or(prefix_fault).or(auth.token_url.as_ref().and_then(check_url)) {
        return Err(fault);
    }
    let value = |text: &Option<Text>| text.as_ref().map(|text| text.value.clone());
    let name = value(&auth.name).or(known_name.flatten().map(str::to_owned)).ok_or_else(|| {
        let message = format!("the scheme `{}` does not say under which name the credential goes", scheme.value);
        missing_key(&scheme.span, message, "add `name`")
    });
    Ok(match kind {
        "bearer" => SchemeKind::Bearer,
        "basic" => SchemeKind::Basic,
        "query" => SchemeKind::Query { name: name? },
        "cookie" => SchemeKind::Cookie { name: name? },
        "header" => {
            let known = if let Some(SchemeKind::Header { prefix, .. }) = known { prefix.as_str() } else { "" };
            SchemeKind::Header { name: name?, prefix: value(&auth.prefix).unwrap_or_else(|| known.to_owned()) }
        }
        _ => {
            let known = if let Some(SchemeKind::OAuth2(oauth)) = known { oauth.clone() } else { OAuth::default() };
            let token_url = value(&auth.token_url).or(known.token_url);
            if let (None, Some(grant)) = (&token_url, auth.keys.get("grant")) {
                return Err(missing_key(&grant.span, "a grant needs somewhere to ask for tokens", "add `token_url`"));
            }
            let scopes = auth.scopes.clone().unwrap_or(known.scopes);
            SchemeKind::OAuth2(OAuth { token_url, scopes, grant: auth.grant.unwrap_or(known.grant) })
        }
    })
}

fn type_and_name(kind: &SchemeKind) -> (&'static str, Option<&str>) {
    match kind {
        SchemeKind::Bearer => ("bearer", None),
        SchemeKind::Basic => ("basic", None),
        SchemeKind::OAuth2(_) => ("oauth2", None),
        SchemeKind::Header { name, .. } => ("header", Some(name)),
        SchemeKind::Query { name } => ("query", Some(name)),
        SchemeKind::Cookie { name } => ("cookie", Some(name)),
    }
}

/// The header that a scheme fills.
fn header(scheme: &Scheme) -> Option<&str> {
    match type_and_name(&scheme.kind) {
        (_, None) => Some(AUTHORIZATION),
        (place, name) => name.filter(|_| place == "header"),
    }
}

/// Warns of an operation that asks for `Authorization` as a parameter when none of its schemes would fill it.
pub fn check_parameters(operation: &spec::Operation, security: &[Vec<String>], api: &plan::Api) -> Option<Diagnostic> {
    let is_authorization = |parameter: &spec::Parameter| {
        parameter.location == Location::Header && parameter.name.eq_ignore_ascii_case(AUTHORIZATION)
    };
    let fills = |scheme: &Scheme| header(scheme).is_some_and(|name| name.eq_ignore_ascii_case(AUTHORIZATION));
    let is_used = |scheme: &Scheme| security.iter().flatten().any(|name| *name == scheme.name);
    if !operation.parameters.iter().any(is_authorization)
        || api.schemes.iter().any(|scheme| is_used(scheme) && fills(scheme))
    {
        return None;
    }
    let message = format!("`{}` takes an Authorization header, but no security scheme fills it", operation.name());
    let table = api.name.as_ref().map_or_else(|| "api".to_owned(), |name| format!("apis.{name}"));
    let fix = format!(
        "credentials are never arguments: add a scheme under [{table}.auth], such as `token = {{ type = \"bearer\" }}`"
    );
    Some(Diagnostic::warning("authorization-without-scheme", message).fix(fix))
}

pub fn check_fixed_header(name: &Text, schemes: &[Scheme]) -> Option<Diagnostic> {
    let mut credentials = schemes.iter().filter_map(header).chain([AUTHORIZATION]);
    let is_credential = credentials.any(|credential| credential.eq_ignore_ascii_case(&name.value));
    is_credential
        .then(|| credential_in_intents(&name.span, &format!("the header `{}` carries a credential", name.value)))
}

pub fn credential_in_intents(span: &Span, what: &str) -> Diagnostic {
    Diagnostic::error("credential-in-intents", format!("{what}, which would be written into the generated crate"))
        .at(span)
        .fix("remove it; a scheme in the spec or under [api.auth] reads the credential from the environment")
}
