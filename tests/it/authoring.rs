//! `inspect` and `init`.

use expect_test::{expect, expect_file};
use serde_json::json;

use crate::support::*;

const SPEC: &str = include_str!("../cases/draft/library.yaml");

#[test]
fn inspect_lists_finds_and_draws_operations() {
    let project = project(SPEC, "");
    let inspect = |query: &[&str]| project.run("inspect", query).exits(0).stdout;
    expect![[r#"
        listBooks                   GET /books  # Books on the "shelves", it's said.
        getBook                     GET /books/{book_id}  # One book
        GET /branches/{item}/loans
        3 operations. Name one to see its arguments and reply.

        getBook  # GET /books/{book_id}
        One book

        Arguments
        └─ book_id: string, required

        Reply: object
        ├─ id: integer, required
        ├─ title: string
        ├─ cover_url: string
        ├─ status: string (in | out)  # Whether it is \u{1b}[31mlent.
        ├─ author: object
        │  └─ name: string
        ├─ sequel: object …
        ├─ copies: map
        │  └─ *: number
        └─ binding: object
           ├─ glue: string, in some variants
           └─ thread: string, in some variants

        listBooks  # GET /books
        Books on the "shelves", it's said. Sorted by title.

        Arguments
        ├─ q: string  # Part of a title
        ├─ filter_kind: string (atlas | novel)
        └─ cursor: string

        Reply: object
        ├─ data: list of object
        │  ├─ id: integer, required
        │  ├─ title: string
        │  └─ cover_url: string
        └─ meta: object
           └─ next_cursor: string or null

        To read every page, probably:
        paginate = { cursor = "cursor", next = ".meta.next_cursor", items = ".data" }
    "#]]
    .assert_eq(&[inspect(&[]), inspect(&["getBook"]), inspect(&["sorted", "shelf", "titles"])].join("\n"));
    assert_eq!(inspect(&["GET", "/books/{book_id}"]), inspect(&["getbook"]));
    let shallow = project.run("inspect", &["getBook", "--json", "--depth", "1"]).exits(0).json();
    let author = &shallow["operations"][0]["reply"]["fields"][4];
    assert_eq!(json!([author["name"], author["abridged"], author["fields"]]), json!(["author", true, []]));
    assert!(project.run("inspect", &["zzzzz"]).exits(1).stderr.contains("no operation matches"));
}

#[test]
fn inspect_applies_overlays_even_when_the_tools_do_not_build() {
    let project = project(SPEC, "server.name = 'a'\napi.overlays = ['o.yaml']\ntools.t.call = 'nothing'");
    let action = "{ target: $.components.schemas.Spine.properties, update: { isbn: { type: string } } }";
    project.write("o.yaml", format!("overlay: 1.0.0\ninfo: {{ title: t, version: '1' }}\nactions: [{action}]"));
    assert!(project.run("inspect", &["getBook"]).exits(0).stdout.contains("isbn: string"));
}

#[test]
fn a_draft_checks_cleanly_and_its_join_runs() {
    let upstream = Upstream::start(|request| match request.path() {
        "/books" => Reply::json(json!({ "data": [{ "id": 7, "title": "Maps" }], "meta": { "next_cursor": null } })),
        _ => Reply::json(json!({ "id": 7, "status": "out", "author": { "name": "Ada" } })),
    });
    let project = project(SPEC, "").env("TOWN_LIBRARY_BASE_URL", upstream.url());
    project.run("init", &[]).exits(0);
    expect_file!["../cases/draft/intents.toml"].assert_eq(&project.read("intents.toml"));
    assert_eq!(project.run("check", &["--json"]).exits(0).json()["diagnostics"], json!([]));

    let answer = project.serve(&[]).call("list_books", json!({ "filter_kind": "atlas" })).ok();
    assert_eq!(
        answer.structured["result"],
        json!([{ "id": 7, "title": "Maps", "status": "out", "author_name": "Ada" }])
    );
    assert_eq!(upstream.lines(), ["GET /books?filter%5Bkind%5D=atlas", "GET /books/7"]);
}

#[test]
fn init_never_overwrites() {
    let project = project(SPEC, "mine");
    assert!(project.run("init", &[]).exits(1).stderr.contains("intents.toml exists"));
    assert_eq!(project.read("intents.toml"), "mine");
}

#[test]
fn a_spec_without_reads_is_exposed_and_one_without_operations_is_refused() {
    let head = "openapi: 3.1.0\ninfo: { title: Mail, version: '1' }\n";
    let writes = project(&format!("{head}paths: {{ /send: {{ post: {{ operationId: send }} }} }}"), "");
    writes.run("init", &[]).exits(0);
    assert_eq!(writes.run("check", &["--json"]).exits(0).json()["tools"][0]["name"], "send");

    let nothing = project(&format!("{head}paths: {{}}"), "");
    nothing.run("init", &[]).exits(1);
    assert!(!nothing.path("intents.toml").exists());
}

#[test]
fn a_draft_names_its_credential_and_selects_none() {
    let spec = "
openapi: 3.0.3
info: { title: Hooks }
paths:
  /hook:
    get:
      responses:
        200: { content: { application/json: { schema: { properties: { id: &text { type: string }, name: *text, authorization_header: *text } } } } }
components: { securitySchemes: { key: { type: http, scheme: bearer } } }
";
    let project = project(spec, "");
    assert!(project.run("init", &[]).exits(0).stdout.contains("environment: HOOKS_KEY\n"));
    assert!(project.read("intents.toml").contains("result = '{ id, name }'"));
}
