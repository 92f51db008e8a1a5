//! A handler's interface, as its module under `src/api/`: `Args`, `Api` with a method per operation, and their types.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{format_ident, quote};

use super::Code;
use super::literal::string;
use super::types::{Types, documented};
use crate::emit::names::Scope;
use crate::interface::{Field, Interface, Role, Signature};

/// What the code may name, by where it comes from.
const IMPORTS: [(&str, &[&str]); 6] = [
    ("std::collections", &["BTreeMap"]),
    ("std::ops", &["Deref"]),
    ("mcpgen_runtime::handler", &["BoxFuture", "Context", "Error", "Nullable", "Request"]),
    ("schemars", &["JsonSchema"]),
    ("serde", &["Deserialize", "Serialize"]),
    ("serde_json", &["Value"]),
];

/// An operation must not hide these methods of `Api`.
const METHODS: [&str; 8] = ["caller", "clone", "confirm", "new", "note", "now", "progress", "vars"];

pub fn interface(interface: &Interface) -> Code {
    let imported = IMPORTS.iter().flat_map(|(_, names)| *names).copied();
    let mut types = Types::new(&interface.types, imported.chain(["Api", "Args"]));
    let mut methods = Scope::default();
    METHODS.iter().for_each(|name| drop(methods.declare(name, "call")));
    let (methods, calls): (Vec<_>, Vec<_>) = interface
        .calls
        .iter()
        .map(|signature| call(signature, format_ident!("{}", methods.declare(&signature.step, "call")), &mut types))
        .unzip();

    let arguments = types.record(&format_ident!("Args"), &interface.arguments, Role::Argument);
    let own = [
        quote! {
            /// The tool's arguments, checked against its schema and with their defaults.
            #arguments
        },
        quote! {
            /// The operations in the tool's `uses`. A call is sent when it is awaited.
            #[derive(Clone)]
            pub struct Api(Context);
        },
        quote!(impl Api { #(#methods)* }),
        quote!(impl From<Context> for Api { fn from(context: Context) -> Self { Self(context) } }),
        quote!(impl Deref for Api { type Target = Context; fn deref(&self) -> &Context { &self.0 } }),
    ];
    let items = TokenStream::from_iter(own.into_iter().chain(calls).chain(types.definitions()));
    Code { imports: imports(&items), body: laid_out(items) }
}

/// The method, and the items that it needs. Required arguments are a struct's fields and optional ones are setters,
/// so that a new required one is a compile error and a new optional one is not.
fn call(signature: &Signature, method: Ident, types: &mut Types) -> (TokenStream, TokenStream) {
    let Signature { step, route, summary, arguments, reply } = signature;
    let (required, optional): (Vec<Field>, Vec<Field>) = arguments.iter().cloned().partition(|it| it.is_required);
    let (call, reply, step_name) = (types.declare(&format!("{step} call")), types.of(reply), string(step));
    let record = (!required.is_empty()).then(|| types.declare(step));
    let (parameter, value) = match &record {
        Some(record) => (quote!(, required: #record), quote!(required)),
        None => (quote!(), quote!(())),
    };
    let about = documented(Some(&summary.as_ref().map_or(route.clone(), |summary| format!("{route}: {summary}"))));
    let method = quote! {
        #about
        pub fn #method(&self #parameter) -> #call { #call(Request::new(self, #step_name, #value)) }
    };

    let mut names = Scope::default();
    let setters = optional.iter().map(|field| {
        let (setter, name) = (format_ident!("{}", names.declare(&field.name, "field")), string(&field.name));
        let (about, of) = (documented(field.description.as_deref()), types.given(&field.of));
        quote! {
            #about
            pub fn #setter(self, value: impl Into<Option<#of>>) -> Self { Self(self.0.with(#name, value.into())) }
        }
    });
    let setters = (!optional.is_empty()).then(|| quote!(impl #call { #(#setters)* }));
    let record = record.map(|record| types.record(&record, &required, Role::Argument));
    let items = quote! {
        #record
        #[must_use = "a call is sent only when it is awaited"]
        pub struct #call(Request<#reply>);
        #setters
        impl IntoFuture for #call {
            type Output = Result<#reply, Error>;
            type IntoFuture = BoxFuture<'static, Self::Output>;
            fn into_future(self) -> Self::IntoFuture { self.0.send() }
        }
    };
    (method, items)
}

fn imports(items: &TokenStream) -> String {
    fn has(code: TokenStream, name: &str) -> bool {
        let mut in_enum = false;
        code.into_iter().any(|token| match token {
            // A variant may bear any name.
            TokenTree::Group(group) => !std::mem::take(&mut in_enum) && has(group.stream(), name),
            TokenTree::Ident(found) => {
                in_enum |= found == "enum";
                found == name
            }
            _ => false,
        })
    }
    let lines = IMPORTS.iter().filter_map(|(module, names)| {
        super::imports::line(module, &Vec::from_iter(names.iter().copied().filter(|name| has(items.clone(), name))))
    });
    lines.collect::<Vec<_>>().join("\n")
}

/// With the blank lines between items that `prettyplease` leaves out.
fn laid_out(items: TokenStream) -> String {
    let file: syn::File = syn::parse2(items).expect("the emitter writes Rust");
    let item = |item: &syn::Item| prettyplease::unparse(&syn::parse_quote!(#item));
    let text = file.items.iter().map(item).collect::<Vec<_>>().join("\n");
    text.replace("    }\n    ", "    }\n\n    ")
}
