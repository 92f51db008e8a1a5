use serde_json::{Value, json};

use crate::support::*;

const INTENTS: &str = r#"
[server]
name = "shop"

[resources.thing]
description = "One thing."
uri = "shop://things/{id}{?colour}"
args.colour = { enum = ["red", "rose", "blue"] }
call = "getThing"
rate = "6/min"
list = { call = "listThings", paginate = { cursor = "cursor", next = ".next", items = ".items" } }

[resources.terms]
uri = "shop://things/terms"
media_type = "text/markdown"
text = "*No refunds.*"

[resources.page]
uri = "shop://pages/{page}"
call = "listThings"

[resources.staff]
uri = "shop://staff"
scopes = ["admin"]
text = "Salaries."

[prompts.hello]
text = "Say hello."

[prompts.compare]
description = "Compare a thing."
args.id = { description = "Which" }
args.times = { type = "integer", default = 1 }
call = "getThing"
embed = ["shop://things/terms"]
text = "Compare {{ $id }} {{ $times + 1 }} times."
"#;

fn api() -> Upstream {
    Upstream::start(|request| match request.path() {
        "/things" => Reply::json(json!({ "items": [{ "id": "a/b", "name": "Axe" }, { "id": 7 }] })),
        "/things/gone" => Reply::empty(404),
        "/things/secret" => Reply::empty(403),
        "/things/photo" => Reply::bytes("image/png", *b"\x89PNG"),
        path => Reply::json(json!({ "path": path })),
    })
}

fn shop(upstream: &Upstream, intents: &str) -> Project {
    project(include_str!("shop.yaml"), intents).env("SHOP_BASE_URL", upstream.url())
}

fn read(client: &mut Client, uri: &str) -> Value {
    let response = client.request("resources/read", json!({ "uri": uri }));
    response.get("error").unwrap_or(&response["result"]["contents"][0]).clone()
}

fn column(rows: &Value, field: &str) -> Value {
    rows.as_array().unwrap().iter().map(|row| row[field].clone()).collect()
}

