//! The TypeScript 1.x client fails a call whose result breaks its `outputSchema`. No reply may bring that about.

use std::collections::HashMap;
use std::fs;
use std::sync::Mutex;

use mcpgen_runtime::testing::{Exchange, Fixture};
use serde_json::{Value, json};

use super::official_clients::run_session;
use super::{compiled, flights};
use crate::support::*;

const ROUNDS: usize = 40;

#[test]
#[ignore = "needs the clients from .ci/install-clients"]
fn a_validating_client_accepts_results_from_straying_replies_and_cut_results() {
    for (name, credential) in
        [("contacts", "TOKEN"), ("deploys", "TOKEN"), ("flights", "TOKEN"), ("staffing", "API_KEY")]
    {
        let (calls, exchanges) = recorded(name);
        // A generator for each request, so that the order in which concurrent ones arrive changes nothing.
        let generators = Mutex::new(HashMap::new());
        let upstream = Upstream::start(move |request| {
            let on_path = || exchanges.iter().rev().filter(|it| route(&it.request) == route(&request.line()));
            let Some(exchange) = on_path().find(|it| it.request == request.line()).or(on_path().next()) else {
                return Reply::empty(404);
            };
            let mut body = exchange.body.clone();
            let seed = request.line().len() as u64;
            stray(
                &mut body,
                generators.lock().unwrap().entry(request.line()).or_insert(fastrand::Rng::with_seed(seed)),
            );
            Reply::json(body).status(exchange.status.unwrap())
        });
        let variable = |suffix: &str| format!("{}_{suffix}", name.to_uppercase());
        let project =
            project("", "").env(&variable("BASE_URL"), upstream.url()).env(&variable(credential), "a-credential");

        let seen = run_session(&project, &compiled(name), "v1", "accept", &calls);
        assert!(seen["tools"].as_array().unwrap().iter().all(|tool| tool["outputSchema"].is_object()));
        let answers = calls.iter().zip(seen["results"].as_array().unwrap()).filter(|(_, it)| it["isError"] != true);
        let answers: Vec<_> =
            answers.map(|(call, result)| (&call["name"], result["structuredContent"].to_string())).collect();
        let count = |part: &str| answers.iter().filter(|(_, result)| result.contains(part)).count();
        let (strayed, cut) = (count("strayed"), count("is cut"));
        println!("{name}: {} calls, {} answers, {strayed} with a stray value, {cut} cut", calls.len(), answers.len());
        assert!(strayed > 0 && cut > 0, "{name}");
        assert!(calls.iter().all(|call| answers.iter().any(|(tool, _)| **tool == call["name"])), "{name}");
    }
}

fn route(line: &str) -> String {
    line.split('?').next().unwrap().to_owned()
}

/// Many copies of each tool's first test, and the exchanges behind those. A tool with scopes is not offered on stdio.
fn recorded(example: &str) -> (Vec<Value>, Vec<Exchange>) {
    let read = |file: &str| fs::read_to_string(format!("specs/{example}/{file}")).unwrap();
    let intents = json!(read("intents.toml").parse::<toml::Table>().unwrap());
    let (mut calls, mut exchanges) = (Vec::new(), Vec::new());
    for (name, tool) in intents["tools"].as_object().unwrap().iter().filter(|(_, tool)| tool["scopes"].is_null()) {
        let test = &tool["tests"][0];
        exchanges.extend(Fixture::parse(&read(test["replies"].as_str().unwrap())).unwrap().exchanges);
        for round in 0..ROUNDS {
            let mut arguments = test.get("args").cloned().unwrap_or(json!({}));
            if let Some(date) = arguments.get_mut("date") {
                *date = flights::trip()["date"].clone();
            }
            if tool["access"] == "write" {
                arguments["idempotency_key"] = format!("{name}-{round}").into();
            }
            calls.push(json!({ "name": name, "arguments": arguments }));
        }
    }
    (calls, exchanges)
}

/// Gives about one value in twenty-five another type or a huge size, and some objects fields that no spec names.
fn stray(value: &mut Value, random: &mut fastrand::Rng) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| stray(item, random)),
        Value::Object(fields) => {
            fields.values_mut().for_each(|field| stray(field, random));
            let extra = random.choice(["_notes", "result", "extra"]).filter(|_| random.usize(..8) == 0);
            fields.extend(extra.map(|name| (name.to_owned(), json!({ "strayed": true }))));
        }
        _ if random.usize(..25) > 0 => {}
        _ => {
            let long = json!("strayed far ".repeat(6000));
            let others =
                [json!(null), json!(1_u64 << 60), json!(["strayed"]), json!({ "strayed": 1 }), long.clone(), long];
            *value = random.choice(others).unwrap();
        }
    }
}
