//! Takes jq source and gives jaq's syntax tree, whose names are slices of that source.

use super::SourceError;
use jaq_core::load::lex::{self, StrPart, Tok, Token};
use jaq_core::load::parse::{self, BinaryOp};
use jaq_core::load::{Lexer, Parser, span};
use jaq_core::path::Part;
use std::ops::Range;

pub type Term<'s> = parse::Term<&'s str>;
pub type Def<'s> = parse::Def<&'s str>;
pub type Pattern<'s> = parse::Pattern<&'s str>;

pub const MAX_SOURCE: usize = 64 << 10;

/// The parser recurses once for each byte of `----…`, and unoptimized frames are large.
const STACK_PER_BYTE: usize = if cfg!(debug_assertions) { 16 << 10 } else { 2 << 10 };

/// Runs `task` with enough stack to parse, walk and drop a source of `length` bytes, however it nests.
pub fn with_stack_for<T: Send>(length: usize, task: impl FnOnce() -> T + Send) -> T {
    const AT_HAND: usize = 1 << 20;
    let stack = length.min(MAX_SOURCE) * STACK_PER_BYTE;
    if stack <= AT_HAND { task() } else { on_own_thread(AT_HAND + stack, task) }
}

pub(super) fn on_own_thread<T: Send>(stack: usize, task: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(stack).spawn_scoped(scope, task);
        thread.expect("the system starts a thread").join().unwrap_or_else(|cause| std::panic::resume_unwind(cause))
    })
}

pub fn term(source: &str) -> Result<Term<'_>, Vec<SourceError>> {
    let tokens = tokens(source)?;
    Parser::new(&tokens).parse(Parser::term).map_err(|errors| vec![parse_error(source, &errors[0])])
}

pub fn definitions(source: &str) -> Result<Vec<Def<'_>>, Vec<SourceError>> {
    let tokens = tokens(source)?;
    Parser::new(&tokens).parse(Parser::defs).map_err(|errors| vec![parse_error(source, &errors[0])])
}

/// Where the jq of each `{{ jq }}` lies in `text`.
pub fn embeddings(text: &str) -> Result<Vec<Range<usize>>, Vec<SourceError>> {
    let mut ranges = Vec::new();
    let mut position = 0;
    while let Some(offset) = text[position..].find("{{") {
        let start = position + offset + 2;
        // Where brackets or quotes are unbalanced, the parser says what is wrong better than "never closed" does.
        let Some(length) = embedding_length(&text[start..]).or_else(|| text[start..].find("}}")) else {
            let fix = "close it with `}}`, or write `{{ \"{{\" }}` for the braces themselves";
            let message = "this `{{` is never closed".to_owned();
            return Err(vec![SourceError { range: start - 2..start, message, fix: Some(fix.to_owned()) }]);
        };
        ranges.push(start..start + length);
        position = start + length + 2;
    }
    Ok(ranges)
}

/// The distance to the first `}}` that is outside all strings and brackets.
fn embedding_length(text: &str) -> Option<usize> {
    let mut open = Vec::new();
    let mut bytes = text.bytes().enumerate();
    while let Some((index, byte)) = bytes.next() {
        match (open.last(), byte) {
            (None, b'}') if text[index..].starts_with("}}") => return Some(index),
            (Some(b'"'), b'"') | (Some(b'{'), b'}') | (Some(b'('), b')') => drop(open.pop()),
            (Some(b'"'), b'\\') => open.extend(bytes.next().map(|(_, next)| next).filter(|next| *next == b'(')),
            (Some(b'"'), _) => {}
            (_, b'"' | b'{' | b'(') => open.push(byte),
            _ => {}
        }
    }
    None
}

fn tokens(source: &str) -> Result<Vec<Token<&str>>, Vec<SourceError>> {
    if source.len() > MAX_SOURCE {
        let message = format!("this jq is longer than {} KB", MAX_SOURCE >> 10);
        return Err(vec![SourceError { range: character_at(source, 0), message, fix: None }]);
    }
    let mut tokens = Lexer::new(source).lex().map_err(|errors| vec![lex_error(source, &errors[0])])?;
    respell(source, &mut tokens, false);
    Ok(tokens)
}

/// Respells what jq reads and jaq does not: `.5` becomes one token, and the pattern `{$a: [$b]}` becomes `{$a, a: [$b]}`.
fn respell<'s>(source: &'s str, tokens: &mut Vec<Token<&'s str>>, is_pattern: bool) {
    for index in (1..tokens.len()).rev().filter(|_| is_pattern) {
        if let [Token(variable, Tok::Var), Token(":", _), ..] = tokens[index - 1..] {
            tokens.splice(index..index, [Token(",", Tok::Sym), Token(&variable[1..], Tok::Word)]);
        }
    }
    tokens.dedup_by(|next, dot| {
        let joins = dot.0 == "." && matches!(next.1, Tok::Num) && span(source, dot.0).end == span(source, next.0).start;
        if joins {
            *dot = Token(&source[span(source, dot.0).start..span(source, next.0).end], Tok::Num);
        }
        joins
    });
    let mut follows_as = false;
    for token in tokens {
        let opens_pattern = (is_pattern || follows_as) && !token.0.starts_with('(');
        follows_as = token.0 == "as";
        match &mut token.1 {
            Tok::Block(inner) => respell(source, inner, opens_pattern),
            Tok::Str(parts) => {
                for part in parts {
                    if let StrPart::Term(Token(_, Tok::Block(inner))) = part {
                        respell(source, inner, false);
                    }
                }
            }
            _ => {}
        }
    }
}

