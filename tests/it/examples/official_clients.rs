//! The official TypeScript clients and the Inspector, against the compiled examples.

use std::env;
use std::os::unix::fs::symlink;
use std::path::{self, Path, PathBuf};
use std::process::Command;

use mcpgen_demo::apis::Example;
use mcpgen_demo::apis::contacts::Contacts;
use mcpgen_demo::apis::deploys::Deploys;
use mcpgen_demo::apis::flights::Flights;
use mcpgen_demo::apis::staffing::Staffing;
use serde_json::{Value, json};

use super::{Deployment, flights};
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
    inspect::<Deploys>(2);
    inspect::<Contacts>(1);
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

fn node(project: &Project) -> Command {
    project.program(installed().join("node/bin/node"))
}

fn installed() -> PathBuf {
    let folder = env::var_os("MCPGEN_CLIENTS").expect("run .ci/install-clients FOLDER, then set MCPGEN_CLIENTS=FOLDER");
    path::absolute(folder).unwrap()
}
