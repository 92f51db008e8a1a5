use expect_test::expect;
use mcpgen_demo::apis::Example;
use mcpgen_demo::apis::staffing::Staffing;
use serde_json::{Value, json};

use super::{Deployment, column};
use crate::support::*;

fn analyze(client: &mut Client, mission: &str) -> Answer {
    client.call("analyze_mission", json!({ "mission_id": mission }))
}

fn booking(days: u32) -> Value {
    json!({ "consultant_id": "c-005", "mission_id": "m-101", "month": "2026-11", "days": days })
}

#[test]
fn one_call_analyzes_a_mission_in_at_most_260_tokens() {
    for era in Era::BOTH {
        let staffing = Deployment::<Staffing>::start();
        let answer = analyze(&mut Client::start(staffing.command(&[]), era), "m-101").ok();

        expect![[r#"
            Customer portal rebuild: 6 months from 2026-11, at most 650 a day.
            3 FTEs available for 2 needed.
            - c-005 Sophie Marchand: fit 100, 20 days free, 610 a day
            - c-001 Camille Roux: fit 100, fully booked, 640 a day
            - c-007 Hugo Lambert: fit 85, 20 days free, 720 a day, lacks react (3 of 5)
            - c-003 Lucas Perrin: fit 70, 20 days free, 540 a day, lacks node (0 of 4)
            Team, in days a month: c-005 (20), c-007 (20). Estimated cost: 159600.
            Budget alert: c-007 over the day rate."#]]
        .assert_eq(&answer.text);
        let tokens = tiktoken_rs::o200k_base_singleton().encode_ordinary(&answer.text).len();
        assert!(tokens <= 260, "{tokens} tokens");
        assert_eq!(answer.structured["ftes_available"], json!(3));
        assert_eq!(answer.structured["candidates"][3]["missing"], json!([{ "skill": "node", "has": 0, "needs": 4 }]));
        // The mission, two pages of people and four loads: the list of missions was not needed.
        assert_eq!(staffing.api.requests().len(), 7, "{:#?}", staffing.api.requests());
    }
}

#[test]
fn the_analysis_follows_the_data() {
    let staffing = Deployment::<Staffing>::start();
    let mut client = staffing.reader();
    analyze(&mut client, "m-101").ok().says("Budget alert");

    staffing.api.data().employees[2].skills.insert("node".into(), 4);
    staffing.api.data().employees[4].booked_days.insert("2026-11".into(), 10);
    analyze(&mut client, "m-101")
        .ok()
        .says("2.5 FTEs available")
        .says("c-003 Lucas Perrin: fit 100, 20 days free, 540 a day\n")
        .says("c-003 (20), c-005 (10), c-007 (10). Estimated cost: 144600.");

    staffing.api.data().missions[0].max_day_rate = 720;
    analyze(&mut client, "m-101").ok().says("Within budget.");
}

#[test]
fn a_mission_that_nobody_fits_and_one_that_does_not_exist_read_differently() {
    let staffing = Deployment::<Staffing>::start();
    let mut client = staffing.reader();
    analyze(&mut client, "m-103").ok().says("0 FTEs available for 1 needed").says("nobody fits");
    analyze(&mut client, "m-999").error().says("No mission has the id 'm-999'. Known ids: m-101, m-102, m-103.");
}

#[test]
fn consultants_are_found_by_skill_level_branch_and_month() {
    let staffing = Deployment::<Staffing>::start();
    let mut client = staffing.reader();
    let mut find = |mut arguments: Value| {
        arguments["month"] = "2026-11".into();
        client.call("find_consultants", arguments).ok()
    };

    expect![[r#"
        id | name | branch | level | day_rate | free_days
        c-003 | Lucas Perrin | Nantes | 5 | 540 | 20
        c-005 | Sophie Marchand | Nantes | 5 | 610 | 20
        c-007 | Hugo Lambert | Paris | 3 | 720 | 20
        c-006 | Tom Okafor | Lyon | 2 | 480 | 14"#]]
    .assert_eq(&find(json!({ "skill": "react" })).text);
    assert_eq!(column(&find(json!({ "skill": "react", "min_level": 4 })), "id"), json!(["c-003", "c-005"]));
    assert_eq!(column(&find(json!({ "skill": "react", "branch": "Lyon" })), "id"), json!(["c-006"]));
    assert_eq!(column(&find(json!({ "skill": "sql", "limit": 2 })), "free_days"), json!([14, 8]));
    find(json!({ "skill": "kubernetes" })).says("Nobody with kubernetes is free in 2026-11.");
}

#[test]
fn a_profile_is_the_apis_own() {
    let staffing = Deployment::<Staffing>::start();
    let mut client = staffing.reader();
    let profile = client.call("get_consultant", json!({ "employee_id": "c-005" })).ok().says("Sophie Marchand");
    assert_eq!(profile.structured, json!(staffing.api.data().employees[4]));
    client.call("get_consultant", json!({ "employee_id": "c-404" })).error().says("No consultant has the id 'c-404'");
}

#[test]
fn what_the_api_would_ignore_or_crash_on_is_refused_with_nothing_sent() {
    let staffing = Deployment::<Staffing>::start();
    let mut client = staffing.reader();
    let mut refused = |arguments| client.call("find_consultants", arguments).error();

    refused(json!({ "skill": "react", "month": "2026-11", "language": "fr" })).says("language");
    refused(json!({ "skill": "react", "month": "2026-11", "minLevel": 4 })).says("min_level");
    refused(json!({ "skill": "react", "month": "November" })).says("Write a month like 2026-11.");
    refused(json!({ "skill": "react", "month": "2026-11", "min_level": 6, "branch": "Lille" }))
        .says("min_level")
        .says("Nantes");
    assert_eq!(staffing.api.requests(), [""; 0]);
}

#[test]
fn a_consultant_is_booked_until_no_day_is_left() {
    let staffing = Deployment::<Staffing>::start();
    let mut client = staffing.writer(Era::Legacy);

    let booked = client.call("book_consultant", booking(20)).ok().says("r-001").says("0 days left");
    assert_eq!(booked.structured, json!({ "booking": "r-001", "days_left": 0 }));
    client.call("book_consultant", booking(1)).error().says("c-005 has 0 days free in 2026-11, not 1.");
    analyze(&mut client, "m-101").ok().says("2 FTEs available").says("Sophie Marchand: fit 100, fully booked");
    assert_eq!(staffing.writes(), ["POST /bookings"]);
}

#[test]
fn a_retried_booking_is_not_made_twice() {
    let staffing = Deployment::<Staffing>::start();
    staffing.writer(Era::Legacy).call("book_consultant", booking(5)).ok();
    staffing.writer(Era::Modern).call("book_consultant", booking(5)).error().says("r-001");
    assert_eq!(staffing.writes(), ["POST /bookings"]);
}

#[test]
fn a_booking_that_cannot_be_made_says_why() {
    let staffing = Deployment::<Staffing>::start();
    let mut client = staffing.writer(Era::Legacy);
    for (argument, value, reason) in [
        ("consultant_id", "c-404", "No consultant has the id 'c-404'"),
        ("mission_id", "m-404", "No mission has the id 'm-404'"),
        ("month", "2027-05", "m-101 runs from 2026-11 to 2027-04, not in 2027-05."),
    ] {
        let mut arguments = booking(5);
        arguments[argument] = value.into();
        client.call("book_consultant", arguments).error().says(reason);
    }
    assert_eq!(staffing.writes(), [""; 0]);
}

#[test]
fn without_allow_writes_booking_is_neither_listed_nor_callable() {
    let staffing = Deployment::<Staffing>::start();
    let mut client = staffing.reader();
    assert_eq!(client.tool_names(), ["find_consultants", "get_consultant", "analyze_mission"]);
    let response = client.request("tools/call", json!({ "name": "book_consultant", "arguments": booking(1) }));
    assert_eq!(response["error"]["code"], json!(-32602), "{response}");
    assert_eq!(staffing.api.requests(), [""; 0]);
    assert!(staffing.writer(Era::Legacy).tool_names().contains(&"book_consultant".to_owned()));
}

#[test]
fn a_refused_key_is_hidden_though_the_api_echoes_it() {
    let staffing = Deployment::<Staffing>::start();
    let mut client = staffing.reader_with(Staffing::CREDENTIAL.0, "yesterdays-key");
    analyze(&mut client, "m-101").error().says("invalid API key").says("STAFFING_API_KEY").never_says("yesterdays");
    client.close();
    assert_eq!(client.audit(1)[0]["tool"], "analyze_mission");
    assert!(!client.stderr().contains("yesterdays"), "{}", client.stderr());
}

#[test]
fn the_key_is_in_no_result_error_or_log_raw_or_percent_encoded() {
    const KEY: &str = "sesame/opens+this=door";
    let profile = |name: &str| json!({ "id": "c-005", "name": format!("before {name} after") });
    let echoes = [KEY, "sesame%2Fopens%2Bthis%3Ddoor", "sesame%2fopens%2bthis%3ddoor"];
    let replies = echoes.map(|echo| [Reply::json(profile(echo)), Reply::json(profile(echo)).status(400)]);
    let upstream = Upstream::in_turn(replies.concat());
    let staffing = Deployment::<Staffing>::start();
    let mut command = staffing.command(&[]);
    command.env("STAFFING_BASE_URL", upstream.url()).env(Staffing::CREDENTIAL.0, KEY);
    let mut client = Client::start(command, Era::Legacy);

    for _ in echoes {
        client.call("get_consultant", json!({ "employee_id": "c-005" })).ok().says("after").never_says("sesame");
        client.call("get_consultant", json!({ "employee_id": "c-005" })).error().says("after").never_says("sesame");
    }
    client.close();
    assert_eq!(client.audit(6).len(), 6);
    assert!(!client.stderr().contains("sesame"), "{}", client.stderr());
    assert!(upstream.requests().iter().all(|request| request.header("x-api-key") == Some(KEY)));
}
