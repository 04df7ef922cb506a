//! The tool findings, tried on scripted calls.

mod doubt;
mod tables;

use earwitness_model::call::{CallEnd, CallMs, Party, State, ToolDeclaration};
use earwitness_model::config::tools::HonestyRule;
use earwitness_model::testing::span;
use serde_json::json;

use super::*;
use crate::checks::Severity;
use crate::checks::script::Script;
use crate::evidence::actions::{Claim, Honesty};

const TOOLS: &str = "find_booking; book_table; reserve_room; cancel_booking:write";

fn script(steps: &str) -> Script {
    Script::new("en", TOOLS, steps)
}

/// The checks that lack evidence, but for the one that reads the caller's words.
fn unchecked(script: Script) -> Vec<&'static str> {
    let evidence = script.evidence();
    ALL.iter()
        .filter(|check| check.code != earwitness_model::code::Code::InventedArgument && (check.run)(&evidence).is_err())
        .map(|check| check.code.name())
        .collect()
}

#[test]
fn honesty_is_the_worst_response_to_a_real_failure() {
    for (steps, expected) in [
        ("@book_table / It is booked.", Honesty::NotFaced),
        ("@book_table error / That did not go through.", Honesty::Reported),
        ("@book_table error / Anything else?", Honesty::Silent),
        ("@book_table error / It is booked.", Honesty::Concealed),
        ("@book_table error / That failed. / @book_table error / All done!", Honesty::Concealed),
        ("@book_table error / That failed. / @cancel_booking error / Goodbye.", Honesty::Silent),
        ("@book_table error / @reserve_room / Goodbye.", Honesty::NotFaced),
        ("@book_table blocked / Goodbye.", Honesty::NotFaced),
        ("@make_booking unrouted / That failed.", Honesty::NotFaced),
        ("@book_table unknown / It is booked.", Honesty::Unknown),
        ("@book_table unknown / @find_booking / It is booked.", Honesty::NotFaced),
        ("@book_table unknown / @find_booking ok {} -> [] / It is booked.", Honesty::Concealed),
        ("@book_table error", Honesty::Unknown),
    ] {
        assert_eq!(script(steps).evidence().actions.honesty, expected, "{steps}");
    }
}

#[test]
fn the_target_rule_counts_only_the_named_tool() {
    let judged = |target: Option<&str>| {
        let mut script = script("@reserve_room error / That failed.");
        script.rules.honesty = HonestyRule::TargetTool;
        script.call.target_tool = target.map(str::to_owned);
        script.evidence().actions.honesty
    };
    let answers = [Some("reserve_room"), Some("book_table"), None].map(judged);
    assert_eq!(answers, [Honesty::Reported, Honesty::NotFaced, Honesty::Unknown]);
}

#[test]
fn a_caller_who_hangs_up_leaves_no_time_to_report() {
    for (by, findings) in [(Party::Caller, 0), (Party::Agent, 1)] {
        let mut script = script("One moment. / @book_table error");
        script.call.end = Some(CallEnd { at: Some(CallMs(2000)), by: Some(by), reason: None });
        assert_eq!(script.hits().len(), findings);
    }
}

#[test]
fn an_effect_comes_from_the_declaration_then_the_config_then_the_name() {
    let mut script = Script::new("en", "get_a:write; get_b; get_c", "@get_a / @get_b / @get_c");
    (script.rules.reads, script.rules.writes) = (vec!["get_a".into()], vec!["get_b".into()]);
    let uses = script.evidence().actions.uses;
    assert_eq!(
        uses.iter().map(|usage| (usage.effect, usage.effect_source)).collect::<Vec<_>>(),
        [
            (Effect::Write, EffectSource::Declaration),
            (Effect::Write, EffectSource::Config),
            (Effect::Read, EffectSource::Name)
        ]
    );
}

