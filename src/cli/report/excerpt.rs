//! Takes a span and gives the few columns and lines around it, printable, however long its line is.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use miette::{MietteError, MietteSpanContents, SourceCode, SourceSpan, SpanContents};

use crate::diagnostic::{Source, Span};
use crate::printable;

/// Remembers where each source's lines start, since one file can have thousands of diagnostics.
pub struct Excerpts {
    width: usize,
    line_starts: HashMap<*const Source, Vec<usize>>,
}

pub struct Excerpt {
    /// Where the span starts, counted from 1.
    pub line: usize,
    pub column: usize,
    /// The span's bytes in `text`, up to the end of its first line.
    pub mark: Range<usize>,
    text: String,
    /// The number of the first line of `text`.
    first_line: usize,
}

impl Excerpts {
    pub fn new(width: usize) -> Self {
        Self { width, line_starts: HashMap::new() }
    }

    pub fn of(&mut self, span: &Span) -> Excerpt {
        let (source, width) = (&span.source.text, self.width);
        let starts = self
            .line_starts
            .entry(Arc::as_ptr(&span.source))
            .or_insert_with(|| std::iter::once(0).chain(source.match_indices('\n').map(|(at, _)| at + 1)).collect());
        let line_at = |index: usize| Some(*starts.get(index)?..starts.get(index + 1).map_or(source.len(), |at| at - 1));
        let start = source.floor_char_boundary(span.range.start);
        let index = starts.partition_point(|at| *at <= start) - 1;
        let line = line_at(index).unwrap_or_default();
        let end = source.floor_char_boundary(span.range.end).clamp(start, line.end);
        let (before, marked, after) = (&source[line.start..start], &source[start..end], &source[end..line.end]);

        let marked = head(marked, width - 1);
        let room = width - marked.chars().count();
        let lead = tail(before, room - after.chars().take(room / 2).count());
        let trail = head(after, room - lead.chars().count());

        let neighbour = |index| line_at(index).map(|line| head(&source[line], width)).filter(|line| !line.is_empty());
        let above = index.checked_sub(1).and_then(neighbour);
        let first_line = index + usize::from(above.is_none());
        let mut text = above.map_or(String::new(), |above| above + "\n") + &lead;
        let mark = text.len()..text.len() + marked.len();
        text += &format!("{marked}{trail}\n{}", neighbour(index + 1).unwrap_or_default());
        Excerpt { line: index + 1, column: before.chars().count() + 1, mark, text, first_line }
    }
}

impl Excerpt {
    pub fn marked_line(&self) -> &str {
        self.text.lines().nth(self.line - self.first_line).unwrap_or_default()
    }
}

impl SourceCode for Excerpt {
    /// `miette` asks with context for the lines to show, and without for the position to name.
    fn read_span<'a>(
        &'a self,
        _: &SourceSpan,
        lines_before: usize,
        _: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let (line, column) = if lines_before == 0 { (self.line, self.column) } else { (self.first_line, 1) };
        let (bytes, lines) = (self.text.as_bytes(), self.text.lines().count());
        Ok(Box::new(MietteSpanContents::new(bytes, (0..bytes.len()).into(), line - 1, column - 1, lines)))
    }
}

fn head(text: &str, width: usize) -> String {
    clipped(text.chars(), width).into_iter().collect()
}

fn tail(text: &str, width: usize) -> String {
    clipped(text.chars().rev(), width).into_iter().rev().collect()
}

/// At most `width` printable characters, the last of them an ellipsis if there were more.
fn clipped(mut characters: impl Iterator<Item = char>, width: usize) -> Vec<char> {
    let shown = |character| match character {
        '\t' => ' ',
        _ if printable::is_hidden(character) => char::REPLACEMENT_CHARACTER,
        _ => character,
    };
    let mut kept: Vec<char> = characters.by_ref().take(width).map(shown).collect();
    if let (Some(last), Some(_)) = (kept.last_mut(), characters.next()) {
        *last = '…';
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    fn span(text: &str, range: Range<usize>) -> Span {
        Span { source: Arc::new(Source { name: "spec.json".into(), text: text.into() }), range }
    }

    #[test]
    fn a_long_line_is_cut_around_the_span() {
        let text = format!("{}FAULT{}", "é".repeat(5000), "x".repeat(5000));
        let excerpt = Excerpts::new(15).of(&span(&text, 10_000..10_005));
        assert_eq!((excerpt.marked_line(), excerpt.line, excerpt.column), ("…ééééFAULTxxxx…", 1, 5001));
        assert_eq!(&excerpt.text[excerpt.mark], "FAULT");
    }

    #[test]
    fn any_range_gives_a_printable_excerpt_within_the_width() {
        let text = "\n\u{1b}é\tab\r\n\nlong line, with 字 in it\nend\n";
        for start in 0..text.len() + 2 {
            for end in 0..text.len() + 2 {
                let span = span(text, start..end);
                let excerpt = Excerpts::new(8).of(&span);
                assert_eq!((excerpt.line, excerpt.column), span.line_and_column());
                assert!(
                    excerpt.text.lines().all(|line| line.chars().count() <= 8 && !line.contains(printable::is_hidden))
                );
            }
        }
    }
}
