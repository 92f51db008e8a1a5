//! What goes into a call, and what comes out.

use std::sync::{Arc, Mutex};

use futures_util::future::BoxFuture;
use serde_json::{Map, Value};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use crate::answer::Answer;
use crate::plan::Tool;
use crate::upstream::Identity;
use crate::value::Val;

pub struct Invocation<'a> {
    pub tool: &'a str,
    pub arguments: Map<String, Value>,
    pub caller: &'a Caller,
    pub consent: Consent<'a>,
    /// Stops reads at once, and writes between two of them.
    pub cancel: &'a CancellationToken,
    /// Receives what a long call has done so far.
    pub progress: Option<&'a watch::Sender<String>>,
    /// Receives a line for each request, reply and step value.
    pub trace: Option<&'a (dyn Fn(&str) + Sync)>,
}

/// An [`Invocation`] under way.
pub(super) struct Context<'a> {
    pub caller: &'a Caller,
    pub consent: Consent<'a>,
    pub cancel: &'a CancellationToken,
    pub progress: Option<&'a watch::Sender<String>>,
    pub trace: Option<&'a (dyn Fn(&str) + Sync)>,
    pub time: jiff::Timestamp,
    pub statuses: Mutex<Vec<u16>>,
}

#[derive(Clone, Debug)]
pub struct Caller {
    /// Keeps one caller's ledger entries, limits and confirmations from another's.
    pub id: String,
    /// For the audit log.
    pub name: String,
    /// The verified token's claims, or `null`.
    pub claims: Val,
    pub scopes: Vec<String>,
    /// The credentials that came with the request. Only HTTP has them.
    pub identity: Option<Arc<Identity>>,
}

impl Caller {
    /// The one caller of a server that verifies nobody.
    pub fn local() -> Self {
        Self { id: "local".into(), name: "local".into(), claims: Val::Null, scopes: Vec::new(), identity: None }
    }

    pub fn is_verified(&self) -> bool {
        !matches!(self.claims, Val::Null)
    }

    pub(crate) fn require_scopes(&self, tool: &Tool) -> Result<(), Failure> {
        if tool.scopes.iter().all(|scope| self.scopes.contains(scope)) {
            return Ok(());
        }
        let prose = format!("{} needs the scopes {}. Sign in again with them.", tool.name, tool.scopes.join(", "));
        Err(Failure::new(FailureKind::Forbidden, prose))
    }
}

/// How the user's yes can be had.
pub enum Consent<'a> {
    /// Through the agent, as a `confirm_token` argument.
    Token,
    /// By asking now. The error says why the client gave no answer.
    Live(&'a (dyn Fn(String) -> BoxFuture<'static, Result<bool, String>> + Sync)),
    /// By ending in [`Outcome::Ask`]. The client repeats the call with that token and whether the user accepted.
    Deferred(Option<(&'a str, bool)>),
    /// Only a person may confirm, and this client cannot ask one.
    Unavailable,
}

pub enum Outcome {
    Answered(Answer),
    /// The answer of an earlier call with the same `idempotency_key`.
    Replayed(Answer),
    Failed(Failure),
    Ask {
        question: String,
        token: String,
    },
}

pub struct Failure {
    pub kind: FailureKind,
    pub prose: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FailureKind {
    UnknownTool,
    /// A resource or a prompt.
    NotFound,
    InvalidArguments,
    /// The state of a question that was put by [`Outcome::Ask`] did not come back as it was given, or came too late.
    InvalidState,
    Forbidden,
    RateLimited,
    Duplicate,
    Declined,
    /// Only a person may confirm, and the client cannot ask one.
    CannotAsk,
    /// Ends with a token, which must reach the agent as it is.
    NeedsConfirmation,
    Cancelled,
    UnknownOutcome,
    Failed,
}

impl FailureKind {
    pub(super) fn label(self) -> &'static str {
        match self {
            Self::UnknownTool => "unknown_tool",
            Self::NotFound => "not_found",
            Self::InvalidArguments | Self::InvalidState => "invalid_arguments",
            Self::Forbidden => "forbidden",
            Self::RateLimited => "rate_limited",
            Self::Duplicate => "duplicate",
            Self::Declined => "declined",
            Self::NeedsConfirmation => "needs_confirmation",
            Self::Cancelled => "cancelled",
            Self::UnknownOutcome => "unknown_outcome",
            Self::CannotAsk | Self::Failed => "failed",
        }
    }
}

impl Failure {
    pub(super) fn new(kind: FailureKind, prose: impl Into<String>) -> Self {
        Self { kind, prose: prose.into() }
    }

    pub(super) fn failed(prose: impl Into<String>) -> Self {
        Self::new(FailureKind::Failed, prose)
    }
}

impl Outcome {
    /// Its word in the audit log.
    pub(super) fn label(&self) -> &'static str {
        match self {
            Self::Answered(_) => "ok",
            Self::Replayed(_) => "replayed",
            Self::Ask { .. } => "needs_confirmation",
            Self::Failed(failure) => failure.kind.label(),
        }
    }

    /// Bytes of text and attachments.
    pub(super) fn size(&self) -> usize {
        match self {
            Self::Answered(answer) | Self::Replayed(answer) => answer.size(),
            Self::Failed(Failure { prose, .. }) | Self::Ask { question: prose, .. } => prose.len(),
        }
    }
}
