//! The cases of one problem, for the listening queue.

use earwitness_analysis::diagnosis::Status;
use earwitness_report::problems::Confirmation;

use crate::tui::list::{CallList, CallSummary};
use crate::tui::queue::{QueueItem, ToHear};

/// The order is fixed when listening starts, so that a verdict does not change which case comes next.
#[derive(Debug)]
pub struct ProblemQueue {
    cases: Vec<QueueItem>,
    /// Set when they are the cases of a question that a model was asked.
    pub question: Option<String>,
    heard: Confirmation,
}

impl ProblemQueue {
    pub fn new(cases: Vec<QueueItem>, question: Option<&str>) -> Self {
        Self { cases, question: question.map(str::to_owned), heard: Confirmation::default() }
    }

    /// Those that can be played and that nobody has judged by ear.
    pub fn unheard(&self, list: &CallList) -> Vec<QueueItem> {
        let is_unheard = |item: &&QueueItem| {
            look_up(item, list).is_some_and(|(call, id)| call.unheard.iter().any(|(_, unheard)| unheard == id))
        };
        self.cases.iter().filter(is_unheard).cloned().collect()
    }

    pub fn count_verdicts(&mut self, list: &CallList) {
        self.heard = Confirmation::of(self.cases.iter().filter_map(|item| review(item, list)));
    }

    /// `6 of 6 confirmed: most are real`; `None` before the first verdict.
    pub fn progress(&self) -> Option<String> {
        self.heard.rate()
    }

    /// What to say when none is left to play.
    pub fn closing_words(&self) -> String {
        let progress = self.progress().map(|progress| format!(" {progress}.")).unwrap_or_default();
        match self.cases.len() - self.heard.judged() {
            0 => format!("Every case of this problem has been heard.{progress}"),
            left => format!("That was the last case; {left} skipped, or with nothing to hear.{progress}"),
        }
    }
}

fn look_up<'a>(item: &'a QueueItem, list: &'a CallList) -> Option<(&'a CallSummary, &'a String)> {
    let ToHear::Finding(id) = &item.what else { return None };
    Some((list.calls().get(item.call)?.summary.as_ref()?.as_ref().ok()?, id))
}

fn review(item: &QueueItem, list: &CallList) -> Option<Status> {
    let (call, id) = look_up(item, list)?;
    call.digest.as_ref()?.cases.iter().find(|case| case.finding_id == *id).map(|case| case.review)
}
