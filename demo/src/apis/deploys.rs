//! The API of `specs/deploys/deploys.yaml`.

use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use axum::routing::get;
use axum::{Json, Router};
use serde::{Deserialize, Serialize};

use super::{Example, Problem, Reply, Shared};

const DEFAULT_LIMIT: usize = 100;

#[derive(Deserialize)]
pub struct Deploys {
    pub services: Vec<String>,
    pub other_teams_services: Vec<String>,
    /// Newest first, like `rollbacks`.
    pub deploys: Vec<Deploy>,
    pub rollbacks: Vec<Rollback>,
}

#[derive(Clone, Deserialize, Serialize)]
pub struct Deploy {
    pub id: String,
    pub service: String,
    pub version: String,
    pub status: String,
    pub started_at: String,
    pub commit: Commit,
    #[serde(skip_serializing)]
    pub log: String,
}

#[derive(Clone, Deserialize, Serialize)]
pub struct Commit {
    pub author: String,
    pub message: String,
}

#[derive(Clone, Deserialize, Serialize)]
pub struct Rollback {
    pub service: String,
    pub deploy_id: String,
    pub restored_version: String,
    pub rolled_back_at: String,
    pub reason: String,
}

impl Default for Deploys {
    fn default() -> Deploys {
        serde_json::from_str(include_str!("deploys.json")).expect("valid example data")
    }
}

impl Example for Deploys {
    const NAME: &str = "deploys";
    const PORT: u16 = 8103;
    const CREDENTIAL: (&str, &str) = ("DEPLOYS_TOKEN", "example-deploys-token");

    fn routes() -> Router<Shared<Deploys>> {
        Router::new()
            .route("/services", get(list_services))
            .route("/services/{service}/deploys", get(list_deploys))
            .route("/services/{service}/rollbacks", get(list_rollbacks))
            .route("/deploys/{id}/log", get(get_log))
    }
}

impl Deploys {
    fn check_access(&self, service: &String) -> Result<(), Problem> {
        if self.other_teams_services.contains(service) {
            return Err(Problem::new(StatusCode::FORBIDDEN, "forbidden"));
        }
        if self.services.contains(service) { Ok(()) } else { Err(Problem::not_found("service", service)) }
    }
}

type Data = State<Shared<Deploys>>;

#[derive(Deserialize)]
struct Filter {
    status: Option<String>,
    limit: Option<usize>,
}

async fn list_services(State(data): Data) -> Json<Vec<String>> {
    Json(data.lock().unwrap().services.clone())
}

async fn list_deploys(State(data): Data, Path(service): Path<String>, filter: Query<Filter>) -> Reply<Vec<Deploy>> {
    let data = data.lock().unwrap();
    data.check_access(&service)?;
    let found = (data.deploys.iter())
        .filter(|deploy| deploy.service == service)
        .filter(|deploy| filter.status.as_ref().is_none_or(|status| deploy.status == *status));
    Ok(Json(found.take(filter.limit.unwrap_or(DEFAULT_LIMIT)).cloned().collect()))
}

async fn list_rollbacks(State(data): Data, Path(service): Path<String>, filter: Query<Filter>) -> Reply<Vec<Rollback>> {
    let data = data.lock().unwrap();
    data.check_access(&service)?;
    let found = data.rollbacks.iter().filter(|rollback| rollback.service == service);
    Ok(Json(found.take(filter.limit.unwrap_or(DEFAULT_LIMIT)).cloned().collect()))
}

async fn get_log(State(data): Data, Path(id): Path<String>) -> Result<String, Problem> {
    let data = data.lock().unwrap();
    let deploy = data.deploys.iter().find(|deploy| deploy.id == id).ok_or_else(|| Problem::not_found("deploy", &id))?;
    data.check_access(&deploy.service)?;
    Ok(deploy.log.clone())
}
