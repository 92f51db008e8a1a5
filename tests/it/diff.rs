//! `mcpgen diff`, from the command line. Each test edits one small spec, as a vendor's release would.

use expect_test::expect;
use serde_json::json;

use crate::support::*;

const SPEC: &str = r##"
openapi: 3.0.3
servers: [{ url: "http://127.0.0.1:1" }]
paths:
  /hives:
    get:
      operationId: listHives
      parameters:
        - { name: breed, in: query, schema: { type: string, enum: [carniolan, buckfast] } }
        - { name: frames, in: query, schema: { type: integer, maximum: 12 } }
      responses:
        200: { content: { application/json: { schema: { type: array, items: { $ref: "#/components/schemas/Hive" } } } } }
  /hives/{id}:
    get:
      operationId: getHive
      responses:
        200: { content: { application/json: { schema: { $ref: "#/components/schemas/Hive" } } } }
  /smokers:
    get: { operationId: listSmokers }
components:
  schemas:
    Hive:
      type: object
      properties:
        tag: { type: integer }
        honey_kg: { type: number }
        paint: { type: string }
"##;

const INTENTS: &str = r#"
[server]
name = "apiary"

[tools.heavy_hives]
description = "Hives that are ready for harvest."
call = "listHives"
args = { breed = {}, frames = { optional = true } }
result = 'map(select(.honey_kg > 20) | { tag })'

[tools.honey]
description = "How much honey one hive holds."
call = "getHive"
result = '{ kg: .honey_kg }'
"#;

fn diff_with(intents: &str, edits: &[(&str, &str)], flags: &[&str]) -> Output {
    let project = project(SPEC, intents);
    let edit = |spec: String, (old, new): &(&str, &str)| {
        assert!(spec.contains(old), "{old}");
        spec.replace(old, new)
    };
    project.write("old.yaml", SPEC);
    project.write("new.yaml", edits.iter().fold(SPEC.to_owned(), edit));
    project.run_bare(&[&["diff", "old.yaml", "new.yaml", "--intents", "intents.toml"], flags].concat())
}

fn diff(edits: &[(&str, &str)], flags: &[&str]) -> Output {
    diff_with(INTENTS, edits, flags)
}

#[test]
fn a_spec_against_itself_has_no_findings() {
    assert_eq!(diff(&[], &[]).exits(0).stdout, "No change concerns these tools.\n");
}

