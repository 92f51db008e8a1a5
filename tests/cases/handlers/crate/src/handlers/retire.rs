use mcpgen_runtime::handler::Error;

use crate::api::retire::{Api, Args, DeletePart, EditPart};

pub async fn run(Args { id, shelf }: Args, api: Api) -> Result<(), Error> {
    let edit = || api.edit_part(EditPart { id: id.clone() });
    match edit().shelf(shelf).await {
        Err(full) if full.status() == Some(409) => edit().await?,
        edited => edited?,
    };
    api.delete_part(DeletePart { id }).await?;
    Ok(())
}
