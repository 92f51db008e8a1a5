//! A chain of builder methods, in which a field that has its default value is not mentioned.

use std::time::Duration;

use mcpgen_runtime::plan::{Errors, Jq, Rate, Template};
use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};

use super::literal::{duration, number, string, strings};

pub struct Chain(pub TokenStream);

impl Chain {
    /// Calls `method` once with each of `arguments`.
    pub fn each(mut self, method: &str, arguments: impl IntoIterator<Item = impl ToTokens>) -> Self {
        for arguments in arguments {
            let method = format_ident!("{method}");
            self.0.extend(quote!(.#method(#arguments)));
        }
        self
    }

    /// Appends calls that are already written out.
    pub fn then(mut self, calls: impl IntoIterator<Item = TokenStream>) -> Self {
        self.0.extend(calls);
        self
    }

    pub fn flag(self, method: &str, is_set: bool) -> Self {
        self.each(method, is_set.then(TokenStream::new))
    }

    pub fn text(self, method: &str, text: &Option<String>) -> Self {
        self.each(method, text.as_deref().map(string))
    }

    pub fn list(self, method: &str, texts: &[String]) -> Self {
        self.each(method, (!texts.is_empty()).then(|| strings(texts)))
    }

    pub fn jq<'a>(self, method: &str, expressions: impl IntoIterator<Item = &'a Jq>) -> Self {
        self.each(method, expressions.into_iter().map(|Jq(source)| string(source)))
    }

    pub fn template(self, method: &str, template: &Option<Template>) -> Self {
        self.each(method, template.as_ref().map(|Template(source)| string(source)))
    }

    pub fn named_templates(self, method: &str, templates: &Errors) -> Self {
        let pairs = templates.iter().map(|(name, Template(source))| [string(name), string(source)]);
        self.each(method, pairs.map(|pair| quote!(#(#pair),*)))
    }

    pub fn timeout(self, timeout: &Option<Duration>) -> Self {
        self.each("timeout", timeout.map(duration))
    }

    pub fn rate(self, rate: &Option<Rate>) -> Self {
        let arguments = rate.map(|Rate { calls, per }| [number(calls), duration(per)]);
        self.each("rate", arguments.map(|arguments| quote!(#(#arguments),*)))
    }
}

impl ToTokens for Chain {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        self.0.to_tokens(tokens);
    }
}

/// A call of `function`, which may be a method with its dot.
pub fn apply(function: TokenStream, arguments: impl IntoIterator<Item = TokenStream>) -> TokenStream {
    let arguments = arguments.into_iter();
    quote!(#function(#(#arguments),*))
}
