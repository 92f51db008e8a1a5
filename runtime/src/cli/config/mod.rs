//! `config CLIENT`: the entry that makes a client start or reach this server. It names secrets and never holds one.

mod clients;

use std::path::Path;
use std::process::ExitCode;

use clap::ArgMatches;
use clap::parser::ValueSource;
use url::Url;

use self::clients::Client;
use super::flags::variable;
use super::{WRONG_USAGE, fail, print, print_error};
use crate::ledger;
use crate::plan::Plan;
use crate::upstream::{self, Variable};

/// The flags that mean something on stdio, by their ids.
const SWITCHES: [&str; 2] = ["allow_writes", "allow_http"];
const VALUES: [&str; 3] = ["tools", "confirm", "rate"];
const PATHS: [&str; 2] = ["store", "audit_log"];

#[derive(clap::Args)]
pub struct ConfigFlags {
    /// Whose configuration to print
    client: Client,
    /// Reach the server that runs at this address, rather than start this program
    #[arg(long)]
    url: Option<String>,
    /// With --url: the server takes a fixed token, not OAuth
    #[arg(long, requires = "url")]
    with_token: bool,
}

enum Entry {
    Local(Local),
    /// With the variable that holds the token.
    Remote(Url, Option<String>),
}

#[derive(Default)]
struct Local {
    command: String,
    arguments: Vec<String>,
    /// Variables whose values are safe to print.
    known: Vec<(String, String)>,
    /// Variables that the user gives the client.
    asked: Vec<String>,
}

/// Prints the entry, and on standard error where it goes.
pub fn config(plan: &Plan, flags: &ConfigFlags, matches: &ArgMatches) -> ExitCode {
    let entry = match &flags.url {
        None => local(plan, matches).map(Entry::Local),
        Some(url) => plain_url(url)
            .map(|url| Entry::Remote(url, flags.with_token.then(|| variable(plan, "token"))))
            .ok_or_else(|| "--url takes an http:// or https:// address with no password, query or fragment".into()),
    };
    match entry.and_then(|entry| Ok((flags.client.text(&plan.name, &entry)?, flags.client.advice(&entry)))) {
        Ok((text, advice)) => {
            print(&text);
            print_error(&advice);
            let schemes = plan.apis.iter().flat_map(|api| &api.schemes).filter(|_| flags.url.is_some());
            for header in schemes.filter_map(|scheme| scheme.from_header.as_ref()) {
                print_error(&format!("Add the header {header} to the entry, with your own key for the API."));
            }
            ExitCode::SUCCESS
        }
        Err(error) => fail(WRONG_USAGE, &error),
    }
}

fn local(plan: &Plan, matches: &ArgMatches) -> Result<Local, String> {
    let command = std::env::current_exe().map_err(|error| format!("cannot find this program's path: {error}"))?;
    let mut local = Local { command: command.to_string_lossy().into_owned(), ..Local::default() };
    let is_given = |id: &&&str| matches.value_source(id) == Some(ValueSource::CommandLine);
    for id in SWITCHES.iter().chain(&VALUES).chain(&PATHS).filter(is_given) {
        let values = Vec::from_iter(matches.get_raw(id).into_iter().flatten().map(|value| value.to_string_lossy()));
        let (flag, value) = (format!("--{}", id.replace('_', "-")), values.join(","));
        match id {
            _ if SWITCHES.contains(id) => local.arguments.push(flag),
            _ if VALUES.contains(id) => local.arguments.extend([flag, value]),
            // A store's URL may hold its password.
            &"store" if ledger::is_url(&value) => local.asked.push(variable(plan, id)),
            _ => local.arguments.extend([flag, absolute(&value)]),
        }
    }

    let (addresses, credentials): (Vec<_>, Vec<_>) =
        upstream::variables(plan).into_iter().partition(|variable| variable.name.ends_with("_BASE_URL"));
    for Variable { name, required, .. } in addresses {
        match setting(&name) {
            Some(url) if plain_url(&url).is_some() => local.known.push((name, url)),
            None if !required => {}
            _ => local.asked.push(name),
        }
    }
    let file = |name: &str| setting(&format!("{name}_FILE")).filter(|path| Path::new(path).is_file());
    let is_set = |variable: &Variable| setting(&variable.name).or_else(|| file(&variable.name)).is_some();
    let any_is_set = credentials.iter().any(is_set);
    for Variable { name, .. } in credentials.iter().filter(|variable| is_set(variable) || !any_is_set) {
        match file(name).filter(|_| setting(name).is_none()) {
            Some(path) => local.known.push((format!("{name}_FILE"), absolute(&path))),
            None => local.asked.push(name.clone()),
        }
    }
    Ok(local)
}

fn setting(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.trim().is_empty())
}

/// One with no place for a secret.
fn plain_url(text: &str) -> Option<Url> {
    let has_extras = |url: &Url| url.query().or(url.fragment()).or(url.password()).is_some() || url.username() != "";
    Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https") && !has_extras(url))
}

/// Clients start servers in a folder of their own choice.
fn absolute(path: &str) -> String {
    std::path::absolute(path).map_or_else(|_| path.to_owned(), |path| path.to_string_lossy().into_owned())
}
