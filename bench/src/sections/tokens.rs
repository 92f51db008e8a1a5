//! The agent's bill for one question: our tool, against the fewest calls through a peer's tool per endpoint.
//!
//! Both sides list only their reads. A tool counts as its name, description and input schema, which is what a model
//! is shown. The peer's results count as compact JSON, though it sends them indented.

use std::fs;

use anyhow::{Context, Result, ensure};
use hyper::Request;
use hyper::header::{AUTHORIZATION, CONTENT_TYPE};
use mcpgen_demo::apis::flights::Flights;
use mcpgen_demo::apis::staffing::Staffing;
use mcpgen_demo::apis::{Api, Example};
use mcpgen_demo::checkout;
use mcpgen_demo::harness::{Daemon, Era, Project, free_port, gitea};
use serde_json::{Value, json};

use crate::Bench;
use crate::driver::{Driver, HttpClient};
use crate::launch::{self, Transport};
use crate::peers::{self, Peer, Target};
use crate::report::{row, table};

/// Its tool lists are far shorter than FastMCP's.
const PEER: Peer = Peer::Ivotoby;

type Call<'a> = (&'a str, Value);

struct Question<'a> {
    words: &'a str,
    /// Has the spec, our intents, and the variables that point our server at the API.
    project: Project,
    base_url: &'a str,
    header: (&'a str, &'a str),
    ours: Call<'a>,
    /// By turn, when independent calls share one.
    theirs: Vec<Vec<Call<'a>>>,
    /// What both sides' results must mention.
    answer: &'a [&'a str],
}

pub fn run(bench: &Bench) -> Result<()> {
    table(
        "Tokens (`o200k_base`) to answer one question",
        &[
            "Question",
            "Server",
            "Calls",
            "Tool list",
            "Arguments",
            "Results",
            "Total, a call a turn",
            "Total, shared turns",
        ],
    );
    staffing(bench)?;
    flights(bench)?;
    gitea(bench)
}

fn example<E: Example>(bench: &Bench) -> Result<(Project, Api<E>, String)> {
    let api = Api::<E>::start(0)?;
    let [(url_name, url), (name, credential)] = api.variables();
    Ok((bench.example(E::NAME)?.env(&url_name, &url).env(&name, credential), api, url))
}

fn staffing(bench: &Bench) -> Result<()> {
    const CANDIDATES: [&str; 4] = ["c-001", "c-003", "c-005", "c-007"];
    let (project, _api, base_url) = example::<Staffing>(bench)?;
    let mission = json!({ "mission_id": "m-101" });
    let load = |id| ("getLoad", json!({ "employee_id": id, "month": "2026-11" }));
    let question = Question {
        words: "Who can staff m-101?",
        project,
        base_url: &base_url,
        header: ("X-Api-Key", Staffing::CREDENTIAL.1),
        ours: ("analyze_mission", mission.clone()),
        theirs: vec![
            vec![("getMission", mission)],
            // Nobody without React can score 70, and those who have it fit on one page.
            vec![("listEmployees", json!({ "skill": "react" }))],
            CANDIDATES.map(load).to_vec(),
        ],
        answer: &CANDIDATES,
    };
    question.compare(bench)
}

fn flights(bench: &Bench) -> Result<()> {
    let (project, _api, base_url) = example::<Flights>(bench)?;
    let date = jiff::Zoned::now().date().tomorrow()?.to_string();
    let search = json!({ "origin": "CDG", "destination": "JFK", "date": date });
    let offers = |provider: &str| {
        let mut arguments = search.clone();
        (arguments["provider"], arguments["passengers"]) = (provider.into(), 1.into());
        ("searchOffers", arguments)
    };
    let question = Question {
        words: "The cheapest flights?",
        project,
        base_url: &base_url,
        header: ("Authorization", &format!("Bearer {}", Flights::CREDENTIAL.1)),
        ours: ("search_flights", search.clone()),
        theirs: vec![["aurora", "borealis", "cirrus"].map(offers).to_vec()],
        answer: &["AU105"],
    };
    question.compare(bench)
}

