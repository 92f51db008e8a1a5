//! Reads an intents file and its packs into plain data in which every value knows its file and place.
//!
//! Knows nothing of specs or jq. Each file is parsed (`document`), checked against the key definitions (`keys`,
//! `conform`), laid over its packs (`packs`) and copied into [`Intents`] (`extract`).

mod conform;
mod data;
mod document;
mod extract;
pub mod keys;
mod packs;
mod provided;
mod text;

use std::path::Path;

pub use data::{
    Api, Argument, Auth, Confirm, Expose, Given, Intents, Keys, Paginate, Paging, Role, Server, Step, Test, Tool,
};
pub use text::{Spanned, Text};

use crate::diagnostic::Diagnostic;

/// Gives `None` when a file cannot be read or is not TOML. After any other fault, gives what it understood.
pub fn load(path: &Path) -> (Option<Intents>, Vec<Diagnostic>) {
    let mut diagnostics = Vec::new();
    let intents = packs::load(path, &mut diagnostics).map(|merged| extract::intents(&merged));
    (intents, diagnostics)
}
