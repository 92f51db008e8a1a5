//! The state that goes from one write of a run to the next: the journal, what was written, and what was agreed.

use std::collections::BTreeMap;
use std::fmt::Write as _;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use http::HeaderMap;

use super::exchange::Received;
use super::{Run, Stop, lock};
use crate::answer::{Answer, Attachment, shorten};
use crate::ledger::journal::{History, Interruption, Journal, Place, StepValue, StoredAnswer, StoredReply};
use crate::value::{self, Val};

/// What is shown of all replies together, and the least that is shown of one.
const REPORT_BYTES: usize = 6000;
const LEAST_REPLY_BYTES: usize = 80;

#[derive(Default)]
pub(in crate::engine) struct Writer {
    /// `None` for a tool that is safe to repeat.
    pub(super) journal: Option<Journal>,
    /// Outlives the journal, which is released before a failure is explained.
    can_resume: bool,
    pub(super) history: History,
    /// The step of the last write that an earlier run sent. Those above keep their journalled values.
    pub(super) resume_at: usize,
    /// Digests of the questions that the user said yes to.
    pub approved: Vec<String>,
    /// For a replay, where asking would repeat the reads above the question.
    pub approves_all: bool,
    pub(super) has_confirmed: bool,
    /// The steps above this one are in the journal.
    journalled: usize,
    /// What a handler's next write rests on, in place of steps' values.
    pub(super) handler_leg: Option<(String, StepValue)>,
    written: Vec<Written>,
}

/// A write that was or may have been done.
struct Written {
    place: Place,
    label: String,
    /// `None` when the outcome is unknown.
    reply: Option<(u16, String)>,
    is_safe_to_resend: bool,
}

impl Writer {
    pub fn resuming(journal: Journal, history: History) -> Self {
        Self { journal: Some(journal), can_resume: true, history, ..Self::default() }
    }

    /// If this fails, a retry replays the journalled replies and comes to the same answer.
    pub async fn finish(&mut self, answer: &Answer) {
        if let (Some(journal), false) = (&mut self.journal, self.written.is_empty()) {
            let _ = journal.finished(answer.into()).await;
        }
    }

    /// Lets a retry resume.
    pub fn release(&mut self) {
        self.journal = None;
    }

    pub(super) fn has_written(&self) -> bool {
        !self.written.is_empty()
    }

    pub(super) fn has_unknown_outcome(&self) -> bool {
        self.written.iter().any(|write| write.reply.is_none())
    }

    /// What changed upstream, and what a retry would do.
    pub fn report(&self) -> String {
        if self.written.is_empty() {
            return "Nothing was changed.".into();
        }
        let share = (REPORT_BYTES / self.written.len()).clamp(LEAST_REPLY_BYTES, 500);
        let mut report = String::new();
        for Written { label, reply, .. } in &self.written {
            let Some((status, body)) = reply else { continue };
            let heading = if report.is_empty() { "These writes were done, and stand:\n" } else { "" };
            let _ = writeln!(report, "{heading}- {label}: HTTP {status} {}", shorten(body, share));
        }
        match self.written.iter().find(|write| write.reply.is_none()) {
            None => report.push_str(if self.can_resume {
                "Nothing else was changed. The same call again goes on from here and repeats none of them."
            } else {
                "Nothing else was changed. The same call again starts over and sends them again, which the API may \
                 refuse for what is already deleted. Where you can, ask only for what is left."
            }),
            Some(Written { label, is_safe_to_resend, .. }) => {
                let _ = write!(report, "The outcome of {label} is unknown: it may have happened. ");
                report.push_str(if *is_safe_to_resend {
                    "It is safe to make the same call again, which cannot apply it twice."
                } else {
                    "It will not be resent. Check with a read tool, or ask the user, whether it took effect. A new \
                     idempotency_key repeats the whole call on purpose."
                });
            }
        }
        report
    }

    /// Records a write as done, or with no reply as unknown.
    pub(super) fn note(&mut self, run: &Run, place: &Place, reply: Option<&StoredReply>) {
        let call = run.tool.step_named(&place.0).and_then(|index| run.tool.steps[index].as_call());
        let mut label = call.map_or(&place.0, |call| &call.operation.id).clone();
        if call.is_some_and(|call| call.for_each.is_some()) {
            let _ = write!(label, " (item {})", place.1 + 1);
        }
        let shown = |reply: &StoredReply| (reply.status, run.engine.upstreams.scrub(&summary(reply)));
        self.written.pop_if(|last| last.place == *place);
        self.written.push(Written {
            place: place.clone(),
            label,
            reply: reply.map(shown),
            is_safe_to_resend: call.is_some_and(super::write::is_safe_to_resend),
        });
    }

