use std::time::SystemTime;

use mcpgen_runtime::handler::{self, Error};

use crate::api::restock::{Api, Args, GetPart, Order, Quirk};

/// The orders' numbers. A part that the API will not order is left out.
pub async fn run(Args { ids, quirk }: Args, api: Api) -> Result<Vec<i64>, Error> {
    let parts = handler::all(ids.iter().map(|id| api.get_part(GetPart { id: id.clone() }))).await?;
    if quirk == Quirk::Asks {
        api.confirm(format!("Order {} pieces?", parts.iter().map(|part| 10 - part.stock).sum::<i64>()));
    }
    let mut numbers = Vec::new();
    for (id, part) in ids.into_iter().zip(parts) {
        let at = if quirk == Quirk::ReadsTheClock { SystemTime::now() } else { api.now() };
        match api.order(Order { id, count: 10 - part.stock }).at(format!("{at:?}")).await {
            Err(error) if error.status().is_some_and(|status| status != 403) => api.note(error.to_string()),
            order => numbers.push(order?.number),
        }
        match quirk {
            Quirk::Asks if numbers.is_empty() => api.confirm("Go on without the first?"),
            Quirk::AsksLate => api.confirm("Go on?"),
            Quirk::Panics => panic!("as asked"),
            _ => {}
        }
    }
    Ok(numbers)
}
