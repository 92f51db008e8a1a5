//! Reading, setting and deleting the parts of a shape. A field that cannot exist is reported here.

use indexmap::IndexSet;
use jaq_core::path::{Opt, Part};
use mcpgen_runtime::jq::syntax::Term;
use mcpgen_runtime::plan::Segment;
use mcpgen_runtime::suggest::nearest;

use super::environment::Environment;
use super::operators::merged;
use super::{Inference, literal};
use crate::diagnostic::Diagnostic;
use crate::shape::declared::Origin;
use crate::shape::findings::{Mode, Read};
use crate::shape::kinds::{ANY, ARRAY, NONE, NULL, NUMBER, OBJECT, STRING};
use crate::shape::model::Shape;
use crate::shape::object::{Found, Layer, Object};

pub type PathPart<'a> = (Part<Term<'a>>, Opt);

impl<'a> Inference<'_, 'a> {
    /// `input` is what the whole path was given, on which its indexes run.
    pub(super) fn part<'t>(
        &mut self,
        shape: &Shape<'a>,
        (part, optional): &'t PathPart<'a>,
        input: &Shape<'a>,
        scope: &Environment<'t, 'a>,
    ) -> Shape<'a> {
        let mode = if matches!(optional, Opt::Optional) { Mode::Caught } else { Mode::Strict };
        let last_name = self.last_name;
        let expect = |this: &mut Self, kinds, user| {
            this.in_mode(mode, |this| this.expect(shape, kinds, user, |findings| findings.span(last_name)))
        };
        match part {
            Part::Index(key) => match literal(key) {
                Some(name) if self.is_dotted(name) => self.in_mode(mode, |this| this.field(shape, name)),
                Some(name) => shape.field(name),
                None => match self.term(key, input, scope).kinds - NULL {
                    NUMBER if expect(self, ARRAY, "an index") => shape.items().or_null(),
                    STRING => shape.values().narrowed().or_null().or(unknown_unless(shape.kinds.meets(OBJECT))),
                    _ if shape.is_never(OBJECT) => Shape::unknown(),
                    _ => shape.values().narrowed().or_null().unsure(),
                },
            },
            Part::Range(None, None) if expect(self, ARRAY | OBJECT, "`[]`") => shape.values(),
            Part::Range(None, None) => Shape::unknown(),
            Part::Range(start, end) => {
                for bound in start.iter().chain(end) {
                    let bound_shape = self.term(bound, input, scope);
                    self.expect(&bound_shape, NUMBER, "a slice's bound", |findings| findings.span_of(&[bound]));
                }
                match expect(self, ARRAY | STRING, "a slice") {
                    true => shape.clone().only(ARRAY | STRING | NULL).any_string(),
                    false => Shape::unknown(),
                }
            }
        }
    }

    /// `.name` and `."name"` are checked. `.["name"]` is the way to read what the spec leaves out.
    fn is_dotted(&self, name: &str) -> bool {
        let before = self.findings.before(name);
        before.strip_suffix('"').unwrap_or(before).ends_with('.')
    }

    /// Reads a field that the author spelt out as `name`.
    pub(super) fn field(&mut self, shape: &Shape<'a>, name: &'a str) -> Shape<'a> {
        self.last_name = name;
        if self.findings.mode < Mode::Quiet
            && self.expect(shape, OBJECT, &format!("`.{name}`"), |findings| findings.span(name))
        {
            let found: Vec<_> = shape.objects.iter().map(|object| object.find(name)).collect();
            self.note_reads(shape, name, &found);
            self.judge(shape, name, &found);
        }
        shape.field(name)
    }

    fn note_reads(&mut self, shape: &Shape<'a>, name: &'a str, found: &[Found<'a>]) {
        for declared in found.iter().flat_map(|found| &found.schemas) {
            let Some(origin) = &declared.origin else { continue };
            let span = self.findings.span(name);
            let read = Read { is_named: false, kinds: NONE, is_required: true, span };
            let read = self.findings.reads.entry(origin.then(Segment::Field(name.to_owned()))).or_insert(read);
            read.is_required &= !shape.is_unknown && !self.is_deleting && declared.requires(name);
            if let Some(field) = declared.field(name) {
                (read.is_named, read.kinds) = (true, read.kinds | field.kinds);
            }
        }
    }

    fn judge(&mut self, shape: &Shape<'a>, name: &'a str, found: &[Found<'a>]) {
        if shape.is_unknown || found.iter().any(|found| found.is_named) {
            self.findings.note_present(name);
            return self.warn_of_variants(shape, name, found);
        }
        let names: IndexSet<_> = shape.objects.iter().flat_map(Object::names).collect();
        let is_near = nearest(name, names.iter().copied()).is_some();
        let message = format!("{} has no field `{name}`", self.describe(shape));
        let diagnostic = if found.iter().any(|found| found.is_open) {
            self.findings.note_present(name);
            let is_declared = shape.objects.iter().all(|object| object.declared().is_some());
            (is_near && is_declared).then(|| Diagnostic::warning("undeclared-field", format!("{message} in the spec")))
        } else {
            (!found.is_empty() && (is_near || self.findings.mode < Mode::Doubting))
                .then(|| Diagnostic::error("unknown-field", message))
        };
        if let Some(diagnostic) = diagnostic {
            let mut diagnostic = diagnostic.suggest(name, names);
            if !is_near && found.iter().any(|found| !found.schemas.is_empty()) {
                diagnostic.fix =
                    diagnostic.fix.map(|fix| format!("{fix}; or write `.[\"{name}\"]` if the spec leaves it out"));
            }
            self.findings.report_absent(diagnostic, name);
        }
    }

    fn warn_of_variants(&mut self, shape: &Shape<'a>, name: &'a str, found: &[Found<'a>]) {
        if shape.is_narrowed || self.findings.mode > Mode::Strict {
            return;
        }
        let origins = |has: fn(&Found) -> bool| {
            let matching = shape.objects.iter().zip(found).filter(move |(_, found)| has(found));
            matching.filter_map(|(object, _)| object.declared()?.origin.as_ref())
        };
        let lacking: Vec<_> = origins(|found| found.lacks()).collect();
        if origins(|found| found.is_named).any(|origin| lacking.contains(&origin)) {
            let message = format!("only some variants of {} have the field `{name}`", self.describe(shape));
            let fix = format!("`select` the variant first, or write `.{name}?` if null will do for the others");
            self.findings
                .report(Diagnostic::warning("field-of-some-variants", message).fix(fix), &self.findings.span(name));
        }
    }

    fn describe(&self, shape: &Shape<'a>) -> String {
        match shape.objects.iter().find_map(|object| object.declared()?.origin.as_ref()) {
            Some(Origin { step, path }) if path.0.is_empty() => format!("the reply of `{}`", self.operations[*step]),
            Some(Origin { step, path }) => {
                format!("`.{}` in the reply of `{}`", path.pattern().trim_start_matches('.'), self.operations[*step])
            }
            None => "this object".to_owned(),
        }
    }

    /// The shape after the parts at `target` are set to `new`, or deleted.
    pub(super) fn updated(target: &Term<'a>, shape: &Shape<'a>, new: Option<&Shape<'a>>) -> Shape<'a> {
        match target {
            Term::Path(head, path) if matches!(**head, Term::Id) && path.0.len() < 16 => {
                set(shape, &path.0, new).unsure()
            }
            _ if new.is_none() => shape.clone().unsure(),
            _ => Shape::unknown(),
        }
    }
}

fn set<'a>(shape: &Shape<'a>, parts: &[PathPart<'a>], new: Option<&Shape<'a>>) -> Shape<'a> {
    let Some(((part, _), rest)) = parts.split_first() else { return new.cloned().unwrap_or_else(|| shape.clone()) };
    let holder =
        shape.clone().only(OBJECT).or(if shape.kinds.meets(NULL) { Shape::object([]) } else { Shape::never() });
    if let Part::Index(key) = part
        && let Some(name) = literal(key)
    {
        let layer = match (rest, new) {
            ([], None) => Shape::layered(Object::of(Layer::Without(name))),
            _ => Shape::object([(name, set(&shape.field_or_null(name), rest, new))]),
        };
        return merged(&holder, &layer).or(unknown_unless(!shape.is_never(OBJECT)));
    }
    let old = shape.values().or_null();
    let changed = set(&old, rest, new);
    let list = Shape::array(match part {
        Part::Index(_) => changed.clone().or(old),
        Part::Range(None, None) => changed.clone(),
        Part::Range(..) => Shape::unknown(),
    });
    let list = if shape.kinds.meets(ARRAY | NULL) { list } else { Shape::never() };
    merged(&holder, &Shape::map(changed)).or(list).or(shape.clone().only(ANY - ARRAY - OBJECT - NULL))
}

fn unknown_unless<'a>(is_known: bool) -> Shape<'a> {
    if is_known { Shape::never() } else { Shape::unknown() }
}
