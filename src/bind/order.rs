//! Places the steps that an including file adds to a pack's tool.

use std::collections::{HashMap, HashSet};

use mcpgen_runtime::plan::Access;

use super::language::Language;
use super::{BoundStep, BoundTool, conflict, scope};
use crate::diagnostic::Diagnostic;

/// Gives false if a step's place is in doubt.
pub fn place_added_steps(tool: &mut BoundTool, language: &Language, diagnostics: &mut Vec<Diagnostic>) -> bool {
    let mut steps = std::mem::take(&mut tool.steps);
    let known = diagnostics.len();
    while let Some(layer) = steps.first().map(|step| step.intents.layer) {
        let added: Vec<_> = steps.extract_if(.., |step| step.intents.layer == layer).collect();
        if tool.steps.is_empty() {
            let fix = "remove it, and write the steps in the order in which they run";
            let befores = added.iter().filter_map(|step| step.intents.before.as_ref());
            diagnostics.extend(
                befores.map(|before| conflict(&before.span, "`before` is for a step added to a pack's tool", fix)),
            );
            tool.steps = added;
            continue;
        }
        let places = places(tool, &added, language, diagnostics);
        let placed = std::mem::take(&mut tool.steps).into_iter().enumerate();
        // The sort is stable, so an added step stays above the one whose place it takes, and in its file's order.
        let mut all: Vec<_> = places.into_iter().zip(added).chain(placed).collect();
        all.sort_by_key(|(place, _)| *place);
        tool.steps = all.into_iter().map(|(_, step)| step).collect();
    }
    diagnostics.len() == known
}

/// For each added step, the index of the placed step that it goes above.
fn places(tool: &BoundTool, added: &[BoundStep], language: &Language, diagnostics: &mut Vec<Diagnostic>) -> Vec<usize> {
    let end = tool.steps.len();
    let mut place_of: HashMap<&str, usize> = HashMap::new();
    let mut first_use: HashMap<String, usize> = HashMap::new();
    for (index, step) in tool.steps.iter().enumerate().rev() {
        place_of.insert(&step.intents.name.value, index);
        first_use.extend(variables(step, language).into_iter().map(|name| (name, index)));
    }
    let placed = place_of.clone();
    let mut places = vec![end; added.len()];
    for (index, step) in added.iter().enumerate().rev() {
        let (name, uses) = (&step.intents.name, variables(step, language));
        let ambiguous = |why: String| {
            Diagnostic::error(
                "ambiguous-step-order",
                format!("the place of the added step `{}` is unclear: {why}", name.value),
            )
            .at(&name.span)
            .fix("add `before = \"STEP\"`")
        };
        let place = match &step.intents.before {
            Some(before) => place_of.get(before.value.as_str()).copied().unwrap_or_else(|| {
                let message = format!("`{}` is neither a step of the pack nor one added below this", before.value);
                let names = tool.steps.iter().map(|step| step.intents.name.value.as_str());
                diagnostics
                    .push(Diagnostic::error("unknown-step", message).at(&before.span).suggest(&before.value, names));
                end
            }),
            None => {
                let place = first_use.get(&name.value).copied().or(tool.first_write()).unwrap_or(end);
                let last_input = uses.iter().filter_map(|used| placed.get(used.as_str())).max();
                let is_read =
                    step.intents.value.is_some() || (step.intents.call.is_some() && step.access == Access::Read);
                if let Some(&input) = last_input.filter(|input| **input >= place) {
                    let (input, below) = (&tool.steps[input].intents.name.value, &tool.steps[place].intents.name.value);
                    diagnostics.push(ambiguous(format!("it would go above `{below}`, but it uses `{input}`")));
                } else if place == end
                    && is_read
                    && tool.intents.result.is_none()
                    && !first_use.contains_key(&name.value)
                {
                    let why = "no step uses it, and at the end it would become the tool's answer".to_owned();
                    diagnostics.push(ambiguous(why).fix("add `before = \"STEP\"`, or state the tool's `result`"));
                }
                place
            }
        };
        for used in uses {
            first_use.entry(used).and_modify(|first| *first = place.min(*first)).or_insert(place);
        }
        place_of.insert(&name.value, place);
        places[index] = place;
    }
    places
}

fn variables(step: &BoundStep, language: &Language) -> HashSet<String> {
    let analyses: Vec<_> =
        scope::sites(step.intents).iter().map(|site| language.analyse(site.text, site.syntax)).collect();
    analyses.iter().flat_map(|analysis| analysis.variables.iter().flatten()).map(|(name, _)| name.clone()).collect()
}
