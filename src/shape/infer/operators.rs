//! jq's binary operators, on shapes.

use jaq_core::load::parse::BinaryOp;
use jaq_core::ops::{Cmp, Math};
use mcpgen_runtime::jq::syntax::Term;

use super::environment::Environment;
use super::{Inference, literal, mismatch};
use crate::diagnostic::Diagnostic;
use crate::shape::findings::Mode;
use crate::shape::kinds::{ANY, ARRAY, Kinds, NONE, NULL, NUMBER, OBJECT, STRING};
use crate::shape::model::{MAX_VARIANTS, Shape};

/// An operator's two sides, as terms and as shapes.
type Sides<'s, 'a> = ([&'s Term<'a>; 2], [&'s Shape<'a>; 2]);

impl<'a> Inference<'_, 'a> {
    pub(super) fn operation<'t>(
        &mut self,
        left: &'t Term<'a>,
        operator: &'t BinaryOp<&'a str>,
        right: &'t Term<'a>,
        input: &Shape<'a>,
        scope: &Environment<'t, 'a>,
    ) -> Shape<'a> {
        let on_input = |this: &mut Self, mode, term| this.in_mode(mode, |this| this.term(term, input, scope));
        match operator {
            BinaryOp::Pipe(None) => {
                let between = self.term(left, input, scope);
                self.term(right, &between, scope)
            }
            BinaryOp::Pipe(Some(pattern)) => {
                let value = self.term(left, input, scope);
                let scope = self.bind(pattern, value, scope.clone());
                self.term(right, input, &scope)
            }
            BinaryOp::Comma => self.term(left, input, scope).or(self.term(right, input, scope)),
            BinaryOp::Alt => {
                let first = on_input(self, Mode::Conditional, left).only(ANY - NULL);
                // As in `.item // .`, the left side may have taken some of the right side's variants.
                let second = on_input(self, Mode::Conditional, right);
                first.or(if second.objects.len() > 1 { second.narrowed() } else { second })
            }
            BinaryOp::Or | BinaryOp::And => {
                let mode = self.condition(left, input, scope);
                on_input(self, mode, right);
                Shape::boolean()
            }
            BinaryOp::Cmp(comparison) => {
                let mode = if matches!(comparison, Cmp::Eq | Cmp::Ne) { Mode::Conditional } else { Mode::Strict };
                let shapes = [on_input(self, mode, left), on_input(self, mode, right)];
                self.compare(*comparison, ([left, right], shapes.each_ref()));
                Shape::boolean()
            }
            BinaryOp::Math(math) => {
                let shapes = [self.term(left, input, scope), self.term(right, input, scope)];
                self.calculate(*math, ([left, right], shapes.each_ref()))
            }
            BinaryOp::Update => {
                let old = self.term(left, input, scope);
                Self::updated(left, input, Some(&self.term(right, &old, scope)))
            }
            // These also add fields, so the left side may name one that does not exist yet.
            BinaryOp::Assign | BinaryOp::UpdateAlt | BinaryOp::UpdateMath(_) => {
                let adds = !matches!(operator, BinaryOp::UpdateMath(math) if *math != Math::Add);
                let old = on_input(self, if adds { Mode::Quiet } else { Mode::Strict }, left);
                let value = self.term(right, input, scope);
                let new = match operator {
                    BinaryOp::UpdateMath(math) => self.calculate(*math, ([left, right], [&old, &value])),
                    BinaryOp::UpdateAlt => old.or(value),
                    _ => value,
                };
                Self::updated(left, input, Some(&new))
            }
        }
    }

    fn compare(&mut self, comparison: Cmp, (terms, [left, right]): Sides<'_, 'a>) {
        if !self.minds_types() {
            return;
        }
        let diagnostic = if left.is_never(right.kinds) && right.is_never(left.kinds) {
            let message =
                format!("`{}` compares {} with {}", comparison.as_str(), left.kinds - NULL, right.kinds - NULL);
            mismatch(message, left.kinds, right.kinds)
        } else if let (Cmp::Eq | Cmp::Ne, Some(text)) = (comparison, literal(terms[1]))
            && let Some(values) = left.strings.as_ref().filter(|_| !left.is_sure && left.shares_no_string_with(right))
        {
            // Specs often list fewer values than their APIs send.
            Diagnostic::warning("unknown-enum-value", format!("\"{text}\" is not among this field's values"))
                .suggest(text, values.iter().copied())
        } else {
            return;
        };
        self.findings.report(diagnostic, &self.findings.span_of(&terms));
    }

    fn calculate(&mut self, math: Math, (terms, [left, right]): Sides<'_, 'a>) -> Shape<'a> {
        // Only a string that the author made is taken to be repeated: `.price * 2` on a reply's string is a mistake.
        if math == Math::Mul && [left, right].iter().any(|side| side.is_sure && side.kinds.meets(STRING)) {
            return Shape::scalar(STRING | NULL).unsure();
        }
        if left.is_unknown && right.is_unknown {
            return Shape::unknown();
        }
        let (mut shape, mut is_possible) = (Shape::never(), false);
        for &(left_kind, right_kind, kind) in operands(math) {
            if left.kinds.meets(left_kind) && right.kinds.meets(right_kind) {
                is_possible = true;
                shape = shape.or(match (math, kind) {
                    (Math::Add, OBJECT) => merged(left, right),
                    (Math::Add, ARRAY) => Shape::array(left.items().or(right.items())),
                    (Math::Sub, ARRAY) => Shape::array(left.items()),
                    (_, ARRAY) => Shape::array(Shape::scalar(STRING)),
                    (_, OBJECT) => Shape::map(Shape::unknown()),
                    _ => Shape::scalar(kind),
                });
            }
        }
        if !is_possible && left.is_never(NONE) && right.is_never(NONE) {
            if self.minds_types() {
                let message =
                    format!("`{}` does not work on {} and {}", math.as_str(), left.kinds - NULL, right.kinds - NULL);
                let (found, wanted) =
                    if math == Math::Add && left.kinds.meets(STRING) { (right, left) } else { (left, right) };
                self.findings.report(mismatch(message, found.kinds, wanted.kinds), &self.findings.span_of(&terms));
            }
            return Shape::unknown();
        }
        for (one, other) in [(left, right), (right, left)] {
            if math == Math::Add && one.kinds.meets(NULL) {
                let kinds = if one.kinds == NULL || !other.is_unknown { ANY } else { one.kinds };
                shape = shape.or(other.clone().only(kinds));
            }
        }
        // A side that is surely of one kind leaves the other no choice but to fit or to fail. Beneath the top of an
        // object, a reply's stray fields could still replace those that were built.
        let decides = |side: &Shape| side.is_sure && side.kinds == shape.kinds && !side.kinds.meets(NULL | OBJECT);
        shape.is_sure = (left.is_sure && right.is_sure) || (math != Math::Mul && (decides(left) || decides(right)));
        shape
    }
}

