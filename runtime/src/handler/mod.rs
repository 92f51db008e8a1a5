//! What a tool that is written in Rust works with. Its requests are messages to the engine, which sends them.

mod error;
mod fields;
mod output;
mod request;

use std::future::IntoFuture;
use std::sync::Arc;

use futures_util::FutureExt;
pub use futures_util::future::BoxFuture;
use futures_util::future::{TryJoinAll, try_join_all};
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::sync::{mpsc, oneshot};

pub use error::Error;
pub use fields::{Nullable, given, or_empty};
pub use request::Request;

/// A tool's Rust, with its types erased.
#[derive(Clone)]
pub struct Code {
    pub(crate) run: Arc<Run>,
    /// The schema of the result.
    pub(crate) output: fn() -> Value,
}

type Run = dyn Fn(Value, Context) -> BoxFuture<'static, Result<Value, Error>> + Send + Sync;

impl Code {
    pub(crate) fn new<Args, Api, Output, Running>(handler: fn(Args, Api) -> Running) -> Self
    where
        Args: DeserializeOwned + 'static,
        Api: From<Context> + 'static,
        Output: Serialize + JsonSchema,
        Running: Future<Output = Result<Output, Error>> + Send + 'static,
    {
        let run = move |arguments, context: Context| {
            let running = request::decode(arguments).map(|arguments| handler(arguments, context.into()));
            async move {
                let running = running.map_err(|fault| Error::new(format!("An argument cannot be used: {fault}.")))?;
                Ok(serde_json::to_value(running.await?)?)
            }
            .boxed()
        };
        Self { run: Arc::new(run), output: output::schema::<Output> }
    }
}

/// One call of the tool. A generated `Api` dereferences to it.
#[derive(Clone)]
pub struct Context {
    pub(crate) engine: mpsc::UnboundedSender<Message>,
    pub(crate) now: jiff::Timestamp,
    pub(crate) caller: Value,
    pub(crate) vars: Value,
}

pub(crate) enum Message {
    Request { step: &'static str, arguments: Value, reply: oneshot::Sender<Result<Value, Error>> },
    Confirm(String),
    Note(String),
    Progress(String),
}

impl Context {
    /// When the call began. Unlike the clock, it is the same when the call is resumed or confirmed.
    pub fn now(&self) -> std::time::SystemTime {
        self.now.into()
    }

    /// The claims of the caller's verified token, or `null`.
    pub fn caller(&self) -> &Value {
        &self.caller
    }

    /// The intents' `vars`.
    pub fn vars(&self) -> &Value {
        &self.vars
    }

    /// Holds back the first write until the user has said yes to this question. It must come before that write.
    pub fn confirm(&self, question: impl Into<String>) {
        self.tell(Message::Confirm(question.into()));
    }

    /// Adds a note to the answer, such as what is missing from it.
    pub fn note(&self, note: impl Into<String>) {
        self.tell(Message::Note(note.into()));
    }

    /// Tells a client that listens how far a long call has come.
    pub fn progress(&self, done: impl Into<String>) {
        self.tell(Message::Progress(done.into()));
    }

    /// Nobody listens once the call has ended.
    fn tell(&self, message: Message) {
        let _ = self.engine.send(message);
    }
}

/// Awaits several calls at once, and gives their replies in order or the first error.
// Not an `async fn`, which would hold the iterator: rustc cannot prove a borrowing closure in it to be `Send`.
pub fn all<Call, T>(calls: impl IntoIterator<Item = Call>) -> TryJoinAll<Call::IntoFuture>
where
    Call: IntoFuture<Output = Result<T, Error>>,
{
    try_join_all(calls.into_iter().map(IntoFuture::into_future))
}
