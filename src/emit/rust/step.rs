//! A step, as a method call on its tool.

use mcpgen_runtime::plan::{Action, Binding, Call, FieldPath, Jq, Optional, Pages, Paging, Step, Template, Until};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::Imports;
use super::chain::{Chain, apply};
use super::literal::{duration, json, number, string};
use super::tool::constructor;
use crate::emit::modules::Definitions;

pub struct Steps<'a> {
    pub definitions: &'a Definitions<'a>,
    pub imports: &'a mut Imports,
}

impl Steps<'_> {
    pub fn step(&mut self, Step { name, when, action }: &Step, is_handlers: bool) -> TokenStream {
        let action = match action {
            Action::Call(call) => self.call(call).0,
            Action::Value(Jq(value)) => apply(quote!(Action::value), [string(value)]),
            Action::Require { condition: Jq(condition), otherwise: None } => {
                apply(quote!(Action::require), [string(condition)])
            }
            Action::Require { condition: Jq(condition), otherwise: Some(Template(otherwise)) } => {
                apply(quote!(Action::require_or), [string(condition), string(otherwise)])
            }
            Action::Confirm(Template(question)) => apply(quote!(Action::confirm), [string(question)]),
        };
        match when {
            None if is_handlers => apply(quote!(.uses), [string(name), action]),
            None => apply(quote!(.step), [string(name), action]),
            Some(Jq(condition)) => apply(quote!(.step_when), [string(name), string(condition), action]),
        }
    }

    fn call(&mut self, call: &Call) -> Chain {
        let Call {
            operation,
            access,
            with,
            forward,
            for_each,
            pages,
            until,
            result,
            expect,
            optional,
            partial,
            errors,
            timeout,
            required_fields,
        } = call;
        let definition = self.definitions.of(operation).expect("operations are defined before tools");
        self.imports.resources.insert(definition.module.clone());
        let (module, function) = (format_ident!("{}", definition.module), format_ident!("{}", definition.function));
        let constructor = constructor(*access);
        Chain(quote!(Call::#constructor(#module::#function())))
            .jq("for_each", for_each)
            .then(with.iter().map(|(argument, value)| self::with(argument, value)))
            .flag("forward", *forward)
            .each("pages", pages.as_ref().map(self::pages))
            .then(until.as_ref().map(self::until))
            .jq("result", result)
            .jq("expect", expect)
            .then(self::optional(optional))
            .flag("partial", *partial)
            .named_templates("error", errors)
            .timeout(timeout)
            .list("required_fields", &Vec::from_iter(required_fields.iter().map(FieldPath::pattern)))
    }
}

fn with(argument: &str, value: &Binding) -> TokenStream {
    match value {
        Binding::Template(Template(source)) => apply(quote!(.with), [string(argument), string(source)]),
        _ => apply(quote!(.with_binding), [string(argument), binding(value)]),
    }
}

fn binding(value: &Binding) -> TokenStream {
    match value {
        Binding::Literal(literal) => match literal.value().as_str() {
            Some(literal) => apply(quote!(Binding::text), [string(literal)]),
            None => apply(quote!(Binding::json), [json(literal)]),
        },
        Binding::Template(Template(source)) => apply(quote!(Binding::template), [string(source)]),
        Binding::List(items) => {
            let items = items.iter().map(binding);
            quote!(Binding::list([#(#items),*]))
        }
        Binding::Table(fields) => {
            let fields = fields.iter().map(|(name, value)| apply(quote!(), [string(name), binding(value)]));
            quote!(Binding::table([#(#fields),*]))
        }
    }
}

fn pages(Pages { paging, items, more, max_items }: &Pages) -> Chain {
    let start = match paging {
        Paging::Page { argument, first } => apply(quote!(Pages::by_page), [string(argument), number(first)]),
        Paging::Offset { argument, first } => apply(quote!(Pages::by_offset), [string(argument), number(first)]),
        Paging::Cursor { argument, next: Jq(next) } => {
            apply(quote!(Pages::by_cursor), [string(argument), string(next)])
        }
        Paging::LinkHeader => quote!(Pages::by_link_header()),
        Paging::Link(Jq(next)) => apply(quote!(Pages::by_link), [string(next)]),
    };
    Chain(start).jq("items", items).jq("more", more).each("max_items", max_items.map(number))
}

fn until(Until { condition: Jq(condition), every }: &Until) -> TokenStream {
    match every {
        None => apply(quote!(.until), [string(condition)]),
        Some(every) => apply(quote!(.until_every), [string(condition), duration(*every)]),
    }
}

fn optional(optional: &Optional) -> Option<TokenStream> {
    match optional {
        Optional::No => None,
        Optional::Always => Some(quote!(.optional())),
        Optional::Statuses(statuses) => {
            let statuses = statuses.iter().map(number);
            Some(quote!(.optional_on(&[#(#statuses),*])))
        }
    }
}
