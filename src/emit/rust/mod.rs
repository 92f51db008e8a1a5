//! Takes the parts of a Plan and gives the Rust that builds them. Text enters that Rust only as literals.
//!
//! Every Plan type is taken apart without `..`, so that a new field does not compile until it is stated here.

mod chain;
mod imports;
mod interface;
mod literal;
mod operation;
mod plan;
mod provided;
mod step;
mod test;
mod tool;
mod types;

use proc_macro2::TokenStream;
use quote::quote;
use serde::Serialize;

pub use imports::Imports;
pub use interface::interface;
pub use literal::string;
pub use operation::operation;
pub use plan::plan;
pub use provided::{prompt, resource};
pub use test::{TestFunction, tests};
pub use tool::tool;

/// The one function of a module, or all its items.
#[derive(Serialize)]
pub struct Code {
    imports: String,
    body: String,
}

impl Code {
    fn new(expression: TokenStream, mut imports: Imports) -> Self {
        Self { body: body(expression, &mut imports), imports: imports.to_string() }
    }
}

/// Lays out an expression as the lines of a function's body.
fn body(expression: TokenStream, imports: &mut Imports) -> String {
    imports.add_types(expression.clone());
    let file = syn::parse2(quote!(fn f() { #expression })).expect("the emitter writes Rust");
    let function = prettyplease::unparse(&file);
    function["fn f() {\n".len()..function.len() - "\n}\n".len()].to_owned()
}
