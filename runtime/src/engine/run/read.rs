//! A step that reads: once or for each element, polled, and optional.

use std::time::Duration;

use futures_util::{StreamExt, TryStreamExt, stream};
use tokio::time::Instant;

use super::exchange::{Received, rejected};
use super::scope::Scope;
use super::{Run, Stop};
use crate::answer::shorten;
use crate::plan::{Call, Optional, Until};
use crate::upstream::Request;
use crate::value::{self, Val};

pub(super) const CONCURRENT_ELEMENTS: usize = 16;
const DEFAULT_POLL_INTERVAL: Duration = Duration::from_secs(1);
/// Under the minute after which some hosts give up on a call.
const DEFAULT_POLL_TIME: Duration = Duration::from_secs(50);

impl Run<'_> {
    pub(super) async fn read(&self, index: usize, call: &Call) -> Result<Val, Stop> {
        match self.elements(index, call, &self.scope())? {
            None => self.read_element(index, call, 0, None).await,
            Some(elements) => Box::pin(self.read_each(index, call, &elements)).await,
        }
    }

    async fn read_each(&self, index: usize, call: &Call, elements: &[Val]) -> Result<Val, Stop> {
        let read = |element: usize| async move {
            self.read_element(index, call, element, Some(&elements[element])).await.map(|value| (element, value))
        };
        let mut pending = stream::iter(0..elements.len()).map(read).buffer_unordered(CONCURRENT_ELEMENTS);
        let mut values = vec![Val::Null; elements.len()];
        let mut done = 0;
        while let Some((element, value)) = pending.try_next().await? {
            values[element] = value;
            done += 1;
            self.progress(|| format!("{}: {done} of {}", self.tool.steps[index].name, elements.len()));
        }
        Ok(values.into_iter().collect())
    }

    async fn read_element(&self, index: usize, call: &Call, element: usize, item: Option<&Val>) -> Result<Val, Stop> {
        let scope = self.scope().with_item(item);
        let paging = call.pages.as_ref().and_then(super::pages::argument);
        // A fault in the tool's own expressions is never the upstream's, so `optional` does not cover it.
        let arguments = self.operation_arguments(index, call, &scope, paging)?;
        let fetched = match &call.until {
            None => self.fetch(index, call, element, &arguments, &scope).await,
            Some(until) => Box::pin(self.poll(index, call, element, until, &arguments, &scope)).await,
        };
        match (fetched, &call.optional) {
            (Ok(reply), _) => scope.with_reply(&reply).reshape(call.result.as_ref()),
            (Err(Stop::Rejected(rejection)), Optional::Statuses(statuses))
                if statuses.contains(&rejection.reply.status) =>
            {
                Ok(Val::Null)
            }
            (Err(stop), Optional::Always) => {
                let which =
                    item.map(|item| format!(" for {}", shorten(&value::to_string(item), 80))).unwrap_or_default();
                let (name, why) = (&self.tool.steps[index].name, self.reason(&stop));
                self.note(index, element, format!("`{name}` is missing{which}: {why}"));
                Ok(Val::Null)
            }
            (Err(stop), _) => Err(stop),
        }
    }

    pub(super) async fn fetch(
        &self,
        index: usize,
        call: &Call,
        element: usize,
        arguments: &Val,
        scope: &Scope<'_>,
    ) -> Result<Received, Stop> {
        let Some(pages) = &call.pages else {
            return self.get(index, call, &self.prepare(index, call, arguments, scope)?, scope).await;
        };
        let all_pages = Box::pin(self.all_pages(index, call, element, pages, arguments, scope));
        let limit = call.timeout.unwrap_or(self.program.timeout * 2);
        tokio::time::timeout(limit, all_pages).await.unwrap_or_else(|_| {
            Err(Stop::Failed(format!(
                "Reading all pages of {} timed out after {limit:?}. Narrow the request.",
                call.operation.id
            )))
        })
    }

    /// One request whose reply must be a usable success.
    pub(super) async fn get(
        &self,
        index: usize,
        call: &Call,
        request: &Request,
        scope: &Scope<'_>,
    ) -> Result<Received, Stop> {
        let reply = self.send(index, call, request, None).await.map_err(|failure| Stop::Failed(failure.prose))?;
        if !reply.is_success() || (reply.unreadable.is_none() && self.reports_failure(index, &reply, scope)?) {
            return Err(rejected(index, scope, reply));
        }
        self.check_body(call, &reply)?;
        Ok(reply)
    }

    async fn poll(
        &self,
        index: usize,
        call: &Call,
        element: usize,
        until: &Until,
        arguments: &Val,
        scope: &Scope<'_>,
    ) -> Result<Received, Stop> {
        let every = until.every.unwrap_or(DEFAULT_POLL_INTERVAL);
        let started = Instant::now();
        let mut end = self.deadline.min(started + call.timeout.or(self.tool.timeout).unwrap_or(DEFAULT_POLL_TIME));
        let mut checks = 0;
        loop {
            let asked = Instant::now();
            let reply = self.fetch(index, call, element, arguments, scope).await?;
            checks += 1;
            if scope.with_reply(&reply).holds(&until.condition)? {
                return Ok(reply);
            }
            // Another check is begun only if it can be expected to end in time.
            if Instant::now() + every + asked.elapsed() * 2 >= end {
                let (id, seconds) = (&call.operation.id, started.elapsed().as_secs_f64());
                let waited = format!("{id} was still not ready after {checks} checks in {seconds:.1} s");
                if !call.partial {
                    return Err(Stop::Failed(format!(
                        "Timed out waiting: {waited}. It may finish later; try again then."
                    )));
                }
                return self.stop_short(index, element, call, &waited, "This is its latest state.").map(|()| reply);
            }
            self.progress(|| format!("{}: not ready after {checks} checks", self.tool.steps[index].name));
            // A replay counts the pause without taking it, so that it gives up where the recording did.
            if self.engine.is_replaying() {
                end -= every;
            } else {
                tokio::time::sleep(every).await;
            }
        }
    }
}
