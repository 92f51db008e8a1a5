//! The shape checker on one small spec: what it reports, what it lets be, and what it adds to the Plan.

use expect_test::expect;
use mcpgen::project::{self, Inputs, Project};
use mcpgen_runtime::plan::FieldPath;
use mcpgen_runtime::schema::Validator;
use serde_json::{Value, json};

fn load(intents: &str) -> Project {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("intents.toml");
    std::fs::write(&path, format!("server = {{ name = 'zoo', version = '1.0.0' }}\n{intents}")).unwrap();
    project::load(&Inputs { spec: "tests/cases/shape/zoo.yaml".into(), intents: Some(path), ..Inputs::default() })
}

fn with_result(result: &str) -> Project {
    load(&format!("[tools.t]\ndescription = 'd'\ncall = 'getZoo'\nresult = ''' {result} '''"))
}

fn findings(project: &Project) -> String {
    let lines = project.diagnostics.iter().map(|found| {
        let (span, fix) = (found.span.as_ref().unwrap(), found.fix.as_deref().unwrap_or_default());
        let place = &span.source.text[span.range.clone()];
        format!("{:?} at {place}: {} ({})\n", found.severity, found.message, fix.split(';').next().unwrap())
    });
    lines.collect()
}

#[test]
fn what_cannot_work_is_reported_where_it_stands() {
    let results = [
        ".nmae",
        ".keepers | map(.dayrate // 0)",
        ".keepers[0].boss.boss.idd?",
        ".by_name[] | { id, wage }",
        ".by_name | to_entries | map(.value.ID)",
        ".keepers | group_by(.id) | add | sort_by(.rate)",
        ".keepers as [{ $ids }] | $ids",
        "reduce .keepers[] as $k ({ sum: 0 }; .sum += $k.day_rat)",
        "INDEX(.keepers[]; .id) | .[\"1\"].bos",
        "def get(f): map(f); .keepers | get(.pinn)",
        "{ title: .name } | .name",
        "del(.name) | .name",
        ".cat.bark",
        ".visit.escort?.wage",
        ".pets | map(.bark)",
        ".pets | map(select(.kind == \"Dog\") | .barks)",
        ".open_ended.color",
        ".keepers.id",
        ".name[]",
        ".name < 3",
        ".keepers[0].id == \"7\"",
        ".name + .keepers[0].id",
        ".name * 2",
        ".keepers | map(.id | ascii_downcase)",
        ".state == \"opened\"",
        "$vars.agency",
    ];
    let found: String = results.iter().map(|result| findings(&with_result(result))).collect();
    expect![[r#"
        Error at .nmae: the reply of `getZoo` has no field `nmae` (did you mean `name`?)
        Error at .dayrate: `.keepers[]` in the reply of `getZoo` has no field `dayrate` (did you mean `day_rate`?)
        Error at .idd: `.keepers[].boss.boss` in the reply of `getZoo` has no field `idd` (did you mean `id`?)
        Error at wage: `.by_name[]` in the reply of `getZoo` has no field `wage` (use one of: id, day_rate, pin, boss)
        Error at .ID: `.by_name[]` in the reply of `getZoo` has no field `ID` (did you mean `id`?)
        Error at .rate: `.keepers[]` in the reply of `getZoo` has no field `rate` (did you mean `day_rate`?)
        Error at ids: `.keepers[]` in the reply of `getZoo` has no field `ids` (did you mean `id`?)
        Error at .day_rat: `.keepers[]` in the reply of `getZoo` has no field `day_rat` (did you mean `day_rate`?)
        Error at .bos: `.keepers[]` in the reply of `getZoo` has no field `bos` (did you mean `boss`?)
        Error at .pinn: `.keepers[]` in the reply of `getZoo` has no field `pinn` (did you mean `pin`?)
        Error at .name: this object has no field `name` (use one of: title)
        Error at .name: this object has no field `name` (did you mean `by_name`?)
        Error at .bark: `.cat` in the reply of `getZoo` has no field `bark` (use one of: kind, lives)
        Error at .wage: `.visit.escort` in the reply of `getZoo` has no field `wage` (use one of: id, day_rate, pin, boss)
        Warning at .bark: only some variants of `.pets[]` in the reply of `getZoo` have the field `bark` (`select` the variant first, or write `.bark?` if null will do for the others)
        Error at .barks: `.pets[]` in the reply of `getZoo` has no field `barks` (did you mean `bark`?)
        Warning at .color: `.open_ended` in the reply of `getZoo` has no field `color` in the spec (did you mean `colour`?)
        Error at .id: `.id` takes an object, but this is a list (take its items with `map(…)`, `.[]` or `first`)
        Error at .name: `[]` takes an object or a list, but this is a string (change the expression)
        Error at .name < 3: `<` compares a string with a number (convert it with `tonumber`)
        Error at .keepers[0].id == "7": `==` compares a number with a string (convert it with `tostring`)
        Error at .name + .keepers[0].id: `+` does not work on a string and a number (convert it with `tostring`)
        Error at .name * 2: `*` does not work on a string and a number (convert it with `tonumber`)
        Error at ascii_downcase: `ascii_downcase` takes a string, but this is a number (convert it with `tostring`)
        Warning at .state == "opened": "opened" is not among this field's values (did you mean `open`?)
        Error at .agency: this object has no field `agency` (remove it)
    "#]].assert_eq(&found);
}

#[test]
fn what_may_work_is_let_be() {
    for result in [
        r#".["undocumented"].deep, .extra.anything, .open_ended.size, .by_name.anyone.id, .nested[][][][][][][].x"#,
        r#".owner.id, (.owner | if type == "string" then ascii_upcase else .id end)"#,
        r#".pets | map(.kind), map(.bark?), map(.bark // "none"), map(select(.kind == "Dog") | .bark)"#,
        ".visit | (.escort // .) | { id }",
        r#".pets[] | if .kind == "Cat" then .lives else .bark end"#,
        r#"if has("legacy") then .legacy else .name end, (.keepers[] | select(has("x")) | .x)"#,
        r#"if (.keepers | type) == "object" then .keepers.id else .keepers[0].id end"#,
        r#".name[]?, (try (.name + 1) catch 0), (.name | numbers | . + 1), "-" * 10"#,
        r#"reduce .keepers[] as $k ({}; .count += 1 | .best = ([.best // 0, $k.id] | max)) | .count + .best"#,
        r#"reduce .keepers[] as $k (null; if . == null or $k.id > .id then $k else . end) | .boss"#,
        r#"reduce .keepers[] as $k ({}; .[$k.id | tostring] += [$k]) | map(length)"#,
        r#".total = 1 | .keepers[].paid = true | .keepers |= map(. + { n: 1 }) | .total, .keepers[0].paid, .keepers[0].n"#,
        r#"(.keepers[] | select(.id > 1) | .senior) = true | .keepers[0].senior"#,
        r#"(.keepers[0] + .cat | .id + .lives), ([.keepers[0], .cat] | add | .id + .lives), ({ (.name): 1 } | .any)"#,
        r#"with_entries(.key |= ascii_upcase) | .NAME"#,
        r#".name | sub("(?<first>.)"; .first), capture("(?<year>\\d+)").year, fromjson.id"#,
        r#"def chain: [.id] + (.boss | if . then chain else [] end); .keepers | map(chain)"#,
        r#"walk(if type == "object" then del(.secret) end), [.. | .secret?], [recurse(.x?; . != null)]"#,
        r#".keepers[0].day_rate == null, (.keepers[0].day_rate // "unpaid") + "", [.name, 1][1] + 1"#,
    ] {
        assert_eq!(findings(&with_result(result)), "", "{result}");
    }
}

#[test]
fn every_key_is_followed() {
    let project = load(
        r#"
        vars = { meal = "hay" }
        defs = 'def tag: .name // .id; def pay: .day_rate;'
        api.fail_when = ".error != null or .stat == 1"
        [tools.t]
        description = "d"
        access = "write"
        args.limit = { type = "string" }
        result = '{ a: ($zoo | tag), b: ($zoo.keepers[0] | tag, pay), c: ($zoo.cat | pay), fed: $fed }'
        text = "{{ .a }} and {{ .feed }}"
        empty = "None in {{ $zoo.city }}, {{ $vars.meals }}"
        steps.zoo = { call = "getZoo", errors.404 = "{{ .detail }} {{ .details }}" }
        steps.room = { require = "$zoo.name", otherwise = "{{ $zoo.keepers[:$limit] }}" }
        steps.one = { for_each = "$zoo.by_name", call = "feed", with.keeper = "{{ $item.id }}" }
        steps.two = { call = "feed", with = { meal = '{{ "fsh" }}', when = "{{ { note: $zoo.name } }}" } }
        [tools.t.steps.fed]
        for_each = "$zoo.keepers"
        call = "feed"
        with = { keeper = "{{ $zoo.name }}", names = "{{ [$item.id] }}", when.hour = "{{ $item.hour }}" }
        "#,
    );
    expect![[r#"
        Error at .day_rate: `.cat` in the reply of `getZoo` has no field `day_rate`, when the tool `t` calls this (use one of: kind, lives)
        Error at .feed: this object has no field `feed` (did you mean `fed`?)
        Error at .city: the reply of `getZoo` has no field `city` (use one of: name, state, keepers, by_name, pets, owner, cat, extra, visit, open_ended, nested)
        Error at .meals: this object has no field `meals` (did you mean `meal`?)
        Error at .details: this object has no field `details` (did you mean `detail`?)
        Error at "$zoo.name": `require` must give a boolean, but this is a string (write a comparison, such as `… != null`)
        Error at $limit: a slice's bound takes a number, but this is a string (convert it with `tonumber`)
        Error at "$zoo.by_name": `for_each` must give a list, but this is an object (take one of its fields)
        Error at '{{ "fsh" }}': `meal` does not take "fsh", nor any other value that this can have (did you mean `fish`?)
        Error at "{{ { note: $zoo.name } }}": `when` requires `hour` (add it)
        Error at "{{ $zoo.name }}": `keeper` takes a number, but this is a string (convert it with `tonumber`)
        Error at "{{ [$item.id] }}": `names[]` takes a string, but this is a number (convert it with `tostring`)
        Error at .hour: `.keepers[]` in the reply of `getZoo` has no field `hour` (use one of: id, day_rate, pin, boss)
    "#]].assert_eq(&findings(&project));
}

#[test]
fn a_tool_depends_on_the_required_fields_that_it_reads() {
    let result = r#"del(.name) | [.state, .keepers[].pin, .keepers[].boss.id, .pets[].kind, .pets[].lives?, .by_name[].id, .cat["kind"]]"#;
    let plan = with_result(result).plan.unwrap();
    let required = plan.tools[0].steps[0].as_call().unwrap().required_fields.iter().map(FieldPath::pattern);
    assert_eq!(Vec::from_iter(required), [".by_name[].id", ".keepers", ".keepers[].boss.id", ".pets", ".pets[].kind"]);
}

fn output(result: &str) -> Value {
    let project = with_result(result);
    let plan = project.plan.or(project.partial).unwrap();
    plan.tools[0].output.as_ref().map_or(json!({}), |schema| schema.value().clone())
}

#[test]
fn the_output_schema_types_only_what_is_made() {
    let schema = output(
        r#"{ name, cat, title: "\(.name)!", ids: (.keepers | map(.id)), next: (.cat.lives + 1), full: (.state == "open") }"#,
    );
    let properties = json!({
        "name": {},
        "cat": { "properties": { "kind": {}, "lives": {} } },
        "title": { "type": "string" },
        "ids": { "type": "array", "items": {} },
        "next": { "type": ["number", "string"] },
        "full": { "type": "boolean" },
    });
    assert_eq!(schema, json!({ "type": "object", "properties": properties }));
    assert_eq!(output(r#"{ name: "x" } + .extra"#), json!({ "properties": { "name": {} } }));
}

/// The runtime's table of jq's real outputs covers most of the language, and every output must fit its inferred schema.
#[test]
fn real_outputs_fit_their_inferred_schemas() {
    let table = std::fs::read_to_string("runtime/src/jq/cases.txt").unwrap();
    let cases: Vec<_> = table.lines().filter_map(|line| line.split_once("  ⟹  ")).collect();
    assert!(cases.len() > 100);
    for (source, outputs) in cases {
        let schema = json!({ "properties": { "outputs": output(&format!("null | [try ({source}) catch empty]")) } });
        let mut outputs: Vec<Value> = serde_json::from_str(outputs).unwrap();
        outputs.pop_if(|last| last == "error");
        let verdict = Validator::new(&schema, &json!({})).unwrap().check(&mut json!({ "outputs": outputs }));
        assert!(verdict.is_ok(), "{source}\n{schema}");
    }
}

#[test]
fn expressions_that_explode_are_given_up_on() {
    let doubling: String = (0..40).map(|level| format!("def f{}: [f{level}, {{ a: f{level} }}];", level + 1)).collect();
    let sums = "(., { a: . }) + (., { b: . }) | ".repeat(40);
    for result in
        [format!("def f0: .; {doubling} f40"), format!("{sums}."), format!("{}.", "{ a: ., b: . } | ".repeat(2000))]
    {
        assert_eq!(findings(&with_result(&result)), "");
    }
}
