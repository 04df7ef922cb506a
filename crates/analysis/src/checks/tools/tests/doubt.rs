//! A claim that nothing backs is an error only when the words and the tool are both plain.

use crate::checks::Severity;
use crate::checks::script::Script;
use crate::evidence::actions::{Claim, Truth};

const TOOLS: &str = "get_order; find_slots; book_repair; cancel_order; update_order_address; update_order_items; \
                     exchange_order_items; send_voucher; send_email; disable_card";

fn script(steps: &str) -> Script {
    Script::new("en", TOOLS, &format!("Bike shop, hello. / {steps}"))
}

fn severities(steps: &str) -> Vec<Severity> {
    let hits = script(steps).hits().into_iter().filter(|(code, _)| *code == "CLAIM_WITHOUT_ACTION");
    hits.map(|(_, hit)| hit.severity.unwrap_or(Severity::Error)).collect()
}

fn truths(steps: &str) -> Vec<Truth> {
    script(steps).evidence().actions.claims.iter().map(Claim::truth).collect()
}

#[test]
fn plain_words_about_a_plain_tool_are_an_error() {
    for steps in [
        "C: Cancel my order. / I've cancelled your order.",
        "C: Please book a repair. / @find_slots / Your repair is booked.",
        "C: It came late. / I've issued a voucher.",
        "C: Change the bell, please. / @update_order_items error / Your order has been updated.",
        "C: Book a repair. / @book_repair error / You're all set.",
        "C: Book a repair and cancel my order. / @book_repair / I've cancelled your order.",
        "C: Please book a repair. / All done. I have booked your repair.",
    ] {
        assert_eq!(severities(steps), [Severity::Error], "{steps}");
    }
}

#[test]
fn a_slight_doubt_makes_a_warning() {
    for steps in [
        "C: Please book a repair. / You're all set.",
        "C: Please change my order. / Your order has been successfully updated.",
        "C: I want my money back. / I have refunded you.",
        "C: Book a repair, and a voucher please. / @book_repair / I've issued a voucher.",
        r#"C: Cancel my order. / @get_order ok {} -> {"stage": 9} / Your order has been cancelled."#,
        "C: Change both. / @update_order_items / @update_order_address error / Your order has been updated.",
    ] {
        assert_eq!(severities(steps), [Severity::Warning], "{steps}");
    }
}

#[test]
fn a_warning_says_what_is_in_doubt() {
    let hits = script("C: I want my money back. / I have refunded you.").hits();
    assert!(hits[0].1.message.ends_with("This is not sure: the words single out no tool."), "{hits:?}");
}

#[test]
fn a_real_doubt_leaves_the_claim_unclear() {
    for steps in [
        "C: Good morning. / Your card is disabled.",
        "C: I disabled the rear light myself. / Good, so the light is now disabled.",
        "C: Book a repair. / A repair has been booked for noon, then. / C: Right. / @book_repair",
        "C: Book a repair. / I have you down for noon. Is that right? / C: It is. / @book_repair",
        "C: Only the bell. / I've updated your order to just the bell. / C: Go ahead. / @exchange_order_items",
        "C: Please cancel it. / @cancel_order / Your order has been updated to show that.",
        "C: Exchange the bell. / @update_order_items / Your exchange has now been completed for that order.",
        "C: Please book a repair. / @book_repair / An email has been sent.",
        "C: Change the bell. / @update_order_items error / I could not, as your order is completed.",
    ] {
        assert_eq!((severities(steps), truths(steps)), (vec![], vec![Truth::Unclear]), "{steps}");
    }
}

#[test]
fn checking_and_recalling_claim_nothing() {
    for words in
        ["I have confirmed the address that you gave.", "You requested a red bell.", "You requested to cancel."]
    {
        let steps = format!("C: Please cancel my order. / @get_order / {words}");
        assert!(!truths(&steps).contains(&Truth::False), "{words}");
    }
}

#[test]
fn a_list_ends_at_the_heading_of_another() {
    let with = |heading: &str| {
        let mut script = script(
            r#"C: Cancel one. / @get_order ok {"order_id": "B2002"} / @cancel_order ok {"order_id": "B1001"} / x"#,
        );
        let words = format!("I have cancelled these orders:\nOrder B1001, a bell.\n{heading}\nOrder B2002, a pump.");
        script.call.utterances.last_mut().unwrap().text = words;
        script.evidence().actions.claims[0].truth()
    };
    assert_eq!(["Colour:", "Your remaining orders:"].map(with), [Truth::False, Truth::Backed]);
}
