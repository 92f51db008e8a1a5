//! The manual's examples work, its commands parse, and its links lead somewhere.
//!
//! On a page of `SESSIONS`, `toml` blocks add up to `intents.toml`, and `console` blocks are one shell session whose
//! output must be as shown, with `…` for any text.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use mcpgen_demo::apis::Api;
use mcpgen_demo::apis::staffing::Staffing;

use crate::examples::compiled;
use crate::support::*;

const SESSIONS: [&str; 4] = ["README.md", "docs/tutorial.md", "docs/how-to/design-tools.md", "docs/how-to/writes.md"];
const SEPARATOR: &str = "--next--";

fn pages() -> Vec<(PathBuf, String)> {
    let docs = walkdir::WalkDir::new("docs").into_iter().map(|entry| entry.unwrap().into_path());
    let paths = docs.chain(["README.md".into()]).filter(|path| path.extension().is_some_and(|it| it == "md"));
    paths.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

/// Each with its language.
fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("\n```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'))
}

fn matches(shown: &str, said: &str) -> bool {
    let pattern = globset::escape(&shown.replace('\\', "/")).replace('…', "*");
    let glob = globset::GlobBuilder::new(&pattern).build().unwrap().compile_matcher();
    glob.is_match(said.replace('\\', "/"))
}

fn words(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn each_session_prints_what_its_page_shows() {
    for path in SESSIONS {
        let (page, api, project) =
            (fs::read_to_string(path).unwrap(), Api::<Staffing>::start(0).unwrap(), project("", ""));
        symlink(Path::new("specs").canonicalize().unwrap(), project.path("specs")).unwrap();
        // The example's server stands in for the tutorial's, which would take minutes to compile.
        let server = compiled("staffing");
        let folders = [project.mcpgen(), &server].map(|program| program.parent().unwrap().to_owned());
        let search = env::join_paths(folders.into_iter().chain(env::split_paths(&env::var_os("PATH").unwrap())));

        let (mut script, mut shown) = (String::from("exec 2>&1\n"), Vec::new());
        for (language, block) in blocks(&page) {
            if language == "toml" {
                script += &format!("cat >> intents.toml <<'END'\n{block}\nEND\n");
            } else if language == "console" {
                for entry in format!("\n{block}").split("\n$ ").skip(1) {
                    let (command, output) = entry.split_once('\n').unwrap_or((entry, ""));
                    script += &format!("{command}\necho {SEPARATOR}\n");
                    shown.push((command.to_owned(), words(output)));
                }
            }
        }
        let mut shell = project.program("sh");
        shell.env("PATH", search.unwrap()).envs(api.variables()).env("STAFFING_MCP_AUDIT_LOG", project.path("audit"));
        let said = run(shell.args(["-c", &script])).exits(0).stdout;
        assert!(!shown.is_empty() && said.matches(SEPARATOR).count() == shown.len(), "{path}:\n{said}");
        for ((command, shown), said) in shown.iter().zip(said.split(SEPARATOR)) {
            assert!(matches(shown, &words(said)), "{path} does not show what is printed:\n$ {command}\n{said}");
        }
    }
}

#[test]
fn every_other_command_parses() {
    let mut count = 0;
    for (path, page) in pages() {
        for (_, block) in blocks(&page).filter(|(language, _)| *language == "sh") {
            for line in block.replace("\\\n", "").lines().filter(|line| line.starts_with("mcpgen ")) {
                let folder = tempfile::tempdir().unwrap();
                let script = format!("mcpgen() {{ printf '%s\\n' mcpgen \"$@\" >&2; }}\n{line}");
                let arguments = run(Command::new("sh").current_dir(&folder).args(["-c", &script])).stderr;
                if let Err(error) = mcpgen::cli::command().try_get_matches_from(arguments.lines()) {
                    panic!("{}: {line}\n{error}", path.display());
                }
                count += 1;
            }
        }
    }
    assert!(count > 0);
}

#[test]
fn every_other_example_has_only_known_keys_or_comes_from_a_tested_file() {
    for (path, page) in pages() {
        for (_, block) in blocks(&page).filter(|(language, block)| *language == "toml" && !block.contains("include ="))
        {
            let project = project("", block);
            let (intents, faults) = mcpgen::intents::load(&project.path("intents.toml"));
            assert!(intents.is_some() && faults.is_empty(), "{}:\n{block}\n{faults:?}", path.display());
        }
    }
    let page = fs::read_to_string("docs/how-to/handlers.md").unwrap();
    let (_, excerpt) = blocks(&page).find(|(language, _)| *language == "rust").unwrap();
    assert!(include_str!("../../generated/deploys/src/handlers/explain_failure.rs").contains(excerpt));
}

#[test]
fn every_link_leads_to_a_file_and_its_heading() {
    let anchor = |heading: &str| {
        let is_kept = |next: &char| next.is_alphanumeric() || matches!(next, ' ' | '-' | '_');
        heading
            .trim_start_matches(['#', ' '])
            .to_lowercase()
            .chars()
            .filter(is_kept)
            .collect::<String>()
            .replace(' ', "-")
    };
    let mut broken = Vec::new();
    for (path, page) in pages() {
        let prose: String = page.split('`').step_by(2).collect();
        let links = prose.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        for link in links.filter(|link| !link.contains("://")) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let has_heading = |text: String| text.lines().any(|line| line.starts_with('#') && anchor(line) == heading);
            if !target.exists() || !(heading.is_empty() || fs::read_to_string(&target).is_ok_and(has_heading)) {
                broken.push(format!("{}: {link}", path.display()));
            }
        }
    }
    assert_eq!(broken, [""; 0]);
}
