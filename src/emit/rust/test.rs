//! The intents' tests, as the bodies of `#[test]` functions, with their fixtures beside them.

use std::collections::HashMap;

use mcpgen_runtime::testing::Test;
use quote::quote;
use serde::Serialize;

use super::chain::Chain;
use super::literal::{json, string};
use super::{Imports, body};
use crate::emit::Files;
use crate::emit::names::Scope;
use crate::testing::Case;

#[derive(Serialize)]
pub struct TestFunction {
    name: String,
    body: String,
}

pub fn tests(cases: &[Case], files: &mut Files) -> Vec<TestFunction> {
    let (mut functions, mut stems, mut paths) = (Scope::default(), Scope::default(), HashMap::new());
    let function = |case: &Case| {
        let Test { tool, arguments, caller, replies, result, text, error } = &case.test;
        let replies = replies.as_ref().map(|fixture| {
            let path = paths.entry(fixture.clone()).or_insert_with(|| {
                format!("fixtures/{}.json", stems.declare(case.fixture.as_deref().unwrap_or_default(), "fixture"))
            });
            files.insert(format!("src/tests/{path}"), fixture.clone().into_bytes().into());
            let path = string(path);
            quote!(include_str!(#path))
        });
        let (name, arguments) = (string(tool), json(arguments));
        let chain = Chain(quote!(Test::of(#name, #arguments)))
            .each("caller", caller.as_ref().map(json))
            .each("replies", replies)
            .each("result", result.as_ref().map(json))
            .text("text", text)
            .text("error", error)
            .each("assert", [quote!(crate::plan())]);
        TestFunction {
            name: functions.declare(&format!("{tool} {}", case.name), "test"),
            body: body(chain.0, &mut Imports::default()),
        }
    };
    cases.iter().map(function).collect()
}
