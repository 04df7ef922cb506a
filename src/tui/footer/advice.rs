//! What to press next, in a sentence.

use earwitness_analysis::diagnosis::Markable;

use crate::tui::view::{Entry, View};

/// The longest wording that fits `room`.
pub fn next_step(view: &View, room: usize) -> &'static str {
    wordings(view).iter().find(|wording| wording.len() <= room).unwrap_or(&"")
}

fn wordings(view: &View) -> &'static [&'static str] {
    let Some(markable) = view.markable() else { return &[] };
    let is_finding = matches!(markable, Markable::Finding(_)) || matches!(view.selected(), Entry::Finding(_));
    let has_findings = view.diagnosis().shown().next().is_some();
    let is_judged = view.diagnosis().review.status(markable).is_verified();
    match markable {
        _ if view.audio().is_none() => &["There is nothing to play. j and k move, and e explains the selection."],
        _ if view.recording_to_judge_on().is_some_and(|needed| needed != view.recording()) => {
            &["This is judged on the other recording. C switches to it.", "C switches back."]
        }
        _ if is_judged && has_findings => {
            &["Checked by ear. m adds a note, n goes to the next finding.", "m adds a note."]
        }
        _ if is_judged => &["Checked by ear. j goes on.", "j goes on."],
        _ if is_finding && view.has_heard(markable) => &["Is it true? y yes, x no, i unsure.", "True? y, x or i."],
        _ if is_finding => {
            &["Enter plays it. Then y if it is true, x if not, i if unsure.", "Listen, then y if true, x if not."]
        }
        Markable::Sample(..) => &["Enter plays it. [ and ] move its edges, and y confirms them."],
        Markable::Pass(_) => {
            &["Hear the call. Then y if the model is right, x if it missed something.", "Right? y. A miss? x."]
        }
        Markable::Question(_) => &["Enter plays the call. Then y for a pass, x for a fail."],
        _ if view.has_heard(markable) => {
            &["Does it sound as shown? y yes, x no: that records a fault.", "As shown? y or x."]
        }
        _ if !view.outline().has_words => &[
            "It has no words yet. t transcribes this window, and `earwitness transcribe` saves them all.",
            "t transcribes this; `earwitness transcribe` saves all.",
            "t transcribes this.",
        ],
        _ => &["Enter plays it, j and k move, p plays on through the call.", "j and k move."],
    }
}
