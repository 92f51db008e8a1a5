//! What a delivered server offers whoever installs it: `doctor`, `config` and the bundle.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use crate::examples::compiled;
use crate::handlers::{INTENTS, SPEC};
use crate::support::*;

const KEY: &str = "a-secret-of-the-depot";
const CLIENTS: [&str; 5] = ["claude-desktop", "claude-code", "cursor", "vscode", "codex"];

fn depot(project: &Project, variables: &[(&str, &str)], arguments: &[&str]) -> Output {
    let output = run(project.program(compiled("depot")).envs(variables.iter().copied()).args(arguments));
    assert!(!output.stdout.contains(KEY) && !output.stderr.contains(KEY), "{}{}", output.stdout, output.stderr);
    output
}

#[test]
fn doctor_names_what_is_wrong_and_only_reads() {
    let upstream = Upstream::start(|request| match (request.path(), request.header("x-key")) {
        ("/parts", Some(KEY)) => Reply::json(json!({ "items": [] })),
        ("/parts", _) => Reply::empty(401),
        _ => Reply::empty(404),
    });
    let (project, closed) = (project("", ""), ClosedPort::reserve());
    let doctor = |url: &str, key: &str, flags: &[&str], code, line: &str| {
        let output = depot(&project, &[("DEPOT_BASE_URL", url), ("DEPOT_KEY", key)], &[&["doctor"], flags].concat());
        let said = output.exits(code).stdout.split_whitespace().collect::<Vec<_>>().join(" ");
        assert!(said.contains(line), "{said}");
    };
    let url = upstream.url();
    doctor(&url, KEY, &[], 0, "--allow-writes would add 2 ok credentials from DEPOT_KEY ok reach");
    doctor(&url, KEY, &["--allow-writes"], 0, "ok store");
    doctor(&url, KEY, &["--allow-writes", "--tools", "retire"], 0, "unsure reach");
    doctor(&url, KEY, &["--tools", "retire"], 1, "FAILED settings");
    doctor(&url, KEY, &["--allow-writes", "--store", "openapi.yaml/ledger.db"], 1, "FAILED store");
    doctor(&url, "", &[], 1, "FAILED credentials A credential is missing");
    doctor(&url, "another-key", &[], 1, "does not accept the credential");
    doctor(&format!("{url}/v9"), KEY, &[], 1, "check the base URL");
    doctor(&closed.url(), KEY, &[], 1, "FAILED reach");
    doctor("", KEY, &[], 1, "must set DEPOT_BASE_URL");
    assert!(upstream.requests().iter().all(|request| request.method == "GET"));
}

fn entry(client: &str, text: &str) -> Value {
    match client {
        "codex" => toml::from_str::<Value>(text).unwrap()["mcp_servers"]["depot"].take(),
        "vscode" => serde_json::from_str::<Value>(text).unwrap()["servers"]["depot"].take(),
        _ => serde_json::from_str::<Value>(text).unwrap()["mcpServers"]["depot"].take(),
    }
}

/// Starts the server as a client would, from another folder.
fn launch(entry: &Value, project: &Project) -> Client {
    let mut command = project.program(entry["command"].as_str().unwrap());
    command.args(entry["args"].as_array().unwrap().iter().map(|argument| argument.as_str().unwrap()));
    command.envs(entry["env"].as_object().unwrap().iter().map(|(name, value)| (name, value.as_str().unwrap())));
    Client::start(command, Era::Legacy)
}

#[test]
fn every_clients_entry_starts_a_server_that_works() {
    let (upstream, here) = (Upstream::always(json!({ "items": [] })), project("", ""));
    here.write("my key", KEY);
    let variables = [("DEPOT_BASE_URL", &*upstream.url()), ("DEPOT_KEY_FILE", "my key")];
    for client in CLIENTS {
        let arguments = ["--allow-writes", "config", client, "--tools", "survey,retire"];
        let (entry, elsewhere) =
            (entry(client, &depot(&here, &variables, &arguments).exits(0).stdout), project("", ""));
        let mut server = launch(&entry, &elsewhere);
        assert_eq!(server.tool_names(), ["survey", "retire"]);
        server.call("survey", json!({})).ok();
        assert_eq!(upstream.take_requests()[0].header("x-key"), Some(KEY));
    }
}

