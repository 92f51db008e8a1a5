//! The types of a handler's interface, as structs and enums.

use std::collections::HashSet;

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::literal::string;
use crate::bind::summary;
use crate::emit::names::{self, Scope};
use crate::interface::{Definition, Field, Form, Role, Type};
use crate::printable;

/// What the generated code, or what it derives, takes from the prelude.
const PRELUDE: [&str; 13] = [
    "Box",
    "Clone",
    "Default",
    "From",
    "Into",
    "IntoFuture",
    "None",
    "Option",
    "Result",
    "Self",
    "Some",
    "String",
    "Vec",
];

pub struct Types<'a> {
    definitions: &'a [Definition],
    /// One for each definition.
    names: Vec<Ident>,
    taken: HashSet<String>,
}

impl<'a> Types<'a> {
    pub fn new(definitions: &'a [Definition], taken: impl Iterator<Item = &'a str>) -> Self {
        let mut taken: HashSet<_> = taken.chain(PRELUDE).map(str::to_owned).collect();
        let name = |Definition { name, role, .. }: &Definition| {
            let is_taken = *role == Role::Argument && taken.contains(&names::type_name(name));
            unique(&mut taken, &if is_taken { format!("{name} input") } else { name.clone() })
        };
        Self { names: definitions.iter().map(name).collect(), definitions, taken }
    }

    pub fn declare(&mut self, name: &str) -> Ident {
        unique(&mut self.taken, name)
    }

    pub fn definitions(&self) -> impl Iterator<Item = TokenStream> {
        self.definitions.iter().zip(&self.names).map(|(definition, name)| match &definition.form {
            Form::Record(fields) => self.record(name, fields, definition.role),
            Form::Choice(values) => choice(name, values),
        })
    }

    pub fn record(&self, name: &Ident, fields: &[Field], role: Role) -> TokenStream {
        let default = fields.iter().all(|field| !field.is_required).then(|| quote!(Default,));
        let mut scope = Scope::default();
        let fields = fields.iter().map(|field| self.field(field, scope.declare(&field.name, "field"), role));
        quote! {
            #[derive(Clone, Debug, #default PartialEq, Deserialize, Serialize, JsonSchema)]
            pub struct #name { #(#fields),* }
        }
    }

    fn field(
        &self,
        Field { name, description, is_required, of }: &Field,
        identifier: String,
        role: Role,
    ) -> TokenStream {
        let mut options =
            Vec::from_iter((identifier != *name).then(|| string(name)).map(|name| quote!(rename = #name)));
        let of = match (of, is_required, role) {
            (Type::List(_) | Type::Map(_), true, Role::Reply) => {
                options.push(quote!(deserialize_with = "mcpgen_runtime::handler::or_empty"));
                self.of(of)
            }
            (_, true, _) => self.of(of),
            (Type::Nullable(_), false, Role::Reply) => self.of(of),
            (Type::Nullable(_) | Type::Any, false, Role::Argument) => {
                options.push(quote!(default, deserialize_with = "mcpgen_runtime::handler::given"));
                optional(self.given(of))
            }
            (_, false, _) => optional(self.of(of)),
        };
        options.extend((!is_required).then(|| quote!(skip_serializing_if = "Option::is_none")));
        let options = (!options.is_empty()).then(|| quote!(#[serde(#(#options),*)]));
        let (about, identifier) = (documented(description.as_deref()), format_ident!("{identifier}"));
        quote!(#about #options pub #identifier: #of)
    }

    /// The type of an optional argument once it is given. With a second `Option`, passing on `None` would send `null`.
    pub fn given(&self, of: &Type) -> TokenStream {
        let Type::Nullable(inner) = of else { return self.of(of) };
        let inner = self.of(inner);
        quote!(Nullable<#inner>)
    }

    pub fn of(&self, of: &Type) -> TokenStream {
        let around = |wrapper: TokenStream, inner: TokenStream| quote!(#wrapper #inner>);
        match of {
            Type::Any => quote!(Value),
            Type::Boolean => quote!(bool),
            Type::Integer => quote!(i64),
            Type::Unsigned => quote!(u64),
            Type::Number => quote!(f64),
            Type::Text => quote!(String),
            Type::List(items) => around(quote!(Vec<), self.of(items)),
            Type::Map(values) => around(quote!(BTreeMap < String,), self.of(values)),
            Type::Nullable(inner) => optional(self.of(inner)),
            Type::Named(index) => quote::ToTokens::to_token_stream(&self.names[*index]),
            Type::Recursive(index) => around(quote!(Box<), self.of(&Type::Named(*index))),
        }
    }
}

fn optional(of: TokenStream) -> TokenStream {
    quote!(Option<#of>)
}

fn choice(name: &Ident, values: &[String]) -> TokenStream {
    let mut taken = HashSet::from(["Self".to_owned()]);
    let variants = values.iter().map(|value| {
        let (variant, value) = (unique(&mut taken, value), string(value));
        quote!(#[serde(rename = #value)] #variant)
    });
    quote! {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
        pub enum #name { #(#variants),* }
    }
}

fn unique(taken: &mut HashSet<String>, name: &str) -> Ident {
    let base = names::type_name(name);
    let mut numbered = std::iter::once(base.clone()).chain((2_usize..).map(|number| format!("{base}{number}")));
    format_ident!("{}", numbered.find(|name| taken.insert(name.clone())).expect("numbers do not run out"))
}

/// One line with its markup escaped, so that a spec's text can be neither code nor a link.
pub fn documented(text: Option<&str>) -> Option<TokenStream> {
    let sentence = summary(text?).split_whitespace().collect::<Vec<_>>().join(" ");
    let line = format!(" {}", printable::markdown(&sentence));
    (!sentence.is_empty()).then(|| quote!(#[doc = #line]))
}
