//! In-memory APIs that implement the specs under `specs/`. They are example code: the generator knows nothing of them.

pub mod contacts;
pub mod deploys;
pub mod flights;
pub mod staffing;

use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::{Arc, Mutex, MutexGuard};

use axum::extract::{Request, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::middleware::{map_request, map_request_with_state};
use axum::response::{IntoResponse, Response};
use axum::{Json, Router};
use serde_json::json;
use tokio::net::TcpListener;
use tokio::runtime::{Builder, Runtime};

/// An API's data, whose default is the example's.
pub trait Example: Default + Send + 'static {
    /// The name of its folder under `specs/`, and of its server.
    const NAME: &str;
    /// The port in its spec's `servers`.
    const PORT: u16;
    /// The variable from which its server takes a credential, and one that the API accepts.
    const CREDENTIAL: (&str, &str);

    fn routes() -> Router<Shared<Self>>;

    /// Refuses a request without a valid credential.
    fn admit(&self, headers: &HeaderMap) -> Result<(), Problem> {
        if bearer_token(headers) == Some(Self::CREDENTIAL.1) { Ok(()) } else { Err(Problem::bad_token()) }
    }
}

pub type Shared<E> = Arc<Mutex<E>>;

/// An example's API, listening on loopback until it is dropped.
pub struct Api<E> {
    address: SocketAddr,
    data: Shared<E>,
    requests: Shared<Vec<String>>,
    _runtime: Runtime,
}

impl<E: Example> Api<E> {
    /// Port 0 takes any free one.
    pub fn start(port: u16) -> io::Result<Api<E>> {
        let (data, requests) = (Shared::<E>::default(), Shared::<Vec<String>>::default());
        let log = requests.clone();
        let routes = E::routes()
            .layer(map_request_with_state(data.clone(), admit::<E>))
            .layer(map_request(move |request: Request| {
                log.lock().unwrap().push(format!("{} {}", request.method(), request.uri()));
                async { request }
            }))
            .with_state(data.clone());
        let runtime = Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
        let listener = runtime.block_on(TcpListener::bind((Ipv4Addr::LOCALHOST, port)))?;
        let address = listener.local_addr()?;
        runtime.spawn(axum::serve(listener, routes).into_future());
        Ok(Api { address, data, requests, _runtime: runtime })
    }

    /// The variables that point the example's server at this API.
    pub fn variables(&self) -> [(String, String); 2] {
        [
            (format!("{}_BASE_URL", E::NAME.to_uppercase()), format!("http://{}", self.address)),
            (E::CREDENTIAL.0.to_owned(), E::CREDENTIAL.1.to_owned()),
        ]
    }

    /// The API waits for as long as this is held.
    pub fn data(&self) -> MutexGuard<'_, E> {
        self.data.lock().unwrap()
    }

    /// Each request so far, as `GET /missions/m-101`.
    pub fn requests(&self) -> Vec<String> {
        self.requests.lock().unwrap().clone()
    }
}

async fn admit<E: Example>(State(data): State<Shared<E>>, request: Request) -> Result<Request, Problem> {
    data.lock().unwrap().admit(request.headers())?;
    Ok(request)
}

fn bearer_token(headers: &HeaderMap) -> Option<&str> {
    headers.get(header::AUTHORIZATION)?.to_str().ok()?.strip_prefix("Bearer ")
}

/// An error reply: `{ "message": … }`, or no body when there is no message.
pub struct Problem(StatusCode, Option<String>);

impl Problem {
    fn new(status: StatusCode, message: impl Into<String>) -> Problem {
        Problem(status, Some(message.into()))
    }

    fn not_found(kind: &str, id: &str) -> Problem {
        Problem::new(StatusCode::NOT_FOUND, format!("{kind} {id} not found"))
    }

    fn bad_token() -> Problem {
        Problem::new(StatusCode::UNAUTHORIZED, "missing or invalid token")
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        match self {
            Problem(status, Some(message)) => (status, Json(json!({ "message": message }))).into_response(),
            Problem(status, None) => status.into_response(),
        }
    }
}

type Reply<T = serde_json::Value> = Result<Json<T>, Problem>;
type Created<T> = Result<(StatusCode, Json<T>), Problem>;
