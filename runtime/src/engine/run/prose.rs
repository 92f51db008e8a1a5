//! Says what failed, why, whether anything changed, and what to do next.

use std::sync::atomic::Ordering;

use super::exchange::Received;
use super::scope::Scope;
use super::{Rejection, Run, Stop, Writer};
use crate::answer::shorten;
use crate::engine::{Failure, FailureKind};
use crate::plan::{Access, Action, Template};
use crate::value::{self, Val};

const QUOTE_BYTES: usize = 600;
const MESSAGE_FIELDS: [&str; 8] =
    ["message", "error_description", "detail", "error", "errors", "title", "description", "reason"];

impl Run<'_> {
    pub async fn explain(&self, stop: Stop, writer: &Writer) -> Failure {
        let authored = match self.authored(&stop) {
            Some((template, scope)) => self.say(template, scope).await.ok(),
            None => None,
        };
        let says_what_changed =
            self.tool.access == Access::Write || (authored.is_none() && matches!(stop, Stop::Rejected(_)));
        let mut prose =
            shorten(&self.engine.upstreams.scrub(&authored.unwrap_or_else(|| self.reason(&stop))), 8000).into_owned();
        for note in self.notes() {
            prose.push_str("\nNote: ");
            prose.push_str(&note);
        }
        if says_what_changed {
            prose.push('\n');
            prose.push_str(&writer.report());
        }
        let kind = match stop {
            _ if writer.has_unknown_outcome() => FailureKind::UnknownOutcome,
            Stop::Declined => FailureKind::Declined,
            Stop::Cancelled => FailureKind::Cancelled,
            _ => FailureKind::Failed,
        };
        Failure::new(kind, prose)
    }

    /// Says prose after running the reads that it alone needs.
    pub(super) async fn say(&self, template: &Template, scope: Scope<'_>) -> Result<String, Stop> {
        let frontier = self.frontier.load(Ordering::Relaxed);
        let named = self.tool.steps_named(self.program.template(template).variables());
        let needed: Vec<_> = named.filter(|index| *index < frontier && self.value_of(*index).is_none()).collect();
        if !needed.is_empty() {
            self.bounded(self.demand_all(&needed)).await?;
        }
        scope.say(template)
    }

    /// Says prose from what is known already.
    pub fn say_now(&self, template: &Template) -> Option<String> {
        self.scope().say(template).ok()
    }

    fn authored<'s>(&'s self, stop: &'s Stop) -> Option<(&'s Template, Scope<'s>)> {
        match stop {
            Stop::Unmet(index) => match &self.tool.steps[*index].action {
                Action::Require { otherwise, .. } => Some((otherwise.as_ref()?, self.scope())),
                _ => None,
            },
            Stop::Rejected(rejection) => {
                let Rejection { step, item, reply } = &**rejection;
                let call = self.tool.steps[*step].as_call()?;
                let keys = [reply.status.to_string(), format!("{}XX", reply.status / 100), "default".into()];
                let nearest =
                    [&call.errors, &self.tool.errors, &self.api(*step).errors].into_iter().find_map(|errors| {
                        keys.iter().find_map(|key| errors.iter().find(|(status, _)| status.eq_ignore_ascii_case(key)))
                    });
                Some((&nearest?.1, self.scope().with_item(call.for_each.as_ref().and(Some(item))).with_reply(reply)))
            }
            _ => None,
        }
    }

    /// Why the run or a step stopped, with no further request: in the author's words where those need none.
    pub(super) fn reason(&self, stop: &Stop) -> String {
        if let Some((template, scope)) = self.authored(stop)
            && self
                .tool
                .steps_named(self.program.template(template).variables())
                .all(|index| self.value_of(index).is_some())
            && let Ok(prose) = scope.say(template)
        {
            return prose;
        }
        match stop {
            Stop::Failed(prose) | Stop::Ask { question: prose, .. } => prose.clone(),
            Stop::Rejected(rejection) => self.rejection(rejection),
            Stop::Unmet(index) => {
                format!("The call stopped, because its check `{}` did not hold.", self.tool.steps[*index].name)
            }
            Stop::Declined => "The user declined. Do not try again unless they ask.".into(),
            Stop::Raced => "An identical call ran at the same time.".into(),
            Stop::Store(reason) => {
                format!("A write was not sent, because {reason}. The server's operator must mend this.")
            }
            Stop::Cancelled => "The call was cancelled, or the server is stopping.".into(),
            Stop::TimedOut => {
                format!("The call timed out after {:?}. Narrow the request, or try again later.", self.program.timeout)
            }
        }
    }

    fn rejection(&self, Rejection { step, reply, .. }: &Rejection) -> String {
        let Some(call) = self.tool.steps[*step].as_call() else { return String::new() };
        let as_caller = self.engine.upstreams.acts_as_caller(&call.operation);
        let (why, advice) = match reply.status {
            200..=299 => ("the API reported a failure", "Correct what it names, then try again.".into()),
            300..=399 => (
                "the API answered with a redirect that is not followed",
                "The server's operator should check the base URL.".into(),
            ),
            401 => match self.engine.upstreams.credential_variables(&call.operation).join(" and ") {
                variables if variables.is_empty() => (
                    "the API wants a credential, and the server sent none",
                    "The server's operator must set one up.".into(),
                ),
                variables if as_caller => (
                    "the API did not accept the user's credential",
                    format!("Trying again will not help until it is mended. It comes from {variables}."),
                ),
                variables => (
                    "the API did not accept the server's credential",
                    format!("Trying again will not help: the server's operator must check {variables}."),
                ),
            },
            403 => {
                let whose = if as_caller { "user's" } else { "server's" };
                (
                    "not permitted",
                    format!("The {whose} account lacks the right to this, so trying again will not help."),
                )
            }
            404 | 410 => ("not found", "Check the ids and names, or look them up first.".into()),
            408 | 504 => ("the API timed out", try_later(reply, call.access)),
            409 | 412 => ("it conflicts with the current state", "Read that state before trying again.".into()),
            429 => ("rate limited by the API", try_later(reply, Access::Read)),
            400..=499 => ("the API refused the request", "Correct the arguments before trying again.".into()),
            _ => ("the API had an internal fault", try_later(reply, call.access)),
        };
        let quote = quote(&reply.body).map(|words| {
            let words = Val::from(shorten(&self.engine.upstreams.scrub(&words), QUOTE_BYTES).into_owned());
            format!(" The API's own words: {}", value::to_string(&words))
        });
        format!("{} failed: {why} (HTTP {}).{} {advice}", call.operation.id, reply.status, quote.unwrap_or_default())
            .trim_end()
            .into()
    }
}

