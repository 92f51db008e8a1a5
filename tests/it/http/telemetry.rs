//! OTLP as a collector receives it, decoded with the protocol's own definitions.
#![cfg(unix)]

use opentelemetry_proto::tonic::collector::metrics::v1::ExportMetricsServiceRequest;
use opentelemetry_proto::tonic::collector::trace::v1::ExportTraceServiceRequest;
use opentelemetry_proto::tonic::common::v1::{KeyValue, any_value};
use opentelemetry_proto::tonic::metrics::v1::metric::Data;
use opentelemetry_proto::tonic::trace::v1::Span;
use prost::Message;

use super::*;

const TRACE: &str = "0af7651916cd43dd8448eb211c80319c";
const PARENT: &str = "b7ad6b7169203331";
const ENDPOINT: &str = "OTEL_EXPORTER_OTLP_ENDPOINT";

fn traceparent() -> String {
    format!("00-{TRACE}-{PARENT}-01")
}

fn collector() -> Upstream {
    Upstream::in_turn([Reply::empty(200)])
}

fn exports<M: Message + Default>(collector: &Upstream, path: &str) -> Vec<M> {
    let requests = collector.requests().into_iter().filter(|request| request.path() == path);
    requests.map(|request| M::decode(&*request.body).unwrap()).collect()
}

fn spans(collector: &Upstream) -> Vec<Span> {
    let resources = exports::<ExportTraceServiceRequest>(collector, "/v1/traces").into_iter();
    resources.flat_map(|it| it.resource_spans).flat_map(|it| it.scope_spans).flat_map(|it| it.spans).collect()
}

fn attribute(attributes: &[KeyValue], key: &str) -> String {
    match attributes.iter().find(|attribute| attribute.key == key).and_then(|it| it.value.clone()?.value) {
        Some(any_value::Value::StringValue(text)) => text,
        Some(any_value::Value::IntValue(number)) => number.to_string(),
        _ => String::new(),
    }
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

#[test]
fn a_call_and_its_requests_join_the_clients_trace_and_hold_no_secret() {
    let (issuer, collector) = (Issuer::start(), collector());
    let upstream = Upstream::in_turn([Reply::empty(503), Reply::json(json!("a-private-reply"))]);
    let project = shop(&upstream, "[api.auth.key]\ntype = 'query'\nname = 'key'")
        .env("SHOP_KEY", "the-upstreams-key")
        .env(ENDPOINT, collector.url())
        .env("OTEL_EXPORTER_OTLP_HEADERS", "x-tenant=7");
    let (mut server, token) = (listen_behind(&issuer, &project, &[]), issuer.token("ann", ""));
    let client = remote(&server, Era::Modern).with("traceparent", &traceparent()).with("tracestate", "a=1");
    refused(client.attempt("get", id("a")), 401, "Sign in");
    client.bearing(&token).call("get", id("a-private-argument")).ok();
    client.bearing(&token).attempt("a-private-name", json!({}));
    server.signal("TERM");
    assert!(server.wait().success());

    let [failed, retried, call, unknown] = &spans(&collector)[..] else { panic!("{:#?}", spans(&collector)) };
    assert_eq!([&call.name, &retried.name, &unknown.name], ["tools/call get", "GET /things/{id}", "tools/call"]);
    assert_eq!([hex(&call.trace_id), hex(&call.parent_span_id), hex(&unknown.trace_id)], [TRACE, PARENT, TRACE]);
    assert_eq!(server.audit(3)[1]["call_id"], attribute(&call.attributes, "mcpgen.call_id"));
    assert_eq!(
        [failed, retried, call, unknown].map(|it| attribute(&it.attributes, "error.type")),
        ["503", "", "", "unknown_tool"]
    );
    for (span, request) in [failed, retried].into_iter().zip(upstream.requests()) {
        assert_eq!(span.parent_span_id, call.span_id);
        assert_eq!(request.header("traceparent"), Some(&*format!("00-{TRACE}-{}-01", hex(&span.span_id))));
        assert_eq!(request.header("tracestate"), Some("a=1"));
    }

    let measured =
        exports::<ExportMetricsServiceRequest>(&collector, "/v1/metrics").pop().unwrap().resource_metrics.remove(0);
    assert_eq!(attribute(&measured.resource.unwrap().attributes, "service.name"), "shop-mcp");
    let count = |name: &str| match &measured.scope_metrics[0].metrics.iter().find(|it| it.name == name).unwrap().data {
        Some(Data::Histogram(histogram)) => histogram.data_points.iter().map(|point| point.count).sum(),
        Some(Data::Sum(sum)) => sum.data_points.len() as u64,
        other => panic!("{other:?}"),
    };
    assert_eq!(
        ["mcp.server.operation.duration", "http.client.request.duration", "mcpgen.refusals"].map(count),
        [2, 2, 1]
    );
    for export in collector.requests() {
        assert_eq!(export.header("x-tenant"), Some("7"));
        assert!(["a-private", "the-upstreams-key", &token].iter().all(|secret| !export.text().contains(secret)));
    }
}

#[test]
fn over_stdio_the_trace_comes_in_meta() {
    let (upstream, collector) = (Upstream::always(json!(1)), collector());
    let project = shop(&upstream, "")
        .env("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", format!("{}/v1/traces", collector.url()))
        .env("OTEL_SERVICE_NAME", "till");
    let mut client = project.serve(&["--allow-writes"]);
    for tool in ["get", "order"] {
        client.result(
            "tools/call",
            json!({ "name": tool, "arguments": id("a"), "_meta": { "traceparent": traceparent() } }),
        );
    }
    client.close();
    assert_eq!(spans(&collector).iter().map(|span| hex(&span.trace_id)).collect::<Vec<_>>(), [TRACE; 4]);
    assert!(collector.requests().iter().all(|export| export.path() == "/v1/traces" && export.text().contains("till")));
}

#[test]
fn nothing_is_exported_or_passed_on_unless_it_is_asked_for() {
    for (name, value, warning) in [
        (ENDPOINT, "", ""),
        ("OTEL_SDK_DISABLED", "true", ""),
        ("OTEL_EXPORTER_OTLP_PROTOCOL", "grpc", "must be http/protobuf"),
    ] {
        let (upstream, collector) = (Upstream::always(json!(1)), collector());
        let output =
            shop(&upstream, "").env(ENDPOINT, collector.url()).env(name, value).call("get", id("a"), &[]).exits(0);
        assert!(
            output.stderr.contains(warning) && output.stderr.contains("warning") != warning.is_empty(),
            "{output:?}"
        );
        assert_eq!((upstream.only_request().header("traceparent"), collector.lines().len()), (None, 0));
    }
}

#[test]
fn a_collector_that_is_down_costs_a_warning() {
    let (upstream, closed) = (Upstream::always(json!(1)), ClosedPort::reserve());
    let output = shop(&upstream, "").env(ENDPOINT, closed.url()).call("get", id("a"), &[]).exits(0);
    assert_eq!(output.stderr.matches("warning: cannot send traces").count(), 1, "{}", output.stderr);
}
