mod bodies;
mod parameters;
mod schemas;

use std::io::Write;

use mcpgen_runtime::plan;
use mcpgen_runtime::schema::{Validator, portable};
use serde_json::{Value, json};

use super::Operations;
use crate::spec::{self, LoadOptions};

/// A planned operation, ready to be called.
struct Planned {
    operation: plan::Operation,
    definitions: Value,
    enforced: Validator,
    advertised: Validator,
}

/// A spec whose one operation is `POST /things/{id}`, or `POST /things` if it has no path parameter.
fn api(mut operation: Value, components: Value) -> spec::Api {
    let has_id = operation["parameters"].as_array().into_iter().flatten().any(|parameter| parameter["in"] == "path");
    if operation["responses"].is_null() {
        operation["responses"] = json!({ "204": { "description": "Done." } });
    }
    let document = json!({
        "openapi": "3.1.0",
        "info": { "title": "Things", "version": "1" },
        "paths": { if has_id { "/things/{id}" } else { "/things" }: { "post": operation } },
        "components": components,
    });
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(document.to_string().as_bytes()).unwrap();
    let (api, diagnostics) = spec::load(file.path().to_str().unwrap(), &LoadOptions::default());
    api.filter(|api| api.operations.len() == 1).unwrap_or_else(|| panic!("{diagnostics:?}"))
}

fn plan_with(api: &spec::Api, plan_api: &plan::Api) -> Planned {
    let mut operations = Operations::new(api, plan_api);
    let operation = operations.plan(&api.operations[0]).unwrap();
    let definitions = Value::from(operations.definitions().clone());
    let enforced = Validator::new(operation.input.value(), &definitions).unwrap();
    let advertised = Validator::new(&portable(operation.input.value(), &definitions).into(), &Value::Null).unwrap();
    Planned { operation, definitions, enforced, advertised }
}

fn plan(operation: Value, schemas: Value) -> Planned {
    plan_with(&api(operation, json!({ "schemas": schemas })), &plan::Api::default())
}

fn with_body(media_type: &str, schema: Value) -> Value {
    json!({ "requestBody": { "required": true, "content": { media_type: { "schema": schema } } } })
}

fn named(name: &str) -> Value {
    json!({ "$ref": format!("#/components/schemas/{name}") })
}

impl Planned {
    fn names(&self) -> Vec<&str> {
        self.operation.input.value()["properties"].as_object().unwrap().keys().map(String::as_str).collect()
    }

    #[track_caller]
    fn accepts(&self, mut arguments: Value) -> &Self {
        assert_eq!(self.enforced.check(&mut arguments), Ok(()), "{:?}", self.operation.input);
        assert_eq!(self.advertised.check(&mut arguments), Ok(()));
        self
    }

    #[track_caller]
    fn refuses(&self, mut arguments: Value, words: &str) -> &Self {
        let faults = self.enforced.check(&mut arguments).unwrap_err();
        assert!(faults.iter().any(|fault| fault.prose.contains(words)), "{faults:?}");
        self
    }
}
