use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;

use super::{jq, template};
use crate::plan::{Access, Action, Binding, Call, FieldPath, Operation, Optional, Pages, Paging, Segment, Until};

impl Action {
    pub fn value(expression: &str) -> Self {
        Self::Value(jq(expression))
    }

    pub fn require(condition: &str) -> Self {
        Self::Require { condition: jq(condition), otherwise: None }
    }

    pub fn require_or(condition: &str, otherwise: &str) -> Self {
        Self::Require { condition: jq(condition), otherwise: Some(template(otherwise)) }
    }

    pub fn confirm(question: &str) -> Self {
        Self::Confirm(template(question))
    }
}

impl From<Call> for Action {
    fn from(call: Call) -> Self {
        Self::Call(Box::new(call))
    }
}

impl Call {
    pub fn read(operation: Operation) -> Self {
        Self { operation: Arc::new(operation), ..Self::default() }
    }

    pub fn write(operation: Operation) -> Self {
        Self { access: Access::Write, ..Self::read(operation) }
    }

    /// Binds an argument to text in which `{{ jq }}` embeds an expression.
    pub fn with(self, argument: &str, value: &str) -> Self {
        self.with_binding(argument, Binding::template(value))
    }

    pub fn with_binding(mut self, argument: &str, binding: Binding) -> Self {
        self.with.push((argument.into(), binding));
        self
    }

    pub fn forward(self) -> Self {
        Self { forward: true, ..self }
    }

    pub fn for_each(self, expression: &str) -> Self {
        Self { for_each: Some(jq(expression)), ..self }
    }

    pub fn pages(self, pages: Pages) -> Self {
        Self { pages: Some(pages), ..self }
    }

    pub fn until(self, condition: &str) -> Self {
        Self { until: Some(Until { condition: jq(condition), every: None }), ..self }
    }

    pub fn until_every(self, condition: &str, every: Duration) -> Self {
        Self { until: Some(Until { condition: jq(condition), every: Some(every) }), ..self }
    }

    pub fn result(self, expression: &str) -> Self {
        Self { result: Some(jq(expression)), ..self }
    }

    pub fn expect(self, expression: &str) -> Self {
        Self { expect: Some(jq(expression)), ..self }
    }

    pub fn optional(self) -> Self {
        Self { optional: Optional::Always, ..self }
    }

    pub fn optional_on(self, statuses: &[u16]) -> Self {
        Self { optional: Optional::Statuses(statuses.to_vec()), ..self }
    }

    pub fn partial(self) -> Self {
        Self { partial: true, ..self }
    }

    pub fn error(mut self, status: &str, prose: &str) -> Self {
        self.errors.push((status.into(), template(prose)));
        self
    }

    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout: Some(timeout), ..self }
    }

    /// Takes each field as a [`FieldPath::pattern`].
    pub fn required_fields(self, patterns: &[&str]) -> Self {
        Self { required_fields: patterns.iter().map(|pattern| FieldPath::from_pattern(pattern)).collect(), ..self }
    }
}

impl Binding {
    pub fn text(text: &str) -> Self {
        Self::Literal(Value::from(text).into())
    }

    pub fn json(json: &'static str) -> Self {
        Self::Literal(json.into())
    }

    pub fn template(source: &str) -> Self {
        Self::Template(template(source))
    }

    pub fn list(items: impl IntoIterator<Item = Self>) -> Self {
        Self::List(items.into_iter().collect())
    }

    pub fn table(fields: impl IntoIterator<Item = (&'static str, Self)>) -> Self {
        Self::Table(fields.into_iter().map(|(name, binding)| (name.into(), binding)).collect())
    }
}

impl Pages {
    pub fn by_page(argument: &str, first: i64) -> Self {
        Self::by(Paging::Page { argument: argument.into(), first })
    }

    pub fn by_offset(argument: &str, first: i64) -> Self {
        Self::by(Paging::Offset { argument: argument.into(), first })
    }

    pub fn by_cursor(argument: &str, next: &str) -> Self {
        Self::by(Paging::Cursor { argument: argument.into(), next: jq(next) })
    }

    pub fn by_link_header() -> Self {
        Self::by(Paging::LinkHeader)
    }

    pub fn by_link(next: &str) -> Self {
        Self::by(Paging::Link(jq(next)))
    }

    pub fn items(self, expression: &str) -> Self {
        Self { items: Some(jq(expression)), ..self }
    }

    pub fn more(self, expression: &str) -> Self {
        Self { more: Some(jq(expression)), ..self }
    }

    pub fn max_items(self, max_items: usize) -> Self {
        Self { max_items: Some(max_items), ..self }
    }

    fn by(paging: Paging) -> Self {
        Self { paging, items: None, more: None, max_items: None }
    }
}

impl FieldPath {
    /// The path as in `.items[].id`. In a field's name, a backslash stands before `.`, `[` and itself.
    pub fn pattern(&self) -> String {
        let segments = self.0.iter().map(|segment| match segment {
            Segment::Field(name) => format!(".{}", name.replace('\\', r"\\").replace('.', r"\.").replace('[', r"\[")),
            Segment::Each => "[]".into(),
        });
        segments.collect()
    }

    fn from_pattern(pattern: &str) -> Self {
        let mut segments = Vec::new();
        let mut characters = pattern.chars();
        while let Some(character) = characters.next() {
            match (character, segments.last_mut()) {
                ('.', _) => segments.push(Segment::Field(String::new())),
                ('[', _) => segments.push(Segment::Each),
                ('\\', Some(Segment::Field(name))) => name.extend(characters.next()),
                (_, Some(Segment::Field(name))) => name.push(character),
                _ => {}
            }
        }
        Self(segments)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_keeps_any_field_name() {
        for name in ["id", "", "a.b", "[]", "]", r"a\", r"\.", "é"] {
            let field = Segment::Field(name.into());
            let path = FieldPath(vec![Segment::Each, field.clone(), Segment::Each, field.clone(), field]);
            assert_eq!(FieldPath::from_pattern(&path.pattern()), path);
        }
    }
}
