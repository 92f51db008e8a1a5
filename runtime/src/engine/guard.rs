//! Around a run: looks in the ledger first, gets the user's yes when the run stops to ask, and records the answer.

use super::arguments::{Arguments, canonical};
use super::invocation::Context;
use super::program::Program;
use super::run::{Run, Stop, Writer};
use super::{Consent, Engine, Failure, FailureKind, Outcome};
use crate::answer::{Answer, shorten};
use crate::jq::Expression;
use crate::ledger::journal::{History, Journal};
use crate::ledger::tokens::{self, Approvals};
use crate::ledger::{Store, digest};
use crate::plan::{Access, Step, Tool};

/// Each question and each lost race starts the run afresh. Reads that change the question every time must not ask for ever.
const SPARE_ROUNDS: usize = 4;

impl Engine {
    /// `select` reshapes the result of a read.
    pub(super) async fn execute(
        &self,
        tool: &Tool,
        program: &Program,
        arguments: Arguments,
        select: Option<&Expression>,
        context: &Context<'_>,
    ) -> Result<Outcome, Failure> {
        if tool.access == Access::Write {
            // Boxed, or every read would carry this much larger future.
            return Box::pin(self.execute_write(tool, program, arguments, context)).await;
        }
        let run = Run::new(self, tool, program, context, arguments.values, context.time.as_microsecond());
        let mut writer = Writer::default();
        match run.answer(&mut writer, select).await {
            Ok(answer) => Ok(Outcome::Answered(answer)),
            Err(stop) => Err(Box::pin(run.explain(stop, &writer)).await),
        }
    }

    async fn execute_write(
        &self,
        tool: &Tool,
        program: &Program,
        arguments: Arguments,
        context: &Context<'_>,
    ) -> Result<Outcome, Failure> {
        let owner = self.owner(tool, context);
        let call = digest([&tool.name, &canonical(&arguments.values)]);
        let key = arguments.idempotency_key.as_deref();
        let (route, offered_token) = match context.consent {
            Consent::Token => ("argument", arguments.confirm_token.as_deref()),
            Consent::Deferred(reply) => ("elicitation", reply.map(|(token, _)| token)),
            Consent::Live(_) | Consent::Unavailable => ("", None),
        };
        let token_holder = digest([&owner, &call, route]);
        let spent = match offered_token {
            Some(token) => tokens::spend(self.store()?, &token_holder, token).await.map_err(nothing_sent)?,
            None => None,
        };
        let token_failed = offered_token.is_some() && spent.is_none();
        let mut approvals =
            spent.unwrap_or(Approvals { now_micros: context.time.as_microsecond(), questions: Vec::new() });
        let mut declined = matches!(context.consent, Consent::Deferred(Some((_, false))));

        let mut written = Writer::default().report();
        for _ in 0..tool.steps.len() + SPARE_ROUNDS {
            let mut writer = Writer::default();
            if tool.is_guarded() {
                let store = self.store.as_ref().map_err(nothing_sent)?;
                let (journal, history) = Journal::open(store, &owner, &call, key).await.map_err(nothing_sent)?;
                if let Some(outcome) = settle(&history, &call, &self.upstreams.credentials_mark(), key.is_some()) {
                    return outcome;
                }
                writer = Writer::resuming(journal, history);
            }
            writer.approved.clone_from(&approvals.questions);
            writer.approves_all = self.is_replaying();
            let run = Run::new(self, tool, program, context, arguments.values.clone(), approvals.now_micros);
            let ended = match run.restore(&mut writer) {
                Ok(()) if declined => Err(Stop::Declined),
                Ok(()) => run.answer(&mut writer, None).await,
                Err(stop) => Err(stop),
            };
            if ended.is_err() {
                written = writer.report();
            }
            let stop = match ended {
                Ok(answer) => {
                    writer.finish(&answer).await;
                    return Ok(Outcome::Answered(answer));
                }
                Err(Stop::Raced) => continue,
                Err(Stop::Ask { question, digest }) => {
                    writer.release();
                    approvals.questions.push(digest);
                    match context.consent {
                        Consent::Live(ask) => match run.unless_cancelled(ask(question)).await {
                            Ok(Ok(accepted)) => {
                                declined = !accepted;
                                continue;
                            }
                            Ok(Err(reason)) => {
                                Stop::Failed(format!("The user could not be asked to confirm: {reason}."))
                            }
                            Err(stop) => stop,
                        },
                        Consent::Unavailable => {
                            let prose = format!(
                                "This needs a person's confirmation, and this client cannot ask for one: {question}\n\
                                 Use a client that supports elicitation. {written}"
                            );
                            return Err(Failure::new(FailureKind::CannotAsk, prose));
                        }
                        Consent::Deferred(_) if token_failed => {
                            let prose = format!(
                                "The confirmation is not valid: it has expired, was already used, or belongs to another \
                                 call. Call again without it, and the user is asked anew. {written}"
                            );
                            return Err(Failure::new(FailureKind::InvalidState, prose));
                        }
                        Consent::Token | Consent::Deferred(_) => {
                            match tokens::issue(self.store()?, &token_holder, &approvals).await {
                                Ok(token) if matches!(context.consent, Consent::Token) => {
                                    let prose = ask_through_agent(&question, token_failed, &written);
                                    let prose = format!("{}\nconfirm_token: {token}", self.upstreams.scrub(&prose));
                                    return Ok(Outcome::Failed(Failure::new(FailureKind::NeedsConfirmation, prose)));
                                }
                                Ok(token) => return Ok(Outcome::Ask { question, token }),
                                Err(reason) => Stop::Store(reason),
                            }
                        }
                    }
                }
                Err(stop) => stop,
            };
            writer.release();
            return Err(run.explain(stop, &writer).await);
        }
        Err(Failure::failed(format!(
            "The data kept changing while the call waited for confirmation or for an identical call. Try again.\n{written}"
        )))
    }

