//! Reads the `OTEL_*` variables, and sends traces and metrics by OTLP over HTTP.
//!
//! A fault here is only a warning: a host passes its own `OTEL_*` variables on to the servers that it starts.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use bytes::Bytes;
use opentelemetry::metrics::{Counter, Histogram, MeterProvider};
use opentelemetry::trace::TracerProvider;
use opentelemetry::{Key, KeyValue};
use opentelemetry_http::{HttpClient, HttpError};
use opentelemetry_otlp::{ExporterBuildError, MetricExporter, SpanExporter, WithHttpConfig};
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::metrics::SdkMeterProvider;
use opentelemetry_sdk::resource::{EnvResourceDetector, TelemetryResourceDetector};
use opentelemetry_sdk::trace::{SdkTracer, SdkTracerProvider};
use tokio::runtime::Handle;
use tokio::task::spawn_blocking;
use tokio::time::timeout;

use crate::cli::print_error;
use crate::plan::Plan;
use crate::upstream::Clients;

const SCOPE: &str = "mcpgen";
const PROTOCOL: &str = "http/protobuf";
const DEFAULT_TIMEOUT_MILLIS: u64 = 10_000;
/// How long a collector that does not answer may hold up the server's end.
const FLUSH_TIMEOUT: Duration = Duration::from_secs(3);
const BUCKET_SECONDS: [f64; 14] = [0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0, 2.0, 5.0, 10.0, 30.0, 60.0, 120.0];

pub(super) struct Telemetry {
    pub tracer: Option<SdkTracer>,
    pub calls: Histogram<f64>,
    pub requests: Histogram<f64>,
    pub refusals: Counter<u64>,
    traces: Option<SdkTracerProvider>,
    metrics: SdkMeterProvider,
}

impl Telemetry {
    pub fn from_environment(plan: &Plan) -> Option<Self> {
        let spans =
            exporter("TRACES", plan, |client| SpanExporter::builder().with_http().with_http_client(client).build());
        let measures =
            exporter("METRICS", plan, |client| MetricExporter::builder().with_http().with_http_client(client).build());
        if spans.is_none() && measures.is_none() {
            return None;
        }
        let resource = resource(plan);
        let traces = spans.map(|spans| {
            SdkTracerProvider::builder().with_resource(resource.clone()).with_batch_exporter(spans).build()
        });
        let metrics = SdkMeterProvider::builder().with_resource(resource);
        let metrics = measures.into_iter().fold(metrics, |metrics, it| metrics.with_periodic_exporter(it)).build();
        let meter = metrics.meter(SCOPE);
        let durations = |name| meter.f64_histogram(name).with_unit("s").with_boundaries(BUCKET_SECONDS.into()).build();
        Some(Self {
            tracer: traces.as_ref().map(|traces| traces.tracer(SCOPE)),
            calls: durations("mcp.server.operation.duration"),
            requests: durations("http.client.request.duration"),
            refusals: meter.u64_counter("mcpgen.refusals").with_unit("{request}").build(),
            traces,
            metrics,
        })
    }

    pub async fn shut_down(&'static self) {
        let traces = spawn_blocking(|| self.traces.as_ref().map(SdkTracerProvider::shutdown));
        let metrics = spawn_blocking(|| self.metrics.shutdown());
        let _ = timeout(FLUSH_TIMEOUT, async { tokio::join!(traces, metrics) }).await;
    }
}

/// `None` unless the variables ask for this signal, by an endpoint or by naming the exporter.
fn exporter<E>(signal: &str, plan: &Plan, build: impl FnOnce(Collector) -> Result<E, ExporterBuildError>) -> Option<E> {
    let option = |name| {
        variable(&format!("EXPORTER_OTLP_{signal}_{name}")).or_else(|| variable(&format!("EXPORTER_OTLP_{name}")))
    };
    let is_wanted = match variable(&format!("{signal}_EXPORTER")) {
        Some(names) => names.split(',').any(|name| name.trim().eq_ignore_ascii_case("otlp")),
        None => option("ENDPOINT").is_some(),
    };
    if !is_wanted || variable("SDK_DISABLED").is_some_and(|value| value.eq_ignore_ascii_case("true")) {
        return None;
    }
    let signal = signal.to_lowercase();
    let built = if option("PROTOCOL").is_some_and(|protocol| !protocol.eq_ignore_ascii_case(PROTOCOL)) {
        Err(format!("OTEL_EXPORTER_OTLP_PROTOCOL must be {PROTOCOL}"))
    } else {
        let millis = option("TIMEOUT").and_then(|millis| millis.parse().ok()).unwrap_or(DEFAULT_TIMEOUT_MILLIS);
        let collector = Collector {
            signal: signal.clone(),
            clients: Arc::new(Clients::new(plan)),
            runtime: Handle::current(),
            timeout: Duration::from_millis(millis),
            is_failing: AtomicBool::new(false),
        };
        build(collector).map_err(|error| error.to_string())
    };
    built.inspect_err(|why| print_error(&format!("warning: no {signal} are exported: {why}"))).ok()
}

fn variable(name: &str) -> Option<String> {
    std::env::var(format!("OTEL_{name}")).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

/// Each source overrides those before it.
fn resource(plan: &Plan) -> Resource {
    let name = Key::from_static_str("service.name");
    let defaults = [
        KeyValue::new(name.clone(), format!("{}-mcp", plan.name)),
        KeyValue::new("service.version", plan.version.clone()),
        // Without it, replicas' cumulative metrics would overwrite each other.
        KeyValue::new("service.instance.id", crate::ledger::random_id()),
    ];
    Resource::builder_empty()
        .with_attributes(defaults)
        .with_detector(Box::new(TelemetryResourceDetector))
        .with_detector(Box::new(EnvResourceDetector::new()))
        .with_attributes(variable("SERVICE_NAME").map(|chosen| KeyValue::new(name, chosen)))
        .build()
}

/// Sends for the SDK's own threads, which have no runtime, and says once when that begins to fail.
struct Collector {
    signal: String,
    clients: Arc<Clients>,
    runtime: Handle,
    timeout: Duration,
    is_failing: AtomicBool,
}

#[async_trait::async_trait]
impl HttpClient for Collector {
    async fn send_bytes(&self, request: http::Request<Bytes>) -> Result<http::Response<Bytes>, HttpError> {
        let (clients, mut request) = (self.clients.clone(), reqwest::Request::try_from(request)?);
        *request.timeout_mut() = Some(self.timeout);
        let sent = self.runtime.spawn(async move { clients.fetch(request).await }).await?;
        let fault = match &sent {
            Ok((status, _)) => (*status >= 300).then(|| format!("it answered {status}")),
            Err(cause) => Some(cause.clone()),
        };
        if let (false, Some(fault)) = (self.is_failing.swap(fault.is_some(), Ordering::Relaxed), fault) {
            print_error(&format!("warning: cannot send {} to OTEL_EXPORTER_OTLP_ENDPOINT: {fault}", self.signal));
        }
        let (status, body) = sent?;
        Ok(http::Response::builder().status(status).body(body)?)
    }
}

impl fmt::Debug for Collector {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Collector").finish_non_exhaustive()
    }
}
