//! Which reply, and which wait, the selection is about.

use earwitness_analysis::evidence::replies::Reply;
use earwitness_analysis::evidence::waits::Wait;
use earwitness_model::call::Span;

use super::{Entry, View};

impl View {
    /// The longest wait before any of the row's replies.
    pub fn wait_in(&self, row: usize) -> Option<&Wait> {
        self.evidence().replies_in(row).filter_map(|reply| reply.wait.as_ref()).max_by_key(|wait| wait.span.len_ms())
    }

    /// Of the selection's replies, one that was lost, or else the one that fills most of the window with its wait.
    pub fn reply(&self) -> Option<&Reply> {
        let window = self.window();
        let shared_ms = |reply: &Reply| with_its_wait(reply).overlap_ms(window);
        let claim = |reply: &&Reply| (reply.loss.is_some() || reply.steps.at_carrier == Some(false), shared_ms(reply));
        match self.selected {
            Entry::Row(row) => self.evidence().replies_in(row).max_by_key(claim),
            entry if entry.is_whole_call() => None,
            _ => self.evidence().replies.iter().filter(|reply| shared_ms(reply) > 0).max_by_key(claim),
        }
    }

    pub fn wait(&self) -> Option<&Wait> {
        match self.selected {
            Entry::Row(row) => self.wait_in(row),
            _ => self.reply()?.wait.as_ref(),
        }
    }
}

fn with_its_wait(reply: &Reply) -> Span {
    Span::new(reply.wait.as_ref().map_or(reply.span.start, |wait| wait.span.start), reply.span.end)
}
