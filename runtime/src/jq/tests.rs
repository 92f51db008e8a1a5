//! Expressions as an author meets them: source and values in, a value or prose out.

use super::*;
use crate::value;

/// `$absent` was not given, `$null` was given as null, and any other variable holds its own name.
struct Call;

impl Scope for Call {
    fn variable(&self, name: &str) -> Val {
        if matches!(name, "absent" | "null") { Val::Null } else { value::string(name) }
    }

    fn is_absent(&self, name: &str) -> bool {
        name == "absent"
    }

    fn now(&self) -> f64 {
        86_400.5
    }
}

fn json(text: &str) -> Val {
    value::parse(text.to_owned().into()).unwrap()
}

fn run(source: &str) -> Result<String, String> {
    let expression = Library::default().expression(source).map_err(|errors| errors[0].message.clone())?;
    expression.value(Val::Null, &Call).map(|output| value::to_string(&output)).map_err(|fault| fault.to_string())
}

#[test]
fn outputs_are_those_of_jq() {
    let mut wrong = Vec::new();
    for case in include_str!("cases.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let (source, expected) = case.split_once("  ⟹  ").unwrap();
        let found = run(&format!("[try ({source}) catch \"error\"]")).unwrap_or_else(|prose| prose);
        if found != expected {
            wrong.push(format!("{source}\n    gave {found}\n    not  {expected}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn every_built_in_compiles_and_runs() {
    for (name, arity) in builtins::offered() {
        let arguments = if arity == 0 { String::new() } else { format!("({})", vec!["1"; arity].join(";")) };
        assert_eq!(run(&format!("[limit(1; 1 | {name}{arguments})?] | type")).as_deref(), Ok("\"array\""), "{name}");
    }
}

#[test]
fn silent_answers_are_errors() {
    for (source, reason) in [
        ("empty", "it gave no value"),
        ("1, 2", "it gave several values"),
        ("repeat(1)", "it gave several values"),
        ("null <= 650", "null <= 650 compares null with number"),
        (r#"def cheap: . < 650; "610" | cheap"#, r#""610" < 650 compares string with number"#),
        ("[null, 1] | sort_by(. > 1)", "null > 1 compares"),
        ("nan > 1", "NaN > 1 compares with NaN"),
        ("{a: [infinite]}", "a number came out as NaN or infinity"),
        (r#""\(-1 | sqrt) days""#, "a number came out as NaN or infinity"),
        ("1 / 0", "cannot divide 1 by zero"),
        ("5 | .name", r#"cannot index 5 with "name""#),
    ] {
        let prose = run(source).unwrap_err();
        assert!(prose.starts_with(&format!("The expression `{source}` failed: {reason}")), "{prose}");
    }
    let condition = Library::default().expression(".a").unwrap().condition(json("{}"), &Call);
    assert_eq!(
        condition.unwrap_err().to_string(),
        "The expression `.a` failed: a condition must be true or false, not null."
    );
}

#[test]
fn the_authors_errors_keep_their_prose() {
    let fault = |source| Library::default().expression(source).unwrap().value(Val::Null, &Call).unwrap_err();
    assert_eq!(fault(r#"1, error("No such \($id).")"#), Fault::Raised("No such id.".to_owned()));
    assert!(matches!(fault(r#"try error("caught") catch .a"#), Fault::Broken(_)));
}

#[test]
fn a_runaway_fails_and_try_does_not_catch_it() {
    for (source, reason) in [
        ("def f: 1 + f; f", "recurses too deeply"),
        ("def f(g): f(g | .); f(.)", "recurses too deeply"),
        ("[range(1e12)]", "more than 64 MB"),
        (r#""x" * 1e12"#, "more than 64 MB"),
        (r#""x" | until(false; . + .)"#, "more than 64 MB"),
        (".[1e9] = 1", "more than 64 MB"),
        (r#"reduce range(60) as $i ("x" * 1000; [., .]) | tojson"#, "more than 64 MB"),
        (r#"("x" * 1e6) as $s | last(repeat($s + "x"))"#, "builds too much data"),
        (r#"reduce range(60) as $i ("x" * 1e6; [., .]) | . == ."#, "too much work"),
        ("reduce range(1e6) as $i (0; [.]) | length", "nests arrays and objects too deeply"),
        ("reduce range(1e6) as $i ({}; .a = .) | length", "nests arrays and objects too deeply"),
        ("setpath([range(1e4) | 0]; 1)", "nests arrays and objects too deeply"),
    ] {
        let prose = run(&format!("try ({source}) catch 0")).unwrap_err();
        assert!(prose.contains(reason), "{prose}");
    }
}

#[test]
fn honest_work_succeeds() {
    let join = "[range(1e4) | {id: ., n: 2}] as $rows | INDEX($rows[]; .id) as $by_id
        | $rows | map(. + {other: $by_id[.id | tostring].n}) | map(.other) | add";
    assert_eq!(run(join).unwrap(), "20000");
    assert_eq!(run(r#"reduce range(2e4) as $i ({}; .["k\($i)"] += [$i]) | length"#).unwrap(), "20000");
    assert_eq!(run("reduce range(2e4) as $i ([]; . + [$i]) | del(.[] | select(. > 0))").unwrap(), "[0]");
    assert_eq!(run("def sum: if . == 0 then 0 else . + (. - 1 | sum) end; 1000 | sum").unwrap(), "500500");
    assert_eq!(run("reduce range(1000) as $i ({a: [], b: 0}; {a: (.a + [.b]), b: $i}) | .b").unwrap(), "999");
    assert_eq!(run("[now, (now | todate)]").unwrap(), r#"[86400.5,"1970-01-02T00:00:00Z"]"#);
}

#[test]
fn deep_source_does_not_overflow_the_stack() {
    for length in [60, 5000] {
        assert_eq!(run(&format!("{}1", "-".repeat(length))).unwrap(), "1");
        assert!(run(&"[".repeat(length)).unwrap_err().contains("never closed"));
    }
    assert_eq!(run(&"(".repeat(100_000)).unwrap_err(), "this jq is longer than 64 KB");
}

#[test]
fn source_errors_point_at_the_fault() {
    let library = Library::new("def fit($p): $p;").unwrap();
    let lines = [
        "a {{ .a | lenght }}",
        "{{ fit }}",
        "{{ env }}",
        "{{ $ENV }}",
        "{{ __fail(1) }}",
        "{{ [1, }}",
        "x {{ 1",
        "{{ 'a' }}",
        "{{ 1 + }}",
    ]
    .map(|source| {
        let error = library.template(source).unwrap_err().remove(0);
        format!("{} | {} | {}", &source[error.range], error.message, error.fix.unwrap_or_default())
    });
    let expected = [
        "lenght | jq has no function `lenght` | did you mean `length`?",
        "fit | `fit` takes 1 argument, not 0 | ",
        "env | `env` does not exist",
        "$ENV | `$ENV` does not exist",
        "__fail | jq has no function",
        "[ | this `[` is never closed",
        "{{ | this `{{` is never closed",
        "' | `'` has no meaning here in jq | jq's strings take double quotes",
        "+ | the expression ends where jq expects a value",
    ];
    lines.iter().zip(expected).for_each(|(line, start)| assert!(line.starts_with(start), "{line}"));
}

#[test]
fn variables_are_found_through_definitions() {
    let library = Library::new("def a: $vars; def unused: $other; def b($x): [a, x]; def a: 0;").unwrap();
    let template = library.template("{{ 1 as $y | b($y) }} {{ $z }}").unwrap();
    assert_eq!(template.variable_ranges(), [("vars".to_owned(), 13..14), ("z".to_owned(), 25..27)]);
    assert_eq!(template.prose(Val::Null, &Call).unwrap(), r#"["vars",1] z"#);
}

#[test]
fn bindings_leave_out_absent_arguments() {
    let binding = |source| {
        let bound = Library::default().template(source).unwrap().binding(&Call).map_err(|fault| fault.to_string());
        bound.map(|value| value.map_or("left out".to_owned(), |value| value::to_string(&value)))
    };
    for (source, expected) in [
        ("{{ $absent }}", "left out"),
        ("{{ $absent.id }}", "left out"),
        ("{{ $absent // 4 / 2 }}", "2"),
        ("{{ $null }}", "null"),
        ("{{ {$absent, $null, a: {b: $absent}, c: [$absent, $x, $null]} }}", r#"{"null":null,"a":{},"c":["x",null]}"#),
        ("{{ null as $absent | {$absent} }}", r#"{"absent":null}"#),
        (r#"{{{a:{b:"}}\("}}")"}}}}"#, r#"{"a":{"b":"}}}}"}}"#),
        ("{{ 1 }}-{{ $x }}}", r#""1-x}""#),
        ("", r#""""#),
    ] {
        assert_eq!(binding(source).as_deref(), Ok(expected), "{source}");
    }
    assert!(binding("id:{{ $absent }}").unwrap_err().contains("`$absent` failed: it gave null"));
    assert_eq!(run("{$absent}").unwrap(), r#"{"absent":null}"#);
}

#[test]
fn replacing_touches_only_paths_that_exist() {
    for (path, input, expected) in [
        (".secret", r#"{"secret":1,"a":2}"#, r#"{"secret":"*","a":2}"#),
        (".a.secret", "{}", "{}"),
        (".secret", "[1]", "[1]"),
        (".[].keys[].secret", r#"[1,{},{"keys":[{"secret":2}]}]"#, r#"[1,{},{"keys":[{"secret":"*"}]}]"#),
        (".. | .secret", r#"{"secret":{"secret":1}}"#, r#"{"secret":"*"}"#),
    ] {
        let replaced = Library::default().expression(path).unwrap().replace(json(input), &value::string("*"), &Call);
        assert_eq!(value::to_string(&replaced.unwrap()), expected);
    }
}