/// The kinds that an operator takes on each side, and the kind that it then gives. Null, which `+` passes over, apart.
fn operands(math: Math) -> &'static [(Kinds, Kinds, Kinds)] {
    const NUMBERS: (Kinds, Kinds, Kinds) = (NUMBER, NUMBER, NUMBER);
    match math {
        Math::Add => &[NUMBERS, (STRING, STRING, STRING), (ARRAY, ARRAY, ARRAY), (OBJECT, OBJECT, OBJECT)],
        Math::Sub => &[NUMBERS, (ARRAY, ARRAY, ARRAY)],
        Math::Mul => &[NUMBERS, (OBJECT, OBJECT, OBJECT)],
        Math::Div => &[NUMBERS, (STRING, STRING, ARRAY)],
        Math::Rem => &[NUMBERS],
    }
}

/// The objects of `top` laid over those of `bottom`.
pub(super) fn merged<'a>(bottom: &Shape<'a>, top: &Shape<'a>) -> Shape<'a> {
    let variants = |shape: &Shape<'a>| {
        let unknown = shape.is_unknown.then(|| Shape::map(Shape::unknown()).objects);
        [shape.objects.clone(), unknown.unwrap_or_default()].concat()
    };
    let (bottoms, tops) = (variants(bottom), variants(top));
    if bottoms.len() * tops.len() > MAX_VARIANTS {
        return Shape::map(Shape::unknown());
    }
    let pairs = bottoms.iter().flat_map(|bottom| tops.iter().map(|top| Shape::layered(bottom.under(top))));
    Shape::any_of(pairs)
}
