//! A resource or a prompt, as the body of its function.

use mcpgen_runtime::plan::{Resource, Tool};
use quote::quote;

use super::chain::Chain;
use super::literal::string;
use super::{Imports, body, tool};
use crate::emit::Folder;
use crate::emit::modules::Definitions;

pub fn resource(
    Resource { uri, media_type, read, list }: &Resource,
    function: &str,
    definitions: &Definitions,
    imports: &mut Imports,
    folder: &mut Folder,
) -> String {
    let (uri, read) = (string(uri), tool::chain(read, function, definitions, imports, folder));
    let list = list.as_ref().map(|list| tool::chain(list, &format!("{function}.list"), definitions, imports, folder));
    let chain = Chain(quote!(Resource::new(#uri, #read))).text("media_type", media_type).each("list", list);
    body(chain.0, imports)
}

pub fn prompt(
    prompt: &Tool,
    function: &str,
    definitions: &Definitions,
    imports: &mut Imports,
    folder: &mut Folder,
) -> String {
    body(tool::chain(prompt, function, definitions, imports, folder).0, imports)
}
