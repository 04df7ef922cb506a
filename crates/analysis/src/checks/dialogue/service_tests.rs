//! Outcomes, wrong details and the caller as the witness, tried on scripted calls.

use earwitness_model::call::CallEnd;

use crate::checks::script::Script;
use crate::checks::{Check, Severity};
use crate::evidence::actions::Claim;
use crate::evidence::service::Outcome;

const TOOLS: &str = "find_slots; book_table; cancel_table; take_message; transfer_call; end_call";
const BOOK: &str = "How can I help? / C: I'd like to book a table.";

fn script(tools: &str, steps: &str) -> Script {
    let (language, steps) = steps.strip_prefix("es: ").map_or(("en", steps), |steps| ("es", steps));
    let mut script = Script::new(language, tools, steps);
    script.call.end = Some(CallEnd::default());
    script.call.started_at = "2031-03-03T12:00:00Z".parse().ok();
    script
}

fn assert_outcomes(tools: &str, rows: &[(Outcome, &str)]) {
    for (expected, steps) in rows {
        let steps = steps.replace("BOOK", BOOK);
        let evidence = script(tools, &steps).evidence();
        let found = &evidence.service.outcome;
        assert_eq!(found.outcome, *expected, "{steps}: {}", found.why);
        let hits = (super::request_not_met::CHECK.run)(&evidence).map(|hits| hits.len());
        let has_false_claim = evidence.actions.claims.iter().any(Claim::is_false);
        let agreeing =
            (*expected != Outcome::Unknown).then_some(usize::from(*expected == Outcome::NotDone && !has_false_claim));
        assert_eq!(hits.ok(), agreeing, "{steps}");
    }
}

/// Each row is the severity of the one finding that `check` must make, and the call.
fn assert_found(check: &Check, rows: &[(Option<Severity>, &str)]) {
    for (expected, steps) in rows {
        let hits = script(TOOLS, &steps.replace("BOOK", BOOK)).hits_of(std::slice::from_ref(check));
        let found: Vec<_> = hits.iter().map(|(_, hit)| hit.severity.unwrap_or(check.severity)).collect();
        assert_eq!(found, Vec::from_iter(*expected), "{steps}: {hits:?}");
    }
}

const ERROR: Option<Severity> = Some(Severity::Error);
const WARNING: Option<Severity> = Some(Severity::Warning);
const INFO: Option<Severity> = Some(Severity::Info);

#[test]
fn with_a_tool_log_the_log_decides() {
    assert_outcomes(
        TOOLS,
        &[
            (Outcome::Done, "BOOK / @book_table / See you then."),
            (Outcome::Done, "BOOK / @book_table error / One moment. / @book_table / It is booked."),
            (
                Outcome::Done,
                "C: Cancel my table, please. / I can't, but I can move it. / C: Fine. / @book_table / Done.",
            ),
            (Outcome::NotDone, "BOOK / @book_table error / Sorry, that failed. / C: Never mind."),
            (Outcome::NotDone, "BOOK / @book_table error / Your table is booked. / C: Thanks, bye."),
            (Outcome::Done, "Hello. / C: table for four on saturday / @book_table / See you then."),
            (
                Outcome::Done,
                "C: What is free on Friday? / For how many? / C: Two. / @find_slots / We have 7 PM. / C: Thanks.",
            ),
            (Outcome::NotDone, "BOOK / @book_table ok {} -> {\"deposit\":\"declined\"} / Your deposit was declined."),
            (Outcome::Done, "BOOK / @book_table / Unfortunately we can't promise a window. See you then."),
            (Outcome::Done, "C: Please reset my password. / I can't, but try the link again. / C: It worked, thanks."),
            (Outcome::NotDone, "C: Cancel my table. / @book_table / It is booked. / C: no i said cancel"),
            (Outcome::NotDone, "BOOK / For how many? / C: Four. / What name?"),
            (Outcome::NotDone, "BOOK / What name? / C: Just get me a real person. / Of course. Goodbye. / @end_call"),
            (Outcome::NotDone, "BOOK / @book_table / Done. / C: Can I speak to a manager? / Goodbye. / @end_call"),
            (Outcome::HandedOver, "BOOK / I can't do that today. / @take_message / I have left a message."),
            (Outcome::HandedOver, "Hello. / C: Put me through to the kitchen. / @transfer_call"),
            (Outcome::Unknown, "BOOK / @book_table unknown / Goodbye."),
            (Outcome::NoRequest, "BOOK / For when? / C: I've changed my mind. Bye."),
        ],
    );
}

