//! What jq's built-in functions do to shapes. One that is not listed gives unknown.

use jaq_core::load::parse::BinaryOp;
use mcpgen_runtime::jq::syntax::Term;

use super::Inference;
use super::environment::Environment;
use crate::shape::findings::Mode;
use crate::shape::kinds::{ANY, ARRAY, BOOLEAN, Kinds, NONE, NULL, NUMBER, OBJECT, STRING};
use crate::shape::model::Shape;

impl<'a> Inference<'_, 'a> {
    pub(super) fn builtin<'t>(
        &mut self,
        name: &'a str,
        arguments: &'t [Term<'a>],
        input: &Shape<'a>,
        scope: &Environment<'t, 'a>,
    ) -> Shape<'a> {
        self.probes += usize::from(matches!(name, "type" | "has"));
        let fits =
            self.expect(input, taken(name, arguments.len()), &format!("`{name}`"), |findings| findings.span(name));
        let unknown = Shape::unknown();
        let input = if fits { input } else { &unknown };
        if let Some(shape) = self.with_filters(name, arguments, input, scope) {
            return shape;
        }
        let shape = given(name, input);
        // The arguments of a function that is not known may run on anything. A replacement runs on its captures.
        let argument_input = if shape.is_some() && !name.ends_with("sub") { input } else { &unknown };
        for argument in arguments {
            self.term(argument, argument_input, scope);
        }
        shape.unwrap_or(unknown)
    }

    /// The functions whose output depends on their arguments, or whose arguments run on parts of the input.
    fn with_filters<'t>(
        &mut self,
        name: &str,
        arguments: &'t [Term<'a>],
        input: &Shape<'a>,
        scope: &Environment<'t, 'a>,
    ) -> Option<Shape<'a>> {
        let mut run = |filter, input: &Shape<'a>| self.term(filter, input, scope);
        Some(match (name, arguments) {
            ("map", [filter]) => Shape::array(run(filter, &input.values())),
            ("map_values", [filter]) => {
                let values = run(filter, &input.values());
                input.holding(Shape::array(values.clone()).or(Shape::map(values)).only(input.kinds))
            }
            ("sort_by" | "unique_by" | "group_by" | "min_by" | "max_by", [key]) => {
                run(key, &input.items());
                match name {
                    "group_by" => Shape::array(Shape::array(input.items())),
                    "min_by" | "max_by" => input.items().or_null(),
                    _ => Shape::array(input.items()),
                }
            }
            ("first", [items]) => run(items, input),
            ("last", [items]) => run(items, input).or_null(),
            ("add", [items]) => sum(run(items, input)),
            ("limit" | "skip" | "nth", [count, items]) => {
                run(count, input);
                run(items, input)
            }
            ("with_entries", [filter]) => {
                let changed = run(filter, &entry(input));
                Shape::map(changed.field("value").unsure())
            }
            ("INDEX", [rows @ .., key]) => {
                let rows = rows.first().map_or_else(|| input.values(), |rows| run(rows, input));
                run(key, &rows);
                Shape::map(rows)
            }
            ("any" | "all", [items @ .., condition]) => {
                let items = items.first().map_or_else(|| input.values(), |items| run(items, input));
                self.condition(condition, &items, scope);
                Shape::boolean()
            }
            ("select", [condition]) => match self.condition(condition, input, scope) {
                Mode::Quiet => input.clone().or(Shape::unknown()),
                _ => input.clone().narrowed(),
            },
            ("del", [targets]) => {
                let outer = std::mem::replace(&mut self.is_deleting, true);
                self.in_mode(Mode::Conditional, |this| this.term(targets, input, scope));
                self.is_deleting = outer;
                deleted(targets, input)
            }
            _ => return None,
        })
    }
}

/// The kinds of input on which a function works.
fn taken(name: &str, arity: usize) -> Kinds {
    match (name, arity) {
        ("map" | "map_values" | "join" | "keys" | "keys_unsorted" | "to_entries" | "with_entries" | "flatten", _)
        | ("add", 0)
        | ("any" | "all", 0 | 1)
        | ("INDEX", 1) => ARRAY | OBJECT,
        ("sort" | "sort_by" | "group_by" | "unique" | "unique_by" | "min" | "max" | "min_by" | "max_by", _)
        | ("first" | "last" | "from_entries" | "@csv" | "@tsv", 0) => ARRAY,
        ("floor" | "ceil" | "round" | "trunc" | "fabs" | "sqrt" | "gmtime", _) => NUMBER,
        ("todate" | "strftime", _) => NUMBER | ARRAY,
        (
            "ascii_downcase" | "ascii_upcase" | "startswith" | "endswith" | "split" | "splits" | "trim" | "fromjson",
            _,
        )
        | ("test" | "match" | "capture" | "scan" | "sub" | "gsub", _)
        | ("fromdate" | "fromdateiso8601" | "strptime", _) => STRING,
        _ => ANY,
    }
}

