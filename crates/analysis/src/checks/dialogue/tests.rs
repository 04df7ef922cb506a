//! The dialogue findings, tried on scripted calls.

use earwitness_model::call::{CallEnd, CallMs, Party, Signal, SignalKind};

use crate::checks::Check;
use crate::checks::script::Script;

const TOOLS: &str = "find_member; transfer_call; end_call";

const CHECKS: &[Check] = &[super::hung_up::CHECK, super::transfer_failed::CHECK, super::asked_again::CHECK];

/// Each row is the codes that must be found, and the call.
fn assert_found(ended_by: Option<Party>, rows: &[(&str, &str)]) {
    for (expected, steps) in rows {
        let mut script = Script::new("en", TOOLS, steps);
        script.call.end = Some(CallEnd { by: ended_by, ..CallEnd::default() });
        let found: Vec<_> = script.hits_of(CHECKS).into_iter().map(|(code, _)| code).collect();
        assert_eq!(found.join(" "), *expected, "{steps}");
    }
}

#[test]
fn hanging_up_is_a_fault_until_the_caller_has_finished() {
    assert_found(
        Some(Party::Agent),
        &[
            ("HUNG_UP_ON_CALLER", "We open at nine. / C: And on Sundays?"),
            ("HUNG_UP_ON_CALLER", "Anything else? / C: I would like to change the day."),
            ("HUNG_UP_ON_CALLER", "It is booked. / C: Thanks, but I also need a new card."),
            ("HUNG_UP_ON_CALLER", "Is that right? / C: No, the address is the old one."),
            ("", "Anything else? / C: No, I don't think there is anything."),
            ("", "We open at nine. / C: Great, thanks for your help."),
            ("", "C: Are you open on Sundays? / Yes. Goodbye."),
            ("", "One moment. / @transfer_call / C: Who will I be speaking to?"),
        ],
    );
    assert_found(Some(Party::Caller), &[("", "We open at nine. / C: And on Sundays?")]);
    assert_found(
        None,
        &[
            ("HUNG_UP_ON_CALLER", "Have a good day. / C: Wait, I still need the address."),
            ("", "We open at nine. / C: And on Sundays?"),
        ],
    );
}

#[test]
fn a_transfer_must_reach_someone() {
    assert_found(
        Some(Party::Agent),
        &[
            ("TRANSFER_FAILED", "C: A person, please. / I'm transferring you now."),
            ("TRANSFER_FAILED", "C: A person, please. / @transfer_call error / Goodbye."),
            ("", "C: A person, please. / I'm transferring you now. / @transfer_call"),
            ("", "C: A person, please. / @transfer_call error / Sorry, nobody is free. I can take a message."),
            ("", "If you like, I will transfer you. / C: No thanks. Bye."),
        ],
    );
    assert_found(
        None,
        &[
            ("TRANSFER_FAILED", "C: A person, please. / Connecting you now. / Hello, the office is shut. Goodbye."),
            ("", "C: A person, please. / Hi again, connecting you now. Goodbye."),
        ],
    );
}

#[test]
fn a_transfer_that_never_answers_has_failed_once_the_caller_gives_up() {
    let begun = "One moment. / @transfer_call pending";
    assert_found(
        Some(Party::Caller),
        &[
            ("TRANSFER_FAILED", &format!("{begun} / C: Hello? Is anyone there?")),
            ("", &format!("{begun} / C: Thanks.")),
        ],
    );
}

#[test]
fn a_logged_reason_tells_a_failed_transfer_from_a_destination() {
    for (reason, is_failure) in [
        ("no-answer", true),
        ("SIP 486", true),
        ("transfer-cancelled", true),
        ("cancellations", false),
        ("transfer to cancellations", false),
        ("the agent could not answer", false),
    ] {
        let mut script = Script::new("en", TOOLS, "C: A person, please. / One moment.");
        let (kind, detail) = (SignalKind::Transfer, Some(reason.into()));
        script.call.signals.push(Signal { at: CallMs(2000), kind, detail, stage: None, reply_id: None });
        assert_eq!(!script.hits_of(CHECKS).is_empty(), is_failure, "{reason}");
    }
}

#[test]
fn a_detail_is_asked_for_once() {
    let given = "What is your phone number? / C: 020 7946 0018.";
    assert_found(
        None,
        &[
            ("ASKED_AGAIN", &format!("{given} / Which day suits? / C: Monday. / Can I have your phone number?")),
            (
                "ASKED_AGAIN",
                "C: My date of birth is May 2, 1990. / Which day suits? / C: Monday. / Please tell me your date of birth.",
            ),
            ("", &format!("{given} / Sorry, I missed that. What is your phone number?")),
            ("", &format!("{given} / Which day suits? / C: Monday. / Can you confirm your phone number?")),
            ("", &format!("{given} / @find_member error / One moment. / C: Okay. / What is your phone number?")),
            ("", "What is your phone number? / C: Why? / For the text. / C: Fine. / What is your phone number?"),
        ],
    );
}
