//! Natives for regular expressions, in the syntax of Oniguruma, which jq uses.

use super::Function;
use crate::jq::budget;
use crate::jq::operand::{Error, Operand, Outcome};
use crate::value::Val;
use fancy_regex::{Captures, Match, Regex, RegexBuilder};
use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

const CACHED_PATTERNS: usize = 64;
const MAX_COMPILED_BYTES: usize = 2 << 20;
const COMPILING_WORK: usize = 20_000;

thread_local! {
    /// By pattern and flags.
    static COMPILED: RefCell<HashMap<(String, String), Rc<Regex>>> = RefCell::default();
}

pub fn all() -> Vec<Function> {
    vec![
        native!("test", 2, |input, [pattern, flags]| {
            let search = Search::new(&input, &pattern, &flags)?;
            Ok(search.regex.is_match(search.text).map_err(Error::str)?.into())
        }),
        native!("__matches", 2, |input, [pattern, flags]| Search::new(&input, &pattern, &flags)?.described()),
        native!("__between", 2, |input, [pattern, flags]| Search::new(&input, &pattern, &flags)?.between()),
    ]
}

struct Search<'t> {
    text: &'t str,
    regex: Rc<Regex>,
    is_global: bool,
}

impl<'t> Search<'t> {
    fn new(input: &'t Operand, pattern: &Operand, flags: &Operand) -> Outcome<Search<'t>> {
        let flags = if matches!(flags.val, Val::Null) { "" } else { flags.str()? };
        let key = (pattern.str()?.to_owned(), flags.replace('g', ""));
        let regex = COMPILED.with_borrow_mut(|compiled| {
            if let Some(regex) = compiled.get(&key) {
                return Ok(regex.clone());
            }
            if compiled.len() == CACHED_PATTERNS {
                compiled.clear();
            }
            let regex = Rc::new(compile(&key.0, &key.1)?);
            compiled.insert(key, regex.clone());
            Ok::<_, Error>(regex)
        })?;
        let text = input.str()?;
        budget::work(text.len());
        Ok(Search { text, regex, is_global: flags.contains('g') })
    }

    fn matches(&self) -> impl Iterator<Item = Outcome<(Match<'t>, Captures<'t, str>)>> {
        let all = self.regex.captures_iter(self.text).take(if self.is_global { usize::MAX } else { 1 });
        all.inspect(|_| budget::work(16)).filter_map(|captures| match captures {
            Ok(captures) => Some(Ok((captures.get(0)?, captures))),
            Err(error) => Some(Err(Error::str(error))),
        })
    }

    /// The objects that `match` gives.
    fn described(&self) -> Outcome {
        // jq counts characters. Counting from the previous place keeps a global search linear.
        let (mut bytes, mut characters) = (0, 0);
        let mut describe = |found: Option<Match>, last: (&str, Operand)| {
            let (offset, string) = found.map_or((Operand::from(-1_isize), Operand::default()), |found| {
                characters += self.text[bytes.min(found.start())..found.start()].chars().count();
                characters -= self.text[found.start()..bytes.max(found.start())].chars().count();
                bytes = found.start();
                (characters.into(), Operand::text(found.as_str()))
            });
            let length = found.map_or(0, |found| found.as_str().chars().count());
            let fields = [("offset", offset), ("length", length.into()), ("string", string), last];
            Operand::object(fields.map(|(name, value)| (Operand::text(name), value)))
        };
        let described = self.matches().map(|found| {
            let (whole, captures) = found?;
            let groups = captures.iter().zip(self.regex.capture_names()).skip(1);
            let groups =
                groups.map(|(group, name)| describe(group, ("name", name.map(Operand::text).unwrap_or_default())));
            let groups = groups.collect::<Outcome>()?;
            describe(Some(whole), ("captures", groups))
        });
        described.collect()
    }

    /// The text before, between and after the matches.
    fn between(&self) -> Outcome {
        let end = Ok(self.text.len()..self.text.len());
        let mut start = 0;
        let pieces = self.matches().map(|found| found.map(|(whole, _)| whole.range())).chain([end]).map(|range| {
            let range = range?;
            Ok(Operand::text(&self.text[std::mem::replace(&mut start, range.end)..range.start]))
        });
        pieces.collect()
    }
}

fn compile(pattern: &str, flags: &str) -> Outcome<Regex> {
    budget::work(COMPILING_WORK + pattern.len());
    let mut builder = RegexBuilder::new(pattern);
    builder.oniguruma_mode(true).delegate_size_limit(MAX_COMPILED_BYTES);
    for flag in flags.chars() {
        match flag {
            'i' => builder.case_insensitive(true),
            'x' => builder.ignore_whitespace(true),
            'n' => builder.find_not_empty(true),
            'm' | 'p' => builder.dot_matches_new_line(true),
            // `s` is the default, and `l` changes no match in practice.
            's' | 'l' => &mut builder,
            _ => return Err(Error::str(format_args!("`{flag}` is not a flag of regular expressions"))),
        };
    }
    let invalid =
        |error| Error::str(format_args!("{} is not a valid regular expression: {error}", Operand::text(pattern)));
    builder.build().map_err(invalid)
}
