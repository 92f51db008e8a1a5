//! A tool, as the body of its module's `tool()`.

use mcpgen_runtime::plan::{Access, Argument, Confirm, Json, Step, Template, Tool};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::chain::{Chain, apply};
use super::literal::{self, included, number, prose, string};
use super::step::Steps;
use super::{Code, Imports};
use crate::emit::Folder;
use crate::emit::modules::Definitions;

pub fn tool(tool: &Tool, module: &str, definitions: &Definitions, folder: &mut Folder) -> Code {
    let mut imports = Imports::default();
    Code::new(chain(tool, module, definitions, &mut imports, folder).0, imports)
}

pub(super) fn chain(
    tool: &Tool,
    module: &str,
    definitions: &Definitions,
    imports: &mut Imports,
    folder: &mut Folder,
) -> Chain {
    let Tool {
        name,
        title,
        description,
        tags,
        access,
        destructive,
        confirm,
        input,
        output,
        arguments,
        steps,
        handler,
        result,
        text,
        empty,
        embeds,
        errors,
        untrusted,
        scopes,
        rate,
        timeout,
        max_tokens,
    } = tool;
    let shares_input = steps.first().and_then(Step::as_call).is_some_and(|call| is_same(&call.operation.input, input));
    let mut context = Steps { definitions, imports };
    let (constructor, name) = (constructor(*access), string(name));
    Chain(quote!(Tool::#constructor(#name)))
        .text("title", title)
        .each("description", [prose(description)])
        .list("tags", tags)
        .flag("destructive", *destructive)
        .then(confirmation(confirm))
        .each("input", (!shares_input).then(|| included(input, &format!("{module}.input.json"), folder)))
        .each("argument", arguments.iter().map(argument))
        .then(steps.iter().map(|step| context.step(step, handler.is_some())))
        .each(
            "handler",
            handler.as_ref().map(|_| format_ident!("{module}")).map(|it| quote!(crate::handlers::#it::run)),
        )
        .flag("input_of_operation", shares_input)
        .jq("result", result)
        .each("output", output.as_ref().map(|output| included(output, &format!("{module}.output.json"), folder)))
        .template("text", text)
        .template("empty", empty)
        .each("embed", embeds.iter().map(|Template(uri)| string(uri)))
        .named_templates("error", errors)
        .flag("untrusted", *untrusted)
        .list("scopes", scopes)
        .rate(rate)
        .timeout(timeout)
        .each("max_tokens", max_tokens.map(number))
}

pub(super) fn constructor(access: Access) -> TokenStream {
    match access {
        Access::Read => quote!(read),
        Access::Write => quote!(write),
    }
}

/// Stricter than `==`, since clients see the order of a schema's properties.
fn is_same(left: &Json, right: &Json) -> bool {
    let (left, right) = (left.value(), right.value());
    std::ptr::eq(left, right) || serde_json::to_vec(left).ok() == serde_json::to_vec(right).ok()
}

fn confirmation(confirm: &Confirm) -> Option<TokenStream> {
    match confirm {
        Confirm::IfDestructive => None,
        Confirm::Ask(Template(question)) => Some(apply(quote!(.confirm), [string(question)])),
        Confirm::Never => Some(quote!(.never_confirm())),
    }
}

fn argument(Argument { name, default, invalid, sensitive }: &Argument) -> Chain {
    let name = string(name);
    Chain(quote!(Argument::named(#name)))
        .each("defaults_to", default.as_ref().map(literal::json))
        .template("invalid", invalid)
        .flag("sensitive", *sensitive)
}
