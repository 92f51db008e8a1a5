//! Takes a diff's report and gives it to people: one outline, as plain text or as Markdown.

use indexmap::IndexMap;

use crate::cli::output::counted;
use crate::contract::Change;
use crate::diff::{Report, Unrelated};
use crate::printable;

/// For one tool in one section. Breaking changes are never left out.
const MAX_HARMLESS: usize = 8;

struct Section {
    title: &'static str,
    /// By tool.
    items: IndexMap<String, Vec<Item>>,
}

#[derive(Default)]
struct Item {
    breaking: bool,
    text: String,
    excerpt: Option<String>,
    details: Vec<String>,
}

pub fn text(report: &Report) -> String {
    let mut text = String::new();
    let mut line = |indent: usize, line: &str| text += &format!("{:indent$}{}\n", "", printable::line(line));
    for Section { title, items } in sections(report) {
        line(0, title);
        for (tool, items) in items {
            line(2, &tool);
            for item in items {
                line(4, &format!("{}{}", if item.breaking { "breaking: " } else { "" }, item.text));
                item.excerpt.iter().for_each(|excerpt| line(6, &format!("| {excerpt}")));
                item.details.iter().for_each(|detail| line(6, detail));
            }
        }
        line(0, "");
    }
    unrelated(&report.unrelated).iter().for_each(|sentence| line(0, sentence));
    line(0, &verdict(report));
    text
}

pub fn markdown(report: &Report) -> String {
    let mut text = format!("**{}**\n", verdict(report));
    for Section { title, items } in sections(report) {
        text += &format!("\n### {title}\n\n");
        for (tool, items) in items {
            text += &format!("- {}\n", code(&tool));
            for item in items {
                text += &format!("  - {}{}\n", if item.breaking { "**Breaking:** " } else { "" }, inline(&item.text));
                let excerpt = item.excerpt.as_deref().map(code);
                for detail in excerpt.into_iter().chain(item.details.iter().map(|detail| inline(detail))) {
                    text += &format!("    - {detail}\n");
                }
            }
        }
    }
    text + &unrelated(&report.unrelated).map(|sentence| format!("\n{sentence}\n")).unwrap_or_default()
}

/// Keeps a message's backticks as code, and lets nothing else in it be markup.
fn inline(message: &str) -> String {
    let pieces = message.split('`').enumerate();
    pieces.map(|(index, piece)| if index % 2 == 1 { code(piece) } else { printable::markdown(piece) }).collect()
}

fn code(text: &str) -> String {
    if text.is_empty() { String::new() } else { format!("`{}`", printable::line(text).replace('`', "'")) }
}

fn sections(report: &Report) -> impl Iterator<Item = Section> {
    let mut breaks = IndexMap::<_, Vec<_>>::new();
    for found in super::breaks(report) {
        let field = |key: &str| found[key].as_str().map(str::trim);
        let place = field("file").map(|file| format!("{file}:{}:{}: ", found["line"], found["column"]));
        let labelled = |(label, key)| Some(format!("{label}: {}", field(key)?));
        breaks.entry(field("tool").unwrap_or("(no one tool)").to_owned()).or_default().push(Item {
            breaking: false,
            text: place.unwrap_or_default() + field("message").unwrap_or_default(),
            excerpt: field("excerpt").map(str::to_owned),
            details: [("Cause", "cause"), ("Fix", "fix")].into_iter().filter_map(labelled).collect(),
        });
    }
    let sections = [
        Section { title: "What the new spec breaks in the intents", items: breaks },
        Section { title: "Changes to the tools' contract", items: by_tool(&report.contract) },
        Section { title: "Other changes to the operations that tools call", items: by_tool(&report.upstream) },
    ];
    sections.into_iter().filter(|section| !section.items.is_empty())
}

fn by_tool(changes: &[Change]) -> IndexMap<String, Vec<Item>> {
    let items = |changes: &[Change]| {
        let (breaking, harmless): (Vec<_>, Vec<_>) = changes.iter().partition(|change| change.breaking);
        let shown = breaking.iter().chain(harmless.iter().take(MAX_HARMLESS));
        let item =
            |change: &&Change| Item { breaking: change.breaking, text: change.message.clone(), ..Item::default() };
        let more = harmless.len().checked_sub(MAX_HARMLESS).filter(|more| *more > 0);
        let more = more.map(|more| Item { text: format!("and {more} more, which `--json` lists"), ..Item::default() });
        (changes[0].tool.clone(), shown.map(item).chain(more).collect())
    };
    changes.chunk_by(|left, right| left.tool == right.tool).map(items).collect()
}

fn unrelated(unrelated: &Unrelated) -> Option<String> {
    let counts = [
        (unrelated.operations_added, "operation", "added"),
        (unrelated.operations_removed, "operation", "removed"),
        (unrelated.operations_changed, "operation", "changed"),
        (unrelated.unused_fields, "other change", "to fields and parameters"),
    ];
    let counts = counts.into_iter().filter(|(count, ..)| *count > 0);
    let parts: Vec<_> = counts.map(|(count, noun, what)| format!("{} {what}", counted(count, noun))).collect();
    (!parts.is_empty()).then(|| format!("Of no concern to these intents: {}.", parts.join(", ")))
}

fn verdict(report: &Report) -> String {
    let in_contract = report.contract.iter().filter(|change| change.breaking).count();
    match report.breaks.len() + in_contract {
        0 if !report.errors.is_empty() => format!("The inputs have {}.", counted(report.errors.len(), "error")),
        0 if report.contract.is_empty() && report.upstream.is_empty() => "No change concerns these tools.".to_owned(),
        0 => "No breaking changes.".to_owned(),
        count => format!("{}.", counted(count, "breaking change")),
    }
}