fn lex_error(source: &str, (expected, rest): &lex::Error<&str>) -> SourceError {
    let range = character_at(source, source.len() - rest.len());
    let fix = match expected {
        _ if rest.starts_with('\'') => Some("jq's strings take double quotes"),
        _ if rest.starts_with('&') => Some("write `and`"),
        lex::Expect::Escape => Some("write `\\\\` for a backslash"),
        lex::Expect::Unicode => Some("write the character itself"),
        _ => None,
    };
    let (range, message) = match expected {
        lex::Expect::Delim(open) if rest.is_empty() => (span(source, open), format!("this `{open}` is never closed")),
        lex::Expect::Token => (range.clone(), format!("`{}` has no meaning here in jq", &source[range])),
        _ => (range, format!("jq expects this here: {}", expected.as_str())),
    };
    SourceError { range, message, fix: fix.map(str::to_owned) }
}

fn parse_error(source: &str, (expected, found): &parse::TError<&str>) -> SourceError {
    let wanted = match expected {
        parse::Expect::Just(token) => format!("`{token}`"),
        parse::Expect::Term => "a value".to_owned(),
        parse::Expect::Nothing => "an operator or the end".to_owned(),
        other => other.as_str().to_owned(),
    };
    // A token that `respell` made up has no place in the source.
    let Some(Token(found, _)) = found.filter(|token| source.as_bytes().as_ptr_range().contains(&token.0.as_ptr()))
    else {
        let last = source.trim_end().char_indices().next_back().map_or(0, |(index, _)| index);
        let message = format!("the expression ends where jq expects {wanted}");
        return SourceError { range: character_at(source, last), message, fix: None };
    };
    let fix = match *found {
        _ if source.trim_start().starts_with("{{") => Some("this key takes bare jq: remove `{{` and `}}`"),
        _ if source.starts_with("import ") || source.starts_with("include ") => {
            Some("there are no modules; use `defs`")
        }
        "||" => Some("write `or`"),
        "===" | "!==" => Some("write `==` or `!=`"),
        "!" => Some("write `… | not`"),
        "?" if source.contains("?//") => Some("`?//` is not supported; test `type` with `if`"),
        _ => None,
    };
    let message = format!("jq expects {wanted} here, not `{}`", super::shortened(found, 20));
    SourceError { range: span(source, found), message, fix: fix.map(str::to_owned) }
}

fn character_at(source: &str, start: usize) -> Range<usize> {
    start..start + source[start..].chars().next().map_or(0, char::len_utf8)
}

/// Visits the terms directly inside `term`.
pub fn for_each_child<'s>(term: &mut Term<'s>, visit: &mut dyn FnMut(&mut Term<'s>)) {
    match term {
        Term::Id | Term::Recurse | Term::Num(_) | Term::Break(_) | Term::Var(_) | Term::Arr(None) => {}
        Term::Arr(Some(inner)) | Term::Neg(inner) | Term::Label(_, inner) => visit(inner),
        Term::Str(_, parts) => {
            for part in parts {
                if let StrPart::Term(inner) = part {
                    visit(inner);
                }
            }
        }
        Term::Obj(entries) => {
            for (key, value) in entries {
                visit(key);
                value.iter_mut().for_each(&mut *visit);
            }
        }
        Term::BinOp(left, operator, right) => {
            visit(left);
            if let BinaryOp::Pipe(Some(pattern)) = operator {
                for_each_key(pattern, visit);
            }
            visit(right);
        }
        Term::Fold(_, items, pattern, arguments) => {
            visit(items);
            for_each_key(pattern, visit);
            arguments.iter_mut().for_each(visit);
        }
        Term::TryCatch(body, handler) => {
            visit(body);
            handler.iter_mut().for_each(|handler| visit(handler));
        }
        Term::IfThenElse(branches, otherwise) => {
            branches.iter_mut().flat_map(|(condition, then)| [condition, then]).for_each(&mut *visit);
            otherwise.iter_mut().for_each(|otherwise| visit(otherwise));
        }
        Term::Def(definitions, rest) => {
            definitions.iter_mut().for_each(|definition| visit(&mut definition.body));
            visit(rest);
        }
        Term::Call(_, arguments) => arguments.iter_mut().for_each(visit),
        Term::Path(head, path) => {
            visit(head);
            for (part, _) in &mut path.0 {
                match part {
                    Part::Index(index) => visit(index),
                    Part::Range(from, to) => from.iter_mut().chain(to).for_each(&mut *visit),
                }
            }
        }
    }
}

fn for_each_key<'s>(pattern: &mut Pattern<'s>, visit: &mut dyn FnMut(&mut Term<'s>)) {
    match pattern {
        Pattern::Var(_) => {}
        Pattern::Arr(items) => items.iter_mut().for_each(|item| for_each_key(item, visit)),
        Pattern::Obj(entries) => {
            for (key, value) in entries {
                visit(key);
                for_each_key(value, visit);
            }
        }
    }
}
