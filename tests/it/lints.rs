//! The design lints that `check` adds.

use crate::bind::load;

const SPEC: &str = include_str!("../cases/bind/spec.yaml");

fn lints(intents: &str) -> Vec<&'static str> {
    let project = load(SPEC, &format!("server.name = 'shop'\n{intents}"));
    assert!(project.plan.is_some(), "{:#?}", project.diagnostics);
    project.lints.iter().map(|diagnostic| diagnostic.code).collect()
}

fn tool(name: &str, description: &str) -> String {
    format!("[tools.{name}]\ndescription = '{description}'\ncall = 'getOrder'\n")
}

#[test]
fn a_missing_description() {
    assert_eq!(lints("[tools.one]\ncall = 'getOrder'"), ["missing-description"]);
    assert_eq!(lints(&tool("one", " ")), ["missing-description"]);
}

#[test]
fn only_check_reports_them_and_they_fail_nothing() {
    let project = crate::support::project(SPEC, "server.name = 'shop'\ntools.one.call = 'getOrder'");
    assert_eq!(project.run("check", &["--json"]).exits(0).json()["diagnostics"][0]["code"], "missing-description");
    assert!(!project.run("build", &[]).exits(0).stderr.contains("missing-description"));
}

#[test]
fn too_many_tools() {
    let tools = |count: usize| (0..count).map(|n| tool(&format!("t{n}"), &format!("Number {n}"))).collect::<String>();
    assert!(lints(&tools(40)).is_empty());
    assert_eq!(lints(&tools(41)), ["too-many-tools"]);
}

#[test]
fn tools_that_read_alike() {
    let first = tool("get_order", "Gives one order of the shop, by its number.");
    assert_eq!(lints(&(first.clone() + &tool("find", "Gives an order of the shop by its number"))), ["similar-tools"]);
    assert_eq!(lints(&(first.clone() + &tool("getOrder", "Something else."))), ["similar-tools"]);
    assert!(lints(&(first + &tool("get_invoice", "Gives the invoice of a paid order."))).is_empty());
}

#[test]
fn a_list_with_no_limit() {
    let events = "[tools.events]\ndescription = 'Events.'\ncall = 'listEvents'\npaginate.link = true\n";
    assert_eq!(lints(events), ["unbounded-list"]);
    for limit in ["result = '.[:10]'", "result = 'length'", "result = '[limit(5; .[])]'", "max_tokens = 900"] {
        assert!(lints(&format!("{events}{limit}")).is_empty(), "{limit}");
    }
}

#[test]
fn what_a_host_would_cut() {
    assert_eq!(lints(&tool("one", &"word ".repeat(500))), ["cut-by-hosts"]);
    assert_eq!(lints(&tool(&"a".repeat(58), "Long.")), ["cut-by-hosts"]);
    let described = format!("args.id.description = '{}'", "word ".repeat(1100));
    assert_eq!(lints(&(tool("one", "Large.") + &described)), ["cut-by-hosts"]);
}
