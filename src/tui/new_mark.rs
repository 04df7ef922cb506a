//! A mark on its way to disk, and what is said once it is there.

use earwitness_analysis::diagnosis::{Diagnosis, hearing};
use earwitness_analysis::evidence::Correction;
use earwitness_analysis::marks::{Judgement, Listened, Mark, Target, TargetKind, VERSION};
use earwitness_model::text::word;

use super::task::{RequestId, Response};

pub const ROLES_ARE_FIXED: &str = "--swap-roles has fixed the roles; leave it out to change them here.";

/// A mark on the call as a whole that says nothing yet. The store adds the audio's hashes.
pub fn blank_mark(diagnosis: &Diagnosis, reviewer: &str, at: jiff::Timestamp) -> Mark {
    Mark {
        v: VERSION,
        id: Mark::new_id(reviewer, at),
        session_id: diagnosis.session_id().to_owned(),
        reviewer: reviewer.to_owned(),
        at,
        target: Target::default(),
        verdict: None,
        note: None,
        retracts: None,
        correction: None,
        audio: Vec::new(),
        files: Vec::new(),
        listened: Vec::new(),
    }
}

/// It carries its call, so it is saved in the right place whatever is on the screen by then.
#[derive(Clone, Debug)]
pub struct NewMark {
    /// The request that `diagnosis` came from.
    pub request: RequestId,
    pub diagnosis: Diagnosis,
    pub target: Target,
    /// The target, in words.
    pub about: String,
    pub listened: Vec<Listened>,
    pub content: Content,
}

#[derive(Clone, Debug)]
pub enum Content {
    /// `pressed` answers the question on the screen; `saved` is the same answer as said of the target.
    Verdict {
        pressed: Judgement,
        saved: Judgement,
    },
    Note(String),
    /// With the id of the mark that is undone.
    Undo(String),
    Correction(Correction),
}

impl NewMark {
    pub fn to_mark(&self, reviewer: &str, at: jiff::Timestamp) -> Mark {
        let (target, listened) = (self.target.clone(), self.listened.clone());
        let mut mark = Mark { target, listened, ..blank_mark(&self.diagnosis, reviewer, at) };
        match self.content.clone() {
            Content::Verdict { saved, .. } => mark.verdict = Some(saved),
            Content::Note(note) => mark.note = Some(note),
            Content::Undo(id) => mark.retracts = Some(id),
            Content::Correction(correction) => mark.correction = Some(correction),
        }
        mark
    }

    /// A note on the same target.
    pub fn with_note(self, note: &str) -> Self {
        Self { content: Content::Note(note.trim().to_owned()), ..self }
    }

    pub fn is_verdict(&self) -> bool {
        matches!(self.content, Content::Verdict { .. })
    }

    /// A verdict on something that the queue can have offered, and not on a stretch that the reviewer chose.
    pub fn answers_the_queue(&self) -> bool {
        self.is_verdict() && self.target.kind != TargetKind::Span
    }

    pub fn is_heard(&self) -> bool {
        let audio = self.diagnosis.evidence().recording(self.target.recording);
        audio.is_some_and(|audio| hearing::is_heard(audio, &self.target, &self.listened))
    }

    /// What to say once it is saved.
    pub fn receipt(&self) -> Response {
        let about = &self.about;
        match &self.content {
            Content::Verdict { pressed, .. } if self.is_heard() => {
                Response::success(format!("Saved, heard: {} {about}.", word(pressed)))
            }
            Content::Verdict { pressed, .. } => {
                let channel = self.target.channel.map(|channel| word(&channel)).unwrap_or_default();
                let verdict = word(pressed);
                Response::warning(format!(
                    "Saved as unheard: {verdict} {about}. Play it ({channel}) and mark again to verify."
                ))
            }
            Content::Note(_) => Response::success(format!("Saved: a note on {about}.")),
            Content::Undo(_) => Response::success(format!("Saved: {about} is undone.")),
            Content::Correction(_) => Response::success(format!("Saved: {about}.")),
        }
    }
}
