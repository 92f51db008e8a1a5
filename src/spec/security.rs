//! Takes a spec's security schemes and requirements, and gives the ways to present a credential.

use std::collections::{HashMap, HashSet};

use indexmap::IndexSet;
use mcpgen_runtime::plan::{Grant, OAuth, Scheme, SchemeKind};
use serde_json::Value;
use url::Url;

use super::documents::{Documents, Node};
use super::{Api, lenient, syntax};
use crate::diagnostic::Diagnostic;

/// By scheme, the scopes that operations ask for.
pub type Scopes = HashMap<String, IndexSet<String>>;

/// The names in each alternative of a `security` list.
pub fn alternatives(requirements: &Value, scopes: &mut Scopes) -> Vec<Vec<String>> {
    let mut names = |requirement: &Value| {
        let name = |(name, asked): (&str, &Value)| {
            scopes.entry(name.to_owned()).or_default().extend(lenient::texts(asked));
            name.to_owned()
        };
        lenient::entries(requirement).map(name).chain(requirement.as_str().map(str::to_owned)).collect()
    };
    lenient::list(requirements).iter().map(&mut names).collect()
}

/// Fills in the API's schemes. One that operations need and that cannot be used is a warning, since the intents may
/// supply it.
pub fn read<'a>(documents: &mut Documents<'a>, root: Node<'a>, mut scopes: Scopes, api: &mut Api) -> Vec<Diagnostic> {
    let mut child = |node, key| documents.child(node, key).ok().flatten();
    let declared = child(root, "components").and_then(|components| child(components, "securitySchemes"));
    let declared = declared.or_else(|| child(root, "securityDefinitions")).unwrap_or(root.with(&Value::Null));
    let mut unusable = HashMap::new();
    for (name, scheme) in lenient::entries(declared.value) {
        let scopes = scopes.remove(name).unwrap_or_default().into_iter().collect();
        let scheme = documents.follow(declared.with(scheme));
        match scheme.and_then(|scheme| kind(scheme.value, scopes, api.base_url.as_deref())) {
            Ok(kind) => api.schemes.push(Scheme { name: name.to_owned(), kind, from_header: None }),
            Err(why) => drop(unusable.insert(name, why)),
        }
    }
    let usable: HashSet<_> = api.schemes.iter().map(|scheme| &scheme.name).collect();
    let lacks = |name: &&String| !usable.contains(name);
    let blocked = api
        .operations
        .iter()
        .filter(|operation| operation.security.iter().all(|alternative| alternative.iter().any(|name| lacks(&name))));
    let needed: IndexSet<_> = blocked.flat_map(|operation| operation.security.iter().flatten().filter(lacks)).collect();
    let warn = |name: &String| {
        let why = unusable.get(name.as_str()).map_or("the spec does not define it", String::as_str);
        let warning =
            Diagnostic::warning("unusable-scheme", format!("the security scheme `{name}` is unusable: {why}"));
        let warning = warning.fix(format!("say how to send the credential under `[api.auth.{name}]` in the intents"));
        Diagnostic { span: syntax::find(&root.document.source, name, 0), ..warning }
    };
    needed.into_iter().take(super::limits::MAX_WARNINGS).map(warn).collect()
}

fn kind(scheme: &Value, scopes: Vec<String>, base_url: Option<&str>) -> Result<SchemeKind, String> {
    let field = |key: &str| lenient::prose(&scheme[key]).ok_or_else(|| format!("it has no `{key}`"));
    match field("type")?.to_ascii_lowercase().as_str() {
        "apikey" => match (field("in")?.to_ascii_lowercase().as_str(), field("name")?) {
            ("header", name) => Ok(SchemeKind::Header { name, prefix: String::new() }),
            ("query", name) => Ok(SchemeKind::Query { name }),
            ("cookie", name) => Ok(SchemeKind::Cookie { name }),
            (other, _) => Err(format!("a key cannot be sent in `{other}`")),
        },
        "http" => http(&field("scheme")?),
        name @ ("basic" | "bearer") => http(name),
        "oauth2" | "openidconnect" => Ok(SchemeKind::OAuth2(oauth(scheme, scopes, base_url))),
        other => Err(format!("the type `{other}` is not supported")),
    }
}

fn http(name: &str) -> Result<SchemeKind, String> {
    match name.to_ascii_lowercase().as_str() {
        "basic" => Ok(SchemeKind::Basic),
        "bearer" => Ok(SchemeKind::Bearer),
        "digest" | "negotiate" | "ntlm" | "hoba" | "mutual" | "scram-sha-1" | "scram-sha-256" => {
            Err(format!("HTTP {name} authentication needs a handshake, which is not supported"))
        }
        _ => Ok(SchemeKind::Header { name: "Authorization".to_owned(), prefix: format!("{name} ") }),
    }
}

/// A server has no browser, so of the flows that need a person it can only refresh what they gave.
fn oauth(scheme: &Value, scopes: Vec<String>, base_url: Option<&str>) -> OAuth {
    let flows = &scheme["flows"];
    let own = if scheme["flow"] == "application" { scheme } else { &flows["clientCredentials"] };
    let delegated = [&flows["authorizationCode"], &flows["password"], &flows["deviceAuthorization"], scheme];
    let refresh_url = || delegated.iter().find_map(|flow| flow["refreshUrl"].as_str().or(flow["tokenUrl"].as_str()));
    let (stated, grant) = match own["tokenUrl"].as_str() {
        Some(url) => (Some(url), Grant::ClientCredentials),
        None => (refresh_url(), Grant::RefreshToken),
    };
    let base = base_url.and_then(|base| Url::parse(&format!("{base}/")).ok());
    let stated = stated.filter(|url| !url.is_empty());
    let token_url = stated.and_then(|url| Url::options().base_url(base.as_ref()).parse(url).ok());
    OAuth { token_url: token_url.map(String::from), scopes, grant }
}
