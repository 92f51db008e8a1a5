//! Stands in for the module in a build without the `telemetry` feature.

use http::{HeaderMap, Method};
use serde_json::{Map, Value};
use url::Url;

use crate::plan::{Operation, Plan};

pub(crate) fn start(_plan: &Plan) {}

pub(crate) async fn flush() {}

pub(crate) fn count_refusal(_outcome: &'static str) {}

pub(crate) struct Span;

impl Span {
    pub fn of_client(_meta: Option<&Map<String, Value>>, _headers: Option<&HeaderMap>) -> Self {
        Self
    }

    pub fn of_call<'n>(_method: &'static str, _name: impl FnOnce() -> Option<&'n str>, _call_id: &str) -> Self {
        Self
    }

    pub fn of_request(_method: &Method, _url: &Url, _operation: &Operation) -> Self {
        Self
    }

    pub fn around<F>(&self, work: F) -> F {
        work
    }

    pub fn propagate(&self, _headers: &mut HeaderMap) {}

    pub fn end_call(self, _outcome: &'static str) {}

    pub fn end_request(self, _status: Option<u16>) {}
}
