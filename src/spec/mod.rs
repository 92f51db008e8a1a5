//! Loads a spec of any version into an [`Api`]. Knows nothing of intents or tools.

mod api;

pub use api::{Api, Media, Operation, Parameter, Reply, RequestBody, Schemas, Skipped};
