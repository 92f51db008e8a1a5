//! Why a request gets no further than the door.

use axum::Json;
use axum::response::{IntoResponse, Response};
use http::header::{RETRY_AFTER, WWW_AUTHENTICATE};
use http::{HeaderValue, StatusCode};
use rmcp::ErrorData;
use rmcp::model::JsonRpcError;

pub(super) struct Refusal {
    status: StatusCode,
    prose: String,
    challenge: Option<HeaderValue>,
}

impl Refusal {
    pub fn new(status: StatusCode, prose: impl Into<String>) -> Self {
        Self { status, prose: prose.into(), challenge: None }
    }

    /// Adds a `Bearer` challenge (RFC 6750) with the parameters that have a value.
    pub fn challenging<'p>(self, parameters: impl IntoIterator<Item = (&'p str, &'p str)>) -> Self {
        let given = parameters.into_iter().filter(|(_, value)| !value.is_empty());
        let pairs: Vec<_> = given.map(|(name, value)| format!("{name}={value:?}")).collect();
        Self { challenge: format!("Bearer {}", pairs.join(", ")).try_into().ok(), ..self }
    }

    /// Its word in the audit log.
    pub fn outcome(&self) -> &'static str {
        match self.status {
            StatusCode::UNAUTHORIZED => "unauthenticated",
            StatusCode::FORBIDDEN => "forbidden",
            StatusCode::SERVICE_UNAVAILABLE => "issuer_unavailable",
            _ => "bad_request",
        }
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let error = JsonRpcError::new(None, ErrorData::invalid_request(self.prose, None));
        let mut response = (self.status, Json(error)).into_response();
        response.headers_mut().extend(self.challenge.map(|challenge| (WWW_AUTHENTICATE, challenge)));
        if self.status == StatusCode::SERVICE_UNAVAILABLE {
            response.headers_mut().insert(RETRY_AFTER, HeaderValue::from_static("5"));
        }
        response
    }
}
