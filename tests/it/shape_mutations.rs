//! No misses: changes the examples one field at a time, in their intents and in their specs.

use std::collections::BTreeSet;
use std::fmt::Write as _;
use std::fs;
use std::ops::Range;

use expect_test::expect;
use jaq_core::load::lex::StrPart;
use jaq_core::load::span;
use jaq_core::path::Part;
use mcpgen::diagnostic::Diagnostic;
use mcpgen::project::{self, Inputs, Project};
use mcpgen_runtime::jq::syntax::{self, Term};
use serde_json::{Value, json};
use toml::de::{DeTable, DeValue};

const EXAMPLES: [&str; 4] = ["contacts", "deploys", "flights", "staffing"];
const BARE_KEYS: [&str; 10] =
    ["result", "value", "for_each", "when", "require", "expect", "until", "items", "next", "more"];

fn read(example: &str) -> (Value, String) {
    let spec = fs::read_to_string(format!("specs/{example}/{example}.yaml")).unwrap();
    (serde_yaml::from_str(&spec).unwrap(), fs::read_to_string(format!("specs/{example}/intents.toml")).unwrap())
}

fn load(spec: &Value, intents: &str) -> Project {
    let folder = tempfile::tempdir().unwrap();
    let (spec_path, intents_path) = (folder.path().join("spec.json"), folder.path().join("intents.toml"));
    fs::write(&spec_path, spec.to_string()).unwrap();
    fs::write(&intents_path, intents).unwrap();
    project::load(&Inputs { spec: spec_path.display().to_string(), intents: Some(intents_path), ..Inputs::default() })
}

fn unknown_fields(project: &Project) -> impl Iterator<Item = (&Diagnostic, Range<usize>)> {
    let errors = project.diagnostics.iter().filter(|found| found.code == "unknown-field");
    errors.map(|found| (found, found.span.as_ref().unwrap().range.clone()))
}

