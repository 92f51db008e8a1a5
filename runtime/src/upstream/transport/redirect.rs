//! Decides whether a redirect is followed, and what the next request may carry.

use http::Method;
use http::header::{ACCEPT, CONTENT_TYPE, LOCATION};
use url::Url;

use crate::upstream::credentials::retain_pairs;
use crate::upstream::{Request, Shared, origin};

/// The request to send next; `None` when this response is the reply.
pub(super) fn next(
    request: &Request,
    response: &reqwest::Response,
    is_write: bool,
    shared: &Shared,
) -> Result<Option<Request>, String> {
    let status = response.status().as_u16();
    let is_followed = matches!(status, 307 | 308) || (!is_write && matches!(status, 301..=303));
    let location = is_followed.then(|| response.headers().get(LOCATION)).flatten();
    let url =
        location.and_then(|location| origin::resolve(&request.url, &String::from_utf8_lossy(location.as_bytes())));
    let Some(url) = url.filter(|url| !is_write || origin::same(url, &request.url)) else { return Ok(None) };

    let mut next = Request { url, ..request.clone() };
    if !origin::same(&next.url, &request.url) {
        check_destination(&request.url, &next.url, shared.allow_http)?;
        remove_secrets(&mut next.url, shared)?;
        let kept = request.headers.iter().filter(|(name, _)| [ACCEPT, CONTENT_TYPE].contains(name));
        next.headers = kept.map(|(name, value)| (name.clone(), value.clone())).collect();
    }
    if (status == 303 && next.method != Method::HEAD) || (status < 303 && next.method == Method::POST) {
        (next.method, next.body) = (Method::GET, None);
        next.headers.remove(CONTENT_TYPE);
    }
    Ok(Some(next))
}

fn check_destination(from: &Url, to: &Url, allow_http: bool) -> Result<(), String> {
    let why = if origin::is_local(to) && !origin::is_local(from) {
        "an address local to this server"
    } else if from.scheme() == "https" && to.scheme() == "http" && !allow_http && !origin::is_loopback(to) {
        "which is plain HTTP"
    } else {
        return Ok(());
    };
    Err(format!("The API redirected the request to {}, {why}, so it was not followed.", origin::shown(to)))
}

/// Upstreams copy the whole query into `Location`, key and all.
fn remove_secrets(url: &mut Url, shared: &Shared) -> Result<(), String> {
    let scrubber = shared.secrets.scrubber();
    let is_short_secret =
        |value: &str| scrubber.text(value, true).is_some_and(|masked| masked == crate::upstream::MASK);
    retain_pairs(url, |_, value| scrubber.text(value, false).is_none() && !is_short_secret(value));
    match scrubber.text(url.as_str(), false) {
        Some(_) => Err("The API redirected the request to another origin, by a URL that holds a credential, so it \
                        was not followed."
            .to_owned()),
        None => Ok(()),
    }
}
