//! `specs/gitea/intents.toml` against Gitea, with the spec that the running server gives.

use mcpgen_demo::harness::gitea;
use serde_json::json;

use super::{Service, free_port, json_of, text_of};
use crate::support::{Client, Era, project};

#[test]
#[ignore = "needs gitea on PATH"]
fn counts_pages_writes_uploads_and_tells_errors_apart() {
    let folder = tempfile::tempdir().unwrap();
    let port = free_port();
    let (command, token) = gitea::prepare(folder.path(), port, 5);
    let gitea = Service::start(command, port, "/api/healthz");
    let create = |path: &str, body| json_of(gitea.post(&format!("/api/v1{path}"), body).bearer_auth(&token));
    create("/user/repos", json!({ "name": "shop", "private": true }));
    let bug = create("/repos/ada/shop/labels", json!({ "name": "bug", "color": "#aa0000" }));
    for number in 1..=13 {
        let labels = if number % 2 == 0 { json!([bug["id"]]) } else { json!([]) };
        create("/repos/ada/shop/issues", json!({ "title": "Seeded", "labels": labels, "closed": number > 10 }));
    }

    let project = project("", include_str!("../../../specs/gitea/intents.toml"));
    let serve = |token: &str| {
        let mut command = project.program(env!("CARGO_BIN_EXE_mcpgen"));
        command.args([
            "serve",
            &format!("{}/swagger.v1.json", gitea.url),
            "--intents",
            "intents.toml",
            "--allow-writes",
        ]);
        command.env("GITEA_BASE_URL", format!("{}/api/v1", gitea.url)).env("GITEA_AUTHORIZATION_HEADER_TOKEN", token);
        Client::start(command, Era::Legacy)
    };
    let mut client = serve(&token);
    let counts = client.call("count_issues", json!({ "owner": "ada", "repo": "shop" })).ok().structured;
    assert_eq!(counts, json!({ "total": 13, "open": 10, "open_by_label": [{ "label": "bug", "issues": 5 }] }));

    let attachment = json!({ "filename": "crash é.txt", "content": "one\r\n--two\r\n" });
    let report = json!({ "owner": "ada", "repo": "shop", "title": "Crash & burn", "attachment": attachment });
    assert_eq!(client.call("report_bug", report).ok().structured["number"], 14);
    let issue = json_of(gitea.get("/api/v1/repos/ada/shop/issues/14").bearer_auth(&token));
    assert_eq!([&issue["title"], &issue["assets"][0]["name"]], ["Crash & burn", "crash é.txt"]);
    let download = gitea.get(&format!("/attachments/{}", issue["assets"][0]["uuid"].as_str().unwrap()));
    assert_eq!(text_of(download.bearer_auth(&token)), "one\r\n--two\r\n");

    let issue = |number| json!({ "owner": "ada", "repo": "shop", "number": number });
    client.call("read_issue", issue(14)).ok().says("crash é.txt");
    client.call("read_issue", issue(99)).error().says("has no issue 99").never_says("GITEA_");
    let wrong = "0123456789abcdef0123456789abcdef01234567";
    let refused = serve(wrong).call("read_issue", issue(14)).error();
    refused.says("GITEA_AUTHORIZATION_HEADER_TOKEN").never_says("has no issue").never_says(wrong);
}