#[test]
fn config_refers_to_secrets_wherever_they_were_put() {
    let project = project("", "");
    let (url, store) = (format!("http://127.0.0.1/?key={KEY}"), format!("redis://:{KEY}@127.0.0.1"));
    let references = ["\"\"", "${DEPOT_KEY}", "${env:DEPOT_KEY}", "${input:DEPOT_KEY}", "\"DEPOT_KEY\"]"];
    for (client, reference) in CLIENTS.into_iter().zip(references) {
        for variable in ["DEPOT_KEY", "DEPOT_KEY_FILE"] {
            let variables = [("DEPOT_BASE_URL", &*url), (variable, KEY)];
            let text = depot(&project, &variables, &["config", client, "--store", &store]).exits(0).stdout;
            assert!([reference, "DEPOT_BASE_URL", "DEPOT_MCP_STORE"].iter().all(|it| text.contains(it)), "{text}");
        }
        depot(&project, &[], &["config", client, "--url", &url]).exits(2);
        let arguments = ["config", client, "--url", "https://mcp.example.com/mcp", "--with-token"];
        let remote = depot(&project, &[("DEPOT_MCP_TOKEN", KEY)], &arguments);
        if client == "claude-desktop" {
            remote.exits(2);
        } else {
            assert!(remote.stderr.contains("Add the header X-Depot-Key"), "{}", remote.stderr);
            let entry = entry(client, &remote.exits(0).stdout);
            assert!(entry["url"] == arguments[3] && entry.to_string().contains("DEPOT_MCP_TOKEN"), "{entry}");
            assert_eq!(entry["type"] == "http", matches!(client, "claude-code" | "vscode"));
        }
    }
}

#[test]
fn a_bundle_holds_the_program_and_a_form_for_its_variables() {
    let project = project(SPEC, INTENTS).env("DEPOT_KEY", KEY);
    assert!(project.run("bundle", &[]).exits(1).stderr.contains("cargo build --release"));
    project.run("bundle", &["--binary", "intents.toml"]).exits(1);
    for (program, platform, name) in [("MZ..", "win32", "depot-mcp.exe"), ("\x7fELF", "linux", "depot-mcp")] {
        project.write("program", program);
        project.run("bundle", &["--binary", "program"]).exits(0);
        let mut archive = zip::ZipArchive::new(File::open(project.path("depot.mcpb")).unwrap()).unwrap();
        let manifest: Value = serde_json::from_reader(archive.by_name("manifest.json").unwrap()).unwrap();
        assert_eq!(manifest["compatibility"]["platforms"], json!([platform]));
        assert_eq!(manifest["server"]["mcp_config"]["command"], format!("${{__dirname}}/server/{name}"));
        assert_eq!(manifest["user_config"]["depot_key"]["sensitive"], true);
        assert!(!manifest.to_string().contains(KEY));

        let (mut file, mut contents) = (archive.by_name(&format!("server/{name}")).unwrap(), String::new());
        file.read_to_string(&mut contents).unwrap();
        assert_eq!((&*contents, file.unix_mode().unwrap() & 0o777), (program, 0o755));
    }
}

#[test]
#[cfg(unix)]
#[ignore = "needs MCPGEN_CLIENTS"]
fn the_official_tool_validates_and_unpacks_a_bundle_that_then_answers() {
    let clients = clients::installed();
    let (upstream, project) = (Upstream::always(json!({ "items": [] })), project(SPEC, INTENTS));
    // Compressing the real program takes long in an unoptimised build, so a link to it stands in once unpacked.
    project.write("program", "\x7fELF");
    project.run("bundle", &["--binary", "program"]).exits(0);
    let node = |arguments: &[&str]| {
        let mut command = Command::new(clients.join("node/bin/node"));
        run(command.current_dir(&clients).args(arguments)).exits(0)
    };
    let (bundle, folder) = (project.path("depot.mcpb"), project.path("unpacked"));
    let [bundle, folder] = [&bundle, &folder].map(|path| path.to_str().unwrap());
    node(&["node_modules/.bin/mcpb", "unpack", bundle, folder]);
    node(&["node_modules/.bin/mcpb", "validate", &format!("{folder}/manifest.json")]);

    let form = json!({ "depot_base_url": upstream.url(), "depot_key": KEY }).to_string();
    let entry = node(&["bundle.ts", folder, &form]).json();
    let program = Path::new(entry["command"].as_str().unwrap());
    fs::remove_file(program).and_then(|()| std::os::unix::fs::symlink(compiled("depot"), program)).unwrap();
    let mut server = launch(&entry, &project);
    assert_eq!(server.tool_names(), ["survey"]);
    server.call("survey", json!({})).ok();
    assert_eq!(upstream.only_request().header("x-key"), Some(KEY));
}