#[test]
fn each_misspelt_field_is_caught_in_its_place() {
    let mut summary = String::new();
    for example in EXAMPLES {
        let (spec, intents) = read(example);
        assert_eq!(load(&spec, &intents).diagnostics, []);
        let mut places = Vec::new();
        field_places(DeTable::parse(&intents).unwrap().get_ref(), &intents, &[], &mut places);
        for (tool, end) in &places {
            let project = load(&spec, &format!("{}x{}", &intents[..*end], &intents[*end..]));
            let is_here = |(found, range): (&Diagnostic, Range<usize>)| {
                range.end == end + 1 && (tool.is_none() || found.tool == *tool)
            };
            assert!(unknown_fields(&project).any(is_here), "{example}: …{}", &intents[end - 40..*end]);
        }
        writeln!(summary, "{example}: {} caught", places.len()).unwrap();
    }
    expect![[r#"
        contacts: 6 caught
        deploys: 15 caught
        flights: 33 caught
        staffing: 93 caught
    "#]]
    .assert_eq(&summary);
}

/// Where each field that an expression reads ends in the file, with its tool.
fn field_places(table: &DeTable, file: &str, path: &[&str], places: &mut Vec<(Option<String>, usize)>) {
    let tool = match path {
        ["tools", name, ..] => Some((*name).to_owned()),
        ["resources", name, "list", ..] => Some(format!("resources.{name}.list")),
        [kind @ ("resources" | "prompts"), name, ..] => Some(format!("{kind}.{name}")),
        _ => None,
    };
    for (key, value) in table {
        let key = key.get_ref().as_ref();
        match value.get_ref() {
            DeValue::Table(inner) => field_places(inner, file, &[path, &[key]].concat(), places),
            DeValue::String(_) => {
                let written = file[value.span()].trim_matches(file[value.span()].chars().next().unwrap());
                let terms = match key {
                    "defs" => {
                        syntax::definitions(written).unwrap().into_iter().map(|definition| definition.body).collect()
                    }
                    _ if BARE_KEYS.contains(&key) => vec![syntax::term(written).unwrap()],
                    _ => syntax::embeddings(written)
                        .unwrap()
                        .into_iter()
                        .map(|jq| syntax::term(&written[jq]).unwrap())
                        .collect(),
                };
                let mut found = |name: &str| places.push((tool.clone(), span(file, name).end));
                Vec::into_iter(terms).for_each(|mut term| field_names(&mut term, &mut found));
            }
            _ => {}
        }
    }
}

fn field_names(term: &mut Term, found: &mut dyn FnMut(&str)) {
    let keys: Vec<&Term> = match &*term {
        Term::Path(_, path) => {
            path.0.iter().filter_map(|(part, _)| if let Part::Index(key) = part { Some(key) } else { None }).collect()
        }
        Term::Obj(entries) => entries.iter().filter(|(_, value)| value.is_none()).map(|(key, _)| key).collect(),
        _ => Vec::new(),
    };
    for key in keys {
        if let Term::Str(None, parts) = key
            && let [StrPart::Str(name)] = parts[..]
        {
            found(name);
        }
    }
    syntax::for_each_child(term, &mut |child| field_names(child, found));
}

#[test]
fn a_changed_field_is_noticed_only_by_the_tools_that_read_it() {
    let mut summary = String::new();
    for example in EXAMPLES {
        let (spec, intents) = read(example);
        let before = load(&spec, &intents).reads;
        let (mut read, mut unread, mut stopped) = (Vec::new(), Vec::new(), 0);
        for (owner, name) in properties(&spec, "") {
            let renamed = load(&changed(&spec, &owner, |schema| rename(schema, &name)), &intents);
            assert!(unknown_fields(&renamed).all(|(_, range)| intents[range].trim_start_matches('.') == name));
            let tools: BTreeSet<_> = unknown_fields(&renamed).filter_map(|(found, _)| found.tool.clone()).collect();

            // A value that is only copied still builds. `diff` sees its new type in `reads`.
            let retyped = load(&changed(&spec, &owner, |schema| retype(&mut schema["properties"][&name])), &intents);
            let differing = before.iter().filter(|old| {
                retyped.reads.iter().any(|new| {
                    (&new.tool, new.step, &new.path) == (&old.tool, old.step, &old.path) && new.has_new_type_since(old)
                })
            });
            assert_eq!(differing.map(|old| old.tool.clone()).collect::<BTreeSet<_>>(), tools, "{owner} {name}");
            stopped += usize::from(!tools.is_empty() && retyped.plan.is_none());

            let owner = owner.strip_prefix("/components/schemas/").map_or("", |rest| rest.split('/').next().unwrap());
            if tools.is_empty() { &mut unread } else { &mut read }.push(format!("{owner}.{name}"));
        }
        writeln!(summary, "{example}: {} read, of which {stopped} stop the build when retyped", read.len()).unwrap();
        writeln!(summary, "  {}\n{example}: {} not read\n  {}", read.join(" "), unread.len(), unread.join(" "))
            .unwrap();
    }
    expect![[r#"
        contacts: 5 read, of which 2 stop the build when retyped
          .contacts .next_cursor Contact.id Contact.full_name Contact.email
        contacts: 1 not read
          .message
        deploys: 12 read, of which 1 stop the build when retyped
          Deploy.id Deploy.service Deploy.version Deploy.status Deploy.started_at Deploy.commit Deploy.author Deploy.message Rollback.deploy_id Rollback.restored_version Rollback.rolled_back_at Rollback.reason
        deploys: 2 not read
          .message Rollback.service
        flights: 14 read, of which 7 stop the build when retyped
          .reference .total_price Offer.total_price Hold.id Hold.status Hold.flight Hold.date Hold.passengers Hold.total_price Hold.expires_at FareReport.id FareReport.status FareReport.fares FareReport.lowest
        flights: 15 not read
          .flight .origin .destination .departs .status .delay_minutes .hold_id .message Offer.offer_id Offer.provider Offer.flight Offer.departs Offer.stops FareReport.provider FareReport.highest
        staffing: 20 read, of which 14 stop the build when retyped
          .items .has_more .free_days Employee.id Employee.name Employee.branch Employee.day_rate Employee.skills Mission.id Mission.title Mission.needs Mission.ftes Mission.start_month Mission.end_month Mission.months Mission.max_day_rate Mission.skill Mission.level Booking.id Booking.days
        staffing: 8 not read
          .employee_id .month .booked_days .message Employee.languages Booking.employeeId Booking.missionId Booking.month
    "#]].assert_eq(&summary);
}

/// Each property outside request bodies, with the JSON Pointer of the schema that has it.
fn properties(value: &Value, pointer: &str) -> Vec<(String, String)> {
    let names = value.get("properties").and_then(Value::as_object).into_iter().flat_map(|properties| properties.keys());
    let fields = value.as_object().into_iter().flatten().map(|(key, inner)| (key.replace('/', "~1"), inner));
    let items = value.as_array().into_iter().flatten().enumerate().map(|(index, inner)| (index.to_string(), inner));
    let inner = fields.chain(items).filter(|(key, _)| key != "requestBody");
    let own = names.map(|name| (pointer.to_owned(), name.clone()));
    own.chain(inner.flat_map(|(key, inner)| properties(inner, &format!("{pointer}/{key}")))).collect()
}

fn changed(spec: &Value, pointer: &str, change: impl Fn(&mut Value)) -> Value {
    let mut spec = spec.clone();
    change(spec.pointer_mut(pointer).unwrap());
    spec
}

fn rename(schema: &mut Value, name: &str) {
    let renamed = format!("{name}_v2");
    schema["properties"][&renamed] = schema["properties"].as_object_mut().unwrap().shift_remove(name).unwrap();
    let required = schema.get_mut("required").and_then(Value::as_array_mut).into_iter().flatten();
    required.filter(|required| *required == name).for_each(|required| *required = renamed.as_str().into());
}

fn retype(schema: &mut Value) {
    *schema = json!({ "type": if schema["type"] == "boolean" { "string" } else { "boolean" } });
}
