//! A [`Store`] for one call of a test, which must leave nothing behind.

use std::collections::HashMap;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, ready};
use tokio::sync::Mutex;

use super::{Hold, Store};

#[derive(Default)]
pub(crate) struct Memory(Mutex<HashMap<String, Vec<String>>>);

impl Store for Memory {
    fn load<'a>(&'a self, key: &'a str) -> BoxFuture<'a, Result<Vec<String>, String>> {
        async move { Ok(self.0.lock().await.get(key).cloned().unwrap_or_default()) }.boxed()
    }

    fn append<'a>(
        &'a self,
        key: &'a str,
        length: usize,
        records: Vec<String>,
        _lifetime: Duration,
    ) -> BoxFuture<'a, Result<bool, String>> {
        async move {
            let mut logs = self.0.lock().await;
            let log = logs.entry(key.into()).or_default();
            let is_expected = log.len() == length;
            log.extend(records.into_iter().filter(|_| is_expected));
            Ok(is_expected)
        }
        .boxed()
    }

    fn hold<'a>(&'a self, _run: &'a str) -> BoxFuture<'a, Result<Hold, String>> {
        ready(Ok(Box::new(()) as Hold)).boxed()
    }

    /// No other run exists.
    fn is_held<'a>(&'a self, _run: &'a str) -> BoxFuture<'a, Result<bool, String>> {
        ready(Ok(false)).boxed()
    }
}