fn gitea(bench: &Bench) -> Result<()> {
    // One page at the default size.
    const OPEN_ISSUES: usize = 30;
    let (folder, port, client) = (tempfile::tempdir()?, free_port(), HttpClient::new()?);
    let (command, secret) = gitea::prepare(folder.path(), port, 50);
    let (_gitea, origin) = (Daemon::start(command, port), format!("http://127.0.0.1:{port}"));
    let (base_url, token) = (format!("{origin}/api/v1"), format!("token {secret}"));
    let create = |path: &str, body: Value| {
        let request = Request::post(format!("{base_url}{path}")).header(AUTHORIZATION, &token);
        client.fetch(request.header(CONTENT_TYPE, "application/json").body(body.to_string().into())?)
    };
    create("/user/repos", json!({ "name": "shop" }))?;
    create("/repos/ada/shop/labels", json!({ "name": "regression", "color": "#aa0000" }))?;
    for number in 0..OPEN_ISSUES {
        let labels = if number % 3 == 0 { json!([1]) } else { json!([]) };
        create(
            "/repos/ada/shop/issues",
            json!({ "title": format!("Checkout fails in case {number}"), "labels": labels }),
        )?;
    }
    let spec = client.fetch(Request::get(format!("{origin}/swagger.v1.json")).body("".into())?)?;
    let intents = fs::read_to_string(checkout::root().join("specs/gitea/intents.toml"))?;
    let project = Project::new(bench.compile("mcpgen")?, str::from_utf8(&spec)?, &intents);

    let repository = json!({ "owner": "ada", "repo": "shop" });
    let question = Question {
        words: "Open issues by label?",
        project: project.env("GITEA_BASE_URL", &base_url).env("GITEA_AUTHORIZATION_HEADER_TOKEN", secret),
        base_url: &base_url,
        header: ("Authorization", &token),
        ours: ("count_issues", repository.clone()),
        theirs: vec![vec![("issueListIssues", repository)]],
        answer: &["regression"],
    };
    question.compare(bench)
}

impl Question<'_> {
    fn compare(&self, bench: &Bench) -> Result<()> {
        let project = &self.project;
        let driver = launch::ours(project, project.command("serve", &[]), Transport::Stdio, Era::Legacy)?;
        let ours = self.bill("mcpgen", driver, &[vec![self.ours.clone()]])?;
        if bench.no_peers {
            return Ok(());
        }
        peers::prepare_spec(bench, project)?;
        let target = Target { base_url: self.base_url, header: self.header };
        let mut command = PEER.server(bench, project, &target, None)?;
        command.args(["--operation", "get"]);
        let theirs = self.bill("Peer", launch::any(project, command, None, Era::Legacy)?, &self.theirs)?;
        let ratios = ours.iter().zip(theirs).map(|(ours, theirs)| format!("{:.1}", theirs as f64 / *ours as f64));
        row(&[String::new(), "Peer ÷ ours".into()].into_iter().chain(ratios).collect::<Vec<_>>());
        Ok(())
    }

    /// Makes the calls, and prints and gives the table's figures.
    fn bill(&self, server: &str, mut driver: Driver, turns: &[Vec<Call>]) -> Result<[usize; 6]> {
        let listed = driver.list()?;
        let listing = listed.result()?;
        let tools = listing["tools"].as_array().context("no list of tools")?;
        let shown = |tool: &Value| json!({ "name": tool["name"], "description": tool["description"], "input_schema": tool["inputSchema"] });
        let list = count(&tools.iter().map(shown).collect::<Value>().to_string());

        let (mut calls, mut arguments, mut results, mut said) = (0, 0, 0, String::new());
        // The model reads the list and all that came before, once to begin and once after each turn.
        let (mut one_by_one, mut shared) = (list, list);
        for turn in turns {
            for (tool, given) in turn {
                let name = &listed.tool_for(tool)?;
                let answer = driver.call(name, given)?.answer()?;
                ensure!(!answer.is_error, "{name} failed: {}", answer.text);
                let text = serde_json::from_str::<Value>(&answer.text).map_or(answer.text, |json| json.to_string());
                calls += 1;
                arguments += count(&format!("{name}{given}"));
                results += count(&text);
                one_by_one += list + arguments + results;
                said.push_str(&text);
            }
            shared += list + arguments + results;
        }
        ensure!(self.answer.iter().all(|part| said.contains(part)), "{server} did not answer: {said:.1000}");
        let figures = [calls, list, arguments, results, one_by_one, shared];
        row(&[self.words.into(), server.into()]
            .into_iter()
            .chain(figures.map(|figure| figure.to_string()))
            .collect::<Vec<_>>());
        Ok(figures)
    }
}

fn count(text: &str) -> usize {
    tiktoken_rs::o200k_base_singleton().encode_ordinary(text).len()
}
