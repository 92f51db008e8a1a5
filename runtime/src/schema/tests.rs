use serde_json::{Value, json};

use super::{Validator, pattern_compiles};

fn validator(properties: Value, definitions: &Value) -> Validator {
    let schema = json!({ "type": "object", "properties": properties, "additionalProperties": false });
    Validator::new(&schema, definitions).unwrap()
}

/// What is said of `value` as the argument `x`.
fn said(schema: Value, value: Value) -> String {
    let faults = validator(json!({ "x": schema }), &json!({})).check(&mut json!({ "x": value })).unwrap_err();
    assert!(faults.iter().all(|fault| fault.argument.as_deref() == Some("x")), "{faults:?}");
    faults.into_iter().map(|fault| fault.prose).collect::<Vec<_>>().join("\n")
}

fn closed(properties: Value, required: &[&str]) -> Value {
    json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false })
}

#[test]
fn each_keyword_has_its_own_words() {
    let cases = [
        (json!({ "type": "integer" }), json!("3"), r#"`x` must be an integer; got the string "3"."#),
        (json!({ "type": ["string", "null"] }), json!([1]), "`x` must be null or a string; got a list of 1 item."),
        (json!({ "minimum": 2 }), json!(1), "`x` must be at least 2; got 1."),
        (json!({ "exclusiveMaximum": 2 }), json!(2), "`x` must be less than 2; got 2."),
        (json!({ "multipleOf": 0.1 }), json!(0.25), "`x` must be a multiple of 0.1; got 0.25."),
        (
            json!({ "maxLength": 3 }),
            json!("é".repeat(99)),
            "`x` must have at most 3 characters; got a string of 99 characters.",
        ),
        (json!({ "minItems": 1 }), json!([]), "`x` must have at least 1 item; got a list of 0 items."),
        (json!({ "uniqueItems": true }), json!([1, 1]), "`x` must hold no item twice; got a list of 2 items."),
        (json!({ "minProperties": 1 }), json!({}), "`x` must have at least 1 field."),
        (json!({ "pattern": r"^\d$" }), json!("٤"), r#"`x` must match the pattern `^\d$`; got the string "٤"."#),
        (json!({ "format": "byte" }), json!("a b"), r#"`x` must be base64; got the string "a b"."#),
        (
            json!({ "format": "date" }),
            json!("2031-02-30"),
            r#"`x` must be in the format date, such as "2030-12-31"; got the string "2031-02-30"."#,
        ),
        (
            json!({ "type": "string", "enum": ["open", "closed"] }),
            json!("Open"),
            r#"`x` must be one of "open", "closed"; got the string "Open". Did you mean "open"?"#,
        ),
        (
            json!({ "type": "string", "enum": ["on", "off"] }),
            json!(true),
            r#"`x` must be one of "on", "off"; got true."#,
        ),
        (json!(false), json!(1), "`x` cannot be 1 here."),
        (json!({ "not": { "required": ["a", "b"] } }), json!({ "a": 1, "b": 2 }), "`x` must not have `a` with `b`."),
        (
            json!({ "propertyNames": { "maxLength": 2 } }),
            json!({ "long": 1 }),
            "`x` must not have the key `long`, since keys must have at most 2 characters.",
        ),
        (
            json!({ "additionalProperties": { "type": "null" } }),
            json!({ "a/b c": 1 }),
            r#"`x["a/b c"]` must be null; got 1."#,
        ),
        (closed(json!({}), &[]), json!({ "a": 1 }), "`x.a` is not a known field. No fields are taken."),
        (
            closed(json!({ "a": {}, "b": {} }), &[]),
            json!({ "zebra": 1 }),
            "`x.zebra` is not a known field. Known fields: a, b.",
        ),
        (
            json!({ "properties": { "größe %/~": closed(json!({ "width": {} }), &[]) } }),
            json!({ "größe %/~": { "widht": 1 } }),
            r#"`x["größe %/~"].widht` is not a known field. Did you mean `width`?"#,
        ),
    ];
    for (schema, value, expected) in cases {
        assert_eq!(said(schema, value), expected);
    }
}

#[test]
fn all_faults_come_at_once_up_to_a_cap() {
    let schema = closed(json!({ "month": {}, "days": { "items": { "type": "integer" } } }), &["month"]);
    let validator = Validator::new(&schema, &Value::Null).unwrap();
    let faults = validator.check(&mut json!({ "mnoth": 1, "days": [1, null] })).unwrap_err();
    let mut said: Vec<_> =
        faults.iter().map(|fault| (fault.argument.as_deref().unwrap(), fault.prose.as_str())).collect();
    said.sort_unstable();
    let expected = [
        ("days", "`days[1]` must be an integer; got null."),
        ("mnoth", "`mnoth` is not a known argument. Did you mean `month`?"),
        ("month", "`month` is required."),
    ];
    assert_eq!(said, expected);

    let faults = validator.check(&mut json!({ "month": 1, "days": vec!["x"; 500] })).unwrap_err();
    assert_eq!(faults.len(), 21);
    assert_eq!(faults[20].prose, "Further faults are not listed: 500 in all.");
}

#[test]
fn a_union_reports_the_variant_that_was_meant() {
    let union = json!({ "anyOf": [
        closed(json!({ "via": { "enum": ["post"] }, "street": { "type": "string" } }), &["via", "street"]),
        closed(json!({ "via": { "enum": ["locker"] }, "number": { "type": "integer" } }), &["via"]),
        { "type": "null" },
    ] });
    let cases = [
        (json!({ "via": "locker", "nubmer": 1 }), "`x.nubmer` is not a known field. Did you mean `number`?"),
        (json!({ "via": "post" }), "`x.street` is required."),
        (json!({ "via": "drone" }), r#"`x.via` must be one of "post", "locker"; got the string "drone"."#),
        (json!(4), "`x` must be an object or null; got 4."),
    ];
    for (value, expected) in cases {
        assert_eq!(said(union.clone(), value), expected);
    }
    let one = json!({ "oneOf": [{ "required": ["a"] }, { "required": ["b", "c"] }] });
    assert_eq!(said(one.clone(), json!({})), "`x` must have `a` or `b` with `c`.");
    assert_eq!(said(one, json!({ "a": 1, "b": 1, "c": 1 })), "`x` must have only one of `a` or `b` with `c`.");
}

#[test]
fn a_deep_fault_in_a_recursive_union_is_found() {
    let operator =
        |name: &str| closed(json!({ "op": { "enum": [name] }, "of": { "$ref": "#/$defs/Filter" } }), &["op"]);
    let variants = [operator("not"), operator("any"), operator("all"), closed(json!({ "equals": {} }), &[])];
    let definitions = json!({ "Filter": { "anyOf": variants }, "Unused": { "type": 5 } });
    let filter = (0..40).fold(json!({ "equlas": 1 }), |inner, _| json!({ "op": "all", "of": inner }));
    let validator = validator(json!({ "x": { "$ref": "#/$defs/Filter" } }), &definitions);
    let faults = validator.check(&mut json!({ "x": filter })).unwrap_err();
    assert_eq!(faults.len(), 1);
    assert_eq!(faults[0].prose, format!("`x{}.equlas` is not a known field. Did you mean `equals`?", ".of".repeat(40)));
}

#[test]
fn only_an_integer_beyond_two_to_the_53_may_be_a_string() {
    let id = json!({ "anyOf": [{ "type": "integer", "maximum": i64::MAX }, { "type": "null" }] });
    let validator = validator(json!({ "ids": { "items": id }, "text": { "type": "string" } }), &json!({}));
    let mut arguments = json!({ "ids": ["9007199254740993", "-9007199254740993"], "text": "9007199254740993" });
    validator.check(&mut arguments).unwrap();
    assert_eq!(arguments.to_string(), r#"{"ids":[9007199254740993,-9007199254740993],"text":"9007199254740993"}"#);
    for refused in ["9007199254740992", "7", "", "-", "09007199254740993", "9007199254740993.0", "9223372036854775808"]
    {
        assert!(validator.check(&mut json!({ "ids": [refused] })).is_err(), "{refused}");
    }
}

#[test]
fn secrets_are_in_no_fault_and_no_log() {
    let definitions = json!({ "Pin": { "type": "string", "format": "password", "minLength": 9 } });
    let properties = json!({
        "cards": { "items": { "anyOf": [{ "properties": { "pin": { "$ref": "#/$defs/Pin" } } }, { "type": "null" }] } },
        "answer": { "allOf": [{ "enum": ["hunter22", "other"] }, { "writeOnly": true }] },
        "extra": { "additionalProperties": { "type": "integer" } },
    });
    let validator = validator(properties, &definitions);
    let mut arguments = json!({
        "cards": [{ "pin": "hunter2", "owner": "Ada" }],
        "answer": "hunter2",
        "extra": { "X-Api-Key": "hunter2", "clientSecret": "hunter2", "max_tokens": 5 },
    });
    let faults = validator.check(&mut arguments).unwrap_err();
    assert_eq!(faults.len(), 4);
    assert!(faults.iter().all(|fault| fault.prose.ends_with("got a string that is not shown.")), "{faults:?}");
    let masked = json!({
        "cards": [{ "pin": "[redacted]", "owner": "Ada" }],
        "answer": "[redacted]",
        "extra": { "X-Api-Key": "[redacted]", "clientSecret": "[redacted]", "max_tokens": 5 },
    });
    assert_eq!(validator.masked(&arguments), masked);
}

#[test]
fn a_broken_schema_is_an_error() {
    assert!(pattern_compiles(r"^(?!x)[a-z[\]]+$"));
    assert!(!pattern_compiles("(unclosed"));
    let error = Validator::new(&json!({ "properties": { "a": { "minimum": "low" } } }), &Value::Null).err().unwrap();
    assert!(error.contains("/properties/a/minimum"), "{error}");
    assert!(Validator::new(&json!({ "$ref": "#/$defs/Absent" }), &Value::Null).is_err());
}
