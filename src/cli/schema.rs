//! `mcpgen schema`: prints the intents file's JSON Schema.

use std::process::ExitCode;

use super::output;
use crate::intents::keys;
use crate::printable;

pub fn run() -> ExitCode {
    output::finish(&printable::json(&keys::json_schema()), true)
}
