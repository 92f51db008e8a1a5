use mcpgen_runtime::handler::Error;

use crate::api::retire::{Api, Args, DeletePart, EditPart};

pub async fn run(Args { id, shelf }: Args, api: Api) -> Result<(), Error> {
    api.edit_part(EditPart { id: id.clone() }).shelf(shelf).await?;
    api.delete_part(DeletePart { id }).await?;
    Ok(())
}
