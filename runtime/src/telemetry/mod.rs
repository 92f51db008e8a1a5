//! OpenTelemetry: a span and a duration for each call and each upstream request, named by the semantic conventions.
//!
//! Attributes come from the Plan, and from statuses. Arguments, URLs and prose never enter, so no credential can.
//! Until the `OTEL_*` variables turn it on, each function here only finds that out and returns.

mod export;

use std::collections::HashMap;
use std::future::poll_fn;
use std::pin::Pin;
use std::sync::OnceLock;
use std::time::Instant;

use http::{HeaderMap, Method};
use opentelemetry::metrics::Histogram;
use opentelemetry::propagation::TextMapPropagator;
use opentelemetry::trace::{SpanKind, Status, TraceContextExt, Tracer};
use opentelemetry::{Context, KeyValue};
use opentelemetry_http::HeaderInjector;
use opentelemetry_sdk::propagation::TraceContextPropagator;
use serde_json::{Map, Value};
use url::Url;

use crate::plan::{Operation, Plan};
use export::Telemetry;

const TRACE_PARENT: &str = "traceparent";
const ERROR_TYPE: &str = "error.type";
const OUTCOME: &str = "mcpgen.outcome";

static TELEMETRY: OnceLock<Telemetry> = OnceLock::new();

/// Exports run on the current runtime, which must last until [`flush`] has completed.
pub(crate) fn start(plan: &Plan) {
    if let Some(telemetry) = Telemetry::from_environment(plan) {
        let _ = TELEMETRY.set(telemetry);
    }
}

pub(crate) async fn flush() {
    if let Some(telemetry) = TELEMETRY.get() {
        telemetry.shut_down().await;
    }
}

pub(crate) fn count_refusal(outcome: &'static str) {
    if let Some(telemetry) = TELEMETRY.get() {
        telemetry.refusals.add(1, &[KeyValue::new(OUTCOME, outcome)]);
    }
}

/// One that is dropped without an end was cancelled.
pub(crate) struct Span(Option<Box<Open>>);

struct Open {
    context: Context,
    /// `None` for a client's span, which is only a parent here.
    durations: Option<&'static Histogram<f64>>,
    started: Instant,
    /// The metric's too, so each has few values.
    attributes: Vec<KeyValue>,
    error: Option<String>,
}

impl Span {
    /// The client's own span: from the request's `_meta`, where MCP puts it, or else from its HTTP headers.
    pub fn of_client(meta: Option<&Map<String, Value>>, headers: Option<&HeaderMap>) -> Self {
        Self(TELEMETRY.get().map(|_| {
            let field = |name: &str| match meta.filter(|meta| meta.contains_key(TRACE_PARENT)) {
                Some(meta) => meta.get(name)?.as_str(),
                None => headers?.get(name)?.to_str().ok(),
            };
            let fields = [TRACE_PARENT, "tracestate"].map(|name| Some((name.to_owned(), field(name)?.to_owned())));
            let context =
                TraceContextPropagator::new().extract(&fields.into_iter().flatten().collect::<HashMap<_, _>>());
            Box::new(Open { context, durations: None, started: Instant::now(), attributes: Vec::new(), error: None })
        }))
    }

    /// `name` gives the tool, resource or prompt, if it is one of the Plan's.
    pub fn of_call<'n>(method: &'static str, name: impl FnOnce() -> Option<&'n str>, call_id: &str) -> Self {
        Self(TELEMETRY.get().map(|telemetry| {
            let (name, key) = (name(), if method == "tools/call" { "gen_ai.tool.name" } else { "mcpgen.name" });
            let mut attributes = vec![KeyValue::new("mcp.method.name", method)];
            attributes.extend(name.map(|name| KeyValue::new(key, name.to_owned())));
            let title = name.map_or_else(|| method.to_owned(), |name| format!("{method} {name}"));
            let call_id = KeyValue::new("mcpgen.call_id", call_id.to_owned());
            Open::start(telemetry, title, SpanKind::Server, &telemetry.calls, attributes, call_id)
        }))
    }

    /// One attempt, until the head of its reply.
    pub fn of_request(method: &Method, url: &Url, operation: &Operation) -> Self {
        Self(TELEMETRY.get().map(|telemetry| {
            let attributes = vec![
                KeyValue::new("http.request.method", method.to_string()),
                KeyValue::new("server.address", url.host_str().unwrap_or_default().to_owned()),
                KeyValue::new("server.port", i64::from(url.port_or_known_default().unwrap_or_default())),
                KeyValue::new("url.template", operation.path.clone()),
            ];
            let (title, id) =
                (format!("{method} {}", operation.path), KeyValue::new("mcpgen.operation", operation.id.clone()));
            Open::start(telemetry, title, SpanKind::Client, &telemetry.requests, attributes, id)
        }))
    }

    /// Makes this the parent of the spans that `work` starts.
    pub fn around<F: Future + Unpin>(&self, mut work: F) -> impl Future<Output = F::Output> {
        poll_fn(move |task| {
            let _current = self.0.as_ref().map(|open| open.context.clone().attach());
            Pin::new(&mut work).poll(task)
        })
    }

    pub fn propagate(&self, headers: &mut HeaderMap) {
        if let Some(open) = &self.0 {
            TraceContextPropagator::new().inject_context(&open.context, &mut HeaderInjector(headers));
        }
    }

    /// `outcome` is the audit log's word.
    pub fn end_call(self, outcome: &'static str) {
        if let Some(mut open) = self.0 {
            open.attributes.push(KeyValue::new(OUTCOME, outcome));
            open.error = (!matches!(outcome, "ok" | "replayed" | "needs_confirmation")).then(|| outcome.to_owned());
        }
    }

    pub fn end_request(self, status: Option<u16>) {
        if let Some(mut open) = self.0 {
            open.attributes.extend(status.map(|status| KeyValue::new("http.response.status_code", i64::from(status))));
            open.error = match status {
                Some(status) => (status >= 400).then(|| status.to_string()),
                None => Some("no_reply".into()),
            };
        }
    }
}

impl Open {
    /// `detail` goes on the span alone.
    fn start(
        telemetry: &Telemetry,
        title: String,
        kind: SpanKind,
        durations: &'static Histogram<f64>,
        attributes: Vec<KeyValue>,
        detail: KeyValue,
    ) -> Box<Self> {
        let (parent, all) = (Context::current(), attributes.iter().cloned().chain([detail]));
        let context = match &telemetry.tracer {
            Some(tracer) => {
                parent.with_span(tracer.span_builder(title).with_kind(kind).with_attributes(all).start(tracer))
            }
            None => parent,
        };
        let error = Some("cancelled".into());
        Box::new(Self { context, durations: Some(durations), started: Instant::now(), attributes, error })
    }
}

impl Drop for Open {
    fn drop(&mut self) {
        let Some(durations) = self.durations else { return };
        let span = self.context.span();
        if let Some(error) = self.error.take() {
            span.set_status(Status::error(""));
            self.attributes.push(KeyValue::new(ERROR_TYPE, error));
        }
        durations.record(self.started.elapsed().as_secs_f64(), &self.attributes);
        let is_late =
            |attribute: &KeyValue| [OUTCOME, ERROR_TYPE, "http.response.status_code"].contains(&attribute.key.as_str());
        span.set_attributes(self.attributes.drain(..).filter(is_late));
        span.end();
    }
}
