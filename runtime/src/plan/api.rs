use std::num::NonZeroU32;
use std::time::Duration;

use super::{Errors, Jq, Template};

/// One upstream service.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Api {
    /// Its name under `[apis]`; `None` for the main API.
    pub name: Option<String>,
    /// Absolute. `None` when only the `BASE_URL` variable can give it.
    pub base_url: Option<String>,
    pub headers: Vec<(String, Template)>,
    pub schemes: Vec<Scheme>,
    pub timeout: Option<Duration>,
    pub rate: Option<Rate>,
    /// True of a reply that reports a failure under a success status.
    pub fail_when: Option<Jq>,
    /// Paths to mask in every reply.
    pub redact: Vec<Jq>,
    pub errors: Errors,
}

/// A way to present a credential. The credential itself comes from the environment.
#[derive(Clone, Debug, PartialEq)]
pub struct Scheme {
    pub name: String,
    pub kind: SchemeKind,
    /// Over HTTP, the header in which each caller sends a credential of their own.
    pub from_header: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum SchemeKind {
    Bearer,
    Basic,
    Header { name: String, prefix: String },
    Query { name: String },
    Cookie { name: String },
    OAuth2(OAuth),
}

/// With no `token_url`, only a ready access token can be used.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct OAuth {
    pub token_url: Option<String>,
    pub scopes: Vec<String>,
    pub grant: Grant,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Grant {
    #[default]
    ClientCredentials,
    RefreshToken,
    TokenExchange,
}

/// So many calls in a period.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rate {
    pub calls: NonZeroU32,
    pub per: Duration,
}

const PERIODS: [(&[&str], u64); 4] =
    [(&["s", "sec", "second"], 1), (&["min", "m", "minute"], 60), (&["h", "hour"], 3600), (&["day", "d"], 86_400)];

impl std::str::FromStr for Rate {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parse = || {
            let (calls, unit) = text.split_once('/')?;
            let (_, seconds) = PERIODS.iter().find(|(names, _)| names.contains(&unit.trim()))?;
            Some(Self { calls: calls.trim().parse().ok()?, per: Duration::from_secs(*seconds) })
        };
        parse().ok_or_else(|| format!("`{text}` is not a rate such as 20/s, 600/min, 1000/h or 5000/day"))
    }
}

impl std::fmt::Display for Rate {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match PERIODS.iter().find(|(_, seconds)| Duration::from_secs(*seconds) == self.per) {
            Some((names, _)) => write!(formatter, "{}/{}", self.calls, names[0]),
            None => write!(formatter, "{} in {:?}", self.calls, self.per),
        }
    }
}
