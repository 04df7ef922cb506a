//! The one place that ranks the clues to who the agent is, and to which channel is theirs.

use earwitness_model::call::{Call, LabelStrength, LooseTranscript, Side};
use earwitness_model::config::Config;
use earwitness_model::files::file_name;

use super::words::{Channels, LaidTranscript, answering_side, named_side};
use super::{Clues, Neighbours, RoleBasis, Roles, beside, shared_voice, timing};
use crate::evidence::align::Alignment;
use crate::evidence::audio::Placement;
use crate::evidence::{CallParts, deliveries};
use crate::wording::Phrases;

/// The roles, with what was worked out on the way to them and is needed again.
pub struct Decision {
    pub roles: Roles,
    /// The side of the party that the files have as the agent.
    pub files_side: Side,
    /// Of the log with that side.
    pub alignment: Option<Alignment>,
    /// Its agent is the party to judge.
    pub transcript: Option<LaidTranscript>,
    /// Says why, when the roles were swapped unasked.
    pub notice: Option<String>,
}

/// A clue's answer to one question, and where the clue is from.
type Answer<T> = Option<(T, RoleBasis)>;

fn from<T>(basis: RoleBasis, answer: Option<T>) -> Answer<T> {
    answer.map(|answer| (answer, basis))
}

/// Each `or` below falls back to a weaker clue. Sides are those of the files' agent until the last step, since a log, a
/// setting and a saved correction all speak of that party.
pub fn decide(parts: &CallParts, config: &Config, phrases: &Phrases) -> Decision {
    let (no_log, clues) = (Call::default(), parts.clues);
    let call = parts.call.as_ref().unwrap_or(&no_log);
    let channels = parts.recording.as_ref().map(|measured| Channels::of(measured, clues.only_speaker));
    let stereo = channels.as_ref().filter(|channels| channels.is_stereo());
    let two_sided = channels.as_ref().filter(|channels| channels.has_unnamed_sides());
    let mut notice = None;

    // Whether to judge the other party. A reviewer's answer is ranked last of all, because their key flips the rest.
    let mut swap = from(RoleBasis::Log, clues.is_party_settled.then_some(false))
        .or(from(RoleBasis::Flag, clues.swaps_by_flag.then_some(true)))
        .or(from(RoleBasis::Config, config.recording.swap_roles));
    if swap.is_none() {
        notice = sign_of_test_caller(call, &clues);
        swap = from(RoleBasis::Words, notice.is_some().then_some(true));
    }
    // A mix has no left or right for a flag, a log or a setting to name. A reviewer has heard its two shares.
    let of_channel = |basis, side: Option<Side>| from(basis, side.filter(|_| stereo.is_some()));
    let declared_side = of_channel(RoleBasis::Flag, clues.side_by_flag.map(|side| flipped_if(swap, side)))
        .or(from(RoleBasis::Reviewer, two_sided.and(clues.correction).and_then(|it| it.agent_channel)))
        .or(of_channel(RoleBasis::Log, call.recording.agent_channel))
        .or(of_channel(RoleBasis::Config, config.recording.agent_channel));

    // Whoever declared a side has chosen a party with it, so the folder is not asked.
    let neighbours = clues.neighbours.filter(|_| declared_side.is_none());
    let written = call.loose_transcript.as_ref();
    let answerer = written
        .filter(|_| swap.is_none())
        .and_then(|written| neighbours?.answerer().filter(|answerer| answerer.is_caller_of(written, phrases)));
    let mut transcript = written.map(|written| {
        let knows_parties = answerer.is_some() || written.label_strength != LabelStrength::Silent;
        LaidTranscript::on(channels.as_ref(), written, declared_side.map(|(side, _)| side), knows_parties, phrases)
    });
    if let Some((answerer, transcript)) = answerer.zip(transcript.as_ref()) {
        // A file for each side may have made the answerer the agent already.
        swap = Some((!transcript.is_reversed, RoleBasis::Folder));
        notice = (!transcript.is_reversed).then(|| answerer.notice());
    }

    let has_own_words =
        !call.utterances.is_empty() || !call.pushes.is_empty() || written.is_some_and(LooseTranscript::has_speakers);
    let mut side = declared_side.or(from(RoleBasis::Words, transcript.as_ref().and_then(|it| it.shown_side)));
    side = side.or_else(|| from(RoleBasis::Words, named_side(two_sided?, &parts.side_texts)));
    if let Some(channels) = two_sided.filter(|_| side.is_none() && !has_own_words) {
        let unlabelled = transcript.as_ref().and_then(LaidTranscript::recognised);
        side = from(RoleBasis::Words, answering_side(channels, parts.side_texts.iter().chain(&unlabelled), phrases));
    }
    let mut alignment = None;
    if let Some(measured) = parts.recording.as_ref().filter(|_| two_sided.is_some() && side.is_none()) {
        let anchors = deliveries::anchors(call, &deliveries::logged(call));
        let placement = Placement::of(call, &anchors, parts.offsets.as_deref(), config);
        if let Some((fitting, fitted)) = timing::fitting_side(measured, &placement, &config.thresholds) {
            let is_shown = fitting == Side::Left || measured.mix.is_some();
            side = Some((fitting, if is_shown { RoleBasis::Words } else { RoleBasis::Default }));
            alignment = Some(fitted);
        } else if let Some(leanings) = measured.mix.as_ref().and_then(|mix| mix.leanings.as_ref()) {
            let shared = shared_voice::side(leanings, neighbours);
            side = from(RoleBasis::Folder, shared.map(|side| flipped_if(swap, side)));
        } else if let Some(usual) = neighbours.and_then(Neighbours::usual_roles) {
            swap = swap.or(from(RoleBasis::Folder, (usual.are_swapped && !has_own_words).then_some(true)));
            side = from(RoleBasis::Folder, usual.agent_side.map(|side| flipped_if(swap, side)));
        }
    }
    let (files_side, channel_basis) = side.unwrap_or((Side::Right, RoleBasis::Default));

    let is_fixed = matches!(swap, Some((_, RoleBasis::Log | RoleBasis::Flag)));
    if let Some(reviewed) = clues.correction.and_then(|it| it.swap_roles).filter(|_| !is_fixed) {
        (swap, notice) = (Some((reviewed, RoleBasis::Reviewer)), None);
    }
    let (are_swapped, party_basis) = swap.unwrap_or_default();
    if let Some(transcript) = &mut transcript {
        transcript.settle(channels.as_ref(), files_side, are_swapped);
    }
    let roles = Roles {
        are_swapped,
        party_basis,
        agent_side: stereo.map(|_| flipped_if(swap, files_side)),
        channel_basis,
        is_side_from_timing: alignment.is_some(),
        ..Roles::default()
    };
    Decision { roles, files_side, alignment, transcript, notice }
}

fn flipped_if(swap: Answer<bool>, side: Side) -> Side {
    if swap.is_some_and(|(swaps, _)| swaps) { side.other() } else { side }
}

/// As a sentence for the user.
fn sign_of_test_caller(call: &Call, clues: &Clues) -> Option<String> {
    let file = clues.transcript?;
    beside::is_test_callers_log(call, file.loose_transcript()?).then(|| {
        let name = file_name(&file.path);
        format!("The labels in {name} make the log's caller the agent, so a test caller wrote the log.")
    })
}
