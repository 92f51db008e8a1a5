//! Takes a spec's operations and gives each one's arguments: their names, their enforced schema and their place on the wire.
//!
//! Knows nothing of intents or tools.

mod body;
mod enforce;
mod fields;
mod files;
mod media;
mod names;
mod parameters;
mod replies;
#[cfg(test)]
mod tests;

use mcpgen_runtime::plan;
use serde_json::{Map, Value, json};

use crate::spec;
use enforce::Enforcer;
use names::Place;
pub use names::argument_name;
use parameters::Supplied;
use replies::Secrets;

/// Plans the operations of one API, sharing the work on their schemas.
pub struct Operations<'a> {
    api_name: Option<String>,
    supplied: Supplied,
    enforcer: Enforcer<'a>,
    secrets: Secrets<'a>,
}

/// A value that the caller may give, under the spec's name for it.
struct Input {
    name: String,
    place: Place,
    schema: Value,
    required: bool,
}

impl<'a> Operations<'a> {
    /// `plan_api` holds the name, the headers and the schemes after `[api.auth]`.
    pub fn new(api: &'a spec::Api, plan_api: &plan::Api) -> Self {
        Self {
            api_name: plan_api.name.clone(),
            supplied: Supplied::new(api, plan_api),
            enforcer: Enforcer::new(&api.schemas, plan_api.name.as_deref()),
            secrets: Secrets::new(&api.schemas),
        }
    }

    /// Names a header that the upstream honours on every write, whether or not the spec declares it.
    pub fn with_idempotency_header(mut self, header: Option<String>) -> Self {
        self.supplied.idempotency_header = header;
        self
    }

    /// The error is the reason why the operation cannot be called.
    pub fn plan(&mut self, operation: &'a spec::Operation) -> Result<plan::Operation, String> {
        let idempotency_header = self.supplied.idempotency_header(operation);
        let parameters = self.supplied.arguments(operation, idempotency_header.as_deref());
        let mut inputs = Vec::new();
        for parameter in &parameters {
            let mut schema = self.enforcer.enforce(&parameter.schema, &parameter.name)?;
            describe(&mut schema, parameter.description.as_deref());
            let required = parameter.required || parameter.location == plan::Location::Path;
            inputs.push(Input {
                name: parameter.name.clone(),
                place: Place::Parameter(parameter.location),
                schema,
                required,
            });
        }
        let mut body = operation.body.as_ref().map(|body| body::draft(body, &mut self.enforcer)).transpose()?.flatten();
        inputs.extend(body.iter_mut().flat_map(|body| body.inputs.drain(..)));

        let names = names::assign(&inputs);
        let (of_parameters, of_body) = names.split_at(parameters.len());
        let fields = of_body.iter().cloned().zip(inputs[parameters.len()..].iter().map(|input| input.name.clone()));
        let (body, rules) = body.map(|body| body.finish(fields.collect(), of_parameters)).unzip();
        let input = input_schema(&names, inputs, rules.unwrap_or_default())?;
        self.enforcer.publish(&input);

        Ok(plan::Operation {
            api: self.api_name.clone(),
            id: operation.name(),
            method: operation.method.clone(),
            path: operation.path.clone(),
            base_url: operation.base_url.clone(),
            security: self.supplied.security(operation),
            parameters: parameters.into_iter().zip(of_parameters).map(parameters::planned).collect(),
            body,
            accept: replies::accept(operation),
            input: input.into(),
            idempotency_header,
            secret_fields: self.secrets.of(operation),
        })
    }

    /// All that the planned operations reach. Those of a named API start with its name.
    pub fn definitions(&self) -> &Map<String, Value> {
        self.enforcer.published()
    }
}

fn input_schema(names: &[String], inputs: Vec<Input>, rules: Vec<Value>) -> Result<Value, String> {
    let mut properties = Map::new();
    let mut required = Vec::new();
    for (name, input) in names.iter().zip(inputs) {
        if input.required && input.schema == false {
            return Err(format!("`{}` is required, but its schema contradicts itself and allows no value", input.name));
        }
        required.extend(input.required.then_some(name.as_str()));
        properties.insert(name.clone(), input.schema);
    }
    let mut schema = json!({ "type": "object" });
    schema["properties"] = properties.into();
    if !required.is_empty() {
        schema["required"] = required.into();
    }
    schema["additionalProperties"] = false.into();
    if !rules.is_empty() {
        schema["allOf"] = rules.into();
    }
    Ok(schema)
}

fn describe(schema: &mut Value, description: Option<&str>) {
    if let (Some(schema), Some(text)) = (schema.as_object_mut(), description.filter(|text| !text.trim().is_empty())) {
        schema.insert("description".to_owned(), text.trim().into());
    }
}
