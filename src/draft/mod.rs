//! Takes a spec's operations and gives a first intents file: a few read tools that show what the file can do.
//!
//! Everything here is a guess from names and shapes. Where a wrong guess would hide data, none is made.

mod collections;
mod fields;
mod paging;
mod text;
mod tools;

use std::fmt::Write as _;

use mcpgen_runtime::plan::Plan;

pub use self::collections::Listing;
pub use self::paging::Paging;
use self::text::quoted;
pub use self::tools::Drafted;
use crate::bind::{MOST_LISTED, Survey};

/// At most six.
pub fn tools(survey: &Survey) -> Vec<Drafted> {
    tools::draft(survey)
}

/// `plan` is the one that the spec has without intents.
pub fn file(plan: &Plan, survey: &Survey, tools: &[Drafted]) -> String {
    let mut file = format!(
        "# A first draft from the spec. Keep the tools that match what people ask for, and reword their descriptions.\n\
         # `mcpgen inspect` shows each operation's arguments and reply fields.\n\n\
         [server]\nname = {}\nversion = {}\n",
        quoted(&plan.name),
        quoted(&plan.version)
    );
    if plan.apis.iter().any(|api| api.base_url.is_none()) {
        let variable = mcpgen_runtime::upstream::prefix(&plan.name);
        let _ = write!(
            file,
            "\n# The spec names no host. Set {variable}_BASE_URL where the server runs, or state it here.\n\
             # [api]\n# base_url = \"https://api.example.com\"\n"
        );
    }
    for tool in tools {
        let _ = write!(file, "\n\n{}", tool.text);
    }
    if tools.is_empty() {
        file += "\n\n# No operation could be drafted as a read, so all are offered as they are. Those that are not a GET\n\
                 # count as writes, which the server offers only with --allow-writes.\n[[expose]]\naccess = \"write\"\n";
        file += if survey.operations.len() > MOST_LISTED { "catalog = true\n" } else { "" };
    }
    file
}
