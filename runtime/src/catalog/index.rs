//! Takes tools and a query, and gives the tools in order of relevance.

use bm25::{Document, Language, SearchEngine, SearchEngineBuilder};
use heck::ToSnakeCase;

use crate::plan::{Action, Tool};

pub struct Index {
    engine: SearchEngine<usize>,
}

impl Index {
    /// Reads every tool, so build it at the first search and keep it.
    pub fn new<'t>(tools: impl IntoIterator<Item = &'t Tool>) -> Self {
        let documents = tools.into_iter().enumerate().map(|(index, tool)| Document::new(index, words(&text(tool))));
        Self { engine: SearchEngineBuilder::with_documents(Language::English, documents).build() }
    }

    /// Positions in the slice given to [`Index::new`], best first.
    pub fn search(&self, query: &str, limit: usize, allowed: &dyn Fn(usize) -> bool) -> Vec<usize> {
        let mut found = self.engine.search(&words(query), None);
        found.sort_by(|left, right| right.score.total_cmp(&left.score).then(left.document.id.cmp(&right.document.id)));
        found.into_iter().map(|result| result.document.id).filter(|index| allowed(*index)).take(limit).collect()
    }
}

fn text(tool: &Tool) -> String {
    let mut text = format!("{} {} {}", tool.name, tool.description, tool.tags.join(" "));
    for step in &tool.steps {
        if let Action::Call(call) = &step.action {
            text += &format!(" {} {}", call.operation.method, call.operation.path);
        }
    }
    text
}

fn words(text: &str) -> String {
    text.to_snake_case().replace('_', " ")
}
