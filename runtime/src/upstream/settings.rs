//! The names of the variables that configure each API, and how their values are read.

use std::fs::File;
use std::io::Read;

use heck::ToShoutySnakeCase;
use secrecy::SecretString;

use super::Environment;
use crate::plan::{Api, Grant, Plan, Scheme, SchemeKind};

pub(super) const CLIENT_ID: &str = "_CLIENT_ID";
pub(super) const CLIENT_SECRET: &str = "_CLIENT_SECRET";
pub(super) const REFRESH_TOKEN: &str = "_REFRESH_TOKEN";
pub(super) const TOKEN_URL: &str = "_TOKEN_URL";
pub(super) const AUDIENCE: &str = "_AUDIENCE";
pub(super) const RESOURCE: &str = "_RESOURCE";

const MAX_FILE_BYTES: u64 = 64 * 1024;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variable {
    pub name: String,
    pub purpose: String,
    /// A secret may also be given in a file, named by this variable with `_FILE` added.
    pub secret: bool,
    /// The server cannot work without it, and no other variable can stand in for it.
    pub required: bool,
}

/// The variables of every API, for READMEs and clients' configuration.
pub fn variables(plan: &Plan) -> Vec<Variable> {
    let mut variables = Vec::new();
    for api in &plan.apis {
        let prefix = api_prefix(plan, api);
        let purpose = match &api.base_url {
            Some(url) => format!("The API's address, base path included. Default: {url}"),
            None => "The API's address, base path included. Required".to_owned(),
        };
        variables.push(Variable {
            name: base_url_variable(&prefix),
            purpose,
            secret: false,
            required: api.base_url.is_none(),
        });
        variables.extend(api.schemes.iter().flat_map(|scheme| scheme_variables(&prefix, scheme)));
    }
    variables
}

/// What the names of all of a server's variables start with.
pub fn prefix(server: &str) -> String {
    server.to_shouty_snake_case()
}

pub(super) fn api_prefix(plan: &Plan, api: &Api) -> String {
    match &api.name {
        Some(name) => format!("{}_{}", prefix(&plan.name), name.to_shouty_snake_case()),
        None => prefix(&plan.name),
    }
}

pub(super) fn base_url_variable(prefix: &str) -> String {
    format!("{prefix}_BASE_URL")
}

/// A blank variable is unset: hosts' forms and Compose files pass one for every setting that was left out.
pub(super) fn read(environment: &Environment, name: &str) -> Option<String> {
    environment(name).filter(|value| !value.trim().is_empty())
}

fn scheme_variables(prefix: &str, scheme: &Scheme) -> Vec<Variable> {
    let stem = stem(prefix, scheme);
    let variable = |suffix: &str, purpose: &str, secret| Variable {
        name: format!("{stem}{suffix}"),
        purpose: purpose.to_owned(),
        secret,
        required: false,
    };
    let purpose = match &scheme.kind {
        SchemeKind::Bearer => "The bearer token".to_owned(),
        SchemeKind::Basic => "`user:password` for basic authentication".to_owned(),
        SchemeKind::Header { name, .. } => format!("The key sent in the `{name}` header"),
        SchemeKind::Query { name } => format!("The key sent in the `{name}` query parameter"),
        SchemeKind::Cookie { name } => format!("The key sent in the `{name}` cookie"),
        SchemeKind::OAuth2(_) => "A ready OAuth access token".to_owned(),
    };
    let mut variables = vec![variable("", &purpose, true)];
    if let SchemeKind::OAuth2(oauth) = &scheme.kind
        && oauth.token_url.is_some()
    {
        variables.push(variable(CLIENT_ID, "The OAuth client's id, with which the server gets its own tokens", false));
        variables.push(variable(CLIENT_SECRET, "The OAuth client's secret", true));
        if oauth.grant == Grant::RefreshToken {
            variables.push(variable(REFRESH_TOKEN, "The OAuth refresh token", true));
        }
        if oauth.grant == Grant::TokenExchange {
            variables.push(variable(AUDIENCE, "The API's name at the issuer, if token exchange needs one", false));
            variables.push(variable(RESOURCE, "The API's resource indicator, if token exchange needs one", false));
        }
    }
    variables
}

fn stem(prefix: &str, scheme: &Scheme) -> String {
    format!("{prefix}_{}", scheme.name.to_shouty_snake_case())
}

/// The variables of one scheme.
pub(super) struct SchemeSettings<'a> {
    environment: &'a Environment,
    pub stem: String,
}

impl<'a> SchemeSettings<'a> {
    /// `OAuth2` is `O_AUTH2` by the rules of case, and `OAUTH2` to most people. Whichever is in use counts.
    pub fn new(environment: &'a Environment, prefix: &str, scheme: &Scheme) -> Self {
        let in_use = |stem: &String| {
            let names = ["", CLIENT_ID, REFRESH_TOKEN].map(|suffix| format!("{stem}{suffix}"));
            names.iter().any(|name| read(environment, name).or(read(environment, &format!("{name}_FILE"))).is_some())
        };
        let spellings = [stem(prefix, scheme), format!("{prefix}_{}", with_whole_acronyms(&scheme.name))];
        Self { environment, stem: spellings.into_iter().find(in_use).unwrap_or_else(|| stem(prefix, scheme)) }
    }

    pub fn get(&self, suffix: &str) -> Result<Option<SecretString>, String> {
        read_secret(self.environment, &format!("{}{suffix}", self.stem))
    }
}

/// The variable's value, else what its `_FILE` holds. Neither keeps the line break that an editor leaves.
pub fn read_secret(environment: &Environment, name: &str) -> Result<Option<SecretString>, String> {
    let text = match (read(environment, name), read(environment, &format!("{name}_FILE"))) {
        (Some(text), _) => text,
        // The path is not quoted, since people put the secret itself there by mistake.
        (None, Some(path)) => read_file(&path).map_err(|why| format!("the file named by {name}_FILE {why}"))?,
        (None, None) => return Ok(None),
    };
    Ok(Some(text.trim().into()))
}

fn with_whole_acronyms(name: &str) -> String {
    let mut previous = ' ';
    let lowered = name.chars().map(|letter| {
        let in_acronym = std::mem::replace(&mut previous, letter).is_ascii_uppercase();
        if in_acronym { letter.to_ascii_lowercase() } else { letter }
    });
    lowered.collect::<String>().to_shouty_snake_case()
}

fn read_file(path: &str) -> Result<String, String> {
    let mut bytes = Vec::new();
    let length = File::open(path).and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes));
    if length.map_err(|error| format!("cannot be read: {error}"))? as u64 > MAX_FILE_BYTES {
        return Err(format!("is over {} KiB, too large for a credential", MAX_FILE_BYTES / 1024));
    }
    match encoding_rs::UTF_8.decode(&bytes) {
        (_, _, true) => Err("is not text".to_owned()),
        (text, ..) if text.trim().is_empty() => Err("is empty".to_owned()),
        (text, ..) => Ok(text.into_owned()),
    }
}
