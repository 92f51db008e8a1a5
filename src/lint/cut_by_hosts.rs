//! Hosts shorten or refuse what is over their limits, and tell nobody.

use mcpgen_runtime::plan::{Plan, Tool};
use mcpgen_runtime::schema::is_abridged;

use crate::diagnostic::{Diagnostic, Span};
use crate::intents::{self, Server, Text};

/// Claude Code's limit on a description and on instructions.
const MOST_PROSE_BYTES: usize = 2_048;
/// Cursor's limit on the server's name and a tool's together.
const MOST_NAME_CHARACTERS: usize = 60;

pub fn check_server(server: &Server) -> Option<Diagnostic> {
    prose(server.instructions.as_ref()?)
}

pub fn check(source: &intents::Tool, tool: &Tool, plan: &Plan) -> Vec<Diagnostic> {
    let name = (plan.name.len() + tool.name.len() > MOST_NAME_CHARACTERS).then(|| {
        let message =
            format!("with the server's, this name is over {MOST_NAME_CHARACTERS} characters, which some hosts refuse");
        warning(message, &source.name.span, "shorten either name")
    });
    let schema = is_abridged(tool.input.value(), plan.definitions.value()).then(|| {
        let message =
            format!("the arguments of `{}` are too large for some hosts, so the model sees them abridged", tool.name);
        warning(message, &source.name.span, "offer fewer or simpler `args`, or give them shorter descriptions")
    });
    [name, schema, source.description.as_ref().and_then(prose)].into_iter().flatten().collect()
}

fn prose(text: &Text) -> Option<Diagnostic> {
    (text.value.len() > MOST_PROSE_BYTES).then(|| {
        let lost = text.span_of(text.value.floor_char_boundary(MOST_PROSE_BYTES)..text.value.len());
        warning(format!("some hosts drop what follows the first {MOST_PROSE_BYTES} bytes"), &lost, "shorten it")
    })
}

fn warning(message: String, span: &Span, fix: &str) -> Diagnostic {
    Diagnostic::warning("cut-by-hosts", message).at(span).fix(fix)
}
