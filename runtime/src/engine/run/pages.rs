//! Follows a paged list to its end and joins the items.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

use super::exchange::Received;
use super::scope::Scope;
use super::{Run, Stop};
use crate::plan::{Call, Pages, Paging};
use crate::upstream::Request;
use crate::value::{self, Val};

const DEFAULT_MAX_ITEMS: usize = 1000;
/// A cursor may lead through empty pages, which `max_items` does not count.
const MAX_EMPTY_PAGES: usize = 1000;

/// The argument that paging sets.
pub(super) fn argument(pages: &Pages) -> Option<&str> {
    match &pages.paging {
        Paging::Page { argument, .. } | Paging::Offset { argument, .. } | Paging::Cursor { argument, .. } => {
            Some(argument)
        }
        Paging::LinkHeader | Paging::Link(_) => None,
    }
}

impl Run<'_> {
    /// The last reply, with all the items as its body.
    pub(super) async fn all_pages(
        &self,
        index: usize,
        call: &Call,
        element: usize,
        pages: &Pages,
        arguments: &Val,
        scope: &Scope<'_>,
    ) -> Result<Received, Stop> {
        let id = &call.operation.id;
        let max_items = pages.max_items.unwrap_or(DEFAULT_MAX_ITEMS);
        let request_at = |position: Val| {
            let mut arguments = arguments.clone();
            if let (Val::Obj(fields), Some(name)) = (&mut arguments, argument(pages)) {
                Arc::make_mut(fields).insert(value::string(name), position);
            }
            self.prepare(index, call, &arguments, scope)
        };
        let mut number = first_number(pages, arguments);
        let mut request = match number {
            Some(first) => request_at(Val::from(first))?,
            None => self.prepare(index, call, arguments, scope)?,
        };
        let (mut items, mut empty_pages, mut seen) = (Vec::new(), 0, Seen::default());
        loop {
            let reply = self.get(index, call, &request, scope).await?;
            let scope = scope.with_reply(&reply);
            let page = page_items(id, pages, &scope)?;
            if !page.is_empty() && !seen.is_new(("page", &page)) {
                return Err(repeats(id, "the same page"));
            }
            items.extend(page.iter().cloned());
            empty_pages += usize::from(page.is_empty());

            let more = pages.more.as_ref().map(|more| scope.holds(more)).transpose()?;
            let next: Option<Request> = match &pages.paging {
                _ if more == Some(false) => None,
                Paging::Page { .. } | Paging::Offset { .. } if page.is_empty() => None,
                paging @ (Paging::Page { .. } | Paging::Offset { .. }) => {
                    let step = if matches!(paging, Paging::Page { .. }) { 1 } else { page.len() as isize };
                    number = number.map(|number| number.saturating_add(step));
                    number.map(|number| request_at(Val::from(number))).transpose()?
                }
                Paging::Cursor { next, .. } => seen.marker(id, scope.evaluate(next)?)?.map(request_at).transpose()?,
                Paging::LinkHeader => {
                    follow(&request, seen.marker(id, reply.next_link.clone().map_or(Val::Null, Val::from))?)?
                }
                Paging::Link(next) => follow(&request, seen.marker(id, scope.evaluate(next)?)?)?,
            };
            // At exactly the limit, only the next page can tell whether anything is left.
            let overflows =
                items.len() > max_items || (items.len() == max_items && more == Some(true) && next.is_some());
            if overflows {
                items.truncate(max_items);
                let limit = format!("{id} has more than {max_items} items");
                self.stop_short(index, element, call, &limit, &format!("Only the first {max_items} are included."))?;
            }
            match next {
                Some(_) if empty_pages > MAX_EMPTY_PAGES => return Err(repeats(id, "empty pages")),
                Some(next) if !overflows => request = next,
                _ => return Ok(Received { body: items.into_iter().collect(), ..reply }),
            }
            self.progress(|| format!("{}: {} items so far", self.tool.steps[index].name, items.len()));
        }
    }
}

/// A page or offset that `with` gives is where the reading starts.
fn first_number(pages: &Pages, arguments: &Val) -> Option<isize> {
    let (Paging::Page { argument, first } | Paging::Offset { argument, first }) = &pages.paging else { return None };
    value::field(arguments, argument).and_then(|given| value::to_text(given).parse().ok()).or(Some(*first as isize))
}

fn page_items(id: &str, pages: &Pages, scope: &Scope) -> Result<Arc<Vec<Val>>, Stop> {
    match scope.reshape(pages.items.as_ref())? {
        Val::Arr(items) => Ok(items),
        // Go and protobuf servers write an empty list as `null`, or leave it out.
        Val::Null => Ok(Arc::default()),
        other => {
            let (source, kind) = (pages.items.as_ref().map_or(".", |items| &items.0), value::type_name(&other));
            Err(Stop::Failed(format!("A page of {id} must hold a list at `{source}`, but has {kind} there.")))
        }
    }
}

fn follow(request: &Request, link: Option<Val>) -> Result<Option<Request>, Stop> {
    let follow = |link: Val| match value::as_str(&link) {
        Some(link) => request.next_page(link),
        None => Err(format!("The link to the next page must be a string, but is {}.", value::type_name(&link))),
    };
    link.map(follow).transpose().map_err(Stop::Failed)
}

fn repeats(id: &str, what: &str) -> Stop {
    Stop::Failed(format!(
        "{id} keeps giving {what}, so its list cannot be read to the end. Trying again will not help: tell the server's operator."
    ))
}

/// Hashes of the pages and markers so far.
#[derive(Default)]
struct Seen {
    hasher: RandomState,
    hashes: HashSet<u64>,
}

impl Seen {
    fn is_new(&mut self, value: impl std::hash::Hash) -> bool {
        self.hashes.insert(self.hasher.hash_one(value))
    }

    /// `None` at the end of the list.
    fn marker(&mut self, id: &str, next: Val) -> Result<Option<Val>, Stop> {
        if matches!(next, Val::Null | Val::Bool(false)) || value::as_str(&next) == Some("") {
            return Ok(None);
        }
        if self.is_new(("next", &next)) { Ok(Some(next)) } else { Err(repeats(id, "the same next page")) }
    }
}
