//! What was generated and sent in each row.

use earwitness_model::call::{CallMs, Generation, Push, Span, StateTotals};

use super::Evidence;
use super::deliveries::is_empty;

impl Evidence {
    /// A timeline's totals for a row, or the same summed from the log's events.
    pub fn totals(&self, index: usize) -> StateTotals {
        if let Some(stated) = &self.rows[index].state.totals {
            return stated.clone();
        }
        let (generations, pushes) = self.own_events(index);
        let generations = Some(generations).filter(|_| self.joined().logs_generation());
        let pushes = || pushes.iter().filter(|push| !is_empty(push));
        let knows_sending = self.joined().logs_sending() || self.is_withheld(index);
        let sent = |of: fn(&Push) -> Option<i64>| pushes().map(of).sum::<Option<i64>>().filter(|_| knows_sending);
        StateTotals {
            generated: generations.map(|generations| !generations.is_empty()),
            generated_chunks: generations
                .and_then(|all| all.iter().try_fold(0_u32, |sum, generation| sum.checked_add(generation.chunks?))),
            suppressed: generations.map(|generations| generations.iter().any(|generation| generation.suppressed)),
            sent: knows_sending.then(|| pushes().next().is_some()),
            sent_ms: sent(|push| push.duration_ms),
            sent_chunks: sent(|push| push.chunks.map(i64::from)).map(|chunks| chunks as u32),
            ..StateTotals::default()
        }
    }

    /// What was generated and pushed for a row. A turn's row begins with its sound, which comes after both.
    fn own_events(&self, index: usize) -> (&[Generation], &[Push]) {
        let row = &self.rows[index];
        if row.turn.is_none() {
            return (self.generations(index), self.pushes(index));
        }
        let (Some(&first), Some(&last)) = (row.deliveries.first(), row.deliveries.last()) else { return (&[], &[]) };
        let pushed = Span::new(self.deliveries[first].pushed.start, self.deliveries[last].pushed.end);
        let generated = (self.replies_in(index).find_map(|reply| reply.generated))
            .map(|it| during(&self.call.generations, it, |it| it.at));
        (generated.unwrap_or_default(), during(&self.call.pushes, pushed, |push| push.at))
    }

    /// In a log with no pushes at all, only a policy or a suppression shows that nothing was sent.
    fn is_withheld(&self, index: usize) -> bool {
        let (row, generations) = (&self.rows[index], self.generations(index));
        let is_all_suppressed = !generations.is_empty() && generations.iter().all(|generation| generation.suppressed);
        row.state.audio_policy.has_no_path() || (row.prompt.cause.is_some() && is_all_suppressed)
    }
}

/// The entries of a list in time order that lie in `span` or at its end.
fn during<T>(entries: &[T], span: Span, at: impl Fn(&T) -> CallMs) -> &[T] {
    &entries[entries.partition_point(|it| at(it) < span.start)..entries.partition_point(|it| at(it) <= span.end)]
}
