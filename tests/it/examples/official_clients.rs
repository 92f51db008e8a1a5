//! The official clients and the Inspector, against the compiled examples.

use std::os::unix::fs::symlink;
use std::path::Path;

use mcpgen_demo::apis::Example;
use mcpgen_demo::apis::contacts::Contacts;
use mcpgen_demo::apis::deploys::Deploys;
use mcpgen_demo::apis::flights::Flights;
use mcpgen_demo::apis::staffing::Staffing;
use serde_json::{Value, json};

use super::{Deployment, column, flights};
use crate::support::clients::{installed, node};
use crate::support::*;

/// `session.ts`'s name for each client, and the era that it must end up speaking.
const CLIENTS: [(&str, &str); 3] = [("v1", "legacy"), ("v2-legacy", "legacy"), ("v2-modern", "modern")];

#[test]
#[ignore = "needs the clients from .ci/install-clients"]
fn clients_accept_the_staffing_tools_and_their_results() {
    for (client, era) in CLIENTS {
        let calls = [
            ("analyze_mission", json!({ "mission_id": "m-101" })),
            ("find_consultants", json!({ "skill": "react", "month": "2026-11" })),
            ("find_consultants", json!({ "skill": "cobol", "month": "2026-11" })),
            ("get_consultant", json!({ "employee_id": "c-005" })),
            (
                "book_consultant",
                json!({ "consultant_id": "c-005", "mission_id": "m-101", "month": "2026-11", "days": 20 }),
            ),
            ("analyze_mission", json!({ "mission_id": "m-999" })),
        ];
        let (seen, answers) = session(&Deployment::<Staffing>::start(), client, "accept", calls);

        assert_eq!(seen["era"], era);
        let tools = seen["tools"].as_array().unwrap();
        assert_eq!(tools.iter().filter(|tool| tool["outputSchema"].is_object()).count(), 4, "{tools:#?}");
        let [analysis, found, nobody, profile, booking, unknown] = answers;
        analysis.ok().says("3 FTEs available for 2 needed");
        found.ok().says("c-005");
        nobody.ok().says("Nobody with cobol");
        profile.ok().says("Sophie Marchand");
        booking.ok().says("r-001");
        unknown.error().says("Known ids");
    }
}

#[test]
#[ignore = "needs the clients from .ci/install-clients"]
fn clients_ask_their_user_and_only_a_yes_books() {
    for (client, _) in CLIENTS {
        for (user, bookings) in [("accept", 1), ("decline", 0)] {
            let deployment = Deployment::<Flights>::start();
            let calls = [("hold_flight", flights::hold()), ("confirm_booking", json!({ "hold_id": "h-001" }))];
            let (seen, [_, booking]) = session(&deployment, client, user, calls);

            assert_eq!(seen["questions"].as_array().unwrap().len(), 1, "{client}: {seen:#}");
            assert!(seen["questions"][0].as_str().unwrap().contains(flights::QUESTION), "{client}: {seen:#}");
            assert_eq!(booking.is_error, bookings == 0, "{client}: {}", booking.text);
            assert_eq!(deployment.api.data().bookings.len(), bookings, "{client} after {user}");
        }
    }
}

#[test]
#[ignore = "needs the clients from .ci/install-clients"]
fn clients_accept_notes_and_receive_progress() {
    for (client, _) in CLIENTS {
        let deployment = Deployment::<Flights>::start();
        deployment.api.data().outages.insert("cirrus".into(), "fibre cut".into());
        let calls = [
            ("search_flights", flights::trip()),
            ("get_fare_report", json!({ "origin": "CDG", "destination": "LIS" })),
        ];
        let (seen, [found, report]) = session(&deployment, client, "accept", calls);

        found.ok().says("fibre cut");
        report.ok().says("95");
        assert_ne!(seen["progress"], json!([]), "{client}");
    }
}

#[test]
#[ignore = "needs the clients from .ci/install-clients"]
fn the_strict_inspector_has_nothing_to_report() {
    inspect::<Staffing>(4);
    inspect::<Flights>(5);
    inspect::<Deploys>(3);
    inspect::<Contacts>(1);
}