#[test]
fn harmless_changes_pass() {
    let edits = [
        ("paint:", "colour:"),
        ("buckfast]", "buckfast, italian]"),
        ("      parameters:\n", "      parameters:\n        - { name: queen, in: query, schema: { type: string } }\n"),
        ("schemas/Hive", "schemas/Colony"),
        ("    Hive:", "    Colony:"),
        ("/smokers:\n    get: { operationId: listSmokers }", "/veils:\n    post: { operationId: buyVeil }"),
        ("/hives/{id}", "/v2/hives/{id}"),
    ];
    expect![[r#"
        Changes to the tools' contract
          heavy_hives
            argument `breed` can now also be `"italian"`

        Other changes to the operations that tools call
          honey
            `getHive`: its route was `GET /hives/{id}` and is now `GET /v2/hives/{id}`

        Of no concern to these intents: 1 operation added, 1 operation removed, 4 other changes to fields and parameters.
        No breaking changes.
    "#]].assert_eq(&diff(&edits, &[]).exits(0).stdout);
}

#[test]
fn a_break_has_its_tool_its_line_and_the_new_name() {
    let edits = [("honey_kg", "yield"), ("getHive", "inspectColony"), ("name: frames", "name: combs")];
    expect![[r#"
        What the new spec breaks in the intents
          heavy_hives
            intents.toml:8:22: nothing uses the argument `frames`
              | args = { breed = {}, frames = { optional = true } }
              Cause: `listHives`: parameter `frames` is gone, probably renamed to `combs`
              Fix: write `combs`
            intents.toml:9:22: `.[]` in the reply of `listHives` has no field `honey_kg`
              | result = 'map(select(.honey_kg > 20) | { tag })'
              Cause: `listHives`: reply field `[].honey_kg` is gone, probably renamed to `yield`
              Fix: write `yield`
          honey
            intents.toml:13:8: there is no operation `getHive`
              | call = "getHive"
              Cause: `getHive` is gone, probably renamed to `inspectColony`
              Fix: write `inspectColony`

        Other changes to the operations that tools call
          honey
            `getHive`: its id was `getHive` and is now `inspectColony`

        Of no concern to these intents: 2 other changes to fields and parameters.
        3 breaking changes.
    "#]]
    .assert_eq(&diff(&edits, &[]).exits(1).stdout);
    let found = diff(&edits, &["--json"]).exits(1).json();
    let last = found["breaks"].as_array().unwrap().last().unwrap();
    assert_eq!(
        [&last["tool"], &last["line"], &last["renamed_to"]],
        [&json!("honey"), &json!(13), &json!("inspectColony")]
    );
    assert_eq!(found["breaking"], true);
}

#[test]
fn a_retyped_field_breaks_a_tool_that_only_copies_it() {
    let output = diff(&[("tag: { type: integer }", "tag: { type: string }")], &[]);
    expect![[r#"
        What the new spec breaks in the intents
          heavy_hives
            intents.toml:9:42: `[].tag` in the reply of `listHives` was a number and is now a string
              | result = 'map(select(.honey_kg > 20) | { tag })'
              Fix: check what the tool does with it, and convert it if callers rely on its type

        Of no concern to these intents: 1 other change to fields and parameters.
        1 breaking change.
    "#]]
    .assert_eq(&output.exits(1).stdout);
}

#[test]
fn a_narrower_argument_breaks_the_contract_and_stays_text_in_markdown() {
    let edits = [("buckfast]", "'<img src=x>`[a](b)`']"), ("maximum: 12", "maximum: 10")];
    expect![[r#"
        **2 breaking changes.**

        ### Changes to the tools' contract

        - `heavy_hives`
          - **Breaking:** argument `breed` can no longer be `"buckfast"`
          - **Breaking:** argument `frames` now has maximum 10, where it had maximum 12
          - argument `breed` can now also be `"<img src=x>`\[a\](b)`"`
    "#]]
    .assert_eq(&diff(&edits, &["--markdown"]).exits(1).stdout);
}

#[test]
fn exposed_tools_are_followed_through_renames() {
    let everything = "[server]\nname = 'apiary'\n[[expose]]\n";
    let edits =
        [("getHive", "readHive"), ("listHives", "listOld"), ("listSmokers", "listHives"), ("paint:", "colour:")];
    expect![[r#"
        Changes to the tools' contract
          get_hive
            breaking: the tool is gone, probably renamed to `read_hive`
          list_hives
            breaking: argument `breed` is gone
            breaking: argument `frames` is gone
            breaking: `listHives` now means `GET /smokers`, while `GET /hives` has become `listOld`
          list_old
            the tool is new
          list_smokers
            breaking: the tool is gone, probably renamed to `list_hives`
          read_hive
            the tool is new

        Other changes to the operations that tools call
          list_hives
            `listHives`: its route was `GET /hives` and is now `GET /smokers`
            `listHives`: the reply: no longer has a JSON body

        Of no concern to these intents: 1 operation added.
        5 breaking changes.
    "#]]
    .assert_eq(&diff_with(everything, &edits, &[]).exits(1).stdout);
}

#[test]
fn a_fault_in_the_inputs_is_not_blamed_on_the_change() {
    let misspelt = INTENTS.replace("getHive", "getHiev");
    for output in [diff_with(&misspelt, &[], &["--json"]), diff(&[("openapi: 3.0.3", "<html>")], &["--json"])] {
        let found = output.exits(1).json();
        assert_eq!((&found["breaks"], found["diagnostics"].as_array().unwrap().len()), (&json!([]), 1));
    }
}

#[test]
fn losing_a_name_that_a_build_only_warns_of_is_a_break() {
    let intents = "server.name = 'a'\n[tools.is_red]\ncall = 'getHive'\nresult = '[.paint == \"red\", .honey_kg]'";
    let lost_value = [("paint: { type: string }", "paint: { enum: [crimson, white] }")];
    let lost_field = [("honey_kg", "honeyKg"), ("type: object", "additionalProperties: true")];
    for (edits, code) in [(&lost_value[..], "unknown-enum-value"), (&lost_field[..], "undeclared-field")] {
        let report = diff_with(intents, edits, &["--json"]).exits(1).json();
        assert_eq!([&report["breaks"][0]["code"], &report["breaks"][0]["tool"]], [code, "is_red"]);
    }
}

#[test]
fn a_parameter_that_moves_is_told() {
    let report = diff(&[("breed, in: query", "breed, in: header")], &["--json"]).exits(0).json();
    let message = "`listHives`: parameter `breed` has moved from the query to the header";
    assert_eq!(report["upstream"][0]["message"], message);
}