/// The output of a function whose arguments, if any, run on its input.
fn given<'a>(name: &str, input: &Shape<'a>) -> Option<Shape<'a>> {
    // A guard like `numbers` may be there because the API strays, so what passes it is no longer known.
    let only = |kinds| if input.is_never(kinds) { Shape::unknown() } else { input.clone() }.only(kinds);
    Some(match name {
        "empty" | "error" => Shape::never(),
        "null" => Shape::scalar(NULL),
        "true" | "false" | "not" | "any" | "all" | "has" | "in" | "IN" | "contains" | "inside" | "isempty" | "test"
        | "startswith" | "endswith" => Shape::boolean(),
        "length" if !input.kinds.meets(NUMBER) && input.is_sure => Shape::small_number(),
        "now" | "fromdate" | "fromdateiso8601" | "mktime" | "utf8bytelength" => Shape::small_number(),
        "length" | "floor" | "ceil" | "round" | "trunc" | "fabs" | "sqrt" | "pow" | "log" | "log10" | "exp"
        | "range" | "tonumber" => Shape::scalar(NUMBER),
        "index" | "rindex" => Shape::scalar(NUMBER | NULL).unsure(),
        "tostring" | "tojson" | "type" | "join" | "ascii_downcase" | "ascii_upcase" | "trim" | "sub" | "gsub"
        | "splits" | "todate" | "todateiso8601" | "strftime" => Shape::scalar(STRING),
        _ if name.starts_with('@') => Shape::scalar(STRING),
        "ltrimstr" | "rtrimstr" | "abs" => input.clone().any_string(),
        "split" => Shape::array(Shape::scalar(STRING)),
        "keys" | "keys_unsorted" => Shape::array(key(input)),
        "to_entries" => Shape::array(entry(input)),
        "from_entries" => Shape::map(input.items().field("value").unsure()),
        "sort" | "unique" => Shape::array(input.items()),
        "reverse" => input.holding(Shape::array(input.items()).or(input.clone().only(STRING).any_string())),
        "first" | "last" | "nth" | "min" | "max" => input.items().or_null(),
        "add" => sum(input.values()),
        "flatten" => {
            let levels =
                std::iter::successors(Some(input.values()), |level| level.kinds.meets(ARRAY).then(|| level.items()));
            Shape::array(Shape::any_of(levels.take(8)))
        }
        "pick" | "getpath" | "setpath" | "delpaths" | "path" => Shape::unknown(),
        "values" => only(ANY - NULL),
        "booleans" => only(BOOLEAN),
        "numbers" => only(NUMBER),
        "strings" => only(STRING),
        "arrays" => only(ARRAY),
        "objects" => only(OBJECT),
        _ => return None,
    })
}

/// Adding lists or objects gives ones with what any of them had.
fn sum(parts: Shape) -> Shape {
    let mut sum = parts.any_string().narrowed().or_null();
    sum.may_be_huge = true;
    sum.is_sure &= !sum.kinds.meets(OBJECT);
    sum
}

fn key<'a>(container: &Shape<'a>) -> Shape<'a> {
    let of = |kinds, key| if container.kinds.meets(kinds) { key } else { NONE };
    let mut key = Shape::scalar(of(OBJECT, STRING) | of(ARRAY, NUMBER));
    key.is_sure = container.is_sure;
    key
}

fn entry<'a>(container: &Shape<'a>) -> Shape<'a> {
    Shape::object([("key", key(container)), ("value", container.values().narrowed())])
}

fn deleted<'a>(targets: &Term<'a>, input: &Shape<'a>) -> Shape<'a> {
    match targets {
        Term::BinOp(left, BinaryOp::Comma, right) => deleted(right, &deleted(left, input)),
        target => Inference::updated(target, input, None),
    }
}
