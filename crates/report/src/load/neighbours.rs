//! Reads what a folder's calls show of each other's roles: once for the folder, and only if a call asks.

use std::sync::{Arc, Mutex, OnceLock, PoisonError, Weak};

use earwitness_analysis::evidence::{Answerer, CallParts, Neighbours, RoleBasis, Roles};
use earwitness_audio::voices::Print;
use earwitness_model::error::Result;
use earwitness_model::panics::contained;
use earwitness_model::source::{Media, Source};

use super::Diagnoser;
use super::side_texts::SideTexts;

/// Each is a recording to decode, even for one call. Five still show a layout when one of them is odd.
const CALLS_HEARD: usize = 5;
/// Where fewer agree, the recorder has no fixed layout to follow.
const LEAST_AGREEING_PERCENT: usize = 75;

/// What has been learnt of each list of neighbours that is still in use. `--watch` makes new lists all the time.
#[derive(Default)]
pub struct KnownFolders(Mutex<Vec<Arc<Known>>>);

struct Known {
    calls: Weak<[Source]>,
    answerer: OnceLock<Option<Answerer>>,
    usual_roles: OnceLock<Option<Roles>>,
    voices: OnceLock<Vec<(Media, [Print; 2])>>,
}

impl KnownFolders {
    fn of(&self, calls: &Arc<[Source]>) -> Arc<Known> {
        let mut folders = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let calls = Arc::downgrade(calls);
        // Calls are judged in the order of their paths, so theirs is nearly always the last.
        if let Some(known) = folders.iter().rfind(|known| known.calls.ptr_eq(&calls)) {
            return known.clone();
        }
        folders.retain(|known| known.calls.strong_count() > 0);
        let (answerer, usual_roles, voices) = Default::default();
        let known = Arc::new(Known { calls, answerer, usual_roles, voices });
        folders.push(known.clone());
        known
    }
}

pub struct Folder<'a> {
    diagnoser: &'a Diagnoser,
    calls: &'a Arc<[Source]>,
    /// Of the call that asks.
    media: Option<&'a Media>,
}

impl Diagnoser {
    pub(super) fn folder_of<'a>(&'a self, source: &'a Source) -> Folder<'a> {
        Folder { diagnoser: self, calls: &source.neighbours, media: source.media.as_ref() }
    }
}

impl Neighbours for Folder<'_> {
    fn answerer(&self) -> Option<Answerer> {
        let logs = self
            .calls
            .iter()
            .filter_map(|call| call.log.iter().chain(&call.transcript).find_map(|log| log.loose_transcript()));
        let known = self.diagnoser.known_folders.of(self.calls);
        known.answerer.get_or_init(|| Answerer::among(logs, &self.diagnoser.lexicon)).clone()
    }

    fn usual_roles(&self) -> Option<Roles> {
        let known = self.diagnoser.known_folders.of(self.calls);
        // Decoding lends this thread to other calls, which may ask the same, so it must not happen inside the lock.
        let usual = known.usual_roles.get().copied().unwrap_or_else(|| self.agreed_roles());
        *known.usual_roles.get_or_init(|| usual)
    }

    fn voices(&self) -> Vec<[Print; 2]> {
        let known = self.diagnoser.known_folders.of(self.calls);
        let heard = known.voices.get().cloned().unwrap_or_else(|| self.voices_of_first_calls());
        let others = known.voices.get_or_init(|| heard).iter().filter(|(media, _)| Some(media) != self.media);
        others.map(|(_, prints)| prints.clone()).collect()
    }
}

impl Folder<'_> {
    fn voices_of_first_calls(&self) -> Vec<(Media, [Print; 2])> {
        let prints =
            |media: &Media| Some((media.clone(), self.diagnoser.measure(media).ok()?.leanings.clone()?.prints));
        self.calls.iter().filter_map(|call| call.media.as_ref()).take(CALLS_HEARD).filter_map(prints).collect()
    }

    fn agreed_roles(&self) -> Option<Roles> {
        let may_show_a_side = |call: &&Source| {
            matches!(call.media, Some(Media::One(_)))
                && (call.log.is_some() || !earwitness_import::transcripts::beside(call).is_empty())
        };
        let heard = self.calls.iter().filter(may_show_a_side).take(CALLS_HEARD);
        // A call that cannot be read says so when its own turn comes.
        let roles = heard.filter_map(|call| contained(call.path(), || self.own_roles(call)).ok());
        let shown: Vec<Roles> =
            roles.filter(|it| it.channel_basis != RoleBasis::Default || it.is_side_from_timing).collect();
        let agreeing = |roles: &Roles| shown.iter().filter(|other| other.agent_side == roles.agent_side).count();
        shown.iter().copied().find(|roles| 100 * agreeing(roles) >= LEAST_AGREEING_PERCENT * shown.len())
    }

    /// Marks are left out, so that correcting one call never changes another.
    fn own_roles(&self, source: &Source) -> Result<Roles> {
        let diagnoser = self.diagnoser;
        let call = earwitness_import::read_call(source)?;
        let recording = diagnoser.main_recording(source, &call)?;
        let side_texts = SideTexts::read(&[], source, recording.as_deref())?.texts;
        let mut parts = CallParts { side_texts, ..diagnoser.parts(source, call, recording) };
        let folder = WithoutLayout(self);
        parts.clues.neighbours = Some(&folder);
        Ok(Roles::of(&parts, &diagnoser.config, &diagnoser.lexicon))
    }
}

/// The folder as a call sees it while it is itself asked for the folder's layout.
struct WithoutLayout<'a>(&'a Folder<'a>);

impl Neighbours for WithoutLayout<'_> {
    fn answerer(&self) -> Option<Answerer> {
        self.0.answerer()
    }

    fn usual_roles(&self) -> Option<Roles> {
        None
    }

    fn voices(&self) -> Vec<[Print; 2]> {
        Vec::new()
    }
}
