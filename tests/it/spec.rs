//! Loading specs. Each folder of `tests/cases/spec` holds an `openapi.yaml` and, in `loaded.txt`, what it loads as.

use std::fmt::Write;
use std::path::Path;

use expect_test::{expect, expect_file};
use mcpgen::diagnostic::Diagnostic;
use mcpgen::spec::{self, Api, LoadOptions, Media};
use serde_json::{Value, json};

use crate::support::{Reply, Upstream};

type Loaded = (Option<Api>, Vec<Diagnostic>);

#[test]
fn each_case_loads_as_recorded() {
    for entry in std::fs::read_dir("tests/cases/spec").unwrap() {
        let folder = entry.unwrap().path();
        let overlays = Some(folder.join("overlay.yaml")).filter(|path| path.exists()).into_iter().collect();
        let options = LoadOptions { overlays, ..LoadOptions::default() };
        let loaded = spec::load(folder.join("openapi.yaml").to_str().unwrap(), &options);
        let shown = show(&loaded).replace(&format!("{}/", folder.display()), "");
        expect_file![Path::new(env!("CARGO_MANIFEST_DIR")).join(folder).join("loaded.txt")].assert_eq(&shown);
    }
}

#[test]
fn the_way_a_file_was_saved_makes_no_difference() {
    let yaml = "swagger: 2.0\npaths:\n  /a:\n    get:\n      summary: |\n        Café\n        noir\n      responses:\n        200: {}\n";
    let json = serde_yaml::from_str::<Value>(yaml).unwrap();
    let json = serde_json::to_string_pretty(&json).unwrap();
    let expected = load(yaml).0.unwrap();
    assert_eq!(expected.operations[0].summary.as_deref(), Some("Café\nnoir\n"));
    for saved in [
        format!("\u{feff}{yaml}").into_bytes(),
        yaml.replace('\n', "\r\n").into_bytes(),
        yaml.trim_end().into(),
        format!("%YAML 1.2\n---\n{yaml}---\n").into_bytes(),
        format!("\u{feff}{yaml}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        format!("\u{feff}{}", json.replace("  ", "\t")).into_bytes(),
        json.replace("{}", "{},").into_bytes(),
    ] {
        assert_eq!(format!("{:?}", load(saved)), format!("{:?}", (Some(&expected), [(); 0])));
    }
}

#[test]
fn what_is_not_a_spec_is_named() {
    let files = [
        " \n",
        "# only a comment\n",
        "<!DOCTYPE html>\n<html><style>a { color: red; b: c }</style></html>",
        r#"{ "info": { "_postman_id": "1" }, "item": [] }"#,
        "asyncapi: 3.0.0",
        "[server]\nname = \"shop\"\n",
        r#"{ "message": "Unauthorized" }"#,
        "404: Not Found",
        "paths: {}",
        "swagger: '1.2'",
        "openapi: 3.0.0\npaths:\n  /é:\n    get: {\n  /b: [",
        "{\n  \"openapi\": \"3.0.0\"\n  \"paths\": {}\n}",
    ];
    expect![[r#"
        Error not-a-spec at 1:1: spec is not an OpenAPI spec: it is empty
        Error not-a-spec at 1:1: spec is not an OpenAPI spec: it is empty
        Error not-a-spec at 1:1: spec is not an OpenAPI spec: it seems to be an HTML page, such as a login page or a documentation viewer
        Error not-a-spec at 1:1: spec is not an OpenAPI spec: it seems to be a Postman collection
        Error not-a-spec at 1:1: spec is not an OpenAPI spec: it seems to be an AsyncAPI document, which describes messages
        Error not-a-spec at 1:1: spec is not an OpenAPI spec: it seems to be an intents file
        Error not-a-spec at 1:1: spec is not an OpenAPI spec: it seems to be a server's error reply
        Error not-a-spec at 1:1: spec is not an OpenAPI spec: it seems to be other data, with no `openapi` or `swagger` field
        Error not-a-spec at 1:1: spec is not an OpenAPI spec: it has `paths` but no `openapi` or `swagger` field
        Error unsupported-version at 1:1: spec states `swagger: 1.2`, a version that mcpgen does not read
        Error invalid-syntax at 5:8: spec is not valid YAML: did not find expected node content at line 6 column 1, while parsing a flow node
        Error invalid-syntax at 3:3: spec is not valid JSON: expected `,` or `}` at line 3 column 3
    "#]].assert_eq(&files.map(|file| show(&load(file))).concat());
}

#[test]
fn a_document_past_a_limit_is_refused() {
    let laughs: String = (0..30).map(|level| format!("a{}: &a{0} [*a{level}, *a{level}]\n", level + 1)).collect();
    let long = "x".repeat(1 << 20);
    let reply = json!({ "get": { "responses": { "200": { "schema": { "description": long } } } } });
    let paths: Value = (0..100).map(|index| (format!("/{index}"), json!({ "$ref": "#/x-item" }))).collect();
    for (file, code) in [
        ("[".repeat(100_000), "nested-too-deep"),
        (format!("openapi: 3.0.0\nx: {}", "{a: ".repeat(100_000)), "nested-too-deep"),
        ("openapi: 3.0.0\nx: &x [*x]".to_owned(), "nested-too-deep"),
        (format!("a0: &a0 laugh\n{laughs}"), "expands-too-far"),
        (format!("a: &a {long}\nb: [{}]", "*a, ".repeat(100)), "expands-too-far"),
        (json!({ "swagger": "2.0", "paths": paths, "x-item": reply }).to_string(), "expands-too-far"),
    ] {
        assert_eq!(load(file).1[0].code, code);
    }
    let open_brackets = format!("openapi: 3.0.0\ninfo:\n  title: in {}", "[0, 1) ".repeat(5000));
    assert_eq!(load(open_brackets).1, []);
}

#[test]
fn a_long_chain_of_schemas_needs_no_stack() {
    let link = |index| json!({ "properties": { "next": { "$ref": format!("#/definitions/S{index}") } } });
    let definitions: Value = (0..20_000).map(|index| (format!("S{index}"), link(index + 1))).collect();
    let paths = json!({ "/a": { "post": { "parameters": [{ "in": "body", "schema": link(0) }] } } });
    let (api, _) = load(json!({ "swagger": "2.0", "paths": paths, "definitions": definitions }).to_string());
    assert!(api.unwrap().skipped[0].reason.contains("`#/definitions/S20000` cannot be resolved"));
}

#[test]
fn a_spec_from_a_url_stays_on_its_origin() {
    let local = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&local, "type: string").unwrap();
    let other = Upstream::always(json!({ "type": "boolean" }));
    let taking = |reference: &str| json!({ "get": { "parameters": [{ "name": "q", "in": "query", "schema": { "$ref": reference } }] } });
    let paths = json!({
        "/near": taking("near.json"),
        "/far": taking(&format!("{}/far.json", other.url())),
        "/led-away": taking("away.json"),
        "/local": taking(&format!("file://{}", local.path().display())),
    });
    let document = json!({ "openapi": "3.1.0", "servers": [{ "url": "../api/" }], "paths": paths });
    let elsewhere = format!("{}/away.json", other.url());
    let host = Upstream::start(move |request| match request.path() {
        "/latest" => Reply::empty(302).header("location", "/v2/docs/openapi.json"),
        "/v2/docs/openapi.json" => Reply::json(document.clone()),
        "/v2/docs/near.json" => Reply::json(json!({ "type": "integer" })),
        "/v2/docs/away.json" => Reply::empty(307).header("location", &elsewhere),
        _ => Reply::empty(401),
    });
    let paths = |api: &Api| api.operations.iter().map(|operation| operation.path.clone()).collect::<Vec<_>>();
    let location = format!("{}/latest?token=hidden", host.url().replace("//", "//me:hidden@"));

    let (api, diagnostics) = spec::load(&location, &LoadOptions::default());
    assert!(!format!("{api:?}{diagnostics:?}").contains("hidden"));
    let api = api.unwrap();
    assert_eq!(api.base_url, Some(format!("{}/v2/api", host.url())));
    assert_eq!(paths(&api), ["/near"]);
    assert!(api.skipped[0].reason.contains(&format!("--allow-origin {}", other.url())));
    let from_file = load(json!({ "openapi": "3.1.0", "paths": { "/far": taking(&other.url()) } }).to_string());
    assert_eq!(from_file.1[0].code, "forbidden-origin");
    assert!(other.requests().is_empty());

    let allowing = LoadOptions { allowed_origins: vec![other.url()], ..LoadOptions::default() };
    let api = spec::load(&location, &allowing).0.unwrap();
    assert_eq!(paths(&api), ["/near", "/far", "/led-away"]);
    assert!(api.skipped[0].reason.contains("may not read a local file"));

    let (_, diagnostics) = spec::load(&format!("{}/private", host.url()), &allowing);
    assert!(diagnostics[0].message.ends_with("the server answered 401 Unauthorized"));
}

/// Loads a file that diagnostics call `spec`.
fn load(contents: impl AsRef<[u8]>) -> Loaded {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, contents).unwrap();
    let path = file.path().to_str().unwrap();
    let (api, mut diagnostics) = spec::load(path, &LoadOptions::default());
    for diagnostic in &mut diagnostics {
        diagnostic.message = diagnostic.message.replace(path, "spec");
    }
    (api, diagnostics)
}

fn show((api, diagnostics): &Loaded) -> String {
    let mut text = String::new();
    for Diagnostic { severity, code, message, span, .. } in diagnostics {
        let (line, column) = span.as_ref().map(|span| span.line_and_column()).unwrap_or_default();
        writeln!(text, "{severity:?} {code} at {line}:{column}: {message}").unwrap();
    }
    if let Some(api) = api {
        show_api(api, &mut text).unwrap();
    }
    text
}

fn show_api(api: &Api, text: &mut String) -> std::fmt::Result {
    let content = |content: &[Media]| -> String {
        let lines = content.iter().map(|Media { media_type, schema, encodings }| {
            let encodings: String = encodings.iter().map(|encoding| format!("\n      {encoding:?}")).collect();
            format!("\n    {media_type} {schema}{encodings}")
        });
        lines.collect()
    };
    writeln!(text, "base URL {:?}", api.base_url)?;
    for scheme in &api.schemes {
        writeln!(text, "scheme {} {:?}", scheme.name, scheme.kind)?;
    }
    for operation in &api.operations {
        let spec::Operation { method, path, id, base_url, security, .. } = operation;
        writeln!(text, "{method} {path} id={id:?} base={base_url:?} security={security:?}")?;
        for parameter in &operation.parameters {
            let spec::Parameter { name, location, required, style, explode, media_type, schema, .. } = parameter;
            let form = media_type.clone().unwrap_or_else(|| format!("{style:?} explode={explode}"));
            writeln!(text, "  {location:?} {name} required={required} {form} {schema}")?;
        }
        if let Some(body) = &operation.body {
            writeln!(text, "  body required={}{}", body.required, content(&body.content))?;
        }
        for reply in &operation.replies {
            writeln!(text, "  reply {} {:?}{}", reply.status, reply.headers, content(&reply.content))?;
        }
    }
    for skipped in &api.skipped {
        writeln!(text, "skipped {}: {}", skipped.operation.name(), skipped.reason)?;
    }
    api.schemas.iter().try_for_each(|(name, schema)| writeln!(text, "schema {name} {schema}"))
}
