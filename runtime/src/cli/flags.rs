//! The server's flags, and the variable behind each.

use std::path::PathBuf;
use std::sync::Arc;

use clap::builder::BoolishValueParser;
use clap::{ArgAction, Args, Command, FromArgMatches};
use heck::ToShoutySnakeCase;

use super::HttpFlags;
use crate::plan::{Plan, Rate};
use crate::server::ConfirmMode;
use crate::{engine, upstream};

const DEFAULT_RATE: &str = "600/min";

#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Server options")]
pub struct Flags {
    /// Offer the tools that write
    #[arg(long, action = ArgAction::SetTrue, value_parser = BoolishValueParser::new())]
    pub allow_writes: bool,
    /// Offer only these tools
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    pub tools: Vec<String>,
    /// How the user is asked before a write that needs a yes [default: auto]
    #[arg(long, value_name = "HOW")]
    pub confirm: Option<ConfirmMode>,
    /// Send credentials over plain HTTP to hosts other than loopback
    #[arg(long, action = ArgAction::SetTrue, value_parser = BoolishValueParser::new())]
    pub allow_http: bool,
    /// The write ledger: a SQLite file, or a Valkey that replicas share [default: a file in the user's state folder]
    #[arg(long, value_name = "PATH|redis://…")]
    pub store: Option<String>,
    /// Append the audit log to this file [default: standard error]
    #[arg(long, value_name = "FILE")]
    pub audit_log: Option<PathBuf>,
    /// The most calls from one caller [default: 600/min]
    #[arg(long, value_name = "N/min|off")]
    pub rate: Option<RateFlag>,
    #[command(flatten)]
    pub http: HttpFlags,
}

#[derive(Clone, Copy, Debug)]
pub struct RateFlag(Option<Rate>);

impl std::str::FromStr for RateFlag {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Ok(Self(if text == "off" { None } else { Some(text.parse()?) }))
    }
}

pub(crate) fn variable(plan: &Plan, flag: &str) -> String {
    format!("{}_MCP_{}", upstream::prefix(&plan.name), flag.to_shouty_snake_case())
}

impl Flags {
    /// Fills in what the command line left out. The variables' names are known only once there is a Plan.
    pub(super) fn or_environment(self, plan: &Plan) -> Result<Self, String> {
        let mut named = Vec::new();
        let command = Self::augment_args(Command::new("").no_binary_name(true)).mut_args(|argument| {
            let name = variable(plan, argument.get_long().unwrap_or_default());
            // Hosts pass an empty value for a setting that the user left blank.
            if std::env::var_os(&name).is_none_or(|value| value.is_empty()) {
                return argument;
            }
            named.push(name.clone());
            argument.env(name)
        });
        let parsed = command.try_get_matches_from([""; 0]).and_then(|matches| Self::from_arg_matches(&matches));
        let environment = parsed.map_err(|error| {
            let error = error.to_string();
            let cause = error.lines().next().unwrap_or_default().trim_start_matches("error: ");
            format!("{cause} (from the environment: {})", named.join(", "))
        })?;
        Ok(Self {
            allow_writes: self.allow_writes || environment.allow_writes,
            tools: if self.tools.is_empty() { environment.tools } else { self.tools },
            confirm: self.confirm.or(environment.confirm),
            allow_http: self.allow_http || environment.allow_http,
            store: self.store.or(environment.store),
            audit_log: self.audit_log.or(environment.audit_log),
            rate: self.rate.or(environment.rate),
            http: self.http.or(environment.http),
        })
    }

    pub(crate) fn engine_options(&self, plan: &Plan) -> engine::Options {
        let state_folder =
            dirs::state_dir().or_else(dirs::data_local_dir).map(|folder| folder.join("mcpgen").join(&plan.name));
        let default_store = || Some(state_folder.as_ref()?.join("ledger.db").to_string_lossy().into_owned());
        engine::Options {
            allow_writes: self.allow_writes,
            tools: self.tools.iter().map(|name| name.trim().to_owned()).collect(),
            confirm_by_token: self.confirm != Some(ConfirmMode::Human),
            rate: self.rate.map_or_else(|| DEFAULT_RATE.parse().ok(), |RateFlag(rate)| rate),
            store: self.store.clone().or_else(default_store),
            audit_log: self.audit_log.clone(),
            upstream: upstream::Options {
                environment: Arc::new(|name| std::env::var(name).ok()),
                allow_http: self.allow_http,
                state_folder,
            },
        }
    }
}