    /// Entries belong to one server, one caller and the upstreams that the tool writes to.
    fn owner(&self, tool: &Tool, context: &Context) -> String {
        let base_url = |step: &Step| self.upstreams.base_url(&step.as_write()?.operation).ok().map(String::from);
        let upstreams: std::collections::BTreeSet<_> = tool.steps.iter().filter_map(base_url).collect();
        digest([&self.plan.name, &context.caller.id].into_iter().chain(&upstreams))
    }

    fn store(&self) -> Result<&dyn Store, Failure> {
        self.store.as_deref().map_err(nothing_sent)
    }
}

/// The outcome of a call that the ledger alone decides. `None` lets it run, or resume.
fn settle(history: &History, call: &str, credentials: &str, has_key: bool) -> Option<Result<Outcome, Failure>> {
    let duplicate = |prose: String| Some(Err(Failure::new(FailureKind::Duplicate, prose)));
    if history.is_blank() {
        None
    } else if history.call != call {
        duplicate("This idempotency_key was already used with other arguments. Nothing was sent. Use a new key for a new request.".into())
    } else if history.credentials != credentials {
        // A test key and a live one often share a URL. To replay could lie, and after a rotation to send could repeat.
        let ended = history
            .answer
            .as_ref()
            .map_or("It did not finish.".into(), |answer| format!("It gave:\n{}", shorten(&answer.text, 4000)));
        duplicate(format!(
            "An identical call was made with other API credentials, perhaps another account's, so nothing was sent. Check \
             with a read tool whether it took effect here. To send it, call again with a new idempotency_key. {ended}"
        ))
    } else if let Some(answer) = &history.answer {
        if has_key {
            return Some(Answer::try_from(answer).map(Outcome::Replayed).map_err(nothing_sent));
        }
        duplicate(format!(
            "An identical call already succeeded in the last ten minutes, so this one was taken as its retry and nothing \
             was sent. To repeat it on purpose, call again with a new idempotency_key. The first result:\n{}",
            shorten(&answer.text, 4000)
        ))
    } else if history.running {
        duplicate(
            "An identical call is still in flight, so nothing was sent. Wait, then call again in the same way to learn \
             how it ended. To repeat it on purpose, use a new idempotency_key."
                .into(),
        )
    } else {
        None
    }
}

fn ask_through_agent(question: &str, token_failed: bool, written: &str) -> String {
    let failed = "That token is not valid: it has expired, was already used, or belongs to another call.\n";
    format!(
        "{}Confirmation needed: {question}\n{written}\nAsk the user. Only if they agree, repeat this call within {} minutes \
         with the same arguments and this one added:",
        if token_failed { failed } else { "" },
        tokens::LIFETIME.as_secs() / 60,
    )
}

fn nothing_sent(reason: impl std::fmt::Display) -> Failure {
    Failure::failed(format!("Nothing was sent, because {reason}. The server's operator must mend this."))
}
