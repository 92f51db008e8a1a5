//! From the steps' values to the answer.

use std::sync::Arc;

use super::{Run, Stop, Writer, lock};
use crate::answer::{self, Answer, Attachment, DEFAULT_MAX_TOKENS, Draft};
use crate::jq::Expression;
use crate::plan::Access;
use crate::value::Val;

/// Hosts refuse messages much larger than this makes in base64.
const MAX_ATTACHED_BYTES: usize = 8 << 20;

impl Run<'_> {
    pub async fn answer(&self, writer: &mut Writer, select: Option<&Expression>) -> Result<Answer, Stop> {
        let mut result = match &self.tool.handler {
            Some(handler) => Box::pin(self.handle(handler, writer)).await?,
            None => self.steps(writer).await.and_then(|()| self.result())?,
        };
        if let Some(select) = select {
            result = select.value(result, &self.scope())?;
        }

        let mut notes = self.notes();
        let (mut text, mut empty) = (None, None);
        if !answer::is_empty(&result) {
            text = self.tool.text.as_ref().map(|text| self.scope().with_input(&result).say(text)).transpose()?;
        } else if notes.is_empty() {
            empty = Some(Box::pin(self.empty_prose(&result, writer)).await);
        }
        let attachments = self.attachments_in(&result, &mut notes);
        let max_tokens = self.tool.max_tokens.unwrap_or(DEFAULT_MAX_TOKENS);
        Ok(Draft { result, text, empty, notes, untrusted: self.tool.untrusted, max_tokens, attachments }.finish())
    }

    /// For a resource or a prompt: its uncut result, and the URIs that it embeds. Only the author's prose is said.
    pub async fn content(&self) -> Result<(Draft, Vec<String>), Stop> {
        self.steps(&mut Writer::default()).await?;
        let result = self.result()?;
        let scope = self.scope().with_input(&result);
        let mut notes = self.notes();
        let (text, empty) = match self.tool.empty.as_ref().filter(|_| answer::is_empty(&result) && notes.is_empty()) {
            Some(empty) => (None, Some(self.say(empty, scope).await?)),
            None => (self.tool.text.as_ref().map(|text| scope.say(text)).transpose()?, None),
        };
        let embeds = self.tool.embeds.iter().map(|uri| scope.say(uri)).collect::<Result<_, _>>()?;
        let attachments = self.attachments_in(&result, &mut notes);
        let (untrusted, max_tokens) = (self.tool.untrusted, self.tool.max_tokens.unwrap_or(DEFAULT_MAX_TOKENS));
        Ok((Draft { result, text, empty, notes, untrusted, max_tokens, attachments }, embeds))
    }

    fn result(&self) -> Result<Val, Stop> {
        let last_value = self.program.last_value.and_then(|index| self.value_of(index)).cloned().unwrap_or_default();
        self.scope().with_input(&last_value).reshape(self.tool.result.as_ref())
    }

    async fn empty_prose(&self, result: &Val, writer: &Writer) -> String {
        // A write's empty reply is no finding, so the author's view of it still applies.
        let authored = self.tool.empty.as_ref().or(self.tool.text.as_ref().filter(|_| writer.has_written()));
        if let Some(template) = authored
            && let Ok(prose) = self.say(template, self.scope().with_input(result)).await
        {
            return prose;
        }
        match self.tool.access {
            Access::Read => "The call worked and found nothing.",
            Access::Write if writer.has_written() => "Done. The API accepted the change and sent nothing back.",
            Access::Write => "The call worked, and there was nothing to change.",
        }
        .into()
    }

    /// The binary replies that the result kept.
    fn attachments_in(&self, result: &Val, notes: &mut Vec<String>) -> Vec<Attachment> {
        let received = std::mem::take(&mut *lock(&self.attachments));
        let mut attachments = Vec::new();
        let (mut room, mut left_out) = (MAX_ATTACHED_BYTES, 0);
        let mut pending = if received.is_empty() { Vec::new() } else { vec![result] };
        while let Some(value) = pending.pop() {
            match value {
                Val::Arr(items) => pending.extend(items.iter().rev()),
                Val::Obj(fields) => match received
                    .iter()
                    .find(|(stand_in, _)| matches!(stand_in, Val::Obj(its) if Arc::ptr_eq(its, fields)))
                {
                    Some((_, attachment)) if attachment.bytes.len() <= room => {
                        room -= attachment.bytes.len();
                        attachments.push(attachment.clone());
                    }
                    Some(_) => left_out += 1,
                    None => pending.extend(fields.values().rev()),
                },
                _ => {}
            }
        }
        if left_out > 0 {
            notes.push(format!(
                "{left_out} of the files are left out: a result carries at most {} MB.",
                MAX_ATTACHED_BYTES >> 20
            ));
        }
        attachments
    }
}
