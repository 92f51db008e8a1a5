//! The reference pages and the editors' schema agree with the code.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use expect_test::expect_file;
use mcpgen::intents::keys::{self, Key, Section};
use mcpgen_runtime::schema::Validator;
use serde_json::{Value, json};

use crate::support::project;

const MARKER: &str =
    "<!-- The rest is generated from src/intents/keys/ by `UPDATE_EXPECT=1 cargo test reference`. -->\n";

#[test]
fn the_intents_page_lists_every_key() {
    let path = Path::new("docs/reference/intents.md").canonicalize().unwrap();
    let page = fs::read_to_string(&path).unwrap();
    let (prose, _) = page.split_once(MARKER).unwrap();
    let sections = keys::sections();
    let tables: String =
        sections.iter().enumerate().map(|(index, section)| table(section, &sections[..index])).collect();
    expect_file![path].assert_eq(&format!("{prose}{MARKER}{tables}"));
}

fn table(section: &Section, earlier: &[&Section]) -> String {
    let home = |key: &Key| earlier.iter().find(|other| other.keys().any(|known| std::ptr::eq(known, key)));
    let row = |key: &Key| format!("| `{}` | {} | {} |\n", key.name, key.kind, key.help);
    let rows: String = section.keys().filter(|key| home(key).is_none()).map(row).collect();
    let mut text = format!("\n## The {} table\n\n{}\n", section.name, section.about);
    if !rows.is_empty() {
        text += &format!("\n| Key | Type | Meaning |\n|---|---|---|\n{rows}");
    }
    if let Some(other) = section.keys().find_map(home) {
        let shared: Vec<_> =
            section.keys().filter(|key| home(key).is_some()).map(|key| format!("`{}`", key.name)).collect();
        text += &format!("\nAs in [the {0} table](#the-{0}-table): {1}.\n", other.name, shared.join(", "));
    }
    text
}

#[test]
fn every_diagnostic_code_has_an_entry_and_no_other_does() {
    let mut in_code = BTreeSet::new();
    for path in files(Path::new("src"), "rs").iter().filter(|path| !path.ends_with("tests.rs")) {
        let source: String = fs::read_to_string(path).unwrap().split_whitespace().collect();
        let source = source.split("#[cfg(test)]modtests{").next().unwrap();
        for opening in ["error(\"", "warning(\"", "report(\""] {
            let codes = source.split(opening).skip(1).filter_map(|rest| rest.split_once("\",")).map(|(code, _)| code);
            let is_code =
                |code: &&str| code.contains('-') && code.chars().all(|next| next.is_ascii_lowercase() || next == '-');
            in_code.extend(codes.filter(is_code).map(str::to_owned));
        }
    }
    let page = fs::read_to_string("docs/reference/diagnostics.md").unwrap();
    let in_page =
        page.lines().filter_map(|line| Some(line.strip_prefix("| `")?.split_once('`')?.0.to_owned())).collect();
    let differing: Vec<_> = in_code.symmetric_difference(&in_page).collect();
    assert!(differing.is_empty(), "docs/reference/diagnostics.md and src/ differ on {differing:?}");
}

#[test]
fn the_editors_schema_takes_the_examples_and_refuses_slips() {
    let schema = project("", "").run_bare(&["schema"]).exits(0).json();
    let validator = Validator::new(&schema, &schema["$defs"]).unwrap();
    let passes = |text: &str| {
        let mut intents: Value = json!(text.parse::<toml::Table>().unwrap());
        validator.check(&mut intents).is_ok()
    };
    for path in files(Path::new("specs"), "toml") {
        assert!(passes(&fs::read_to_string(&path).unwrap()), "{}", path.display());
    }
    for slip in
        ["server.nmae = 'x'", "tools.a.access = 'both'", "tools.a = true", "tools.a.args.b.items.tpye = 'string'"]
    {
        assert!(!passes(slip), "{slip}");
    }
    let mut keys =
        schema["$defs"].as_object().unwrap().values().flat_map(|section| section["properties"].as_object().unwrap());
    assert!(keys.all(|(_, key)| key["description"].as_str().is_some_and(|help| !help.is_empty())));
}

fn files(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let within = paths.flat_map(|path| if path.is_dir() { files(&path, extension) } else { vec![path] });
    within.filter(|path| path.extension().is_some_and(|found| found == extension)).collect()
}
