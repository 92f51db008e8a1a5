//! Whose each legacy session is, and when it ends. The SDK holds what is in them.

use std::collections::HashMap;
use std::time::{Duration, Instant};

const MOST: usize = 2000;
/// Few clients open a new session by themselves, so one lasts through a working day's pauses.
const IDLE: Duration = Duration::from_secs(8 * 3600);

#[derive(Default)]
pub(super) struct Sessions(HashMap<String, Session>);

struct Session {
    caller: String,
    used: Instant,
}

impl Sessions {
    /// Gives the sessions that must end to make room, or that have expired.
    pub fn open(&mut self, id: &str, caller: &str, now: Instant) -> Vec<String> {
        let mut ended: Vec<_> = self.0.extract_if(|_, session| now - session.used >= IDLE).map(|(id, _)| id).collect();
        if self.0.len() >= MOST {
            ended.extend(self.most_expendable().inspect(|id| self.close(id)));
        }
        self.0.insert(id.to_owned(), Session { caller: caller.to_owned(), used: now });
        ended
    }

    /// False for another caller's session, as for one that does not exist.
    pub fn resume(&mut self, id: &str, caller: &str, now: Instant) -> bool {
        let session = self.0.get_mut(id).filter(|session| session.caller == caller && now - session.used < IDLE);
        session.map(|session| session.used = now).is_some()
    }

    pub fn close(&mut self, id: &str) {
        self.0.remove(id);
    }

    /// The stalest session of whoever has the most, so that no caller can push the others out.
    fn most_expendable(&self) -> Option<String> {
        let mut counts = HashMap::<&str, usize>::new();
        self.0.values().for_each(|session| *counts.entry(&session.caller).or_default() += 1);
        let rank = |session: &Session| (std::cmp::Reverse(counts[session.caller.as_str()]), session.used);
        self.0.iter().min_by_key(|(_, session)| rank(session)).map(|(id, _)| id.clone())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_session_is_its_callers_and_ends_when_left_idle() {
        let (mut sessions, start) = (Sessions::default(), Instant::now());
        sessions.open("s", "ann", start);
        assert!(!sessions.resume("s", "bob", start));
        assert!(sessions.resume("s", "ann", start + IDLE / 2));
        assert!(sessions.resume("s", "ann", start + IDLE));
        assert!(!sessions.resume("s", "ann", start + IDLE * 2));
        assert_eq!(sessions.open("t", "bob", start + IDLE * 2), ["s"]);
    }

    #[test]
    fn a_caller_who_fills_the_table_loses_their_own_sessions() {
        let (mut sessions, start) = (Sessions::default(), Instant::now());
        sessions.open("oldest", "ann", start);
        let ended =
            (1..=MOST as u64 + 1).flat_map(|n| sessions.open(&n.to_string(), "bob", start + Duration::from_secs(n)));
        assert_eq!(ended.collect::<Vec<_>>(), ["1", "2"]);
        assert_eq!(sessions.0.len(), MOST);
    }
}
