//! No damage to a spec or an intents file makes the front end panic, or fail without saying why.

use std::path::{Path, PathBuf};

use fastrand::Rng;
use mcpgen::diagnostic::Diagnostic;
use mcpgen::project::{self, Inputs, Project};
use mcpgen_demo::checkout;
use serde_json::{Value, json};

#[rustfmt::skip]
const SCRAPS: [&str; 24] = [
    "", "\n", " ", "\t", "\"", "'", "{", "}", "[", "]", "{{", "}}", "$", "#", ": ", "= ", ".", "\\", "é", "\u{0}", "-1",
    "99999999999999999999999", "&a ", "*a",
];

#[test]
fn damaged_examples_load_or_say_why() {
    let folder = tempfile::tempdir().unwrap();
    let (damaged_spec, damaged_intents) = (folder.path().join("spec"), folder.path().join("intents.toml"));
    for name in checkout::examples().unwrap() {
        let [spec, intents] = <[_; 2]>::from(checkout::example(&name)).map(|path| checkout::root().join(path));
        let [spec_text, intents_text] = [&spec, &intents].map(|path| std::fs::read_to_string(path).unwrap());
        let spec_tree: Value = serde_yaml::from_str(&spec_text).unwrap();
        let intents_tree: Value = toml::from_str(&intents_text).unwrap();
        let intact = load(&spec, &intents, 0);
        for seed in 0..rounds() {
            let rng = &mut Rng::with_seed(seed);
            let text =
                if seed % 4 == 0 { damage_text(&spec_text, rng) } else { damage_tree(&spec_tree, rng).to_string() };
            std::fs::write(&damaged_spec, text).unwrap();
            let damaged = load(&damaged_spec, &intents, seed);
            let report = mcpgen::diff::compare(&intact, &damaged);
            assert!(damaged.plan.is_some() || report.is_breaking() || !report.errors.is_empty(), "seed {seed}");

            // Through YAML, since JSON's exact numbers would turn into tables. Not every tree can be written as TOML.
            let tree = serde_yaml::from_str::<toml::Value>(&damage_tree(&intents_tree, rng).to_string());
            let text = tree.ok().and_then(|tree| toml::to_string(&tree).ok()).filter(|_| seed % 2 == 0);
            std::fs::write(&damaged_intents, text.unwrap_or_else(|| damage_text(&intents_text, rng))).unwrap();
            load(&spec, &damaged_intents, seed);
        }
    }
}

#[test]
fn damaged_odd_specs_load_or_say_why() {
    let folder = tempfile::tempdir().unwrap();
    let (spec, intents) = (folder.path().join("spec"), folder.path().join("intents.toml"));
    std::fs::write(&intents, "[server]\nname = 'all'\n[[expose]]\naccess = 'write'\n").unwrap();
    for case in folders("tests/cases/spec") {
        let text = std::fs::read_to_string(case.join("openapi.yaml")).unwrap();
        let tree = serde_yaml::from_str::<Value>(&text).ok();
        for seed in 0..rounds() {
            let rng = &mut Rng::with_seed(seed);
            let damaged = tree.as_ref().filter(|_| seed % 4 != 0).map(|tree| damage_tree(tree, rng).to_string());
            std::fs::write(&spec, damaged.unwrap_or_else(|| damage_text(&text, rng))).unwrap();
            if let Some(plan) = load(&spec, &intents, seed).plan {
                assert_eq!(mcpgen_runtime::listing(&plan).len(), plan.tools.len(), "seed {seed}");
            }
        }
    }
}

/// Few, unless `MCPGEN_ROUNDS` asks for a longer search.
fn rounds() -> u64 {
    std::env::var("MCPGEN_ROUNDS").map_or(24, |rounds| rounds.parse().unwrap())
}

fn folders(parent: &str) -> impl Iterator<Item = PathBuf> {
    std::fs::read_dir(parent).unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_dir())
}

fn load(spec: &Path, intents: &Path, seed: u64) -> Project {
    let inputs = Inputs { spec: spec.display().to_string(), intents: Some(intents.into()), ..Inputs::default() };
    let project = std::panic::catch_unwind(|| project::load(&inputs)).unwrap_or_else(|_| {
        let files = [spec, intents].map(|path| std::fs::read_to_string(path).unwrap());
        panic!("seed {seed} panics:\n{}", files.join("\n"))
    });
    assert_eq!(project.plan.is_none(), project.diagnostics.iter().any(Diagnostic::is_error), "seed {seed}");
    for span in project.diagnostics.iter().filter_map(|diagnostic| diagnostic.span.as_ref()) {
        assert!(span.source.text.get(span.range.clone()).is_some(), "seed {seed}: {span:?} is not in its file");
    }
    project
}

fn damage_text(text: &str, rng: &mut Rng) -> String {
    let mut text = text.to_owned();
    for _ in 0..rng.usize(1..4) {
        let start = text.floor_char_boundary(rng.usize(..=text.len()));
        let end = text.floor_char_boundary(start + [0, 1, 8, 80, text.len()][rng.usize(..5)] * rng.usize(..4) / 3);
        text.replace_range(start..end, SCRAPS[rng.usize(..SCRAPS.len())]);
    }
    text
}

/// Gives well-formed text, which gets past the parser: values of the wrong type or in the wrong place.
fn damage_tree(tree: &Value, rng: &mut Rng) -> Value {
    let mut pointers = Vec::new();
    collect_pointers(tree, "", &mut pointers);
    let mut damaged = tree.clone();
    for _ in 0..rng.usize(1..6) {
        let [at, other] = [(); 2].map(|()| &pointers[rng.usize(..pointers.len())]);
        let (parent, _) = at.rsplit_once('/').unwrap();
        let replacement = match rng.u8(..10) {
            0 => json!({ "$ref": format!("#{other}") }),
            1 => json!({ "allOf": [{ "$ref": format!("#{parent}") }, { "$ref": format!("#{at}") }] }),
            2 => json!(SCRAPS[rng.usize(..SCRAPS.len())]),
            3 => [json!(null), json!(true), json!(-1), json!(0.5), json!([]), json!({})][rng.usize(..6)].clone(),
            4 => json!([tree.pointer(at)]),
            _ => tree.pointer(other).unwrap().clone(),
        };
        if let Some(value) = damaged.pointer_mut(at) {
            *value = replacement;
        }
    }
    damaged
}

fn collect_pointers(value: &Value, pointer: &str, pointers: &mut Vec<String>) {
    let fields = value.as_object().into_iter().flatten().map(|(key, value)| (key.replace('/', "~1"), value));
    let items = value.as_array().into_iter().flatten().enumerate().map(|(index, value)| (index.to_string(), value));
    for (segment, value) in fields.chain(items) {
        let pointer = format!("{pointer}/{segment}");
        collect_pointers(value, &pointer, pointers);
        pointers.push(pointer);
    }
}
