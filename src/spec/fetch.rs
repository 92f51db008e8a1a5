//! Takes the address of a document and gives its text. All rules on what a spec may make us read are here.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use mcpgen_runtime::upstream::{install_tls_provider, is_loopback};
use reqwest::blocking::{Client, Response};
use reqwest::header::{ACCEPT, LOCATION};
use url::{Origin, Url};

use super::limits::{FETCH_TIMEOUT, MAX_REDIRECTS};
use crate::diagnostic::{Diagnostic, Source};
use crate::source;

pub struct Fetcher {
    origins: Vec<Origin>,
    /// By whether the host is this machine, which no proxy should be asked for.
    clients: [Option<Client>; 2],
}

/// A document's text, and the address against which its references resolve.
type Fetched = Result<(Url, Arc<Source>), Diagnostic>;

impl Fetcher {
    pub fn new(allowed_origins: &[String]) -> Result<Self, Diagnostic> {
        let origin = |text: &String| {
            web_url(text).map(|url| url.origin()).ok_or_else(|| {
                Diagnostic::error("invalid-origin", format!("`{text}` is not an origin"))
                    .fix("give `--allow-origin` a scheme and a host, as in https://schemas.example.com")
            })
        };
        Ok(Self { origins: allowed_origins.iter().map(origin).collect::<Result<_, _>>()?, clients: [None, None] })
    }

    /// The document that the user named, whose origin is thereby allowed.
    pub fn spec(&mut self, location: &str) -> Fetched {
        if let Some(url) = web_url(location) {
            self.origins.push(url.origin());
            return self.download(url);
        }
        let source = source::read(Path::new(location))?;
        let url = std::path::absolute(location).ok().and_then(|path| Url::from_file_path(path).ok());
        // Parsing removes `..`, so that a reference back to this file is known for one.
        let url = url.and_then(|url| Url::parse(url.as_str()).ok());
        Ok((url.ok_or_else(|| unreadable(location, "it is not a file's path"))?, source))
    }

    /// The document to which a `$ref` leads.
    pub fn referenced(&mut self, url: &Url) -> Fetched {
        if is_web(url) {
            return self.download(url.clone());
        }
        let path = url.to_file_path().ok().filter(|_| url.scheme() == "file" && url.host().is_none());
        let path = from_working_folder(path.ok_or_else(|| unreadable(url, "it is not a local file or a web address"))?);
        // A device or a pipe could block for ever.
        if path.exists() && !path.is_file() {
            return Err(unreadable(path.display(), "it is not a regular file"));
        }
        Ok((url.clone(), source::read(&path)?))
    }

    fn download(&mut self, mut url: Url) -> Fetched {
        let name = public(&url).to_string();
        for _ in 0..=MAX_REDIRECTS {
            if !self.origins.contains(&url.origin()) {
                return Err(other_origin(&name, &url));
            }
            let response = self.get(&url).map_err(|error| unreadable(&name, root_cause(&error.without_url())))?;
            let status = response.status();
            let location = response.headers().get(LOCATION).and_then(|location| url.join(location.to_str().ok()?).ok());
            match location {
                Some(next) if status.is_redirection() && is_web(&next) => url = next,
                _ if status.is_success() => {
                    url.set_fragment(None);
                    return Ok((url, source::read_from(name, response)?));
                }
                _ => {
                    let diagnostic = unreadable(&name, format!("the server answered {status}"));
                    return Err(diagnostic.fix("check the address; if it needs a login, download the file instead"));
                }
            }
        }
        Err(unreadable(&name, format!("it redirects more than {MAX_REDIRECTS} times")))
    }

    fn get(&mut self, url: &Url) -> reqwest::Result<Response> {
        let loopback = is_loopback(url);
        let client = match &mut self.clients[usize::from(loopback)] {
            Some(client) => client,
            empty => {
                install_tls_provider();
                let builder = Client::builder().user_agent("mcpgen").redirect(reqwest::redirect::Policy::none());
                empty.insert(if loopback { builder.no_proxy() } else { builder }.build()?)
            }
        };
        let accept = "application/json, application/yaml, */*;q=0.8";
        client.get(url.clone()).header(ACCEPT, accept).timeout(FETCH_TIMEOUT).send()
    }
}

pub fn check_reference(from: &Url, to: &Url) -> Result<(), Diagnostic> {
    if is_web(from) && !is_web(to) {
        return Err(Diagnostic::error("forbidden-reference", "a spec from a URL may not read a local file"));
    }
    Ok(())
}

pub fn is_web(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https")
}

/// A URL without the parts that may hold a credential.
pub fn public(url: &Url) -> Url {
    let mut public = url.clone();
    // These fail only on a URL that cannot have such a part.
    public.set_username("").and(public.set_password(None)).ok();
    public.set_query(None);
    public.set_fragment(None);
    public
}

fn web_url(text: &str) -> Option<Url> {
    Url::parse(text).ok().filter(is_web)
}

/// Keeps messages short, and the same on every machine.
fn from_working_folder(path: PathBuf) -> PathBuf {
    let relative = std::env::current_dir().ok().and_then(|folder| Some(path.strip_prefix(folder).ok()?.to_owned()));
    relative.unwrap_or(path)
}

fn other_origin(name: &str, url: &Url) -> Diagnostic {
    let origin = url.origin().ascii_serialization();
    let how = if name == public(url).as_str() { "is on" } else { "redirects to" };
    Diagnostic::error("forbidden-origin", format!("{name} {how} another origin, which is not fetched unless allowed"))
        .fix(format!("if you trust it, pass `--allow-origin {origin}`"))
}

fn unreadable(name: impl std::fmt::Display, why: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error("unreadable-file", format!("cannot read {name}: {why}"))
}

fn root_cause(error: &(dyn Error + 'static)) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}
