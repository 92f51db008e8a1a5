//! `[[tools.NAME.tests]]`, `mcpgen test` and `call --record`.

use expect_test::expect;
use serde_json::json;

use crate::support::*;

const SPEC: &str = r#"
openapi: 3.1.0
info: { title: Gym, version: "1" }
security: [{ key: [] }]
components:
  securitySchemes: { key: { type: apiKey, in: query, name: key } }
paths:
  /members:
    get:
      operationId: listMembers
      responses:
        "200":
          description: A page
          headers: { Link: { schema: { type: string } } }
          content:
            application/json:
              schema:
                type: array
                items: { required: [age], properties: { age: { type: integer }, note: { type: string } } }
    post:
      operationId: join
      requestBody:
        content: { application/json: { schema: { properties: { name: { type: string }, password: { type: string } } } } }
      responses: { "201": { description: Joined } }
"#;

const TOOLS: &str = r#"
server.name = "gym"
api.redact = ['.[]?.note?']

[tools.ages]
call = "listMembers"
paginate = { link = true }
result = '{ ages: map(.age), at: now, none: null }'

[tools.join]
call = "join"
access = "write"
confirm = "Join?"
"#;

const KEY: &str = "key-0123456789";

/// The upstream is gone by the time that this returns.
fn recorded() -> Project {
    let upstream = Upstream::start(|request| match request.line() {
        line if line.starts_with("POST") => {
            Reply::text(&format!("Welcome, with hunter2-hunter2 and {KEY}")).status(201)
        }
        line if line.contains("page=2") => Reply::json(json!([{ "age": 41, "note": "private" }])),
        _ => {
            let next = format!("<http://{}/v1/members?page=2&key={KEY}>; rel=next", request.header("host").unwrap());
            Reply::json(json!([{ "age": 30 }])).header("Link", &next).header("Set-Cookie", "session=private")
        }
    });
    let project = project(SPEC, TOOLS).env("GYM_BASE_URL", format!("{}/v1", upstream.url())).env("GYM_KEY", KEY);
    let answer = project.call("ages", json!({}), &["--record", "fixtures/ages.json", "--json"]).exits(0).json();
    project.write("now.txt", answer["structuredContent"]["at"].to_string());

    let flags = ["--allow-writes", "--record", "fixtures/join.json"];
    let mut arguments = json!({ "name": "Bo", "password": "hunter2-hunter2" });
    let asked = project.call("join", arguments.clone(), &flags).exits(1).stdout;
    assert!(!project.path("fixtures/join.json").exists());
    arguments["confirm_token"] = asked.trim().rsplit(' ').next().unwrap().into();
    project.call("join", arguments, &flags).exits(0);
    project
}

fn test(project: &Project, tests: &str) -> Output {
    project.write("intents.toml", format!("{TOOLS}{tests}"));
    project.run("test", &[])
}

fn ages_test(project: &Project) -> String {
    let now = project.read("now.txt");
    format!("[[tools.ages.tests]]\nreplies = 'fixtures/ages.json'\nresult = {{ ages = [30, 41.0], at = {now} }}\n")
}

#[test]
fn a_recording_holds_no_secret_and_replays_at_its_own_instant() {
    let project = recorded();
    let fixtures = project.read("fixtures/ages.json") + &project.read("fixtures/join.json");
    for secret in [KEY, "hunter2", "private"] {
        assert!(!fixtures.contains(secret), "{fixtures}");
    }
    let join = "[[tools.join.tests]]\nname = 'joins'\nreplies = 'fixtures/join.json'\ntext = 'Welcome'\n\
                args = { name = 'Bo', password = 'another-password' }";
    project
        .write("fixtures/ages.json", format!("\u{feff}{}", project.read("fixtures/ages.json").replace('\n', "\r\n")));
    // Twice, since a ledger that outlived the first run would refuse the write.
    for _ in 0..2 {
        let output = test(&project, &(ages_test(&project) + join)).exits(0);
        assert_eq!(output.stdout, "passed   ages: 1\npassed   join: joins\n2 tests: 2 passed.\n");
    }
}

