//! What the HTTP flags add up to. Every error names the setting to change.

use std::net::{Ipv4Addr, SocketAddr, ToSocketAddrs};
use std::num::NonZeroU16;

use http::uri::Authority;
use secrecy::SecretString;
use url::Url;

use super::PATH;
use crate::cli::{self, Flags, HttpFlags};
use crate::plan::Plan;
use crate::upstream::{self, Environment};

const DEFAULT_MAX_REQUEST_MIB: u16 = 4;

pub(super) struct Settings {
    pub address: SocketAddr,
    pub authentication: Authentication,
    /// In lower case, without ports.
    pub hosts: Vec<String>,
    /// As browsers write them.
    pub origins: Vec<String>,
    pub max_request_bytes: usize,
}

pub(super) enum Authentication {
    None,
    Token(SecretString),
    OAuth(OAuthSettings),
}

pub(super) struct OAuthSettings {
    /// As it was typed, since clients compare it as text.
    pub issuer: String,
    pub resource: Url,
    pub audience: String,
    /// Pairs of a broad scope and a narrow one.
    pub implications: Vec<(String, String)>,
    pub allow_http: bool,
}

impl Settings {
    pub fn new(address: &str, flags: &Flags, plan: &Plan) -> Result<Self, String> {
        let (allow_http, flags, token_variable) = (flags.allow_http, &flags.http, &cli::variable(plan, "token"));
        let address = listen_address(address)?;
        let public_url = flags.public_url.as_deref().map(public_url).transpose()?;
        let environment: Environment = std::sync::Arc::new(|name| std::env::var(name).ok());
        let authentication = match (&flags.issuer, upstream::read_secret(&environment, token_variable)?) {
            (Some(_), Some(_)) => return Err(format!("--issuer and {token_variable} are both set; keep one of them")),
            (Some(issuer), None) => Authentication::OAuth(oauth(flags, issuer, public_url.clone(), allow_http)?),
            _ if flags.audience.is_some() || !flags.scope_implies.is_empty() => {
                return Err("--audience and --scope-implies need --issuer".into());
            }
            (None, Some(token)) => Authentication::Token(token),
            (None, None) if address.ip().to_canonical().is_loopback() => Authentication::None,
            (None, None) => {
                return Err(format!(
                    "--http {address} is beyond loopback, which needs authentication: pass --issuer and --public-url, \
                     or set {token_variable}, or listen on 127.0.0.1"
                ));
            }
        };
        let mut hosts: Vec<_> = flags.http_host.iter().map(|name| host(name)).collect::<Result<_, _>>()?;
        let mut origins: Vec<_> = flags.http_origin.iter().map(|text| origin(text)).collect::<Result<_, _>>()?;
        hosts.extend(public_url.as_ref().and_then(Url::host_str).map(str::to_owned));
        origins.extend(public_url.map(|url| url.origin().ascii_serialization()));
        let mebibytes = flags.max_request_mib.map_or(DEFAULT_MAX_REQUEST_MIB, NonZeroU16::get);
        Ok(Self { address, authentication, hosts, origins, max_request_bytes: usize::from(mebibytes) << 20 })
    }
}

/// A port alone is on loopback.
fn listen_address(text: &str) -> Result<SocketAddr, String> {
    if let Ok(port) = text.parse() {
        return Ok((Ipv4Addr::LOCALHOST, port).into());
    }
    let first = text.to_socket_addrs().ok().and_then(|all| all.min_by_key(SocketAddr::is_ipv6));
    first.ok_or_else(|| format!("--http takes an address and a port, such as 127.0.0.1:8080, not `{text}`"))
}

fn public_url(text: &str) -> Result<Url, String> {
    let mut url = plain_url("--public-url", text)?;
    let path = url.path().trim_end_matches('/');
    url.set_path(&[path.strip_suffix(PATH).unwrap_or(path), PATH].concat());
    Ok(url)
}

fn oauth(flags: &HttpFlags, issuer: &str, resource: Option<Url>, allow_http: bool) -> Result<OAuthSettings, String> {
    if !upstream::is_protected(&plain_url("--issuer", issuer)?, allow_http) {
        return Err(
            "--issuer must be an https URL, or its keys could be forged on the way; --allow-http lifts this".into()
        );
    }
    let resource = resource.ok_or("--issuer needs --public-url, the address for which tokens are issued")?;
    let implication = |text: &String| match text.split_once('=') {
        Some((broad, narrow)) if !broad.trim().is_empty() && !narrow.trim().is_empty() => {
            Ok((broad.trim().to_owned(), narrow.trim().to_owned()))
        }
        _ => Err(format!("--scope-implies takes two scopes, such as admin=contacts:write, not `{text}`")),
    };
    Ok(OAuthSettings {
        issuer: issuer.trim().to_owned(),
        audience: flags.audience.clone().unwrap_or_else(|| resource.to_string()),
        resource,
        implications: flags.scope_implies.iter().map(implication).collect::<Result<_, _>>()?,
        allow_http,
    })
}

fn host(text: &str) -> Result<String, String> {
    let authority = text.trim().parse::<Authority>().ok().filter(|authority| !authority.host().contains('*'));
    let name = authority.map(|authority| authority.host().to_ascii_lowercase());
    name.ok_or_else(|| format!("--http-host takes a whole host name, such as mcp.internal, not `{text}`"))
}

fn origin(text: &str) -> Result<String, String> {
    let is_origin =
        |url: &Url| matches!(url.path(), "" | "/") && url.has_host() && !url.authority().contains(['*', '@']);
    let origin = Url::parse(text).ok().filter(is_origin).map(|url| format!("{}://{}", url.scheme(), url.authority()));
    origin.ok_or_else(|| format!("--http-origin takes a whole origin, such as https://app.example.com, not `{text}`"))
}

/// The text is not quoted, since it may hold a password.
fn plain_url(flag: &str, text: &str) -> Result<Url, String> {
    let is_plain = |url: &Url| {
        matches!(url.scheme(), "http" | "https")
            && !url.authority().contains(['@', '"'])
            && url.query().or(url.fragment()).is_none()
    };
    let url = Url::parse(text).ok().filter(is_plain);
    url.ok_or_else(|| {
        format!("{flag} takes a URL that starts with https:// or http://, with no user, query or fragment")
    })
}