#[test]
fn resources_are_listed_and_read_in_both_eras() {
    for (era, not_found) in [(Era::Legacy, -32002), (Era::Modern, -32602)] {
        let upstream = api();
        let project = shop(&upstream, INTENTS);
        let client = &mut project.serve_to(era, &[]);
        let listed = client.result("resources/list", json!({}));
        let uris = json!(["shop://things/a%2Fb", "shop://things/7", "shop://things/terms"]);
        assert_eq!(column(&listed["resources"], "uri"), uris);
        let templates = client.result("resources/templates/list", json!({}));
        assert_eq!(column(&templates["resourceTemplates"], "name"), json!(["thing", "page"]));

        assert_eq!(read(client, "shop://things/a%2Fb?colour=red")["text"], r#"{"path":"/things/a%2Fb"}"#);
        assert_eq!(read(client, "shop://pages/2")["mimeType"], "application/json");
        assert_eq!(upstream.lines()[1..], ["GET /things/a%2Fb?colour=red", "GET /things?page=2"]);
        let terms = json!({ "uri": "shop://things/terms", "mimeType": "text/markdown", "text": "*No refunds.*" });
        assert_eq!(read(client, "shop://things/terms"), terms);
        let photo = json!({ "uri": "shop://things/photo", "mimeType": "image/png", "blob": "iVBORw==" });
        assert_eq!(read(client, "shop://things/photo"), photo);

        for uri in ["shop://things/gone", "shop://nothing", "shop://staff"] {
            let error = read(client, uri);
            assert_eq!((&error["code"], &error["data"]["uri"]), (&json!(not_found), &json!(uri)));
        }
        assert_eq!(read(client, "shop://things/secret")["code"], -32603);
        let sent = upstream.lines().len();
        for uri in ["shop://pages/0", "shop://pages/two", "shop://things/a?size=1"] {
            assert_eq!(read(client, uri)["code"], -32602, "{uri}");
        }
        assert_eq!(upstream.lines().len(), sent);
    }
}

#[test]
fn prompts_take_strings_and_carry_resources_and_images() {
    for era in [Era::Legacy, Era::Modern] {
        let upstream = api();
        let project = shop(&upstream, INTENTS);
        let mut client = project.serve_to(era, &[]);
        let arguments =
            json!([{ "name": "id", "description": "Which", "required": true }, { "name": "times", "required": false }]);
        assert_eq!(client.result("prompts/list", json!({}))["prompts"][1]["arguments"], arguments);

        let mut get = |name, arguments| client.request("prompts/get", json!({ "name": name, "arguments": arguments }));
        let hello = json!([{ "role": "user", "content": { "type": "text", "text": "Say hello." } }]);
        assert_eq!(get("hello", json!({}))["result"]["messages"], hello);
        let blocks = column(&get("compare", json!({ "id": "photo", "times": "2" }))["result"]["messages"], "content");
        assert_eq!(column(&blocks, "type"), json!(["resource", "image", "text"]));
        assert_eq!(blocks[2]["text"], "Compare photo 3 times.");
        let blank = get("compare", json!({ "id": "12", "times": "" }));
        assert_eq!(blank["result"]["messages"][1]["content"]["text"], "Compare 12 2 times.");
        assert_eq!(get("compare", json!({}))["error"]["code"], -32602);
        assert!(get("helo", json!({}))["error"]["message"].to_string().contains("Did you mean `hello`?"));

        let template = json!({ "type": "ref/resource", "uri": "shop://things/{id}{?colour}" });
        let asked = json!({ "ref": template, "argument": { "name": "colour", "value": "R" } });
        assert_eq!(client.result("completion/complete", asked)["completion"]["values"], json!(["red", "rose"]));
    }
}

#[test]
fn they_are_limited_and_audited_like_tools_and_cannot_be_called_as_tools() {
    let upstream = api();
    let project = shop(&upstream, INTENTS);
    let client = &mut project.serve(&[]);
    let last = (0..7).map(|_| read(client, "shop://things/a")).collect::<Vec<_>>().pop().unwrap();
    assert!(last["message"].to_string().contains("rate limit"), "{last}");
    client.result("prompts/get", json!({ "name": "hello" }));
    let audit = client.audit(8);
    let line = |at: usize| json!([audit[at]["tool"], audit[at]["arguments"], audit[at]["outcome"]]);
    assert_eq!(line(0), json!(["resources.thing", { "id": "a" }, "ok"]));
    assert_eq!(line(6), json!(["resources.thing", { "id": "a" }, "rate_limited"]));
    assert_eq!(line(7), json!(["prompts.hello", {}, "ok"]));
    assert_eq!(client.tools(), [""; 0]);
    assert_eq!(client.request("tools/call", json!({ "name": "prompts.hello" }))["error"]["code"], -32602);

    let narrowed = &mut project.serve(&["--tools", "resources.terms"]);
    assert_eq!(narrowed.initialized["capabilities"].get("prompts"), None);
    assert_eq!(read(narrowed, "shop://things/a")["code"], -32002);
    assert_eq!(read(narrowed, "shop://things/terms")["text"], "*No refunds.*");
}

#[test]
fn the_command_line_reads_them() {
    let upstream = api();
    let project = shop(
        &upstream,
        &format!("{INTENTS}[prompts.any]\nargs.part = {{}}\ntext = 'A'\nembed = ['shop://st{{{{ $part }}}}']"),
    );
    assert_eq!(project.run("call", &["shop://things/terms"]).exits(0).stdout, "*No refunds.*\n");
    let prompt = project.call("prompts.compare", json!({ "id": "photo" }), &["--trace"]).exits(0);
    assert!(prompt.stdout.contains("type image/png") && prompt.stdout.ends_with("Compare photo 2 times.\n"));
    assert!(prompt.stderr.contains("/things/photo"));
    // A prompt gives no way round a resource's scopes.
    assert!(project.call("prompts.any", json!({ "part": "aff" }), &[]).exits(1).stdout.contains("No resource has"));
}

#[test]
fn each_mistake_gives_one_diagnostic() {
    let thing = "[resources.a]\ncall = 'getThing'\n";
    for (intents, code) in [
        (thing.to_owned(), "missing-key"),
        (format!("{thing}uri = 'things/{{id}}'"), "invalid-value"),
        (format!("{thing}uri = 's:{{id}}/{{size}}'"), "unused-argument"),
        (format!("{thing}uri = 's:all'"), "missing-argument"),
        (format!("{thing}uri = 's:{{id}}'\nargs.colour = {{}}"), "conflicting-keys"),
        (format!("{thing}uri = 's:{{id}}'\nlist.result = '[{{ name: 1 }}]'"), "unknown-field"),
        (format!("{thing}uri = 's:{{id}}'\n[resources.b]\nuri = 's:{{x}}'\ntext = '{{{{ $x }}}}'"), "name-clash"),
        ("[resources.a]\nuri = 's:{id}'\ncall = 'deleteThing'".into(), "write-in-read-tool"),
        ("[prompts.a]\ndescription = 'A'".into(), "missing-key"),
        ("[prompts.a]\ntext = 'A'\nembed = ['s:none']".into(), "invalid-value"),
    ] {
        let project = project(include_str!("shop.yaml"), &format!("server.name = 'shop'\n{intents}"));
        let report = project.run("check", &["--json"]).exits(1).json();
        assert_eq!(column(&report["diagnostics"], "code"), json!([code]), "{intents}\n{report:#}");
    }
}

#[test]
fn a_changed_uri_needs_a_major_version() {
    let intents = |uri| {
        format!("server = {{ name = 'shop', version = '1.0.0' }}\n[resources.a]\ncall = 'getThing'\nuri = '{uri}'")
    };
    let project = project(include_str!("shop.yaml"), &intents("s:things/{id}"));
    project.run("build", &[]).exits(0);
    project.write("intents.toml", intents("s:things/{id}{?colour}"));
    project.run("build", &[]).exits(0);
    project.write("intents.toml", intents("s:items/{id}{?colour}"));
    assert!(project.run("build", &[]).exits(1).stderr.contains("its URI was"));
}

#[test]
fn a_list_is_audited_though_another_fails_first() {
    let slow = || Reply::json(json!({ "id": "a" })).after(std::time::Duration::from_millis(300));
    let upstream =
        Upstream::start(move |request| if request.path() == "/things/slow" { slow() } else { Reply::empty(403) });
    let resource = |name| {
        format!(
            "\n[resources.{name}]\nuri = 'shop://{name}/{{id}}'\ncall = 'getThing'\n\
             list = {{ call = 'getThing', with = {{ id = '{name}' }}, result = '[.]' }}"
        )
    };
    let project = super::shop(&upstream, &format!("call = 'getThing'{}{}", resource("slow"), resource("barred")));
    let mut client = project.serve(&[]);
    assert!(client.request("resources/list", json!({}))["error"].is_object());
    let mut outcomes = Vec::from_iter(client.audit(2).iter().map(|line| line["outcome"].to_string()));
    outcomes.sort();
    assert_eq!(outcomes, [r#""failed""#, r#""ok""#]);
}
