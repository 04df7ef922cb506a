//! The listening queue. It keeps no file: what is left follows from the marks, so it resumes where it stopped.

use std::cmp::Reverse;
use std::collections::HashSet;

use earwitness_model::text::count;

use super::list::CallList;
use super::problems::ProblemQueue;
use super::task::{CallId, Response};

/// Each pass is a whole call to hear, so only a few are drawn unless `--sample` asks for more.
const LEAST_PASSES: usize = 5;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct QueueItem {
    pub call: CallId,
    pub what: ToHear,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ToHear {
    /// By the finding's id.
    Finding(String),
    /// A row with no finding, heard so that misses get noticed.
    HealthyRow(usize),
    /// A call that a model passed, heard for the same reason. It has the question, unless it is about faults.
    Pass(Option<String>),
}

pub enum Next {
    Item(QueueItem),
    /// Calls are still being analysed, and may bring more.
    NotYet,
    /// With what to say of it.
    Done(Response),
}

#[derive(Debug)]
pub struct Queue {
    /// How many healthy rows follow the findings.
    sample: usize,
    /// Set when the queue holds one problem's cases and nothing else.
    problem: Option<ProblemQueue>,
    /// Shown since the queue was started, judged or not.
    shown: HashSet<QueueItem>,
    current: Option<QueueItem>,
    /// What `u` goes back to.
    last_judged: Option<QueueItem>,
    left: usize,
}

impl Queue {
    pub fn new(sample: usize, problem: Option<ProblemQueue>) -> Self {
        Self { sample, problem, shown: HashSet::new(), current: None, last_judged: None, left: 0 }
    }

    /// With the current item.
    pub fn left(&self) -> usize {
        self.left
    }

    pub fn problem(&self) -> Option<&ProblemQueue> {
        self.problem.as_ref()
    }

    pub fn count_verdicts(&mut self, list: &CallList) {
        if let Some(problem) = &mut self.problem {
            problem.count_verdicts(list);
        }
    }

    pub fn current(&self) -> Option<&QueueItem> {
        self.current.as_ref()
    }

    pub fn note_judged(&mut self) {
        self.last_judged.clone_from(&self.current);
    }

    /// Returns to the item just judged.
    pub fn step_back(&mut self) -> Option<QueueItem> {
        let item = self.last_judged.take()?;
        if let Some(unjudged) = self.current.replace(item.clone()) {
            self.shown.remove(&unjudged);
        }
        self.left += 1;
        Some(item)
    }

    pub fn advance(&mut self, list: &CallList) -> Next {
        self.count_verdicts(list);
        let passes = self.sample.max(LEAST_PASSES);
        let unheard = match &self.problem {
            Some(problem) => {
                let is_its =
                    |what: &ToHear| problem.question.is_some() && *what == ToHear::Pass(problem.question.clone());
                [problem.unheard(list), unheard_samples(list, passes, is_its)].concat()
            }
            None => [
                unheard_findings(list),
                unheard_samples(list, passes, |what| matches!(what, ToHear::Pass(_))),
                unheard_samples(list, self.sample, |what| matches!(what, ToHear::HealthyRow(_))),
            ]
            .concat(),
        };
        let left: Vec<_> = unheard.iter().filter(|item| !self.shown.contains(item)).collect();
        self.left = left.len();
        self.current = left.first().copied().cloned();
        match self.current.clone() {
            Some(item) => {
                self.shown.insert(item.clone());
                Next::Item(item)
            }
            None if let Some(problem) = &self.problem => Next::Done(Response::success(problem.closing_words())),
            None if list.is_loaded() => Next::Done(closing_words(list, unheard.len())),
            None => Next::NotYet,
        }
    }
}

/// In the calls that the filter shows: the most harmful first.
fn unheard_findings(list: &CallList) -> Vec<QueueItem> {
    let mut findings = Vec::new();
    for (call, summary) in list.summaries() {
        findings.extend(summary.unheard.iter().map(|(harm, id)| (*harm, call, id)));
    }
    findings.sort_by_key(|(harm, ..)| Reverse(*harm));
    findings.into_iter().map(|(_, call, id)| QueueItem { call, what: ToHear::Finding(id.clone()) }).collect()
}

/// They are drawn only once every call is analysed, so that the same ones are drawn each time.
fn unheard_samples(list: &CallList, wanted: usize, is_of_kind: impl Fn(&ToHear) -> bool) -> Vec<QueueItem> {
    if !list.is_loaded() {
        return Vec::new();
    }
    let mut samples = Vec::new();
    for (call, summary) in list.summaries() {
        samples.extend(summary.samples.iter().filter(|sample| is_of_kind(&sample.what)).map(|sample| (call, sample)));
    }
    samples.sort_by_key(|(_, sample)| sample.rank);
    let unheard = samples.into_iter().take(wanted).filter(|(_, sample)| !sample.is_heard);
    unheard.map(|(call, sample)| QueueItem { call, what: sample.what.clone() }).collect()
}

fn closing_words(list: &CallList, skipped: usize) -> Response {
    let unrecorded = list.summaries().filter(|(_, summary)| !summary.has_recording);
    let unplayable: usize = unrecorded.map(|(_, summary)| summary.to_verify).sum();
    if skipped > 0 {
        let skipped = count(skipped, "item");
        Response::warning(format!("The queue is done, with {skipped} skipped or unheard. Press v to go round again."))
    } else if unplayable > 0 {
        let unplayable = count(unplayable, "finding");
        Response::warning(format!("The queue is done, but {unplayable} cannot be heard without a recording."))
    } else {
        Response::success("The queue is done: nothing is left to hear.")
    }
}
