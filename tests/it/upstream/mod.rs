//! The runtime's `upstream` module through its public interface, against servers on loopback.

mod credentials;
mod encoding;
mod faults;
mod injection;
mod oauth;
mod redirects;
mod replies;
mod scrubbing;

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use mcpgen_runtime::plan::{Access, Api, Location, Operation, Parameter, Plan, Scheme, SchemeKind, Style};
use mcpgen_runtime::upstream::{Body, Failure, Options, Reply, Request, Sending, Upstreams};
use mcpgen_runtime::value;
use serde_json::{Value, json};

/// For tests that only prepare requests.
const UNUSED_URL: &str = "http://127.0.0.1:1/v1";

const WRITE: Sending = Sending { access: Access::Write, timeout: None, idempotency_key: None };

/// The server `shop`, with one API.
struct Shop(Upstreams);

impl Shop {
    fn at(url: &str) -> Self {
        Self::new(api(url, []), &[])
    }

    fn new(api: Api, variables: &[(&str, &str)]) -> Self {
        Self::with_state(api, variables, None)
    }

    fn with_state(api: Api, variables: &[(&str, &str)], state_folder: Option<&Path>) -> Self {
        let variables: HashMap<_, _> = variables.iter().map(|&(name, it)| (name.to_owned(), it.to_owned())).collect();
        let options = Options {
            environment: Arc::new(move |name| variables.get(name).cloned()),
            allow_http: false,
            state_folder: state_folder.map(Path::to_owned),
        };
        Self(Upstreams::new(&Plan { name: "shop".into(), apis: vec![api], ..Plan::default() }, options).unwrap())
    }

    fn prepare(&self, operation: &Operation, arguments: Value) -> Result<Request, String> {
        self.0.prepare(operation, &value::from_json(&arguments), &[])
    }

    async fn read(&self, operation: &Operation) -> Result<Reply, Failure> {
        self.send(operation, Sending::default()).await
    }

    async fn send(&self, operation: &Operation, sending: Sending<'_>) -> Result<Reply, Failure> {
        self.0.send(operation, &self.prepare(operation, json!({})).unwrap(), &sending).await
    }
}

fn api<const N: usize>(url: &str, schemes: [(&str, SchemeKind); N]) -> Api {
    let schemes = schemes.map(|(name, kind)| Scheme { name: name.into(), kind, from_header: None });
    Api { base_url: Some(url.into()), schemes: schemes.into(), ..Api::default() }
}

fn operation(method: &str, path: &str) -> Operation {
    Operation { id: "subject".into(), method: method.into(), path: path.into(), ..Operation::default() }
}

/// `GET /orders` with these security alternatives.
fn secured(alternatives: &[&[&str]]) -> Operation {
    let security = alternatives.iter().map(|names| names.iter().map(|&name| name.into()).collect()).collect();
    Operation { security, ..operation("GET", "/orders") }
}

fn parameter(name: &str, location: Location, style: Style, explode: bool) -> Parameter {
    let (argument, name) = (name.into(), name.into());
    Parameter { argument, name, location, style, explode, allow_reserved: false, media_type: None }
}

#[track_caller]
fn json_of(reply: &Reply) -> Value {
    match &reply.body {
        Body::Json(json) => value::to_json(json),
        other => panic!("not JSON: {other:?}"),
    }
}

#[track_caller]
fn assert_says(prose: &str, part: &str) {
    assert!(prose.contains(part), "{part:?} is not in {prose:?}");
}
