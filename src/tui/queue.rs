//! The listening queue. It keeps no file: what is left follows from the marks, so it resumes where it stopped.

use std::collections::HashSet;

use super::app::App;
use super::keys::Action;
use super::list::EntryId;
use super::theme::{DOUBT, FAINT, GOOD};
use super::view::Pick;
use crate::text::count;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Item {
    /// By the finding's id.
    Finding(String),
    /// A row with no finding, heard so that misses get noticed.
    Sample(usize),
}

#[derive(Debug, Default)]
pub struct Queue {
    /// Shown in this sitting, judged or not.
    shown: HashSet<(EntryId, Item)>,
    current: Option<(EntryId, Item)>,
    pub left: usize,
}

impl App {
    /// What still needs an ear in the calls that the filter shows: errors, then warnings, then samples.
    fn unheard(&self) -> Vec<(EntryId, Item)> {
        let summaries = || self.list.summaries();
        let mut findings: Vec<_> = summaries()
            .flat_map(|(entry, summary)| summary.unheard.iter().map(move |(severity, id)| (*severity, entry, id)))
            .collect();
        findings.sort_by_key(|(severity, ..)| std::cmp::Reverse(*severity));
        let mut samples: Vec<_> = summaries()
            .flat_map(|(entry, summary)| summary.samples.iter().map(move |sample| (sample, entry)))
            .collect();
        samples.sort_by_key(|(sample, _)| sample.lot);
        let samples = samples
            .into_iter()
            .take(self.settings.sample)
            .filter(|(sample, _)| !sample.is_heard && self.list.is_loaded());
        let findings = findings.into_iter().map(|(_, entry, id)| (entry, Item::Finding(id.clone())));
        findings.chain(samples.map(|(sample, entry)| (entry, Item::Sample(sample.row)))).collect()
    }

    pub fn toggle_queue(&mut self) {
        if self.queue.take().is_some() {
            self.stop();
            self.say("Left the queue. It resumes where you stopped.", FAINT);
        } else {
            self.queue = Some(Queue::default());
            self.advance_queue();
        }
    }

    /// Takes up calls that have been analysed since the queue ran dry.
    pub fn resume_queue(&mut self) {
        if self.queue.as_ref().is_some_and(|queue| queue.current.is_none()) {
            self.advance_queue();
        }
    }

    pub fn advance_queue(&mut self) {
        if self.queue.is_none() {
            return;
        }
        self.list.settle(self.area);
        let unheard = self.unheard();
        let Some(queue) = &mut self.queue else { return };
        let left: Vec<_> = unheard.iter().filter(|item| !queue.shown.contains(item)).collect();
        (queue.left, queue.current) = (left.len(), left.first().copied().cloned());
        match queue.current.clone() {
            Some((entry, item)) => {
                queue.shown.insert((entry, item.clone()));
                if self.view.as_ref().is_some_and(|view| view.entry == entry) {
                    self.present(&item);
                } else {
                    self.open(entry, Some(item));
                }
            }
            None if !self.list.is_loaded() => self.say("The queue goes on as more calls are analysed…", FAINT),
            None => {
                self.queue = None;
                self.stop();
                match unheard.len() {
                    0 => self.say("The queue is done: nothing with a recording is left to hear.", GOOD),
                    skipped => self.say(
                        format!(
                            "The queue is done, with {} skipped or unheard. Press v to go round again.",
                            count(skipped, "item")
                        ),
                        DOUBT,
                    ),
                }
            }
        }
    }

    /// Selects a queued item in the open call and plays it.
    pub fn present(&mut self, item: &Item) {
        let Some(view) = &mut self.view else { return };
        let pick = match item {
            Item::Finding(id) => {
                view.diagnosis.findings.iter().position(|finding| finding.id == *id).map(Pick::Finding)
            }
            Item::Sample(row) => (*row < view.diagnosis.evidence().rows.len()).then_some(Pick::Row(*row)),
        };
        match pick {
            Some(pick) => {
                view.pick(pick);
                self.listen(Action::Enter);
            }
            None => self.advance_queue(),
        }
    }
}
