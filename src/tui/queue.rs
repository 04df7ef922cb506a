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
    /// What `u` goes back to.
    last_judged: Option<(EntryId, Item)>,
    pub left: usize,
}

impl Queue {
    pub fn is_on_sample(&self) -> bool {
        matches!(self.current, Some((_, Item::Sample(_))))
    }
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

    pub fn judged_in_queue(&mut self) {
        if let Some(queue) = &mut self.queue {
            queue.last_judged.clone_from(&queue.current);
            self.advance_queue();
        }
    }

    /// Returns to the item just judged. Returns whether the undo must wait for its call to open again.
    pub fn step_back_in_queue(&mut self) -> bool {
        let Some(queue) = &mut self.queue else { return false };
        let Some((entry, item)) = queue.last_judged.take() else { return false };
        if let Some(unjudged) = queue.current.replace((entry, item.clone())) {
            queue.shown.remove(&unjudged);
        }
        queue.left += 1;
        let is_open = self.view.as_ref().is_some_and(|view| view.entry == entry);
        if is_open {
            self.present(&item);
        } else {
            self.open(entry, Some(item));
            self.typed_ahead.extend(super::keys::press(Action::Undo));
        }
        !is_open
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
                let unplayable = |(_, summary): (_, &super::list::Summary)| {
                    if summary.overview.is_empty() { summary.verified.1 } else { 0 }
                };
                let unplayable: usize = self.list.summaries().map(unplayable).sum();
                match unheard.len() {
                    0 if unplayable > 0 => self.say(
                        format!(
                            "The queue is done, but {} cannot be heard without a recording.",
                            count(unplayable, "finding")
                        ),
                        DOUBT,
                    ),
                    0 => self.say("The queue is done: nothing is left to hear.", GOOD),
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
