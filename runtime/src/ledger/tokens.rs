//! Confirmation tokens: a log of one record when issued, and of two once spent.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Store, decode, digest, encode, random_id};

pub(crate) const LIFETIME: Duration = Duration::from_secs(5 * 60);

/// What the user has agreed to in one call.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Approvals {
    /// The instant of the call that asked. The call goes on with it, or a write that holds `now` could never match.
    pub now_micros: i64,
    /// A digest of each question with its writes.
    pub questions: Vec<String>,
}

/// `call` identifies the caller, the tool and the arguments. The token itself is not stored.
pub(crate) async fn issue(store: &dyn Store, call: &str, approvals: &Approvals) -> Result<String, String> {
    let token = random_id();
    store.append(&key(call, &token), 0, vec![encode(approvals)], LIFETIME).await?;
    Ok(token)
}

/// `None` for a token that is spent, expired, or another call's.
pub(crate) async fn spend(store: &dyn Store, call: &str, token: &str) -> Result<Option<Approvals>, String> {
    let key = key(call, token.trim());
    let [record] = &store.load(&key).await?[..] else { return Ok(None) };
    let first = store.append(&key, 1, vec![encode(&"spent")], LIFETIME).await?;
    first.then(|| decode(record)).transpose()
}

fn key(call: &str, token: &str) -> String {
    digest(["token", call, token])
}