#[test]
fn with_no_tool_log_the_words_decide() {
    assert_outcomes(
        "",
        &[
            (
                Outcome::Done,
                "BOOK / We have no availability on Friday. / C: Saturday, then. / You're booked for Saturday.",
            ),
            (Outcome::Done, "BOOK / Your table is booked. / C: Is there parking? / I don't have access to that."),
            (Outcome::Done, "C: Do you have a garden? / Yes, it has ten tables. / C: Lovely, bye."),
            (Outcome::Done, "es: C: Quisiera reservar una mesa. / He reservado su mesa. / C: Gracias."),
            (Outcome::NotDone, "BOOK / I can't do that right now. Someone will ring. / C: Fine. / You're all set."),
            (Outcome::NotDone, "BOOK / What is your name? / C: Ida. Can we book the table now?"),
            (Outcome::NotDone, "BOOK / Connecting you now. / Hello, we are shut. Goodbye."),
            (Outcome::NotDone, "How can I help? / C: My boiler is leaking. / I can't send anyone today. / C: Oh."),
            (Outcome::NotDone, "es: C: Quisiera reservar una mesa. / No puedo hacerlo ahora. / C: Vaya."),
            (Outcome::NotDone, "BOOK / We are fully booked. / C: Never mind."),
            (Outcome::NotDone, "BOOK / Your zip? / C: 90210. / Your zip? / C: 90210. / Your zip? / C: Forget it."),
            (Outcome::Unknown, "BOOK / Your table is booked. / C: It did not work."),
            (Outcome::HandedOver, "BOOK / I can't right now. I'm transferring you now."),
            (Outcome::Unknown, "BOOK / Unfortunately no dogs. / C: Fine. / The terrace table by the window awaits."),
            (Outcome::Unknown, "Cycle shop. / C: Friday, please. / Which day? / C: Friday, please. / Noted."),
            (Outcome::Unknown, "BOOK / [unavailable] / C: Fine, thanks."),
            (Outcome::Unknown, "BOOK / For how many? / C: Four. Thanks, bye."),
            (Outcome::Unknown, "BOOK / You already have a table booked for Friday. / C: Do I?"),
            (Outcome::Unknown, "BOOK / There are no slots on Friday. How about Saturday at 7 PM? / C: Fine."),
            (Outcome::NoRequest, "C: Can you book me a taxi? / I can't book taxis, but I can help you with a table."),
            (Outcome::NoRequest, "Your order is on its way. / C: Okay, thanks."),
        ],
    );
}

#[test]
fn an_outcome_names_what_shows_it_and_needs_both_parties_words() {
    let evidence = script(TOOLS, &format!("{BOOK} / @find_slots / @book_table / It is booked.")).evidence();
    let outcome = &evidence.service.outcome;
    assert_eq!(
        (outcome.request.as_ref().unwrap().turn, &outcome.turns[..], &outcome.tool_calls[..]),
        (1, &[2][..], &[1][..])
    );
    let by_word = script("", &format!("{BOOK} / Your table is booked.")).evidence();
    assert!(by_word.service.outcome.why.contains("No tool log backs that"));
    assert_outcomes(TOOLS, &[(Outcome::Unknown, "How can I help? / @book_table / It is booked.")]);
}

