//! How far the selected reply got on its way to the caller, with the step that failed marked.

use earwitness_analysis::evidence::{Audibility, Cause};
use ratatui::text::{Line, Span};

use crate::tui::theme::{BAD, FAINT, GOOD, RULE, SELECTED, cell, text};
use crate::tui::view::View;
use crate::tui::wave::GUTTER;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Link {
    Allowed,
    Generated,
    Synthesised,
    Sent,
    Recorded,
    AtCarrier,
}

impl Link {
    fn name(self) -> &'static str {
        match self {
            Self::Allowed => "allowed",
            Self::Generated => "generated",
            Self::Synthesised => "synthesised",
            Self::Sent => "sent",
            Self::Recorded => "recorded",
            Self::AtCarrier => "at the carrier",
        }
    }
}

struct Chain {
    /// Each link with whether it held; `None` when the evidence cannot say.
    links: Vec<(Link, Option<bool>)>,
    /// `None` when nothing went wrong, even if there was no speech.
    failed: Option<Link>,
}

/// `None` when the selection has no reply and its state owes none, or when there is no log to follow one through.
pub fn line(view: &View, width: usize) -> Option<Line<'static>> {
    let mut chain = of_silent_state(view).or_else(|| of_reply(view)).filter(|_| view.evidence().has_log)?;
    if chain.links.iter().all(|(_, held)| held.is_none()) {
        return None;
    }
    if drawn(&chain).width() > width {
        chain.links.retain(|(_, held)| held.is_some());
    }
    Some(drawn(&chain))
}

fn of_reply(view: &View) -> Option<Chain> {
    let reply = view.reply()?;
    let steps = reply.steps;
    let links = vec![
        (Link::Generated, steps.generated),
        (Link::Synthesised, steps.synthesised),
        (Link::Sent, steps.sent),
        (Link::Recorded, steps.recorded),
        (Link::AtCarrier, steps.at_carrier),
    ];
    let is_lost = reply.loss.is_some() || steps.at_carrier == Some(false);
    let failed = links.iter().find(|(_, held)| is_lost && *held == Some(false)).map(|(link, _)| *link);
    Some(Chain { links, failed })
}

/// For a state that owed speech and has no lost reply to show for it.
fn of_silent_state(view: &View) -> Option<Chain> {
    let has_lost_reply = view.reply().is_some_and(|reply| reply.loss.is_some());
    let failed = match view.evidence().rows[view.row()].prompt.cause.as_ref()? {
        Cause::BrokenContract => Link::Allowed,
        Cause::Overdue(_) => return None,
        _ if has_lost_reply => return None,
        Cause::NothingProduced => Link::Generated,
        Cause::NotSent => Link::Sent,
        Cause::SentButSilent | Cause::AfterExit(_) => Link::Recorded,
    };
    let (row, totals) = (&view.evidence().rows[view.row()], view.evidence().totals(view.row()));
    let policy = &row.state.audio_policy;
    let has_path = [policy.live_audio_allowed, policy.deterministic_audio_available].contains(&Some(true));
    let recorded =
        (row.prompt.audibility != Audibility::Unknown).then_some(row.prompt.audibility == Audibility::Audible);
    let mut links = Vec::from_iter((has_path || policy.has_no_path()).then_some((Link::Allowed, Some(has_path))));
    links.extend([(Link::Generated, totals.generated), (Link::Sent, totals.sent), (Link::Recorded, recorded)]);
    Some(Chain { links, failed: Some(failed) })
}

fn drawn(chain: &Chain) -> Line<'static> {
    let links = chain.links.iter().flat_map(|&(link, held)| [text(" › ", RULE), drawn_link(link, held, chain.failed)]);
    [cell(" reply", GUTTER, FAINT)].into_iter().chain(links.skip(1)).collect()
}

fn drawn_link(link: Link, held: Option<bool>, failed: Option<Link>) -> Span<'static> {
    let name = link.name();
    match held {
        Some(true) => text(format!("{name} ✓"), GOOD),
        Some(false) if failed == Some(link) => text(format!(" {name} ✗ NO "), BAD.patch(SELECTED)),
        Some(false) if failed.is_some_and(|failed| failed < link) => text(format!("{name} ✗"), BAD),
        Some(false) => text(format!("{name} no"), FAINT),
        None => text(format!("{name} ?"), FAINT),
    }
}
