//! The API of `specs/staffing/staffing.yaml`, with the faults that the spec admits to.

use std::collections::BTreeMap;

use axum::extract::{Path, Query, State};
use axum::http::{HeaderMap, StatusCode};
use axum::routing::{get, post};
use axum::{Json, Router};
use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Created, Example, Problem, Reply, Shared};

const WORKING_DAYS: u32 = 20;
const PAGE_SIZE: usize = 5;

#[derive(Deserialize)]
pub struct Staffing {
    pub employees: Vec<Employee>,
    pub missions: Vec<Mission>,
    #[serde(skip)]
    pub bookings: Vec<Booking>,
}

#[derive(Clone, Deserialize, Serialize)]
pub struct Employee {
    pub id: String,
    pub name: String,
    pub branch: String,
    pub languages: Vec<String>,
    pub day_rate: u32,
    pub skills: BTreeMap<String, u8>,
    /// By month.
    #[serde(skip_serializing)]
    pub booked_days: BTreeMap<String, u32>,
}

#[derive(Clone, Deserialize, Serialize)]
pub struct Mission {
    pub id: String,
    pub title: String,
    pub needs: Vec<Need>,
    pub ftes: u32,
    pub start_month: String,
    pub end_month: String,
    pub months: u32,
    pub max_day_rate: u32,
}

#[derive(Clone, Deserialize, Serialize)]
pub struct Need {
    pub skill: String,
    pub level: u8,
}

#[derive(Clone, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Booking {
    #[serde(skip_deserializing)]
    pub id: String,
    pub employee_id: String,
    pub mission_id: String,
    pub month: String,
    pub days: u32,
}

impl Default for Staffing {
    fn default() -> Staffing {
        serde_json::from_str(include_str!("staffing.json")).expect("valid example data")
    }
}

impl Example for Staffing {
    const NAME: &str = "staffing";
    const PORT: u16 = 8101;
    const CREDENTIAL: (&str, &str) = ("STAFFING_API_KEY", "example-staffing-key");

    fn routes() -> Router<Shared<Staffing>> {
        Router::new()
            .route("/employees", get(list_employees))
            .route("/employees/{id}", get(get_employee))
            .route("/employees/{id}/load", get(get_load))
            .route("/missions", get(list_missions))
            .route("/missions/{id}", get(get_mission))
            .route("/bookings", post(create_booking))
    }

    fn admit(&self, headers: &HeaderMap) -> Result<(), Problem> {
        match headers.get("x-api-key").and_then(|key| key.to_str().ok()).unwrap_or_default() {
            key if key == Self::CREDENTIAL.1 => Ok(()),
            // Like many real APIs, it echoes the key that it refuses.
            key => Err(Problem::new(StatusCode::UNAUTHORIZED, format!("invalid API key '{key}'"))),
        }
    }
}

impl Staffing {
    fn employee(&mut self, id: &str) -> Result<&mut Employee, Problem> {
        self.employees.iter_mut().find(|employee| employee.id == id).ok_or_else(|| Problem::not_found("employee", id))
    }

    fn mission(&self, id: &str) -> Result<&Mission, Problem> {
        self.missions.iter().find(|mission| mission.id == id).ok_or_else(|| Problem::not_found("mission", id))
    }
}

impl Employee {
    fn free_days(&self, month: &str) -> Result<u32, Problem> {
        if month.len() != 7 || format!("{month}-01").parse::<Date>().is_err() {
            return Err(Problem(StatusCode::INTERNAL_SERVER_ERROR, None));
        }
        Ok(WORKING_DAYS.saturating_sub(self.booked_days.get(month).copied().unwrap_or(0)))
    }
}

type Data = State<Shared<Staffing>>;

#[derive(Deserialize)]
struct Search {
    skill: Option<String>,
    level: Option<u8>,
    branch: Option<String>,
    page: Option<usize>,
}

async fn list_employees(State(data): Data, Query(search): Query<Search>) -> Reply {
    let data = data.lock().unwrap();
    let level = search.level.unwrap_or(1);
    let mut found = (data.employees.iter())
        .filter(|employee| search.skill.as_ref().is_none_or(|skill| employee.skills.get(skill) >= Some(&level)))
        .filter(|employee| search.branch.as_ref().is_none_or(|branch| employee.branch == *branch))
        .skip(search.page.unwrap_or(1).saturating_sub(1).saturating_mul(PAGE_SIZE));
    let items: Vec<_> = found.by_ref().take(PAGE_SIZE).collect();
    Ok(Json(json!({ "items": items, "has_more": found.next().is_some() })))
}

async fn get_employee(State(data): Data, Path(id): Path<String>) -> Reply<Employee> {
    Ok(Json(data.lock().unwrap().employee(&id)?.clone()))
}

#[derive(Deserialize)]
struct Month {
    month: String,
}

async fn get_load(State(data): Data, Path(id): Path<String>, Query(Month { month }): Query<Month>) -> Reply {
    let free = data.lock().unwrap().employee(&id)?.free_days(&month)?;
    Ok(Json(json!({ "employee_id": id, "month": month, "booked_days": WORKING_DAYS - free, "free_days": free })))
}

async fn list_missions(State(data): Data) -> Json<Vec<Mission>> {
    Json(data.lock().unwrap().missions.clone())
}

async fn get_mission(State(data): Data, Path(id): Path<String>) -> Reply<Mission> {
    Ok(Json(data.lock().unwrap().mission(&id)?.clone()))
}

async fn create_booking(State(data): Data, Json(mut booking): Json<Booking>) -> Created<Booking> {
    let mut data = data.lock().unwrap();
    data.mission(&booking.mission_id)?;
    let employee = data.employee(&booking.employee_id)?;
    if employee.free_days(&booking.month)? < booking.days {
        return Err(Problem::new(StatusCode::CONFLICT, "capacity exceeded"));
    }
    *employee.booked_days.entry(booking.month.clone()).or_default() += booking.days;
    booking.id = format!("r-{:03}", data.bookings.len() + 1);
    data.bookings.push(booking.clone());
    Ok((StatusCode::CREATED, Json(booking)))
}
