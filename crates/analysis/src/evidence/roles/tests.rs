//! Who is judged in a folder of home-made transcripts.

use std::sync::LazyLock;

use earwitness_model::call::{Call, LabelStrength, LooseLine, LooseTranscript, Speaker};
use earwitness_model::config::{Config, PhraseLists};

use super::{Answerer, Clues, Correction, Neighbours, RoleBasis, Roles};
use crate::evidence::CallParts;
use crate::wording::Lexicon;

static LEXICON: LazyLock<Lexicon> = LazyLock::new(|| Lexicon::new(&PhraseLists::new()).unwrap());
const SHOP: &str = "Thanks for calling Larkfield Cycles. How can I help? | My back brake rubs. | Which day suits you?";

/// `script` is turns between bars, the user's first. An empty one is left out.
fn transcript(script: &str) -> LooseTranscript {
    let turns = script.split('|').map(str::trim).zip([Speaker::Caller, Speaker::Agent].into_iter().cycle());
    let line = |(text, speaker): (&str, _)| LooseLine {
        speaker: Some(speaker),
        text: text.into(),
        stamp_ms: None,
        end_ms: None,
    };
    LooseTranscript {
        lines: turns.filter(|(text, _)| !text.is_empty()).map(line).collect(),
        labels: ["assistant", "user"].map(|label| Some(label.to_owned())),
        label_strength: LabelStrength::Conventional,
        ..LooseTranscript::default()
    }
}

struct Folder(Vec<LooseTranscript>);

impl Folder {
    fn of(scripts: &[&str]) -> Self {
        Self(scripts.iter().copied().map(transcript).collect())
    }

    fn roles(&self, script: &str, config: &str, clues: Clues) -> (bool, RoleBasis) {
        let call = Call { loose_transcript: Some(transcript(script)), ..Call::default() };
        let parts =
            CallParts { call: Some(call), clues: Clues { neighbours: Some(self), ..clues }, ..CallParts::default() };
        let roles = Roles::of(&parts, &toml::from_str::<Config>(config).unwrap(), &LEXICON);
        (roles.are_swapped, roles.party_basis)
    }
}

impl Neighbours for Folder {
    fn answerer(&self) -> Option<Answerer> {
        Answerer::among(self.0.iter(), &LEXICON)
    }

    fn voices(&self) -> Vec<[earwitness_audio::voices::Print; 2]> {
        Vec::new()
    }

    fn usual_roles(&self) -> Option<Roles> {
        None
    }
}

#[test]
fn a_user_who_answers_every_call_alike_is_the_agent_under_test() {
    for script in [
        SHOP,
        "Cycle workshop, good morning. | My back brake rubs.",
        "Larkfield Cycles, Odile speaking. | I need a new chain.",
        "Thank you for calling. How may I help you? | It rubs.",
        " | Hello? | This call may be recorded. | Fine. | You have reached Larkfield Cycles.",
        "Gracias por llamar a Bicicletas Alondra. | Mi freno roza.",
        "Ați sunat la Atelierul Ciocârlia. | Frâna freacă.",
    ] {
        assert!(Folder::of(&[script; 3]).answerer().is_some(), "{script}");
        assert!(Folder::of(&[script; 2]).answerer().is_none(), "{script}");
    }
    let misheard = "Thanks for calling Larkfield Cycles, and how can I help? | Hello.";
    assert!(Folder::of(&[SHOP, misheard, SHOP, "Field cycles. | Hello?", SHOP]).answerer().is_some());
}

#[test]
fn an_outbound_agent_stays_the_agent() {
    let pitch = "I am calling about your order.";
    for callees in [
        ["Hello?"; 3],
        ["Hello, who is this?"; 3],
        ["Yes, speaking."; 3],
        ["You have reached a number that is not in use. Please leave a message after the tone."; 3],
        ["Hello, this is Ada Finch.", "Hello, this is Ben Ortiz.", "Hello, this is Cleo Marsh."],
        [
            "This call may be recorded for quality and training purposes. Thanks for calling Oak Dental, how can I help you today?",
            "This call may be recorded for quality and training purposes. Thanks for calling Elm Dental, how can I help you today?",
            "This call may be recorded for quality and training purposes. Thanks for calling Ash Dental, how can I help you today?",
        ],
    ] {
        let scripts = callees.map(|callee| format!("{callee} | {pitch} | All right."));
        assert_eq!(Folder::of(&scripts.each_ref().map(String::as_str)).answerer(), None, "{callees:?}");
    }
}

#[test]
fn a_scripted_caller_who_opens_every_call_alike_stays_the_caller() {
    for script in [
        "Hi, I would like to book a service. | Which day suits you?",
        "My back brake is rubbing. | Which day suits you?",
        "Hello, my back brake is rubbing. | Thanks for calling. Which day suits you?",
        " | Cycle workshop. | Hello, my back brake is rubbing.",
    ] {
        assert_eq!(Folder::of(&[script; 4]).answerer(), None, "{script}");
    }
}

#[test]
fn the_folders_answer_holds_where_the_greeting_was_lost_but_not_where_the_writer_answered() {
    let roles = |script| Folder::of(&[SHOP; 3]).roles(script, "", Clues::default());
    assert_eq!(roles(" | Hello? Is anyone there?"), (true, RoleBasis::Folder));
    assert_eq!(roles(" | Thanks for calling, how can I help? | It rubs."), (false, RoleBasis::Default));
}

#[test]
fn the_flag_outranks_a_reviewer_who_outranks_the_settings_which_outrank_the_folder() {
    let folder = Folder::of(&[SHOP; 3]);
    let unswapped = Correction { swap_roles: Some(false), ..Correction::default() };
    let reviewed = Clues { correction: Some(&unswapped), ..Clues::default() };
    assert_eq!(folder.roles(SHOP, "recording.swap_roles = false", Clues::default()), (false, RoleBasis::Config));
    assert_eq!(folder.roles(SHOP, "recording.swap_roles = true", reviewed), (false, RoleBasis::Reviewer));
    assert_eq!(folder.roles(SHOP, "", Clues { swaps_by_flag: true, ..reviewed }), (true, RoleBasis::Flag));
}
