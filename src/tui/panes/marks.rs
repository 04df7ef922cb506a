//! What reviewers have said of a thing.

use earwitness_analysis::diagnosis::{AttachedMark, Diagnosis, Markable, Status};
use earwitness_model::text::word;
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use crate::tui::theme::{DOUBT, FAINT, NOTE, paragraph, text};

/// In a word or two; `None` when nobody has judged it. `confirmed` is good news for a sample, and bad for a finding.
pub fn status(diagnosis: &Diagnosis, markable: Markable, confirmed: Style) -> Option<Span<'static>> {
    match diagnosis.review.status(markable) {
        Status::Pending => {
            let verdict = diagnosis.review.on(markable).iter().rev().find_map(|it| it.mark.verdict)?;
            Some(text(format!("{}, unheard", word(&verdict)), DOUBT))
        }
        Status::Confirmed => Some(text("● confirmed", confirmed)),
        Status::Rejected => Some(text("● rejected", FAINT)),
        Status::Unsure => Some(text("unsure", DOUBT)),
        Status::Stale => Some(text("marked on earlier audio", DOUBT)),
    }
}

pub fn lines(diagnosis: &Diagnosis, markable: Markable, width: usize) -> Vec<Line<'static>> {
    diagnosis.review.on(markable).iter().flat_map(|it| paragraph(&sentence(it), width, NOTE)).collect()
}

fn sentence(attached: &AttachedMark) -> String {
    let how = match (attached.stale, attached.heard) {
        (true, _) => "on earlier audio",
        (false, true) => "by ear",
        (false, false) => "without listening",
    };
    let mark = &attached.mark;
    let verdict = mark.verdict.map(|verdict| format!(" {} {how}.", word(&verdict))).unwrap_or_default();
    format!("{}:{verdict} {}", mark.reviewer, mark.note.as_deref().unwrap_or_default())
}