    /// Journals that a write is about to leave, with the values that it rests on.
    pub(super) async fn sending(
        &mut self,
        run: &Run<'_>,
        index: usize,
        place: &Place,
        now_micros: i64,
    ) -> Result<(), Stop> {
        let Some(journal) = &mut self.journal else { return Ok(()) };
        let notes_of =
            |step| lock(&run.notes).iter().filter(|note| note.0 == step).map(|note| note.2.clone()).collect();
        let stored = |step: usize| {
            let json = value::to_string(run.value_of(step)?);
            Some((run.tool.steps[step].name.clone(), StepValue { json, notes: notes_of(step) }))
        };
        let steps: BTreeMap<_, _> =
            (self.journalled..index).filter_map(stored).chain(self.handler_leg.take()).collect();
        let credentials = run.engine.upstreams.credentials_mark();
        journal.sending(place.clone(), now_micros, steps, credentials).await.map_err(
            |interruption| match interruption {
                Interruption::Raced => Stop::Raced,
                Interruption::Store(reason) => Stop::Store(reason),
            },
        )?;
        self.journalled = index;
        Ok(())
    }
}

/// A long reply keeps its short fields, since the new ids are among them.
fn summary(reply: &StoredReply) -> String {
    let json = &reply.body_json;
    let body = value::parse(json.clone().into()).unwrap_or_default();
    match &body {
        Val::Null => {
            headers_from(reply).get("location").and_then(|url| url.to_str().ok()).unwrap_or_default().to_owned()
        }
        Val::Obj(fields) if json.len() > LEAST_REPLY_BYTES => {
            let mut fields: Vec<_> = fields.iter().map(|(key, field)| (key.clone(), field.clone())).collect();
            fields.sort_by_cached_key(|(key, field)| {
                let is_id = value::as_str(key).is_some_and(|key| key.to_lowercase().ends_with("id") || key == "number");
                (!is_id, value::to_string(field).len() > LEAST_REPLY_BYTES)
            });
            shorten(&value::to_string(&Val::obj(fields.into_iter().collect())), 1000).into_owned()
        }
        _ => shorten(json, 1000).into_owned(),
    }
}

impl Run<'_> {
    /// Takes over what earlier runs of the call did.
    pub fn restore(&self, writer: &mut Writer) -> Result<(), Stop> {
        let history = std::mem::take(&mut writer.history);
        if !history.writes.is_empty() {
            self.spoil_recording("it resumed an earlier one; a new idempotency_key makes it start over");
        }
        history.writes.iter().for_each(|write| writer.note(self, &write.place, write.reply.as_ref()));
        if let Some(last) = history.writes.last().filter(|_| self.tool.handler.is_none()) {
            let changed =
                || Stop::Failed("The tool has changed since this call began, so it cannot be resumed.".into());
            let resume_at = self.tool.step_named(&last.place.0).ok_or_else(changed)?;
            for (index, step) in self.tool.steps[..resume_at].iter().enumerate() {
                match history.steps.get(&step.name) {
                    Some(StepValue { json, notes }) => {
                        let _ = self.values[index].set(Ok(value::parse(json.clone().into()).map_err(Stop::Store)?));
                        notes.iter().enumerate().for_each(|(order, note)| self.note(index, order, note.clone()));
                    }
                    None if self.program.steps[index].eager => return Err(changed()),
                    None => {}
                }
            }
            (writer.resume_at, writer.journalled) = (resume_at, resume_at);
        }
        writer.history = history;
        Ok(())
    }
}

impl From<&Answer> for StoredAnswer {
    fn from(answer: &Answer) -> Self {
        let stored = |file: &Attachment| (file.media_type.clone(), BASE64_STANDARD.encode(&file.bytes));
        Self {
            text: answer.text.clone(),
            structured_json: value::to_string(&answer.structured),
            attachments: answer.attachments.iter().map(stored).collect(),
        }
    }
}

impl TryFrom<&StoredAnswer> for Answer {
    type Error = String;

    fn try_from(stored: &StoredAnswer) -> Result<Self, String> {
        let file = |(media_type, base64): &(String, String)| {
            let bytes = BASE64_STANDARD.decode(base64).map_err(|error| error.to_string())?;
            Ok(Attachment { media_type: media_type.clone(), bytes: bytes.into() })
        };
        Ok(Self {
            text: stored.text.clone(),
            structured: value::parse(stored.structured_json.clone().into())?,
            attachments: stored.attachments.iter().map(file).collect::<Result<_, String>>()?,
        })
    }
}

impl From<&Received> for StoredReply {
    fn from(reply: &Received) -> Self {
        Self {
            status: reply.status,
            headers_json: value::to_string(&reply.headers_value()),
            body_json: value::to_string(&reply.body),
            unreadable: reply.unreadable.clone(),
        }
    }
}

impl TryFrom<&StoredReply> for Received {
    type Error = Stop;

    fn try_from(stored: &StoredReply) -> Result<Self, Stop> {
        Ok(Self {
            status: stored.status,
            headers: headers_from(stored),
            body: value::parse(stored.body_json.clone().into()).map_err(Stop::Store)?,
            unreadable: stored.unreadable.clone(),
            next_link: None,
            retry_after: None,
            follows_unknown: false,
        })
    }
}

fn headers_from(stored: &StoredReply) -> HeaderMap {
    let headers: BTreeMap<String, String> = serde_json::from_str(&stored.headers_json).unwrap_or_default();
    headers.into_iter().filter_map(|(name, value)| Some((name.try_into().ok()?, value.try_into().ok()?))).collect()
}