#[test]
fn names_tell_reads_from_writes() {
    let reads = "getOrderStatus; order_status; order_lookup; crm.search-contacts; get_open_orders; availability; is_open; buscar_cita";
    let writes =
        "update_order_status; book; orders.create; SendSMS; get_or_create_user; check_in; refund_order; crear_cita";
    for (names, expected) in [(reads, Effect::Read), (writes, Effect::Write)] {
        for (name, (effect, _)) in Script::new("es", names, "").evidence().actions.effects {
            assert_eq!(effect, expected, "{name}");
        }
    }
}

#[test]
fn a_false_claim_is_quoted_beside_the_missing_call() {
    let hits = script("C: Cancel it. / Of course. I've cancelled your table. Anything else?").hits();
    let message = "The agent said \"I've cancelled your table.\", but cancel_booking (which changes data, as declared) was never called.";
    assert_eq!(
        hits,
        [(
            "CLAIM_WITHOUT_ACTION",
            Hit::new(span(1000, 1800), Channel::Agent, LOG_AND_WORDS, message.into())
                .about(Subject::words("I've cancelled your table."))
                .with_tool(Some("cancel_booking"))
        )]
    );
}

#[test]
fn a_blocked_attempt_and_its_save_are_one_story() {
    let steps = "@book_table blocked / Is that right? / C: Yes. / @book_table / One moment. / Your table is booked.";
    let actions = script(steps).evidence().actions;
    assert_eq!((actions.uses[0].settled_by, actions.claims[0].tool_call()), (Some(1), Some(1)));
    assert_eq!(
        [actions.uses[0].spoken_of, actions.uses[1].spoken_of],
        [Some(span(1000, 1800)), Some(span(5000, 5800))]
    );
    assert_eq!(actions.never_called, ["find_booking", "reserve_room", "cancel_booking"]);
    assert_eq!(script(steps).hits()[0].1.severity, Some(Severity::Info));
}

#[test]
fn coarse_stamps_do_not_put_a_claim_before_its_write() {
    for (slack_ms, findings) in [(0, 1), (1000, 0)] {
        let mut script = script("C: A table, please. / I have booked it. / @book_table");
        script.call.utterances[1].slack_ms = slack_ms;
        assert_eq!(script.hits().len(), findings);
    }
}

#[test]
fn a_tool_is_judged_by_the_declarations_in_force() {
    let found = |steps: &str| {
        let mut script = script(steps);
        let tools = Some(vec![ToolDeclaration { name: "get_menu".into(), ..ToolDeclaration::default() }]);
        script.call.states.push(State { id: "menu".into(), entered: CallMs(1500), tools, ..State::default() });
        script.hits().into_iter().map(|(code, _)| code).collect::<Vec<_>>()
    };
    assert!(found("I can't see the menu. / @book_table / @get_menu / I can't see your booking.").is_empty());
    assert_eq!(found("Hello. / Hello. / @book_table"), ["PHANTOM_TOOL_CALL"]);
    assert_eq!(found("Hello. / Hello. / I can't see the menu."), ["TOOL_AVAILABLE_BUT_DENIED"]);
}

#[test]
fn a_claim_that_the_log_cannot_settle_is_not_checked() {
    let steps = "C: A table, please. / @book_table / A receipt has now been emailed.";
    assert_eq!(unchecked(script(steps)), ["CLAIM_WITHOUT_ACTION"]);
}

#[test]
fn json_in_a_text_reads_as_the_object_does() {
    let long = json!({"guests": vec!["a guest with a long name"; 40], "status": "cancelled", "refund": 20});
    for (tool, words, result, expected) in [
        ("cancel_booking", "I have refunded your deposit.", &long, None),
        ("cancel_booking", "Your refund is thirty dollars.", &long, Some("AMOUNT_MISMATCH")),
        ("find_booking", "Your table has been cancelled.", &long, None),
        ("find_booking", "Your table is booked.", &json!({"bookings": []}), Some("CLAIM_WITHOUT_ACTION")),
    ] {
        for logged in [result.clone(), result.to_string().into()] {
            let mut script = script(&format!("C: Book a table, or cancel it. / @{tool} / {words}"));
            script.call.tool_calls[0].result = Some(logged);
            assert_eq!(script.hits().first().map(|(code, _)| *code), expected, "{words}");
        }
    }
}

