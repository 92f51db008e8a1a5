use std::time::Duration;

use super::{jq, rate, strings, template};
use crate::plan::{Api, Grant, OAuth, Scheme, SchemeKind};

impl Api {
    pub fn main() -> Self {
        Self::default()
    }

    pub fn named(name: &str) -> Self {
        Self { name: Some(name.into()), ..Self::default() }
    }

    pub fn base_url(self, base_url: &str) -> Self {
        Self { base_url: Some(base_url.into()), ..self }
    }

    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.into(), template(value)));
        self
    }

    pub fn scheme(mut self, scheme: Scheme) -> Self {
        self.schemes.push(scheme);
        self
    }

    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout: Some(timeout), ..self }
    }

    pub fn rate(self, calls: u32, per: Duration) -> Self {
        Self { rate: rate(calls, per), ..self }
    }

    pub fn fail_when(self, expression: &str) -> Self {
        Self { fail_when: Some(jq(expression)), ..self }
    }

    pub fn redact(mut self, paths: &str) -> Self {
        self.redact.push(jq(paths));
        self
    }

    pub fn error(mut self, status: &str, prose: &str) -> Self {
        self.errors.push((status.into(), template(prose)));
        self
    }
}

impl Scheme {
    pub fn bearer(name: &str) -> Self {
        Self::of_kind(name, SchemeKind::Bearer)
    }

    pub fn basic(name: &str) -> Self {
        Self::of_kind(name, SchemeKind::Basic)
    }

    pub fn header(name: &str, header: &str) -> Self {
        Self::prefixed_header(name, header, "")
    }

    pub fn prefixed_header(name: &str, header: &str, prefix: &str) -> Self {
        Self::of_kind(name, SchemeKind::Header { name: header.into(), prefix: prefix.into() })
    }

    pub fn query(name: &str, parameter: &str) -> Self {
        Self::of_kind(name, SchemeKind::Query { name: parameter.into() })
    }

    pub fn cookie(name: &str, cookie: &str) -> Self {
        Self::of_kind(name, SchemeKind::Cookie { name: cookie.into() })
    }

    pub fn oauth2(name: &str, oauth: OAuth) -> Self {
        Self::of_kind(name, SchemeKind::OAuth2(oauth))
    }

    pub fn sent_by_caller_in(self, header: &str) -> Self {
        Self { from_header: Some(header.into()), ..self }
    }

    fn of_kind(name: &str, kind: SchemeKind) -> Self {
        Self { name: name.into(), kind, from_header: None }
    }
}

impl OAuth {
    pub fn new(grant: Grant) -> Self {
        Self { grant, ..Self::default() }
    }

    pub fn token_url(self, token_url: &str) -> Self {
        Self { token_url: Some(token_url.into()), ..self }
    }

    pub fn scopes(self, scopes: &[&str]) -> Self {
        Self { scopes: strings(scopes), ..self }
    }
}
