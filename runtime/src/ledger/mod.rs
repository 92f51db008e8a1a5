//! The durable record of writes and confirmations.
//!
//! A [`Store`] keeps expiring, append-only logs. What the logs mean is in [`journal`] and [`tokens`].

pub(crate) mod journal;
pub(crate) mod memory;
#[cfg(feature = "writes")]
mod sqlite;
pub(crate) mod tokens;
#[cfg(feature = "valkey")]
mod valkey;

use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine as _};
use futures_util::future::BoxFuture;
use sha2::{Digest, Sha256};

/// Errors are prose that names the store and the cause.
pub(crate) trait Store: Send + Sync {
    /// The log's records; none once it has expired.
    fn load<'a>(&'a self, key: &'a str) -> BoxFuture<'a, Result<Vec<String>, String>>;

    /// Adds records durably, and gives `true`, only if the log holds exactly `length`. It then lasts for `lifetime`.
    fn append<'a>(
        &'a self,
        key: &'a str,
        length: usize,
        records: Vec<String>,
        lifetime: Duration,
    ) -> BoxFuture<'a, Result<bool, String>>;

    /// Marks a run as alive until the value is dropped or the process dies.
    fn hold<'a>(&'a self, run: &'a str) -> BoxFuture<'a, Result<Hold, String>>;

    fn is_held<'a>(&'a self, run: &'a str) -> BoxFuture<'a, Result<bool, String>>;

    fn meter(self: Arc<Self>) -> Option<Arc<dyn Meter>> {
        None
    }

    /// What in the store's own settings could lose records.
    fn warning(&self) -> BoxFuture<'_, Option<String>> {
        Box::pin(async { None })
    }

    /// Completes once the store knows of every [`Hold`] that was dropped.
    fn close(&self) -> BoxFuture<'_, ()> {
        Box::pin(async {})
    }
}

pub(crate) type Hold = Box<dyn Send + Sync>;

/// Rate limits that replicas share.
pub(crate) trait Meter: Send + Sync {
    /// Counts one use of the limit with this name, or gives how long to wait. `None` while the store is down.
    fn take(&self, name: [&str; 3], quota: governor::Quota) -> BoxFuture<'_, Option<Result<(), Duration>>>;
}

/// Touches nothing until the store is first used.
#[cfg_attr(not(feature = "valkey"), expect(unused_variables))]
pub(crate) fn open(location: &str, server: &str) -> Result<Arc<dyn Store>, String> {
    match is_url(location) {
        #[cfg(feature = "valkey")]
        true => Ok(Arc::new(valkey::Valkey::new(location, server)?)),
        #[cfg(not(feature = "valkey"))]
        true => Err("--store takes a URL only in a build with the `valkey` feature".into()),
        #[cfg(feature = "writes")]
        false => Ok(Arc::new(sqlite::Sqlite::new(location.into()))),
        #[cfg(not(feature = "writes"))]
        false => Err("this server was built without the runtime's `writes` feature".into()),
    }
}

/// Also what is meant as one. As a file, `valkey:6379` would give each replica a ledger of its own, and SQLite keeps
/// `:memory:` nowhere. A colon after one letter ends a Windows drive.
pub(crate) fn is_url(location: &str) -> bool {
    let start = location.split(['/', '\\']).next().unwrap_or_default();
    location.contains("://") || start.rfind(':').is_some_and(|colon| colon != 1)
}

/// A hash of the parts that no other split of the same text shares.
pub(crate) fn digest<P: AsRef<[u8]>>(parts: impl IntoIterator<Item = P>) -> String {
    let mut hash = Sha256::new();
    for part in parts {
        hash.update((part.as_ref().len() as u64).to_le_bytes());
        hash.update(part);
    }
    BASE64_URL_SAFE_NO_PAD.encode(hash.finalize())
}

/// 128 unguessable bits, in hexadecimal.
pub(crate) fn random_id() -> String {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).expect("the operating system gives random bytes");
    format!("{:032x}", u128::from_le_bytes(bytes))
}

fn encode(record: &impl serde::Serialize) -> String {
    serde_json::to_string(record).expect("records hold only text and numbers")
}

fn decode<R: serde::de::DeserializeOwned>(record: &str) -> Result<R, String> {
    serde_json::from_str(record).map_err(|error| format!("the write ledger holds a damaged record ({error})"))
}
