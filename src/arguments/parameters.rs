//! Tells the parameters that a caller gives from those that the server supplies.

use std::collections::HashSet;

use mcpgen_runtime::plan::{self, Location, Scheme, SchemeKind};

use crate::spec;

/// OpenAPI says to ignore the first three as parameters; the others frame the request.
const RESERVED_HEADERS: [&str; 8] = [
    "accept",
    "authorization",
    "content-type",
    "accept-encoding",
    "connection",
    "content-length",
    "host",
    "transfer-encoding",
];

/// Endings of the names under which vendors take an idempotency key, in lower case and without separators.
const IDEMPOTENCY_HEADERS: [&str; 4] = ["idempotencykey", "idempotencytoken", "idempotencyid", "paypalrequestid"];

/// What the server puts into requests by itself.
pub(super) struct Supplied {
    schemes: Vec<Scheme>,
    /// The schemes that the intents add to the spec's.
    added: Vec<String>,
    /// Whether the spec speaks of credentials, so that an operation which asks for none is public.
    has_own_schemes: bool,
    headers: Vec<String>,
    pub idempotency_header: Option<String>,
}

impl Supplied {
    pub fn new(api: &spec::Api, plan_api: &plan::Api) -> Self {
        let names = plan_api.schemes.iter().map(|scheme| scheme.name.clone());
        let asked_for = api.operations.iter().flat_map(|operation| &operation.security).flatten();
        let known: HashSet<_> = api.schemes.iter().map(|scheme| &scheme.name).chain(asked_for).collect();
        Self {
            schemes: plan_api.schemes.clone(),
            added: names.filter(|name| !known.contains(name)).collect(),
            has_own_schemes: !known.is_empty(),
            headers: plan_api.headers.iter().map(|(name, _)| name.clone()).collect(),
            idempotency_header: None,
        }
    }

    pub fn arguments<'a>(&self, operation: &'a spec::Operation, idempotency: Option<&str>) -> Vec<&'a spec::Parameter> {
        let is_supplied = |parameter: &spec::Parameter| {
            let mut headers = self.headers.iter().map(String::as_str).chain(RESERVED_HEADERS).chain(idempotency);
            parameter.location == Location::Header && headers.any(|name| name.eq_ignore_ascii_case(&parameter.name))
                || self.schemes.iter().any(|scheme| carries(parameter, scheme))
        };
        operation.parameters.iter().filter(|parameter| !is_supplied(parameter)).collect()
    }

    pub fn idempotency_header(&self, operation: &spec::Operation) -> Option<String> {
        if matches!(operation.method.as_str(), "GET" | "HEAD") {
            return None;
        }
        let is_key = |parameter: &&spec::Parameter| {
            let name = parameter.name.to_ascii_lowercase().replace(['-', '_'], "");
            parameter.location == Location::Header && IDEMPOTENCY_HEADERS.iter().any(|ending| name.ends_with(ending))
        };
        let declared = || operation.parameters.iter().find(is_key).map(|parameter| parameter.name.clone());
        self.idempotency_header.clone().or_else(declared)
    }

    /// The spec's alternatives, mended so that a credential which is not an argument still gets sent.
    pub fn security(&self, operation: &spec::Operation) -> Vec<Vec<String>> {
        let mut alternatives = operation.security.clone();
        // The intents add a scheme either beside the spec's (a gateway's key) or in their place.
        if !self.added.is_empty() {
            let stated = || operation.security.iter().filter(|names| !names.is_empty());
            let beside = stated().map(|names| [names.as_slice(), &self.added].concat());
            if alternatives.is_empty() && self.has_own_schemes {
                alternatives.push(Vec::new());
            }
            alternatives.splice(0..0, beside.chain([self.added.clone()]));
        }
        for parameter in &operation.parameters {
            let is_listed = |scheme: &&Scheme| alternatives.iter().flatten().any(|name| *name == scheme.name);
            let carriers = || self.schemes.iter().filter(|scheme| carries(parameter, scheme));
            let Some(scheme) = carriers().next().filter(|_| !carriers().any(|scheme| is_listed(&scheme))) else {
                continue;
            };
            if alternatives.is_empty() {
                alternatives.push(Vec::new());
            }
            let without = if parameter.required { Vec::new() } else { alternatives.clone() };
            alternatives.iter_mut().for_each(|names| names.push(scheme.name.clone()));
            alternatives.extend(without);
        }
        alternatives
    }
}

pub(super) fn planned((parameter, argument): (&spec::Parameter, &String)) -> plan::Parameter {
    plan::Parameter {
        argument: argument.clone(),
        name: parameter.name.clone(),
        location: parameter.location,
        style: parameter.style,
        explode: parameter.explode,
        allow_reserved: parameter.allow_reserved,
        media_type: parameter.media_type.clone(),
    }
}

fn carries(parameter: &spec::Parameter, scheme: &Scheme) -> bool {
    match (&scheme.kind, parameter.location) {
        (SchemeKind::Header { name, .. }, Location::Header) => name.eq_ignore_ascii_case(&parameter.name),
        (SchemeKind::Query { name }, Location::Query) | (SchemeKind::Cookie { name }, Location::Cookie) => {
            *name == parameter.name
        }
        _ => false,
    }
}
