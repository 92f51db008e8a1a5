//! The API of `specs/flights/flights.yaml`. Every flight in its timetable leaves daily.

use std::collections::HashMap;

use axum::extract::{Path, Query, State};
use axum::http::{HeaderMap, StatusCode};
use axum::routing::{get, post};
use axum::{Json, Router};
use jiff::civil::Date;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Created, Example, Problem, Reply, Shared};

const PROVIDERS: [&str; 3] = ["aurora", "borealis", "cirrus"];
const HOLD_TIME: SignedDuration = SignedDuration::from_mins(20);

#[derive(Deserialize)]
pub struct Flights {
    pub timetable: Vec<Flight>,
    /// The reason that each provider which is down gives.
    #[serde(skip)]
    pub outages: HashMap<String, String>,
    #[serde(skip)]
    pub holds: Vec<Hold>,
    #[serde(skip)]
    pub bookings: Vec<Booking>,
    #[serde(skip)]
    reports: HashMap<String, Report>,
}

#[derive(Deserialize)]
pub struct Flight {
    pub number: String,
    pub provider: String,
    route: Route,
    pub departs: String,
    pub stops: u8,
    pub fare: usize,
    #[serde(default)]
    pub delay_minutes: u32,
}

#[derive(Deserialize, PartialEq)]
struct Route {
    origin: String,
    destination: String,
}

#[derive(Clone, Serialize)]
pub struct Hold {
    pub id: String,
    pub status: &'static str,
    pub flight: String,
    pub date: String,
    pub passengers: Vec<String>,
    pub total_price: usize,
    pub expires_at: String,
}

#[derive(Clone, Deserialize, Serialize)]
pub struct Booking {
    #[serde(skip_deserializing)]
    pub reference: String,
    pub hold_id: String,
    pub total_price: usize,
    #[serde(skip)]
    pub idempotency_key: Option<String>,
}

struct Report {
    route: Route,
    providers_done: usize,
}

impl Default for Flights {
    fn default() -> Flights {
        serde_json::from_str(include_str!("flights.json")).expect("valid example data")
    }
}

impl Example for Flights {
    const NAME: &str = "flights";
    const PORT: u16 = 8102;
    const CREDENTIAL: (&str, &str) = ("FLIGHTS_TOKEN", "example-flights-token");

    fn routes() -> Router<Shared<Flights>> {
        Router::new()
            .route("/providers/{provider}/offers", get(search_offers))
            .route("/flights/{number}/status", get(get_status))
            .route("/holds", post(create_hold))
            .route("/holds/{id}", get(get_hold))
            .route("/bookings", post(create_booking))
            .route("/fare-reports", post(start_report))
            .route("/fare-reports/{id}", get(get_report))
    }
}

impl Flights {
    fn flight(&self, number: &str) -> Result<&Flight, Problem> {
        self.timetable.iter().find(|flight| flight.number == number).ok_or_else(|| Problem::not_found("flight", number))
    }

    fn flights(&self, provider: &str, route: &Route) -> Vec<&Flight> {
        self.timetable.iter().filter(|flight| flight.provider == provider && flight.route == *route).collect()
    }

    fn hold(&mut self, id: &str) -> Result<&mut Hold, Problem> {
        let hold = self.holds.iter_mut().find(|hold| hold.id == id).ok_or_else(|| Problem::not_found("hold", id))?;
        if hold.status == "held" && hold.expires_at.parse().is_ok_and(|expiry: Timestamp| expiry < Timestamp::now()) {
            hold.status = "expired";
        }
        Ok(hold)
    }
}

type Data = State<Shared<Flights>>;

#[derive(Deserialize)]
struct Trip {
    date: String,
    passengers: u8,
}

async fn search_offers(
    State(data): Data,
    Path(provider): Path<String>,
    Query(route): Query<Route>,
    Query(trip): Query<Trip>,
) -> Reply<Vec<Value>> {
    let data = data.lock().unwrap();
    if let Some(reason) = data.outages.get(&provider) {
        return Err(Problem::new(StatusCode::SERVICE_UNAVAILABLE, reason));
    }
    let offers = data.flights(&provider, &route).into_iter().map(|flight| {
        json!({
            "offer_id": format!("{}-{}", flight.number, trip.date),
            "provider": provider,
            "flight": flight.number,
            "departs": flight.departs,
            "stops": flight.stops,
            "total_price": flight.fare * usize::from(trip.passengers),
        })
    });
    Ok(Json(offers.collect()))
}

