use std::fmt;

use serde::{Deserialize, Serialize};

/// Why a request or a handler failed, as prose for the agent. `?` turns any standard error into one.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Error {
    pub(crate) prose: String,
    pub(crate) status: Option<u16>,
}

impl Error {
    pub fn new(prose: impl Into<String>) -> Self {
        Self { prose: prose.into(), status: None }
    }

    /// The HTTP status, if this is the API's refusal of a request.
    pub fn status(&self) -> Option<u16> {
        self.status
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.prose)
    }
}

// This is why `Error` cannot be a standard error itself: the conversion would overlap with the identity.
impl<E: std::error::Error> From<E> for Error {
    fn from(error: E) -> Self {
        Self::new(error.to_string())
    }
}
