//! The credentials that one caller brought over HTTP, and the tokens that they were exchanged for.
//!
//! They are in force for the whole of that caller's call, as a task-local value: no code that sends or scrubs can
//! forget to pass them on, and no other call can reach them.

use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, Mutex};

use secrecy::SecretString;

use super::credentials::{TokenCache, secrets_in};
use super::scrub::Secrets;
use crate::engine::lock;
use crate::plan::Scheme;

tokio::task_local! {
    static CURRENT: Option<Arc<Identity>>;
}

pub struct Identity {
    /// What came in `Authorization`. It goes to no API, so only errors and logs are searched for it.
    pub(super) token: Option<SecretString>,
    pub(super) is_verified: bool,
    /// The values of `from_header` headers, by name.
    pub(super) keys: HashMap<String, SecretString>,
    /// The keys, and the tokens got by exchange.
    pub(super) secrets: Secrets,
    /// By the variable of the scheme.
    exchanged: Mutex<HashMap<String, TokenCache>>,
}

impl Identity {
    /// An empty text stands for a credential that was not sent.
    pub fn new<'k>(token: &str, is_verified: bool, sent: impl Iterator<Item = (&'k Scheme, &'k str)>) -> Self {
        let (mut keys, secrets) = (HashMap::new(), Secrets::default());
        for (scheme, key) in sent.filter(|(_, key)| !key.is_empty()) {
            secrets_in(&scheme.kind, key).for_each(|secret| secrets.add_configured(secret));
            keys.extend(scheme.from_header.clone().map(|header| (header, key.into())));
        }
        let token = (!token.is_empty()).then(|| token.into());
        Self { token, is_verified, keys, secrets, exchanged: Mutex::default() }
    }

    /// Runs `call` as this caller, or as the server's operator when there is none.
    pub(crate) fn scope<F: Future>(identity: Option<Arc<Self>>, call: F) -> impl Future<Output = F::Output> {
        CURRENT.scope(identity, call)
    }

    pub(crate) fn sync_scope(identity: Option<Arc<Self>>, work: impl FnOnce()) {
        CURRENT.sync_scope(identity, work);
    }

    pub(super) fn current() -> Option<Arc<Self>> {
        CURRENT.try_with(Clone::clone).ok().flatten()
    }

    pub(super) fn exchanged(&self, variable: &str) -> TokenCache {
        lock(&self.exchanged).entry(variable.to_owned()).or_default().clone()
    }
}

impl fmt::Debug for Identity {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Identity").finish_non_exhaustive()
    }
}