/// For a write, the report of its unknown outcome says what to do.
fn try_later(reply: &Received, access: Access) -> String {
    match (access, reply.retry_after) {
        (Access::Write, _) => String::new(),
        (Access::Read, Some(wait)) => format!("Wait {} s, then try again.", wait.as_secs_f64().ceil().max(1.0)),
        (Access::Read, None) => "Try again in a little while.".into(),
    }
}

/// The upstream's message, on one line.
fn quote(body: &Val) -> Option<String> {
    let words = match body {
        _ if crate::answer::is_empty(body) => return None,
        Val::Obj(fields) => {
            // Messages go first, so that shortening takes a stack trace and not them.
            let rank = |key: &Val| MESSAGE_FIELDS.iter().position(|name| value::as_str(key) == Some(name));
            let mut fields: Vec<_> = fields.iter().collect();
            fields.sort_by_key(|(key, _)| rank(key).unwrap_or(MESSAGE_FIELDS.len()));
            let field = |(key, field): (&Val, &Val)| format!("{}: {}", value::to_text(key), value::to_text(field));
            fields.into_iter().map(field).collect::<Vec<_>>().join("; ")
        }
        _ => without_markup(value::to_text(body)),
    };
    let words = words.split_whitespace().take(QUOTE_BYTES).collect::<Vec<_>>().join(" ");
    (!words.is_empty()).then_some(words)
}

/// A proxy's error page is mostly tags.
fn without_markup(text: String) -> String {
    if !text.trim_start().starts_with('<') {
        return text;
    }
    let pieces = text.split('<').filter_map(|piece| piece.split_once('>'));
    let is_shown = |tag: &str| !tag.starts_with("style") && !tag.starts_with("script");
    pieces.filter(|(tag, _)| is_shown(tag)).map(|(_, words)| words).collect::<Vec<_>>().join(" ")
}
