//! Draws fields as a tree, a line each.

use std::sync::LazyLock;

use crate::shape::Outline;
use crate::{bind, printable};

const MOST_VALUES: usize = 8;
/// `None` when the output is not a terminal.
static WIDTH: LazyLock<Option<usize>> =
    LazyLock::new(|| terminal_size::terminal_size_of(std::io::stdout()).map(|(width, _)| width.0.into()));

pub fn fields(fields: &[Outline], indent: &str) -> String {
    let mut text = String::new();
    for (index, field) in fields.iter().enumerate() {
        let (branch, stem) = if index + 1 == fields.len() { ("└─ ", "   ") } else { ("├─ ", "│  ") };
        let remark = bind::summary(field.description.as_deref().unwrap_or_default());
        text += &line(&format!("{indent}{branch}{}: {}", field.name, facts(field)), &remark);
        text += &self::fields(&field.fields, &format!("{indent}{stem}"));
    }
    text
}

fn facts(field: &Outline) -> String {
    let mut facts = field.kind.clone();
    if field.abridged {
        facts += " …";
    }
    if !field.values.is_empty() {
        let more = if field.values.len() > MOST_VALUES { " | …" } else { "" };
        facts += &format!(" ({}{more})", field.values[..field.values.len().min(MOST_VALUES)].join(" | "));
    } else if let Some(format) = field.format.as_ref().filter(|_| field.is("string")) {
        facts += &format!(" ({format})");
    }
    let marks =
        [(field.required, ", required"), (field.in_some_variants, ", in some variants"), (field.secret, ", secret")];
    facts.extend(marks.into_iter().filter_map(|(applies, mark)| applies.then_some(mark)));
    facts
}

/// On a terminal, `remark` gets the room that `facts` leaves.
pub fn line(facts: &str, remark: &str) -> String {
    let (facts, remark) = (printable::line(facts.trim_end()), printable::line(remark));
    let room = WIDTH.map_or(usize::MAX, |width| width.saturating_sub(facts.chars().count() + "  # ".len()));
    match remark.char_indices().nth(room.saturating_sub(1)) {
        _ if remark.is_empty() || room < 10 => format!("{facts}\n"),
        Some((end, _)) => format!("{facts}  # {}…\n", &remark[..end]),
        None => format!("{facts}  # {remark}\n"),
    }
}
