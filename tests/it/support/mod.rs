//! What end-to-end tests import: the harness of `mcpgen-demo`, tied to the `mcpgen` binary under test.
//!
//! ```text
//! let upstream = Upstream::start(|request| Reply::json(json!({ "path": request.path() })));
//! let project = project(SPEC, INTENTS).env("SHOP_BASE_URL", upstream.url());
//! let mut client = project.serve(&["--allow-writes"]);
//! client.call("get_order", json!({ "id": 7 })).ok().says("/orders/7");
//! assert_eq!(upstream.lines(), ["GET /orders/7"]);
//! ```

pub mod clients;

pub use mcpgen_demo::harness::*;

/// A temporary folder with this spec and these intents; empty intents mean no file.
pub fn project(spec: &str, intents: &str) -> Project {
    Project::new(env!("CARGO_BIN_EXE_mcpgen"), spec, intents)
}
