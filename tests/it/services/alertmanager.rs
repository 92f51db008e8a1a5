//! Alertmanager behind basic authentication, which its spec does not declare.

use std::process::Command;

use serde_json::json;

use super::{Service, free_port, json_of, text_of};
use crate::support::project;

const PASSWORD: &str = "test-password-01";
const BCRYPT_OF_PASSWORD: &str = "$2b$04$abcdefghijklmnopqrstuuiiFT9SSuhSs2eCP3mxtvV.SKVNitUDS";

/// The part of its API that the tools use.
const SPEC: &str = r#"
swagger: "2.0"
info: { title: Alerts, version: "1" }
basePath: /api/v2/
consumes: [application/json]
produces: [application/json]
paths:
  /alerts:
    get:
      operationId: getAlerts
      parameters: [{ name: filter, in: query, type: array, collectionFormat: multi, items: { type: string } }]
      responses: { "200": { description: Alerts } }
  /silences:
    post:
      operationId: postSilences
      parameters:
        - name: silence
          in: body
          required: true
          schema:
            type: object
            properties:
              matchers: { type: array, items: { type: object } }
              startsAt: { type: string, format: date-time }
              endsAt: { type: string, format: date-time }
              createdBy: { type: string }
              comment: { type: string }
      responses: { "200": { description: Its id } }
  /silence/{id}:
    get:
      operationId: getSilence
      parameters: [{ name: id, in: path, required: true, type: string, format: uuid }]
      responses: { "200": { description: The silence } }
"#;

const INTENTS: &str = r#"
server.name = "alerts"
api.auth.login = { type = "basic" }

[tools.count_alerts]
description = "How many alerts match every filter."
call = "getAlerts"
result = "{ alerts: length }"

[tools.get_silence]
description = "One silence."
call = "getSilence"

[tools.silence]
description = "Silences a team's alerts for an hour."
access = "write"
args = { team = { type = "string" }, comment = {} }

[tools.silence.steps.created]
call = "postSilences"
with.matchers = [{ name = "team", value = "{{ $team }}", isRegex = false }]
with.startsAt = "{{ now | todate }}"
with.endsAt = "{{ now + 3600 | todate }}"
with.createdBy = "agent"
with.comment = "{{ $comment }}"
"#;

#[test]
#[ignore = "needs prometheus-alertmanager on PATH"]
fn filters_writes_and_tells_errors_apart() {
    let (project, port) = (project(SPEC, INTENTS), free_port());
    project.write("alertmanager.yml", "{ route: { receiver: nobody }, receivers: [{ name: nobody }] }");
    project.write("web.yml", format!("basic_auth_users: {{ ada: '{BCRYPT_OF_PASSWORD}' }}"));
    let mut command = Command::new("prometheus-alertmanager");
    command.current_dir(project.folder()).arg(format!("--web.listen-address=127.0.0.1:{port}"));
    command.args(["--config.file=alertmanager.yml", "--web.config.file=web.yml", "--storage.path=data"]);
    command.arg("--cluster.listen-address=");
    let service = Service::start(command, port, "/-/ready");
    let alerts = [("a", "r&d", "high"), ("b", "r&d", "high"), ("c", "r&d", "low"), ("d", "ops", "high")]
        .map(|(name, team, level)| json!({ "labels": { "alertname": name, "team": team, "level": level } }));
    text_of(service.post("/api/v2/alerts", json!(alerts)).basic_auth("ada", Some(PASSWORD)));

    let project = project.env("ALERTS_BASE_URL", format!("{}/api/v2", service.url));
    let project = project.env("ALERTS_LOGIN", format!("ada:{PASSWORD}"));
    let mut client = project.serve(&["--allow-writes"]);
    let count = client.call("count_alerts", json!({ "filter": ["team=\"r&d\"", "level=~\"hi.+\""] }));
    assert_eq!(count.ok().structured, json!({ "alerts": 2 }));

    let id =
        client.call("silence", json!({ "team": "r&d", "comment": "Déploiement" })).ok().structured["silenceID"].clone();
    let silences = json_of(service.get("/api/v2/silences").basic_auth("ada", Some(PASSWORD)));
    assert_eq!((&silences[0]["id"], &silences[0]["matchers"][0]["value"]), (&id, &json!("r&d")));
    client.call("get_silence", json!({ "id": id })).ok().says("Déploiement");

    let unknown = json!({ "id": "00000000-0000-4000-8000-000000000000" });
    client.call("get_silence", unknown).error().says("404").never_says("ALERTS_LOGIN");
    let project = project.env("ALERTS_LOGIN", "ada:wrong-password");
    let refused = project.serve(&[]).call("get_silence", json!({ "id": id })).error();
    refused.says("ALERTS_LOGIN").never_says("wrong-password");
}
