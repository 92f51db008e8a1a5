//! What a URL's origin permits.

use std::net::IpAddr;

use url::{Host, Url};

/// Reads a URL from a setting. The error ends a sentence and never quotes the text, which may hold a password.
pub(super) fn parse(text: &str, base: Option<&Url>) -> Result<Url, &'static str> {
    let url = Url::options().base_url(base).parse(text).ok().filter(is_http);
    let url = url.ok_or("is not an absolute URL that starts with https:// or http://")?;
    if !url.username().is_empty() || url.password().is_some() {
        return Err("holds a user name or password, which belongs in the variable of a `basic` scheme");
    }
    Ok(url)
}

/// Resolves a link from a reply, without the parts that are never sent.
pub(super) fn resolve(from: &Url, link: &str) -> Option<Url> {
    let mut url = from.join(link).ok().filter(is_http)?;
    url.set_fragment(None);
    url.set_password(None).and(url.set_username("")).ok()?;
    Some(url)
}

pub(super) fn same(one: &Url, other: &Url) -> bool {
    one.scheme() == other.scheme() && one.host() == other.host() && one.port() == other.port()
}

/// The origin alone, since a path or a query may hold a secret.
pub(super) fn shown(url: &Url) -> String {
    url.origin().ascii_serialization()
}

pub fn is_loopback(url: &Url) -> bool {
    url.host() == Some(Host::Domain("localhost")) || address(url).is_some_and(|address| address.is_loopback())
}

/// Whether the URL plainly names this machine or its link, where cloud hosts keep their metadata service.
pub(super) fn is_local(url: &Url) -> bool {
    is_loopback(url)
        || address(url).is_some_and(|address| match address {
            IpAddr::V4(address) => address.is_link_local() || address.is_unspecified(),
            IpAddr::V6(address) => address.is_unicast_link_local() || address.is_unspecified(),
        })
}

/// Whether nobody on the way can read or change what goes to this URL, or the operator accepts that they could.
pub fn is_protected(url: &Url, allow_http: bool) -> bool {
    allow_http || url.scheme() == "https" || is_loopback(url)
}

pub(super) fn check_may_carry_credentials(url: &Url, allow_http: bool) -> Result<(), String> {
    if is_protected(url, allow_http) {
        return Ok(());
    }
    Err(format!(
        "A credential is not sent to {} over plain HTTP. Whoever runs this server must use an https address or pass \
         --allow-http.",
        shown(url)
    ))
}

fn is_http(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https")
}

fn address(url: &Url) -> Option<IpAddr> {
    match url.host()? {
        Host::Domain(_) => None,
        Host::Ipv4(address) => Some(address.into()),
        Host::Ipv6(address) => Some(address.to_canonical()),
    }
}
