//! The command line: exit codes, how diagnostics are shown, and its page in the manual.

use std::process::Stdio;

use expect_test::expect_file;
use serde_json::json;

use crate::support::*;

const SPEC: &str = include_str!("../cases/emit/shop.yaml");
const MISSPELT: &str = "[server]\nname = 'shop'\n[tools.order]\ndescription = 'An order.'\ncall = 'getOrdr'\n";

#[test]
fn the_reference_page_is_current() {
    let mut command = mcpgen::cli::command().term_width(100).disable_help_subcommand(true);
    command.build();
    let mut page = String::from(include_str!("../cases/emit/cli_introduction.md"));
    for command in command.get_subcommands_mut() {
        let help = command.render_help().to_string();
        let help = Vec::from_iter(help.lines().map(str::trim_end)).join("\n");
        page += &format!("\n## `mcpgen {}`\n\n```text\n{help}\n```\n", command.get_name());
    }
    expect_file!["../../docs/reference/cli.md"].assert_eq(&page);
}

#[test]
fn wrong_usage_exits_2_and_a_faulty_input_1() {
    let project = project(SPEC, MISSPELT);
    for arguments in [&[][..], &["build"], &["bulid", "x"], &["completions", "dos"]] {
        project.run_bare(arguments).exits(2);
    }
    project.run_bare(&["check", "missing.yaml"]).exits(1);
    for (command, arguments) in [("build", &[][..]), ("check", &[]), ("serve", &[]), ("call", &["order"])] {
        let output = project.run(command, arguments).exits(1);
        assert_eq!(output.stdout, "");
        for part in ["intents.toml:5:", "call = 'getOrdr'", "getOrder", "1 error"] {
            assert!(output.stderr.contains(part), "{}", output.stderr);
        }
    }
}

#[test]
fn json_gives_diagnostics_as_data() {
    let report = project(SPEC, MISSPELT).run("check", &["--json"]).exits(1).json();
    let diagnostic = &report["diagnostics"][0];
    let place = ["severity", "file", "line", "excerpt"].map(|key| diagnostic[key].clone());
    assert_eq!(json!(place), json!(["error", "intents.toml", 5, "call = 'getOrdr'"]));
    assert_eq!((&report["tools"], &report["skipped"]), (&json!([]), &json!([])));
}

#[test]
fn check_counts_each_tools_tokens() {
    let project = project(SPEC, "[server]\nname = 'shop'\n[[expose]]\naccess = 'write'");
    let table = project.run("check", &[]).exits(0).stdout;
    let tool = &project.run("check", &["--json"]).json()["tools"][1];
    let tokens = tiktoken_rs::o200k_base_singleton().encode_ordinary(&tool.to_string()).len();
    assert!(table.contains(&format!(" {tokens}  write   reopen_order\n")), "{table}");
    assert!(table.contains("for 3 tools"), "{table}");
}

#[test]
fn a_fault_in_one_huge_line_is_shown_in_a_few_short_ones() {
    let padding = "x".repeat(1_500_000);
    let spec = format!(r#"{{"openapi": "3.0.3", "x-a": "{padding}", "paths": [}}, "x-b": "{padding}"}}"#);
    let said = project(&spec, "").run("check", &[]).exits(1).stderr;
    assert!(said.len() < 1500 && said.contains("openapi.yaml:1:15000") && said.contains(r#""paths": [}"#), "{said}");
}

#[test]
fn control_characters_never_reach_the_terminal() {
    let project = project(SPEC, &MISSPELT.replace("'getOrdr'", "\"\\u001b[2J\u{9b}\u{202e}\""));
    for flags in [&[][..], &["--json"]] {
        let output = project.run("check", flags).exits(1);
        let said = output.stdout + &output.stderr;
        assert!(said.contains("[2J") && !said.contains(['\u{1b}', '\u{9b}', '\u{202e}']), "{said:?}");
    }
}

#[test]
fn a_closed_pipe_changes_no_exit_code() {
    let closed = || Stdio::from(std::io::pipe().unwrap().1);
    for (intents, code) in [("", 0), (MISSPELT, 1)] {
        let project = project(SPEC, intents);
        for (command, flags) in [("build", &[][..]), ("check", &["--json"])] {
            let status = project.command(command, flags).stdout(closed()).stderr(closed()).status().unwrap();
            assert_eq!(status.code(), Some(code));
        }
    }
}

#[test]
fn completions_know_the_flags() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(project("", "").run_bare(&["completions", shell]).exits(0).stdout.contains("runtime-path"));
    }
}
