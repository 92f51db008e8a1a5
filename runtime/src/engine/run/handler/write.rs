//! A handler's write: checked, confirmed, journalled and sent as a step's is.

use super::replay::Replay;
use super::{Asked, Told};
use crate::engine::run::confirm::approve;
use crate::engine::run::write::Resolved;
use crate::engine::run::{Run, Stop, Writer};
use crate::plan::Step;

impl Run<'_> {
    pub(super) async fn handler_write(
        &self,
        asked: &Asked<'_>,
        questions: &[String],
        replay: &mut Replay,
        writer: &mut Writer,
    ) -> Result<Told, Stop> {
        let Asked { index, call, .. } = *asked;
        let scope = self.scope().at(replay.now_micros);
        let leg = replay.leg(&asked.key)?;
        let resolved = self.checked_arguments(index, call, asked.arguments.clone(), None).and_then(|arguments| {
            self.require_credentials(call)?;
            Ok(Resolved { request: self.prepare(index, call, &arguments, &scope)?, arguments, item: None })
        });
        let write = match resolved {
            Ok(write) => write,
            Err(stop) => return Ok(self.told(Err(stop))),
        };
        let request = write.request.clone();
        if !writer.has_written() && !writer.has_confirmed && (!questions.is_empty() || self.tool.asks_before_writing())
        {
            // What follows the first write is known only by its operations.
            let later = self.tool.steps.iter().filter_map(Step::as_write).map(|call| (call, None));
            let writes = Vec::from_iter([(call, Some(write))].into_iter().chain(later));
            let question = if questions.is_empty() { self.own_question(&writes)? } else { questions.join("\n") };
            approve(question, &writes, writer)?;
        }

        let place = (self.tool.steps[index].name.clone(), replay.number(writer));
        writer.handler_leg = Some(leg);
        match self.write_once(index, call, &place, &request, &scope, writer).await {
            Ok(reply) => {
                replay.pass_write();
                Ok(self.told(self.check_body(call, &reply).map(|()| reply.body)))
            }
            Err(stop @ (Stop::Rejected(_) | Stop::Failed(_))) if !writer.has_unknown_outcome() => {
                Ok(self.told(Err(stop)))
            }
            Err(stop) => Err(stop),
        }
    }
}
