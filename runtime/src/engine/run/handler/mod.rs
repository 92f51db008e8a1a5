//! Runs a tool's Rust, and sends the requests that it asks for: reads together, each write alone and to its end.

mod replay;
mod write;

use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt};
use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot};

use self::replay::Replay;
use super::read::CONCURRENT_ELEMENTS;
use super::{Run, Stop, Writer, lock};
use crate::handler::{Context, Error, Message};
use crate::plan::{Access, Call, Handler};
use crate::value::{self, Val};

/// What a handler is told of a request. A [`Stop`] is what it is never told, since it must not carry on.
type Told = Result<Value, Error>;

/// One request of a handler.
struct Asked<'a> {
    index: usize,
    call: &'a Call,
    arguments: Value,
    /// The same in every run of the call, whatever the order in which concurrent reads end.
    key: String,
}

enum Event {
    Message(Message),
    Read(Finished),
    Returned(std::thread::Result<Told>),
}

type Finished = (String, Told, oneshot::Sender<Told>);

impl<'a> Run<'a> {
    pub(super) async fn handle(&self, handler: &Handler, writer: &mut Writer) -> Result<Val, Stop> {
        let code = handler.code.as_ref().ok_or_else(|| Stop::Failed(self.tool.needs_compiling()))?;
        let now_micros = writer.history.writes.first().map_or(self.now_micros, |write| write.now_micros);
        let mut replay = Replay::new(writer, now_micros)?;
        let (engine, mut messages) = mpsc::unbounded_channel();
        let context = Context {
            engine,
            now: jiff::Timestamp::from_microsecond(now_micros).unwrap_or(self.context.time),
            caller: value::to_json(&self.context.caller.claims),
            vars: value::to_json(&self.engine.vars),
        };
        let mut running = AssertUnwindSafe((code.run)(value::to_json(&self.arguments), context)).catch_unwind();
        let (mut reads, mut questions) = (FuturesUnordered::new(), Vec::new());
        let returned = loop {
            let next = async {
                // A handler that never waits for the network must not keep timers and other calls from running.
                tokio::task::coop::consume_budget().await;
                Ok(tokio::select! {
                    biased;
                    Some(message) = messages.recv(), if reads.len() < CONCURRENT_ELEMENTS => Event::Message(message),
                    Some(finished) = reads.next() => Event::Read(finished),
                    returned = &mut running => Event::Returned(returned),
                })
            };
            match self.bounded(next).await? {
                Event::Returned(returned) => break returned,
                Event::Read(finished) => replay.tell(finished),
                Event::Message(Message::Request { step, arguments, reply }) => {
                    let asked = self.asked(step, arguments, &mut replay)?;
                    if let Some(told) = replay.told_before(&asked.key) {
                        replay.tell((asked.key, told, reply));
                    } else if asked.call.access == Access::Read {
                        reads.push(self.handler_read(asked, reply));
                    } else {
                        while let Some(finished) = self.bounded(reads.next().map(Ok)).await? {
                            replay.tell(finished);
                        }
                        let told = self.handler_write(&asked, &questions, &mut replay, writer).await?;
                        replay.tell((asked.key, told, reply));
                    }
                }
                Event::Message(Message::Confirm(_)) if replay.writes > 0 => {
                    return Err(self.faulty("asks for confirmation after its first write"));
                }
                Event::Message(Message::Confirm(question)) => {
                    // A yes that was given for a write that the API then refused does not answer a new question.
                    if std::mem::take(&mut writer.has_confirmed) {
                        questions.clear();
                    }
                    questions.push(question);
                }
                Event::Message(message) => self.pass_on(message),
            }
        };
        std::iter::from_fn(|| messages.try_recv().ok()).for_each(|message| self.pass_on(message));
        match returned {
            Ok(Ok(_)) if replay.writes < writer.history.writes.len() => Err(replay::diverged()),
            Ok(Ok(result)) => Ok(value::from_json(&result)),
            Ok(Err(error)) => Err(Stop::Failed(error.prose)),
            Err(_) => Err(self.faulty("panicked")),
        }
    }

    fn asked(&self, step: &str, arguments: Value, replay: &mut Replay) -> Result<Asked<'a>, Stop> {
        let found = self.tool.step_named(step).and_then(|index| Some((index, self.tool.steps[index].as_call()?)));
        let (index, call) = found.ok_or_else(|| self.faulty(&format!("calls {step}, which is not in its `uses`")))?;
        Ok(Asked { index, call, key: replay.key(step, &arguments), arguments })
    }

    async fn handler_read(&self, asked: Asked<'_>, reply: oneshot::Sender<Told>) -> Finished {
        let Asked { index, call, arguments, key } = asked;
        let read = async {
            let paging = call.pages.as_ref().and_then(super::pages::argument);
            let arguments = self.checked_arguments(index, call, arguments, paging)?;
            self.fetch(index, call, 0, &arguments, &self.scope()).await
        };
        (key, self.told(read.await.map(|received| received.body)), reply)
    }

    fn told(&self, body: Result<Val, Stop>) -> Told {
        let body = body.map_err(|stop| Error {
            prose: self.engine.upstreams.scrub(&self.reason(&stop)),
            status: if let Stop::Rejected(rejection) = &stop { Some(rejection.reply.status) } else { None },
        })?;
        let is_it = |stand_in: &Val| matches!((stand_in, &body), (Val::Obj(it), Val::Obj(its)) if Arc::ptr_eq(it, its));
        Ok(match lock(&self.attachments).extract_if(.., |(stand_in, _)| is_it(stand_in)).next() {
            Some((_, file)) => {
                json!({ "media_type": file.media_type, "content_base64": BASE64_STANDARD.encode(file.bytes) })
            }
            None => value::to_json(&body),
        })
    }

    fn pass_on(&self, message: Message) {
        match message {
            Message::Note(note) => {
                let order = lock(&self.notes).len();
                self.note(0, order, note);
            }
            Message::Progress(done) => self.progress(|| self.engine.upstreams.scrub(&done)),
            Message::Request { .. } | Message::Confirm(_) => {}
        }
    }

    fn faulty(&self, what: &str) -> Stop {
        Stop::Failed(format!(
            "The handler of {} {what}. Trying again will not help: tell the server's operator.",
            self.tool.name
        ))
    }
}
