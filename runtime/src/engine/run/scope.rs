//! The variables that an expression sees.

use super::exchange::Received;
use super::{Run, Stop};
use crate::jq;
use crate::plan::{Binding, Jq, Template};
use crate::value::{self, Val};

#[derive(Clone, Copy)]
pub(super) struct Scope<'a> {
    run: &'a Run<'a>,
    item: Option<&'a Val>,
    reply: Option<&'a Received>,
    /// What `.` is, when it is not the reply's body.
    input: Option<&'a Val>,
    pub now_micros: i64,
}

impl Run<'_> {
    pub(super) fn scope(&self) -> Scope<'_> {
        Scope { run: self, item: None, reply: None, input: None, now_micros: self.now_micros }
    }
}

impl<'a> Scope<'a> {
    pub fn with_item(self, item: Option<&'a Val>) -> Self {
        Self { item, ..self }
    }

    pub fn with_reply(self, reply: &'a Received) -> Self {
        Self { reply: Some(reply), ..self }
    }

    pub fn with_input(self, input: &'a Val) -> Self {
        Self { input: Some(input), ..self }
    }

    pub fn at(self, now_micros: i64) -> Self {
        Self { now_micros, ..self }
    }

    pub fn item(&self) -> Val {
        self.item.cloned().unwrap_or_default()
    }

    pub fn input(&self) -> Val {
        self.input.or(self.reply.map(|reply| &reply.body)).cloned().unwrap_or_default()
    }

    pub fn evaluate(&self, source: &Jq) -> Result<Val, Stop> {
        Ok(self.run.program.expression(source).value(self.input(), self)?)
    }

    /// `.` when there is no expression.
    pub fn reshape(&self, source: Option<&Jq>) -> Result<Val, Stop> {
        source.map_or_else(|| Ok(self.input()), |source| self.evaluate(source))
    }

    pub fn holds(&self, source: &Jq) -> Result<bool, Stop> {
        Ok(self.run.program.expression(source).condition(self.input(), self)?)
    }

    pub fn say(&self, source: &Template) -> Result<String, Stop> {
        Ok(self.run.program.template(source).prose(self.input(), self)?)
    }

    /// `None` when the value is an optional argument that was not given.
    pub fn bind(&self, binding: &Binding) -> Result<Option<Val>, Stop> {
        Ok(match binding {
            Binding::Literal(json) => Some(value::from_json(json.value())),
            Binding::Template(template) => self.run.program.template(template).binding(self)?,
            Binding::List(items) => {
                let given: Vec<_> =
                    items.iter().filter_map(|item| self.bind(item).transpose()).collect::<Result<_, _>>()?;
                (items.is_empty() || !given.is_empty()).then(|| given.into_iter().collect())
            }
            Binding::Table(fields) => {
                let given = self.bind_fields(fields)?;
                // An empty object in place of one that nobody filled in could clear it upstream.
                (fields.is_empty() || !given.is_empty()).then(|| Val::obj(given))
            }
        })
    }

    pub fn bind_fields(&self, fields: &[(String, Binding)]) -> Result<value::Map, Stop> {
        let mut given = value::Map::default();
        for (name, field) in fields {
            given.extend(self.bind(field)?.map(|field| (value::string(name), field)));
        }
        Ok(given)
    }
}

impl jq::Scope for Scope<'_> {
    fn variable(&self, name: &str) -> Val {
        let run = self.run;
        match (name, self.item, self.reply) {
            ("item", Some(item), _) => item.clone(),
            ("status", _, Some(reply)) => Val::from(usize::from(reply.status)),
            ("headers", _, Some(reply)) => reply.headers_value(),
            ("vars", ..) => run.engine.vars.clone(),
            ("caller", ..) => run.context.caller.claims.clone(),
            _ => {
                let step = || run.value_of(run.tool.step_named(name)?);
                value::field(&run.arguments, name).or_else(step).cloned().unwrap_or_default()
            }
        }
    }

    fn is_absent(&self, name: &str) -> bool {
        value::field(&self.run.arguments, name).is_none() && crate::engine::listing::has_argument(self.run.tool, name)
    }

    fn now(&self) -> f64 {
        self.now_micros as f64 / 1e6
    }
}