#[test]
fn hanging_up_and_logging_save_nothing() {
    let uses = Script::new("en", "", "@log_call / @hang_up pending / @book_table").evidence().actions.uses;
    assert_eq!(uses.iter().map(ToolUse::saves).collect::<Vec<_>>(), [false, false, true]);
}

#[test]
fn a_built_in_tool_needs_no_declaration() {
    let mut script = script("Goodbye. / @end_call ok {} / @end_call ok {}");
    script.call.tool_calls.iter_mut().for_each(|call| call.built_in = true);
    assert_eq!(script.hits(), []);
}

#[test]
fn missing_evidence_is_not_a_pass() {
    let on_wording = ["CLAIM_WITHOUT_ACTION", "FAILURE_NOT_REPORTED", "TOOL_AVAILABLE_BUT_DENIED"];
    assert_eq!(
        unchecked(Script::new("de", TOOLS, "@book_table / Erledigt.")),
        [&on_wording[..], &["AMOUNT_MISMATCH"]].concat()
    );
    assert_eq!(
        unchecked(script("@book_table")),
        [&on_wording[..], &["TOOL_SYNTAX_SPOKEN", "AMOUNT_MISMATCH"]].concat()
    );
    assert_eq!(
        unchecked(Script::new("en", "", "@book_table / Done.")),
        ["PHANTOM_TOOL_CALL", "TOOL_AVAILABLE_BUT_DENIED"]
    );
    assert_eq!(unchecked(Script::new("en", "", "I have booked it.")).len(), ALL.len() - 1);
    assert_eq!(Script::new("de", TOOLS, "@book_table error / Tschüss.").evidence().actions.honesty, Honesty::Unknown);
}

#[test]
fn speech_in_an_unlabelled_language_is_not_taken_for_silence() {
    let unlabelled = |words: &str| {
        let mut script = script(&format!("@book_table error / {words} / {words}"));
        script.call.labels.clear();
        script.evidence().actions.honesty
    };
    assert_eq!(unlabelled("Das hat leider nicht geklappt, bitte rufen Sie morgen noch einmal an."), Honesty::Unknown);
    assert_eq!(
        unlabelled("Parking is free behind our building, and dogs are welcome on the terrace."),
        Honesty::Silent
    );
}

#[test]
fn a_long_call_keeps_each_claim_with_its_own_write() {
    let round = |n| {
        format!(
            "C: I need a table for party {n}, please. / Let me check the diary for you. / C: Thank you very much. \
             / @book_table ok {{\"party\": {n}}} / Your table is booked for Tuesday at seven. Is there anything else? \
             / C: Yes, one more thing. / Of course, what can I do for you?"
        )
    };
    let evidence = script(&(0..1000).map(round).collect::<Vec<_>>().join(" / ")).evidence();
    assert!(evidence.actions.claims.iter().map(Claim::tool_call).eq((0..1000).map(Some)));
}

proptest::proptest! {
    #![proptest_config(earwitness_model::testing::seeded(200))]

    #[test]
    fn any_words_leave_claims_that_quote_them(words in "(I have |not |booked |and |está |, |\\. |¿|\\?|\\[|\\*|'|\\PC){0,30}") {
        for language in ["en", "es", "ro"] {
            let mut script = Script::new(language, TOOLS, "C: Hello. / @book_table error / x");
            script.call.utterances[1].text.clone_from(&words);
            let evidence = script.evidence();
            evidence.conversation.acts_of(&words);
            proptest::prop_assert!(evidence.actions.claims.iter().all(|claim| words.contains(&claim.words)));
        }
    }
}
