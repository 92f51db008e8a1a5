//! A step that writes: each request once, in order, and journalled as done, refused or unknown.

use tokio::time::Instant;

use super::exchange::{Received, rejected};
use super::scope::Scope;
use super::{Run, Stop, Writer};
use crate::ledger::journal::{Place, StoredReply};
use crate::plan::Call;
use crate::upstream::Request;
use crate::value::Val;

/// One write, ready to leave.
pub(super) struct Resolved {
    pub item: Option<Val>,
    pub arguments: Val,
    pub request: Request,
}

pub(super) fn is_safe_to_resend(call: &Call) -> bool {
    call.operation.is_idempotent() || call.operation.idempotency_header.is_some()
}

impl Run<'_> {
    pub(super) async fn write(&self, index: usize, call: &Call, writer: &mut Writer) -> Result<Val, Stop> {
        let name = &self.tool.steps[index].name;
        // A resumed step must come to the same requests as the first time.
        let begun = writer.history.write(&(name.clone(), 0));
        let scope = self.scope().at(begun.map_or(self.now_micros, |write| write.now_micros));
        if !self.is_due(index, &scope)? {
            return Ok(Val::Null);
        }
        // All are checked before the first is sent, so a bad last element changes nothing.
        let writes = self.resolve(index, call, &scope)?;
        if !writes.is_empty() {
            self.require_credentials(call)?;
            self.confirm_first_write(index, writer).await?;
        }
        let mut values = Vec::with_capacity(writes.len());
        for (element, write) in writes.iter().enumerate() {
            let scope = scope.with_item(write.item.as_ref());
            let place = (name.clone(), element);
            let reply = self.write_once(index, call, &place, &write.request, &scope, writer).await?;
            values.push(self.value_of_write(call, &reply, &scope)?);
            if call.for_each.is_some() {
                self.progress(|| format!("{name}: {} of {}", element + 1, writes.len()));
            }
        }
        Ok(if call.for_each.is_some() { values.into_iter().collect() } else { values.pop().unwrap_or_default() })
    }

    /// A replay has no credentials, and needs none.
    pub(super) fn require_credentials(&self, call: &Call) -> Result<(), Stop> {
        if self.engine.is_replaying() {
            return Ok(());
        }
        let checked = self.engine.upstreams.check_credentials(&call.operation);
        checked.inspect_err(|_| self.spoil_recording("a setting is missing or wrong")).map_err(Stop::Failed)
    }

    pub(super) fn resolve(&self, index: usize, call: &Call, scope: &Scope) -> Result<Vec<Resolved>, Stop> {
        let resolve = |item: Option<Val>| {
            let scope = scope.with_item(item.as_ref());
            let arguments = self.operation_arguments(index, call, &scope, None)?;
            Ok(Resolved { request: self.prepare(index, call, &arguments, &scope)?, arguments, item })
        };
        match self.elements(index, call, scope)? {
            None => Ok(vec![resolve(None)?]),
            Some(elements) => elements.into_iter().map(Some).map(resolve).collect(),
        }
    }

    /// The reply that an earlier run got, else that of sending it now.
    pub(super) async fn write_once(
        &self,
        index: usize,
        call: &Call,
        place: &Place,
        request: &Request,
        scope: &Scope<'_>,
        writer: &mut Writer,
    ) -> Result<Received, Stop> {
        match writer.history.write(place).map(|past| past.reply.as_ref()) {
            Some(Some(stored)) => Received::try_from(stored),
            Some(None) if !is_safe_to_resend(call) => {
                Err(Stop::Failed("This is a retry of a call whose outcome is unknown, so nothing was sent.".into()))
            }
            _ => self.send_write(index, call, place, request, scope, writer).await,
        }
    }

    async fn send_write(
        &self,
        index: usize,
        call: &Call,
        place: &Place,
        request: &Request,
        scope: &Scope<'_>,
        writer: &mut Writer,
    ) -> Result<Received, Stop> {
        if self.context.cancel.is_cancelled() || self.engine.stopping.is_cancelled() {
            return Err(Stop::Cancelled);
        }
        if Instant::now() >= self.deadline {
            return Err(Stop::TimedOut);
        }
        let is_resend = writer.history.write(place).is_some();
        let journal = writer.journal.as_ref().filter(|_| call.operation.idempotency_header.is_some());
        let key = journal.map(|journal| journal.upstream_key(&writer.history, place));
        writer.sending(self, index, place, scope.now_micros).await?;

        let (was_refused, stop) = match self.send(index, call, request, key.as_deref()).await {
            Err(failure) => (!failure.may_have_arrived, Stop::Failed(failure.prose)),
            Ok(reply) if reply.is_success() || reply.status == 303 => match self.verdict(index, call, &reply, scope) {
                Ok(false) => {
                    let stored = StoredReply::from(&reply);
                    writer.note(self, place, Some(&stored));
                    if let Some(journal) = &mut writer.journal {
                        // If this is lost the write reads as unknown, which is never resent.
                        let _ = journal.done(place.clone(), stored).await;
                    }
                    return Ok(reply);
                }
                Ok(true) => (!reply.follows_unknown, rejected(index, scope, reply)),
                Err(stop) => (false, stop),
            },
            Ok(reply) => ((400..500).contains(&reply.status), rejected(index, scope, reply)),
        };
        // The refusal of a resend says nothing of the first attempt.
        if is_resend || !was_refused {
            writer.note(self, place, None);
        } else if let Some(journal) = &mut writer.journal {
            let _ = journal.refused(place.clone()).await;
        }
        Err(stop)
    }

    /// Whether a success is a refusal after all. Where the body would tell and cannot be read, nobody knows.
    fn verdict(&self, index: usize, call: &Call, reply: &Received, scope: &Scope) -> Result<bool, Stop> {
        if self.api(index).fail_when.is_some() && reply.unreadable.is_some() {
            self.check_body(call, reply)?;
        }
        self.reports_failure(index, reply, scope)
    }

    fn value_of_write(&self, call: &Call, reply: &Received, scope: &Scope) -> Result<Val, Stop> {
        self.check_body(call, reply)?;
        let scope = scope.with_reply(reply);
        if let Some(expectation) = &call.expect
            && !scope.holds(expectation)?
        {
            return Err(Stop::Failed(format!(
                "The API accepted the request to {} but did not do what was asked: `{}` is false of its reply. \
                 Check what it did before going on.",
                call.operation.id, expectation.0
            )));
        }
        scope.reshape(call.result.as_ref())
    }
}
