//! Takes tools and a query, and gives the tools in order of relevance.
//!
//! BM25 finds the thing that a request is about. Operations on one thing differ mostly by what they do to it, and
//! people seldom use the API's verb, so an operation that does what the request's verb means is raised.

use std::collections::HashMap;

use bm25::{DefaultTokenizer, Embedder, EmbedderBuilder, Language, Scorer, Tokenizer};
use indexmap::IndexSet;

use super::vocabulary::{self, Deed};
use crate::answer::shorten;
use crate::plan::{Step, Tool};

const DESCRIPTION_WEIGHT: f32 = 0.5;
/// Of the request's verbs and of the words that stand in for its own.
const LOOSE_WORD_WEIGHT: f32 = 0.7;
const SAME_DEED_FACTOR: f32 = 1.5;
const LIST_FACTOR: f32 = 1.3;
const DEPRECATED_FACTOR: f32 = 0.7;
const LONGEST_SUMMARY: usize = 120;

pub struct Index {
    stemmer: DefaultTokenizer,
    /// Name, summary and path.
    headings: Field,
    descriptions: Field,
    traits: Vec<Traits>,
}

struct Traits {
    /// By the method, and by the name's first word.
    deeds: [Option<Deed>; 2],
    /// The stems of the name, less its verbs.
    subject: Vec<String>,
    is_list: bool,
    is_deprecated: bool,
}

impl Index {
    /// Reads every tool, so build it at the first search and keep it.
    pub fn new<'t>(tools: impl IntoIterator<Item = &'t Tool>) -> Self {
        let stemmer = DefaultTokenizer::new(Language::English);
        let mut known = HashMap::new();
        let mut stems = |text: String| -> Vec<String> {
            let stem = |word| known.entry(word).or_insert_with_key(|word: &String| stemmer.tokenize(word)).clone();
            vocabulary::words(&text).into_iter().flat_map(stem).collect()
        };
        let (mut headings, mut descriptions, mut traits) = (Vec::new(), Vec::new(), Vec::new());
        for tool in tools {
            let operation = tool.steps.iter().find_map(Step::as_call).map(|call| &call.operation);
            let (method, path) = operation.map_or(("", ""), |operation| (operation.method.as_str(), &operation.path));
            let route = path.split('/').filter(|part| !part.starts_with('{')).collect::<Vec<_>>().join(" ");
            let summary = shorten(tool.description.lines().next().unwrap_or_default(), LONGEST_SUMMARY);
            // A word counts once here, since the three often repeat each other.
            let heading = IndexSet::<_>::from_iter(stems(format!("{} {summary} {route}", tool.name)));
            headings.push(Vec::from_iter(heading));
            descriptions.push(stems(format!("{} {} {}", tool.name, tool.description, tool.tags.join(" "))));
            let nouns = tool.name.split('_').filter(|word| *word != "id" && Deed::of_word(word).is_none());
            traits.push(Traits {
                subject: stems(nouns.collect::<Vec<_>>().join(" ")),
                deeds: [Deed::of_method(method), tool.name.split('_').next().and_then(Deed::of_word)],
                is_list: method == "GET" && !path.ends_with('}'),
                is_deprecated: tool.description.starts_with("Deprecated"),
            });
        }
        Self { stemmer, headings: Field::new(&headings), descriptions: Field::new(&descriptions), traits }
    }

    /// Positions in the slice given to [`Index::new`], best first.
    pub fn search(&self, query: &str, limit: usize, allowed: &dyn Fn(usize) -> bool) -> Vec<usize> {
        let words = vocabulary::words(query);
        let (mut loose, exact): (Vec<_>, Vec<_>) =
            words.iter().map(String::as_str).partition(|word| Deed::of_word(word).is_some());
        let is_plural = exact
            .iter()
            .any(|word| word.ends_with('s') && !word.ends_with("ss") && !self.stemmer.tokenize(word).is_empty());
        let deed = Deed::of_request(&words);
        loose.extend(words.iter().filter_map(|word| vocabulary::stand_ins(word)));

        let (mut scores, mut said) = (vec![0.0; self.traits.len()], Vec::new());
        for (words, weight) in [(exact, 1.0), (loose, LOOSE_WORD_WEIGHT)] {
            let stems = self.stemmer.tokenize(&words.join(" "));
            self.headings.add_scores(&stems, weight, &mut scores);
            self.descriptions.add_scores(&stems, weight * DESCRIPTION_WEIGHT, &mut scores);
            said.extend(stems);
        }
        for (score, traits) in scores.iter_mut().zip(&self.traits) {
            // Of `update_site` and `update_site_asset`, a request that names no asset means the first.
            let named = traits.subject.iter().filter(|stem| said.contains(stem)).count();
            *score *= 1.0 + named as f32 / traits.subject.len().max(1) as f32;
            let factors = [
                (deed.is_some() && traits.deeds.contains(&deed), SAME_DEED_FACTOR),
                (is_plural && deed == Some(Deed::Read) && traits.is_list, LIST_FACTOR),
                (traits.is_deprecated, DEPRECATED_FACTOR),
            ];
            *score *= factors.iter().filter_map(|(applies, factor)| applies.then_some(factor)).product::<f32>();
        }
        let mut found: Vec<_> = (0..scores.len()).filter(|index| scores[*index] > 0.0 && allowed(*index)).collect();
        found.sort_by(|left, right| scores[*right].total_cmp(&scores[*left]));
        found.truncate(limit);
        found
    }
}

/// One part of every tool, with its own word frequencies and lengths.
struct Field {
    embedder: Embedder<u32, Stems>,
    scorer: Scorer<usize>,
}

impl Field {
    fn new(texts: &[Vec<String>]) -> Self {
        let mean_length = texts.iter().map(Vec::len).sum::<usize>() as f32 / texts.len().max(1) as f32;
        let embedder = EmbedderBuilder::<u32, Stems>::with_avgdl(mean_length).build();
        let mut scorer = Scorer::new();
        for (index, stems) in texts.iter().enumerate() {
            scorer.upsert(&index, embedder.embed(&stems.join(" ")));
        }
        Self { embedder, scorer }
    }

    fn add_scores(&self, stems: &[String], weight: f32, scores: &mut [f32]) {
        for found in self.scorer.matches(&self.embedder.embed(&stems.join(" "))) {
            scores[found.id] += weight * found.score;
        }
    }
}

/// Splits text that is already stemmed.
#[derive(Default)]
struct Stems;

impl Tokenizer for Stems {
    fn tokenize(&self, text: &str) -> Vec<String> {
        text.split_whitespace().map(str::to_owned).collect()
    }
}