async fn get_status(State(data): Data, Path(number): Path<String>) -> Reply {
    let data = data.lock().unwrap();
    let flight = data.flight(&number)?;
    Ok(Json(json!({
        "flight": number,
        "origin": flight.route.origin,
        "destination": flight.route.destination,
        "departs": flight.departs,
        "status": if flight.delay_minutes > 0 { "delayed" } else { "on_time" },
        "delay_minutes": flight.delay_minutes,
    })))
}

#[derive(Deserialize)]
struct NewHold {
    offer_id: String,
    passengers: Vec<String>,
}

async fn create_hold(State(data): Data, Json(NewHold { offer_id, passengers }): Json<NewHold>) -> Created<Hold> {
    let mut data = data.lock().unwrap();
    let offer = offer_id.split_once('-').filter(|(_, date)| date.parse::<Date>().is_ok());
    let (number, date) = offer.ok_or_else(|| Problem::not_found("offer", &offer_id))?;
    let hold = Hold {
        id: format!("h-{:03}", data.holds.len() + 1),
        status: "held",
        flight: number.to_owned(),
        date: date.to_owned(),
        total_price: data.flight(number)?.fare * passengers.len(),
        passengers,
        expires_at: format!("{:.0}", Timestamp::now() + HOLD_TIME),
    };
    data.holds.push(hold.clone());
    Ok((StatusCode::CREATED, Json(hold)))
}

async fn get_hold(State(data): Data, Path(id): Path<String>) -> Reply<Hold> {
    Ok(Json(data.lock().unwrap().hold(&id)?.clone()))
}

async fn create_booking(State(data): Data, headers: HeaderMap, Json(mut booking): Json<Booking>) -> Created<Booking> {
    let mut data = data.lock().unwrap();
    let key = headers.get("idempotency-key").and_then(|key| key.to_str().ok());
    if let Some(first) = data.bookings.iter().find(|first| key.is_some() && first.idempotency_key.as_deref() == key) {
        return Ok((StatusCode::CREATED, Json(first.clone())));
    }
    let hold = data.hold(&booking.hold_id)?;
    if hold.status != "held" {
        return Err(Problem::new(StatusCode::CONFLICT, format!("the hold is {}", hold.status)));
    }
    if hold.total_price != booking.total_price {
        return Err(Problem::new(StatusCode::CONFLICT, format!("the price is now {}", hold.total_price)));
    }
    hold.status = "booked";
    booking.reference = format!("PNR{:03}", data.bookings.len() + 1);
    booking.idempotency_key = key.map(str::to_owned);
    data.bookings.push(booking.clone());
    Ok((StatusCode::CREATED, Json(booking)))
}

async fn start_report(State(data): Data, Json(route): Json<Route>) -> (StatusCode, Json<Value>) {
    let reports = &mut data.lock().unwrap().reports;
    let id = format!("f-{:03}", reports.len() + 1);
    reports.insert(id.clone(), Report { route, providers_done: 0 });
    (StatusCode::ACCEPTED, Json(json!({ "id": id, "status": "running", "fares": [] })))
}

/// A report gains a provider with each poll, which makes it slow without a clock.
async fn get_report(State(data): Data, Path(id): Path<String>) -> Reply {
    let mut data = data.lock().unwrap();
    data.reports.get_mut(&id).ok_or_else(|| Problem::not_found("report", &id))?.providers_done += 1;
    let report = &data.reports[&id];
    let fares = PROVIDERS.iter().take(report.providers_done).filter_map(|provider| {
        let fares = data.flights(provider, &report.route).into_iter().map(|flight| flight.fare);
        Some(json!({ "provider": provider, "lowest": fares.clone().min()?, "highest": fares.max()? }))
    });
    let status = if report.providers_done < PROVIDERS.len() { "running" } else { "ready" };
    Ok(Json(json!({ "id": id, "status": status, "fares": fares.collect::<Vec<_>>() })))
}
