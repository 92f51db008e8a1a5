//! Takes an error of Tera's and gives diagnostics that point into the template.

use std::ops::Range;

use tera::ErrorKind;

use crate::diagnostic::{Diagnostic, Span};
use crate::emit::Templates;

const CODE: &str = "template-fault";
const FIX: &str = "templates are in Tera 2; to keep `{{` as text, wrap it in `{% raw %}` or drop the file's `.tera`";

/// `rendering` is the template to blame where the error names none.
pub fn of(error: &tera::Error, rendering: Option<&str>, templates: &Templates) -> Vec<Diagnostic> {
    let at = |name: &str, message: &str, locate: &dyn Fn(&str) -> Range<usize>| {
        let span =
            templates.rendered.get(name).map(|source| Span { source: source.clone(), range: locate(&source.text) });
        Diagnostic { span, ..Diagnostic::error(CODE, message).fix(FIX) }
    };
    let message = error.to_string();
    match error.kind() {
        ErrorKind::SyntaxError(report) | ErrorKind::RenderingError(report) => {
            vec![at(report.filename(), report.message(), &|_| report.span().range.clone())]
        }
        ErrorKind::MissingParent { current: name, .. } | ErrorKind::CircularExtend { tpl: name, .. } => {
            vec![at(name, &message, &|text| find(text, "extends"))]
        }
        ErrorKind::CircularInclude { tpl, .. } => vec![at(tpl, &message, &|text| find(text, "include"))],
        _ => match reports(&message).as_slice() {
            [] => vec![at(rendering.unwrap_or_default(), &message, &|_| 0..0)],
            reports => reports.iter().map(|it| at(it.name, it.message, &|text| it.range(text))).collect(),
        },
    }
}

/// An unknown filter, test, function or include, which Tera gives only as formatted text.
struct Report<'e> {
    message: &'e str,
    name: &'e str,
    line: usize,
    column: usize,
}

fn reports(text: &str) -> Vec<Report<'_>> {
    let reports = text.lines().zip(text.lines().skip(1)).filter_map(|(message, place)| {
        let mut place = place.trim_start().strip_prefix("--> ")?.rsplitn(3, ':');
        let (column, line) = (place.next()?.parse().ok()?, place.next()?.parse().ok()?);
        Some(Report { message: message.strip_prefix("error: ")?, name: place.next()?, line, column })
    });
    reports.collect()
}

impl Report<'_> {
    fn range(&self, text: &str) -> Range<usize> {
        let line: usize = text.split_inclusive('\n').take(self.line.saturating_sub(1)).map(str::len).sum();
        let column: usize = text[line..].chars().take(self.column.saturating_sub(1)).map(char::len_utf8).sum();
        line + column..line + column + 1
    }
}

fn find(text: &str, word: &str) -> Range<usize> {
    text.find(word).map_or(0..0, |start| start..start + word.len())
}
