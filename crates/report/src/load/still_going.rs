//! Whether a log that has no end is of a call that is still going, or was left unfinished.

use std::path::Path;

use earwitness_analysis::diagnosis::Progress;
use earwitness_model::call::Call;
use earwitness_model::source::Source;
use jiff::{SignedDuration, Timestamp};

/// Either party's silence is logged by nothing, but a call seldom stays open through so long a one.
const LONGEST_QUIET: SignedDuration = SignedDuration::from_mins(2);
/// Copying a log takes less than this, so a file that was written for longer grew as its call went on.
const LONGEST_COPY: SignedDuration = SignedDuration::from_secs(5);

pub fn is_still_going(source: &Source, call: &Call, progress: Progress) -> bool {
    let log = source.log.as_ref().filter(|_| call.logs_its_end && call.end.is_none());
    let Some(file) = log.and_then(|log| FileTimes::of(&log.path)).filter(FileTimes::is_recent) else { return false };
    match progress {
        Progress::Ended => false,
        Progress::Watched => true,
        Progress::Unknown => file.kept_pace_with(call.started_at, SignedDuration::from_millis(call.last_logged().0)),
    }
}

/// When this turns false, a call that was still going must be judged again although its files have not changed.
pub fn was_written_lately(log: &Path) -> bool {
    FileTimes::of(log).is_some_and(|file| file.is_recent())
}

struct FileTimes {
    /// Not every file system keeps it.
    created: Option<Timestamp>,
    written: Timestamp,
}

impl FileTimes {
    fn of(path: &Path) -> Option<Self> {
        let metadata = path.metadata().ok()?;
        let created = metadata.created().ok().and_then(|at| at.try_into().ok());
        Some(Self { created, written: metadata.modified().ok()?.try_into().ok()? })
    }

    fn is_recent(&self) -> bool {
        Timestamp::now().duration_since(self.written).abs() < LONGEST_QUIET
    }

    /// A checkout or a download makes an old log's file new, so the file must have been written when its last event happened.
    fn kept_pace_with(&self, started_at: Option<Timestamp>, logged: SignedDuration) -> bool {
        let began_growing = self.created.filter(|&at| self.written.duration_since(at) > LONGEST_COPY);
        let last_event = started_at.or(began_growing).and_then(|start| start.checked_add(logged).ok());
        last_event.is_some_and(|at| self.written.duration_since(at).abs() < LONGEST_QUIET)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fresh_copy_of_an_old_log_did_not_keep_pace_with_its_call() {
        let at = |second: i64| Timestamp::from_second(1_790_000_000 + second).unwrap();
        let kept_pace = |started: Option<i64>, created: i64| {
            let file = FileTimes { created: Some(at(created)), written: at(0) };
            file.kept_pace_with(started.map(at), SignedDuration::from_secs(40))
        };
        assert!(kept_pace(Some(-41), 0) && kept_pace(None, -41));
        assert!(!kept_pace(Some(-86_400), -41) && !kept_pace(None, 0) && !kept_pace(None, -86_400));
    }
}