#[test]
fn a_failure_says_what_differs() {
    let tests = r#"
[[tools.ages.tests]]
replies = "fixtures/ages.json"
result = { ages = [30, 42] }
[[tools.ages.tests]]
name = "a missing reply is not the error that was meant"
error = ""
[[tools.join.tests]]
args = { name = "Al", password = "another-password" }
replies = "fixtures/join.json"
text = "Welcome"
[[tools.join.tests]]
args = { name = 3 }
error = "too long"
"#;
    let project = recorded();
    let output = test(&project, tests).exits(1);
    expect![[r#"
        failed   ages: 1 (intents.toml:15:1)
                 result.ages[1] is 41, not 42
                 The whole result: {"ages":[30,41],"at":NOW,"none":null}
        failed   ages: a missing reply is not the error that was meant (intents.toml:18:1)
                 the fixture has no reply for `GET /members`
        failed   join: 1 (intents.toml:21:1)
                 the fixture has no reply for `POST /members` with {"name":"Al","password":"[redacted]"}; it has `POST /members` with {"name":"Bo","password":"[redacted]"}
        failed   join: 2 (intents.toml:25:1)
                 the error does not hold "too long":
                 Invalid arguments for join. Nothing was sent.
                 - `name` must be a string; got 3.
        4 tests: 4 failed.
    "#]].assert_eq(&output.stdout.replace(&project.read("now.txt"), "NOW"));
    assert_eq!(project.run("test", &["join", "--json"]).exits(1).json()["tests"].as_array().unwrap().len(), 2);
}

#[test]
fn fixtures_are_checked_against_the_spec_and_never_keep_a_tool_from_running() {
    let project = recorded();
    let (fixture, tests) = (project.read("fixtures/ages.json"), ages_test(&project));
    for (from, to, exit, says) in [
        ("\"age\": 30", "\"age\": \"30\"", 1, "has a string at `[].age`"),
        ("\"age\": 30", "\"years\": 30", 1, "lacks `[].age`"),
        ("\"age\": 30", "\"age\": 30, \"note\": 1", 0, "differs from the spec"),
        ("\"format\": 1", "\"format\": 2", 1, "has format 2"),
        ("\"status\"", "\"state\"", 1, "unknown field `state`"),
    ] {
        project.write("fixtures/ages.json", fixture.replace(from, to));
        test(&project, &tests).exits(exit);
        let report = project.run("check", &["--json"]).exits(exit).json();
        assert!(report["diagnostics"].to_string().contains(says), "{report:#}");
        assert_eq!(project.serve(&[]).tool_names(), ["ages"]);
    }
    assert!(test(&project, "[[tools.ages.tests]]").exits(1).stderr.contains("expects nothing"));
}

#[test]
fn recording_replaces_only_a_fixture() {
    let project = project(SPEC, TOOLS);
    let output = project.call("ages", json!({}), &["--record", "intents.toml"]).exits(2);
    assert!(output.stderr.contains("is not a fixture"), "{}", output.stderr);
    assert_eq!(project.read("intents.toml"), TOOLS);
}

#[test]
fn a_call_that_would_not_replay_leaves_the_fixture_as_it_is() {
    let upstream = Upstream::in_turn([Reply::empty(201), Reply::empty(409)]);
    let both =
        "[tools.both]\ndescription = 'Two.'\naccess = 'write'\nsteps.all = { for_each = '[1, 2]', call = 'join' }";
    let project = project(SPEC, &format!("{TOOLS}{both}")).env("GYM_BASE_URL", upstream.url()).env("GYM_KEY", KEY);
    let record = |project: &Project, tool| {
        project.call(tool, json!({}), &["--allow-writes", "--confirm", "human", "--record", "f.json"]).exits(1).stderr
    };
    assert!(record(&project, "both").contains("Recorded in"));
    let whole = project.read("f.json");
    assert!(record(&project, "both").contains("it resumed an earlier one"));
    assert!(record(&project, "join").contains("did not run to its end"));
    let project = project.env("GYM_KEY", "");
    for tool in ["ages", "join"] {
        assert!(record(&project, tool).contains("a setting is missing"), "{tool}");
    }
    assert_eq!(project.read("f.json"), whole);
}

#[test]
fn the_examples_pass_their_tests() {
    for name in ["contacts", "deploys", "flights", "staffing"] {
        let path = |file: &str| format!("{}/specs/{name}/{file}", env!("CARGO_MANIFEST_DIR"));
        let command = ["test", &path(&format!("{name}.yaml")), "--intents", &path("intents.toml"), "--json"];
        let report = project("", "").run_bare(&command).exits(0).json();
        assert!(report["tests"].as_array().unwrap().len() > 1, "{name}");
        assert_eq!(report["diagnostics"], json!([]));
    }
}

#[test]
fn the_layout_of_a_fixture_does_not_reach_the_crate() {
    let project = crate::support::project("openapi: 3.0.3\npaths: { /a: { get: { operationId: a } } }", "");
    let intents = "server.name = 't'\n[tools.a]\ncall = 'a'\ntests = [{ replies = 'a.json', result = 1 }]";
    project.write("intents.toml", intents);
    project.write("a.json", r#"{"format":1,"now":"2026-01-01T00:00:00Z","exchanges":[]}"#);
    project.run("build", &[]).exits(0);
    project.write("a.json", project.read("a.json").replace(',', ",\r\n\t") + "\n\n");
    project.run("build", &["--check"]).exits(0);
}
