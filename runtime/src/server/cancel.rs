//! Requests in flight that a notification can cancel: those on stdio, and over HTTP those of legacy clients.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use serde_json::Value;
use tokio_util::sync::CancellationToken;

use crate::engine::lock;

#[derive(Clone, Default)]
pub(crate) struct InFlight(Arc<Mutex<HashMap<String, Vec<Arc<CancellationToken>>>>>);

/// Keeps a request cancellable until it is dropped.
pub(crate) struct Registration {
    pub token: Arc<CancellationToken>,
    key: String,
    in_flight: InFlight,
}

impl InFlight {
    /// `client` is the request's session or, when it has none, its caller.
    pub fn register(&self, client: &str, id: &Value) -> Registration {
        let (key, token) = (key(client, id), Arc::<CancellationToken>::default());
        lock(&self.0).entry(key.clone()).or_default().push(token.clone());
        Registration { token, key, in_flight: self.clone() }
    }

    /// Acts on the message if it is a cancellation.
    pub fn heed(&self, client: &str, message: &Value) {
        if message["method"] == "notifications/cancelled" {
            self.cancel(client, &message["params"]["requestId"]);
        }
    }

    /// Two of a caller's clients may use the same id at once. There is then no telling whose request is meant.
    fn cancel(&self, client: &str, id: &Value) {
        if let Some([only]) = lock(&self.0).get(&key(client, id)).map(Vec::as_slice) {
            only.cancel();
        }
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        let mut requests = lock(&self.in_flight.0);
        let Some(tokens) = requests.get_mut(&self.key) else { return };
        tokens.retain(|token| !Arc::ptr_eq(token, &self.token));
        if tokens.is_empty() {
            requests.remove(&self.key);
        }
    }
}

fn key(client: &str, id: &Value) -> String {
    format!("{client} {id}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cancels_only_a_request_that_is_named_beyond_doubt() {
        let in_flight = InFlight::default();
        let [first, twin, other] = ["ann", "ann", "bob"].map(|client| in_flight.register(client, &1.into()));
        in_flight.cancel("ann", &1.into());
        assert!(!first.token.is_cancelled() && !twin.token.is_cancelled());
        drop(twin);
        in_flight.cancel("ann", &"1".into());
        assert!(!first.token.is_cancelled());
        in_flight.cancel("ann", &1.into());
        assert!(first.token.is_cancelled() && !other.token.is_cancelled());
        drop((first, other));
        assert!(lock(&in_flight.0).is_empty());
    }
}
