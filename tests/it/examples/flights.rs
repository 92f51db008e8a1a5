use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan};
use mcpgen_demo::apis::flights::Flights;
use serde_json::{Value, json};

use super::{Deployment, column};
use crate::support::*;

pub const QUESTION: &str = "for Ada Lovelace, Alan Turing, and pay 680 euros?";

fn days_ahead(days: i32) -> String {
    (Timestamp::now().to_zoned(TimeZone::UTC).date() + days.days()).to_string()
}

pub fn trip() -> Value {
    json!({ "origin": "CDG", "destination": "JFK", "date": days_ahead(30), "passengers": 2 })
}

pub fn hold() -> Value {
    json!({ "offer_id": format!("BO220-{}", days_ahead(30)), "passengers": ["Ada Lovelace", "Alan Turing"] })
}

fn search_with(client: &mut Client, argument: &str, value: Value) -> Answer {
    let mut arguments = trip();
    arguments[argument] = value;
    client.call("search_flights", arguments)
}

fn confirm(client: &mut Client) -> Answer {
    client.call("confirm_booking", json!({ "hold_id": "h-001" }))
}

/// A server whose client has already made the hold `h-001`.
fn holding(client: impl Into<Options>) -> (Deployment<Flights>, Client) {
    let flights = Deployment::<Flights>::start();
    let mut client = flights.writer(client);
    client.call("hold_flight", hold()).ok();
    (flights, client)
}

#[test]
fn a_search_gives_the_five_cheapest_of_three_providers() {
    let flights = Deployment::<Flights>::start();
    let mut client = flights.reader();
    let found = client.call("search_flights", trip()).ok();
    assert_eq!(column(&found, "flight"), json!(["BO220", "AU105", "CI770", "CI772", "AU101"]));
    assert_eq!(column(&found, "total_price"), json!([680, 790, 820, 910, 1040]));
    assert_eq!(flights.api.requests().len(), 3);
    search_with(&mut client, "destination", json!("NRT")).ok().says("No provider flies from CDG to NRT");
}

#[test]
fn a_provider_that_is_down_is_named_and_the_rest_answer() {
    let flights = Deployment::<Flights>::start();
    flights.api.data().outages.insert("borealis".into(), "planned maintenance".into());
    let mut client = flights.reader();

    let found = client.call("search_flights", trip()).ok().says("borealis").says("planned maintenance");
    assert_eq!(column(&found, "flight"), json!(["AU105", "CI770", "CI772", "AU101", "AU103"]));
    assert!(found.structured["_notes"].to_string().contains("borealis"), "{}", found.structured);
    search_with(&mut client, "destination", json!("NRT")).ok().says("borealis").never_says("No provider flies");
}

#[test]
fn three_providers_down_is_an_error_with_each_reason() {
    let outages = [("aurora", "database failover"), ("borealis", "planned maintenance"), ("cirrus", "fibre cut")];
    let flights = Deployment::<Flights>::start();
    flights.api.data().outages.extend(outages.map(|(provider, reason)| (provider.into(), reason.into())));

    let answer = flights.reader().call("search_flights", trip()).error().says("No provider answered");
    outages.iter().fold(answer, |answer, (provider, reason)| answer.says(provider).says(reason));
}

#[test]
fn cities_impossible_dates_and_crowds_are_refused_with_nothing_sent() {
    let flights = Deployment::<Flights>::start();
    let mut client = flights.reader();
    for (argument, value, advice) in [
        ("destination", json!("New York"), "JFK, EWR or LGA"),
        ("date", json!(days_ahead(-1)), "Flights are sold from today"),
        ("date", json!(days_ahead(367)), "Flights are sold from today"),
        ("date", json!("next Friday"), "date"),
        ("passengers", json!(0), "passengers"),
        ("passengers", json!(10), "9"),
    ] {
        search_with(&mut client, argument, value).error().says(advice);
    }
    assert_eq!(flights.api.requests(), [""; 0]);
}

#[test]
fn a_flights_status_gives_its_delay() {
    let flights = Deployment::<Flights>::start();
    let mut client = flights.reader();
    client.call("get_flight_status", json!({ "flight": "AU103" })).ok().says("delayed").says("35");
    client.call("get_flight_status", json!({ "flight": "ZZ1" })).error().says("No flight has the number 'ZZ1'");
}

#[test]
fn a_hold_says_that_it_is_no_booking_and_when_it_expires() {
    let flights = Deployment::<Flights>::start();
    let held = flights.writer(Era::Legacy).call("hold_flight", hold()).ok().says("This is not a booking");
    assert_eq!(held.structured["booked"], false);
    held.says(&flights.api.data().holds[0].expires_at);
}

#[test]
fn a_booking_shows_the_price_and_is_made_once_the_user_accepts() {
    for era in Era::BOTH {
        let (flights, mut client) = holding(era.accepting());
        confirm(&mut client).ok().says("PNR001").says("680 euros paid");
        assert!(matches!(&client.questions[..], [question] if question.contains(QUESTION)), "{:?}", client.questions);

        confirm(&mut client).error().says("PNR001");
        assert_eq!(flights.writes(), ["POST /holds", "POST /bookings"]);
        assert!(flights.api.data().bookings[0].idempotency_key.is_some());
    }
}

#[test]
fn a_declined_booking_is_not_made() {
    for era in Era::BOTH {
        let (flights, mut client) = holding(era.declining());
        confirm(&mut client).error().never_says("confirm_token");
        assert_eq!(client.questions.len(), 1);
        assert_eq!(flights.writes(), ["POST /holds"]);
    }
}

#[test]
fn without_elicitation_a_token_confirms_the_price_that_was_shown_and_no_other() {
    let (flights, mut client) = holding(Era::Legacy);
    let asked = confirm(&mut client).error().says(QUESTION);
    let mut answer = |asked: &Answer| {
        client.call("confirm_booking", json!({ "hold_id": "h-001", "confirm_token": asked.confirm_token() }))
    };

    flights.api.data().holds[0].total_price = 700;
    let asked_again = answer(&asked).error().says("pay 700 euros?");
    assert_eq!(flights.writes(), ["POST /holds"]);
    answer(&asked_again).ok().says("700 euros paid");
}

#[test]
fn an_expired_hold_is_refused_before_the_user_is_asked() {
    let (flights, mut client) = holding(Era::Legacy.accepting());
    flights.api.data().holds[0].expires_at = "2020-01-01T00:00:00Z".into();
    confirm(&mut client).error().says("Hold h-001 is already expired.");
    assert_eq!(client.questions, [""; 0]);
    assert_eq!(flights.writes(), ["POST /holds"]);
}

#[test]
fn the_fare_report_polls_until_it_is_ready_and_sends_progress() {
    for era in Era::BOTH {
        let flights = Deployment::<Flights>::start();
        let mut client = Client::start(flights.command(&[]), era);
        let report =
            client.call_with_progress("get_fare_report", json!({ "origin": "CDG", "destination": "JFK" })).ok();

        assert_eq!(column(&report, "lowest"), json!([340, 395, 410]));
        assert_eq!(flights.api.requests()[1..], ["GET /fare-reports/f-001"; 3]);
        let progress: Vec<f64> =
            client.notifications.iter().filter_map(|sent| sent["params"]["progress"].as_f64()).collect();
        assert!(!progress.is_empty() && progress.is_sorted_by(|a, b| a < b), "{:?}", client.notifications);
    }
}