#[test]
#[ignore = "needs the clients from .ci/install-clients, and oidc-provider on PATH"]
fn clients_go_from_a_401_through_sign_in_to_their_users_own_contacts() {
    let contacts = Deployment::<Contacts>::start();
    let (project, issuer_port, port) = (&contacts.project, free_port(), free_port());
    let mut provider = project.program("oidc-provider");
    provider.arg(issuer_port.to_string());
    let _provider = Daemon::start(provider, issuer_port);
    let (issuer, url) = (format!("http://127.0.0.1:{issuer_port}"), format!("http://127.0.0.1:{port}/mcp"));
    let mut command =
        contacts.command(&["--http", &port.to_string(), "--issuer", &issuer, "--public-url", &url, "--allow-writes"]);
    command.env("CONTACTS_TOKEN_TOKEN_URL", format!("{issuer}/token"));
    command.env("CONTACTS_TOKEN_CLIENT_ID", "contacts").env("CONTACTS_TOKEN_CLIENT_SECRET", "example-secret");
    let server = HttpServer::start(command);
    project.write("sign-in.mts", include_str!("../../clients/sign-in.ts"));
    project.write("sign_in.py", include_str!("../../clients/sign_in.py"));
    symlink(installed().join("node_modules"), project.path("node_modules")).unwrap();

    for (program, script) in [("node/bin/node", "sign-in.mts"), ("python/bin/python", "sign_in.py")] {
        for (era, user, known) in [("legacy", "alice", "Priya Nair"), ("modern", "bob", "Ingrid Dahl")] {
            let contact = json!({ "full_name": "New", "email": format!("{script}@example.com") });
            let calls = json!([
                { "name": "create_contact", "arguments": contact },
                { "name": "list_contacts", "arguments": { "search": "ri" } },
            ]);
            let visit = json!({ "url": url, "user": user, "era": era, "calls": calls }).to_string();
            let seen = run(project.program(installed().join(program)).args([script, &visit])).exits(0).json();

            assert_eq!(seen["era"], era, "{script}");
            Answer::from(seen["results"][0].clone()).ok().says("Added New");
            assert_eq!(column(&Answer::from(seen["results"][1].clone()), "full_name"), json!([known]), "{script}");
            assert!(server.stderr().contains(&format!("{issuer}#{user}")));
        }
    }
    assert!(!server.stderr().contains("eyJ") && !server.stderr().contains("example-token"), "{}", server.stderr());
}

fn inspect<E: Example>(tools: usize) {
    let deployment = Deployment::<E>::start();
    for era in ["legacy", "modern"] {
        let mut inspector = node(&deployment.project);
        inspector.arg(installed().join("node_modules/.bin/mcp-inspector")).arg("--cli").arg(&deployment.binary);
        inspector.args(["--allow-writes", "--", "--protocol-era", era, "--method", "tools/list", "--strict"]);
        let output = run(&mut inspector).exits(0);
        assert_eq!(output.json()["tools"].as_array().unwrap().len(), tools);
        assert_eq!(output.stderr, "", "{} in the {era} era", E::NAME);
    }
}

/// Runs `session.ts`, which fails if the client rejects anything. Gives all that it saw, and each call's answer.
fn session<E: Example, const N: usize>(
    deployment: &Deployment<E>,
    client: &str,
    user: &str,
    calls: [(&str, Value); N],
) -> (Value, [Answer; N]) {
    let calls = calls.map(|(name, arguments)| json!({ "name": name, "arguments": arguments }));
    let seen = run_session(&deployment.project, &deployment.binary, client, user, &calls);
    let answers = std::array::from_fn(|call| Answer::from(seen["results"][call].clone()));
    (seen, answers)
}

pub(super) fn run_session(project: &Project, binary: &Path, client: &str, user: &str, calls: &[Value]) -> Value {
    project.write("session.mts", include_str!("../../clients/session.ts"));
    symlink(installed().join("node_modules"), project.path("node_modules")).unwrap();
    let server = json!({ "command": binary, "args": ["--allow-writes"] });
    let session = json!({ "client": client, "server": server, "user": user, "calls": calls });
    run(node(project).arg("session.mts").arg(session.to_string())).exits(0).json()
}