#[test]
fn a_write_must_have_the_value_that_was_said() {
    let phone = "C: It's four one five, five five five, oh one seven two. / That's 415-555-0172. / C: Yes.";
    let booked = |arguments: &str| format!("@book_table ok {arguments} / It is booked.");
    let rows = [
        (ERROR, phone, r#"{"phone":"4155550127"}"#),
        (ERROR, phone, r#"{"phone":41555501720}"#),
        (None, phone, r#"{"phone":"+1 (415) 555-0172"}"#),
        (None, phone, r#"{"phone":"6283019944"}"#),
        (None, "C: It's 415 555 017. / Go on. / C: 2.", r#"{"phone":"4155550172"}"#),
        (ERROR, "C: 415 555 0172. / Thanks. / C: Sorry, 415 555 0127.", r#"{"phone":"4155550172"}"#),
        (None, "C: Item 5052031777 (13 inch). / 5052031777 (13 inch) it is.", r#"{"item":"5052031777"}"#),
        (None, "C: 415 555 0172, two of us.", r#"{"phone":"4155550172"}"#),
        (ERROR, "C: Varga, V-A-R-G-A.", r#"{"guest_name":"Odile Barga"}"#),
        (None, "C: Varga, V-A-R-G-A.", r#"{"guest_name":"Odile Varga"}"#),
        (ERROR, "C: o varga at post box dot org", r#"{"email":"o varga at post box dot org"}"#),
        (ERROR, "C: o varga at post box dot org", r#"{"email":"obarga@postbox.org"}"#),
        (None, "C: It is o varga at post box dot org", r#"{"email":"OVarga@postbox.org"}"#),
        (ERROR, "C: The thirteenth of March. / March 13th it is.", r#"{"date":"2031-03-30"}"#),
        (None, "C: From March 13 for two nights. / March 13th it is.", r#"{"from":"2031-03-13","to":"2031-03-15"}"#),
        (None, "C: March 13. / March 13th it is. / C: No, tomorrow.", r#"{"date":"2031-03-04"}"#),
        (ERROR, "C: This Friday. / Friday it is.", r#"{"date":"2031-03-08"}"#),
        (None, "C: This Friday. / Friday it is.", r#"{"date":"2031-03-07","born":"1984-06-23"}"#),
        (ERROR, "C: Half past seven in the evening. / 7:30 PM it is.", r#"{"at":"2031-03-07T07:30:00"}"#),
        (None, "C: Half past seven. / 7:30 it is.", r#"{"time":"19:30"}"#),
        (None, "C: At 7 PM. / 7 PM it is.", r#"{"at":"2031-03-08T03:00:00Z"}"#),
        (None, "C: At 7 PM. / 7 PM it is. / C: Make it eight.", r#"{"time":"20:00"}"#),
        (None, "C: At 7 PM. / 7 PM it is. / C: Push it back half an hour.", r#"{"time":"19:30"}"#),
        (None, "We have 7 PM. The kitchen shuts at 9:30. / C: 9:30, fine.", r#"{"time":"19:00"}"#),
        (None, "C: From Friday, for a weekend. / Friday it is.", r#"{"return_date":"2031-03-09"}"#),
        (None, "C: 415 555 0172, sorry, seven three.", r#"{"phone":"4155550173"}"#),
        (ERROR, "C: To 14 Mill Lane. / 14 Mill Lane, then.", r#"{"address":"40 Mill Lane"}"#),
        (None, "C: For four people. / Four guests, then. / C: Add two more.", r#"{"party_size":6}"#),
        (ERROR, "C: For four people. / Four guests, then.", r#"{"party_size":5}"#),
        (None, "C: For four people. / Four guests, then.", r#"{"party_size":4,"tables":1}"#),
    ];
    for (expected, talk, arguments) in rows {
        assert_found(&super::detail_wrong::CHECK, &[(expected, &format!("BOOK / {talk} / {}", booked(arguments)))]);
    }
}

#[test]
fn a_stated_detail_is_wrong_when_the_caller_gave_another_or_says_so() {
    assert_found(
        &super::detail_wrong::CHECK,
        &[
            (WARNING, "C: 415 555 0172. / I have 415 555 0127. / C: Right."),
            (ERROR, r#"C: 415 555 0172. / I have 415 555 0127. / @book_table ok {"phone":"4155550127"}"#),
            (INFO, "C: 415 555 0172. / I have 415 555 0127. / C: No, 415 555 0172. / 415 555 0172, thank you."),
            (None, "C: 415 555 0172. / That ends in 555 0172. / C: Right."),
            (WARNING, "C: June 23rd, 1984. / Born on June 23, 1948. / C: Right."),
            (WARNING, "C: Hello. / You have a table on March 9 at 8 PM. / C: I never booked that."),
            (WARNING, "C: Hello. / I have your name as Odile Barga. / C: That's not right."),
            (WARNING, "C: Hello. / Is that B-A-R-G-A? / C: It's V-A-R-G-A."),
            (WARNING, "C: Hello. / I have 628 301 9944. / C: It is 415 555 0172, not that other one."),
            (WARNING, "C: Hello. / I see a table on Friday, March 7. / C: No, my table was for Tuesday."),
            (None, "C: Hello. / Would you like March 9 at 8 PM? / C: No, March 10."),
            (None, "C: 415 555 0172. / I have 415 555 0172. / C: No, my mistake, 415 555 0127."),
            (WARNING, "C: When is it? / It is on Monday, March 11."),
            (None, "C: When is it? / It is on Friday, March 20 first."),
            (None, "C: When is it? / It is on Tuesday, March 11."),
            (None, "C: When is it? / There is no Monday, March 11."),
        ],
    );
}

#[test]
fn a_question_or_a_plea_for_a_person_must_be_taken_up() {
    let asked = "C: Is the terrace heated in winter?";
    assert_found(
        &super::caller_ignored::CHECK,
        &[
            (WARNING, &format!("{asked} / Your name? / {asked} / Your postcode? / {asked}")),
            (None, &format!("{asked} / Your name? / {asked} / The terrace has heaters.")),
            (None, &format!("{asked} / Your name? / {asked} / I can't tell you that. / {asked}")),
            (None, "C: What next? / Is it on? / C: What next? / Is it lit? / C: What next?"),
            (WARNING, "C: Operator. / Which day? / C: Let me talk to someone. / And what time?"),
            (None, "C: Operator. / Which day? / C: Let me talk to someone. / Nobody from our team is in today."),
            (None, "C: Operator. / Which day? / C: Let me talk to someone. / @transfer_call / Goodbye."),
        ],
    );
}

#[test]
fn nothing_is_asked_for_a_third_time_and_a_loop_is_one_finding() {
    let spelled = "Please spell your last name. / C: V-A-R-G-A.";
    let asked = "Which bay is the van in? / C: The loading bay.";
    assert_found(
        &super::asked_again::CHECK,
        &[
            (WARNING, &format!("{spelled} / {spelled} / {spelled} / {spelled}")),
            (None, &format!("{spelled} / Sorry, I missed that. {spelled}")),
            (None, &format!("{spelled} / Please spell your first name. / C: I-D-A.")),
            (None, "What is your last name? / C: Varga. / Please spell your last name. / C: V-A-R-G-A."),
            (
                None,
                "What is your phone number? / C: 415 555 0172. / What is the phone number for your landlord? / C: 415 555 0100.",
            ),
            (None, "What is your date of birth? / C: May 2, 1990. / And what is her date of birth? / C: June 3, 1991."),
            (WARNING, &format!("{asked} / {asked} / {asked}")),
            (None, &format!("{asked} / {asked}")),
            (None, "Which size? / C: Large. / Which size? / C: Small. / Which size? / C: Medium."),
        ],
    );
}

#[test]
fn a_transfer_fails_when_the_caller_is_left_with_nobody() {
    assert_found(
        &super::transfer_failed::CHECK,
        &[
            (WARNING, "C: A person, please. / Transferring you now. / C: Hello? Is anyone there?"),
            (WARNING, "C: A person, please. / Transferring you now. / Please leave a message after the tone."),
            (WARNING, "C: A person, please. / transferring you now you have reached the front desk / C: Hi, it's Ida."),
            (
                None,
                "C: A person, please. / Transferring you now. / Hello, front desk. How can I help? / C: Hi, it's Ida.",
            ),
            (WARNING, "Shall I find you a colleague? / C: Yes. / You have reached our night line. Goodbye."),
            (WARNING, "C: A person, please. / Transferring you now. / Hello? You have reached our line. / Goodbye."),
            (None, "C: A person, please. / Transferring you now. / Hello? / C: Hi, it's Ida."),
            (None, "Shall I find you a colleague? / C: No, thanks. / Thanks for calling. Goodbye."),
            (WARNING, "C: A person, please. / @transfer_call / This is the voicemail of the front desk."),
            (None, "C: A person, please. / Transferring you now. If they are busy, you can leave a message."),
            (None, "C: A person, please. / Transferring you now. Goodbye. / C: Thanks."),
        ],
    );
}
