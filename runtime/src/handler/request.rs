//! A typed request, from its arguments to its decoded reply. Generated calls wrap it.

use std::marker::PhantomData;

use futures_util::FutureExt;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::sync::{mpsc, oneshot};

use super::{BoxFuture, Context, Error, Message};

pub struct Request<Reply> {
    engine: mpsc::UnboundedSender<Message>,
    step: &'static str,
    arguments: Value,
    reply: PhantomData<fn() -> Reply>,
}

impl<Reply: DeserializeOwned> Request<Reply> {
    /// `step` names one of the operations that the tool uses, and `required` is a struct or `()`.
    pub fn new(context: &Context, step: &'static str, required: impl Serialize) -> Self {
        let arguments = Some(encode(required)).filter(Value::is_object).unwrap_or_else(|| serde_json::json!({}));
        Self { engine: context.engine.clone(), step, arguments, reply: PhantomData }
    }

    pub fn with(mut self, argument: &str, value: Option<impl Serialize>) -> Self {
        if let Some(value) = value {
            self.arguments[argument] = encode(value);
        }
        self
    }

    pub fn send(self) -> BoxFuture<'static, Result<Reply, Error>> {
        let Self { engine, step, arguments, .. } = self;
        async move {
            let (reply, receiver) = oneshot::channel();
            let _ = engine.send(Message::Request { step, arguments, reply });
            let body = receiver.await.map_err(|_| Error::new(format!("{step} was not called: the call has ended.")))?;
            decode_reply(body?).map_err(|fault| {
                Error::new(format!(
                    "The reply to {step} does not match the API's spec: {fault}. Trying again will not help: tell \
                     the server's operator."
                ))
            })
        }
        .boxed()
    }
}

fn encode(value: impl Serialize) -> Value {
    serde_json::to_value(value).expect("generated types hold only JSON")
}

/// An empty body is also the empty text, and Go servers write an empty list as `null`.
fn decode_reply<T: DeserializeOwned>(body: Value) -> Result<T, String> {
    let empties = body.is_null().then(|| [Value::from(""), Value::Array(Vec::new())]);
    decode(body).or_else(|fault| empties.into_iter().flatten().find_map(|empty| decode(empty).ok()).ok_or(fault))
}

/// The error names the place.
pub(super) fn decode<T: DeserializeOwned>(mut value: Value) -> Result<T, String> {
    drop_empty_fractions(&mut value);
    serde_path_to_error::deserialize(value).map_err(|error| {
        let cause = error.inner().to_string();
        format!("at `{}`, {}", error.path(), crate::answer::shorten(&cause, 200))
    })
}

/// To JSON Schema, `3.0` is an integer.
fn drop_empty_fractions(value: &mut Value) {
    match value {
        Value::Number(number) => {
            let whole = number.as_str().split_once('.').filter(|(_, rest)| rest.bytes().all(|digit| digit == b'0'));
            if let Some(whole) = whole.and_then(|(whole, _)| whole.parse().ok()) {
                *number = whole;
            }
        }
        Value::Array(items) => items.iter_mut().for_each(drop_empty_fractions),
        Value::Object(fields) => fields.values_mut().for_each(drop_empty_fractions),
        _ => {}
    }
}
