//! Takes `servers`, or Swagger's `schemes`, `host` and `basePath`, and gives an absolute base URL where there is one.

use serde_json::Value;
use url::Url;

use super::documents::Node;
use super::fetch::{is_web, public};
use super::identify::Version;
use super::lenient;

pub fn of_document(root: Node<'_>, version: Version) -> Option<String> {
    let stated = match lenient::list(&root.value["servers"]).first() {
        Some(server) => with_defaults(server)?,
        None if version == Version::Swagger2 || root.value["host"].is_string() => {
            swagger(root, &root.value["schemes"])?
        }
        None => "/".to_owned(),
    };
    absolute(&stated, spec_url(root).as_ref())
}

/// `servers` holds the operation's list, then its path's.
pub fn of_operation(
    root: Node<'_>,
    operation: &Value,
    servers: [Option<&Value>; 2],
    api: Option<&str>,
) -> Option<String> {
    let stated = match servers.into_iter().flatten().find_map(|servers| lenient::list(servers).first()) {
        Some(server) => with_defaults(server)?,
        None => swagger(root, operation.get("schemes")?)?,
    };
    // A file has no URL to resolve against, but the document's own server tells which host is meant.
    absolute(&stated, spec_url(root).or_else(|| Url::parse(api?).ok()).as_ref())
}

fn spec_url(root: Node<'_>) -> Option<Url> {
    is_web(&root.document.url).then(|| public(&root.document.url))
}

/// `None` if a variable has no value to fall back on.
fn with_defaults(server: &Value) -> Option<String> {
    let mut pieces = server.as_str().or(server["url"].as_str())?.trim().split('{');
    let mut url = pieces.next()?.to_owned();
    for piece in pieces {
        let (name, rest) = piece.split_once('}')?;
        let variable = &server["variables"][name];
        url += &lenient::text(&variable["default"]).or_else(|| lenient::text(&variable["enum"][0]))?;
        url += rest;
        if url.len() > super::limits::MAX_URL_BYTES {
            return None;
        }
    }
    Some(url)
}

fn swagger(root: Node<'_>, schemes: &Value) -> Option<String> {
    let base_path = root.value["basePath"].as_str().unwrap_or_default().trim_start_matches('/');
    let Some(host) = lenient::prose(&root.value["host"]) else { return Some(format!("/{base_path}")) };
    let host = host.trim().trim_end_matches('/');
    let schemes = lenient::texts(schemes);
    let scheme = ["https", "http"].into_iter().find(|scheme| schemes.iter().any(|listed| listed == scheme));
    let url = match scheme {
        _ if host.contains("://") => format!("{host}/{base_path}"),
        Some(scheme) => format!("{scheme}://{host}/{base_path}"),
        None => format!("//{host}/{base_path}"),
    };
    (!url.contains('{')).then_some(url)
}

fn absolute(stated: &str, base: Option<&Url>) -> Option<String> {
    let url = match base {
        Some(base) => base.join(stated),
        None if stated.starts_with("//") => Url::parse(&format!("https:{stated}")),
        None => Url::parse(stated),
    };
    Some(url.ok().filter(is_web)?.as_str().trim_end_matches('/').to_owned())
}
