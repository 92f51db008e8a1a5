use mcpgen_runtime::handler::Error;
use schemars::JsonSchema;
use serde::Serialize;

use crate::api::survey::{Api, Args, GetPhoto, Part};

#[derive(Serialize, JsonSchema)]
pub struct Survey {
    /// Of all parts together.
    stock: i64,
    first: Option<Part>,
    photo: Option<serde_json::Value>,
}

pub async fn run(args: Args, api: Api) -> Result<Survey, Error> {
    let parts = api.list_parts().kind(args.kind).await?;
    let mut photo = None;
    if let Some(id) = args.photo {
        match api.get_photo(GetPhoto { id }).await {
            Err(error) if error.status() == Some(404) => api.note("It has no photo."),
            reply => photo = Some(reply?),
        }
    }
    let stock = args.spare + parts.iter().map(|part| part.stock).sum::<i64>();
    Ok(Survey { stock, first: parts.into_iter().next(), photo })
}
