use earwitness_analysis::diagnosis::{Verdict, Verification};
use earwitness_analysis::evidence::service::Outcome;
use earwitness_model::call::{CallMs, Speaker};
use earwitness_model::code::Code;
use jiff::tz::{TimeZone, offset};

use super::searchable::Holds;
use super::{Filter, Place, Searchable};
use crate::reading::Part;

/// On Friday 13 March 2026 at noon, two hours east of Greenwich.
fn parse(text: &str) -> Result<Filter, String> {
    let now = jiff::civil::date(2026, 3, 13).at(12, 0, 0, 0).to_zoned_datetime(TimeZone::fixed(offset(2)));
    Filter::parse(text, &now.unwrap())
}

/// It began at half past one on the night to that Friday, when in Greenwich it was still Thursday.
fn call() -> Searchable {
    let place = |part, holds, text: &str| Place { at: CallMs(0), part, holds, text: text.to_owned() };
    Searchable {
        names: "call-7\nCA7".to_owned(),
        labels: vec!["build=41".to_owned()],
        ending: Some("the caller hung up".to_owned()),
        started_at: "2026-03-12T23:30:00Z".parse().ok(),
        path: "refills/call-7.jsonl".to_owned(),
        is_still_going: false,
        outcome: Outcome::NotDone,
        verdict: Verdict::Suspect,
        verification: Verification::Pending,
        places: vec![
            place(Part::Turn(0), Holds::Said(Some(Speaker::Caller)), "I’d like a refund by next\nTuesday, at 14:00."),
            place(Part::Tool(0), Holds::Tool("find_order".to_owned()), "find_order(day=2026-03-17)"),
            place(Part::Finding(0), Holds::Finding(Code::DeadAir, None), "Silence (DEAD_AIR)"),
            place(Part::Turn(1), Holds::Said(Some(Speaker::Agent)), "Your order gets a refund."),
            place(Part::Turn(1), Holds::Unsaid, "And a voucher."),
        ],
    }
}

#[test]
fn a_call_is_taken_when_every_term_holds() {
    let holding = [
        "REFUND \"next tuesday\" i'd 14:00 voucher call-7 suspect dead_air \"hung up\" \"2026-03-17\"",
        "caller:refund agent:\"your order\" tool:find_order tool:order code:dead-air code:dead label:build=41",
        "nexttuesday next-tuesday re-fund -is:live path:refills -refills outcome:not_done outcome:\"not done\" verdict:sus review:pending",
        "2026-03-13 on:today on:2h since:yesterday until:2am since:\"3 days ago\"",
        "-manager -tool:book -\"last tuesday\" -outcome:done -2026-03-12 - \"\"",
    ];
    for text in holding {
        assert!(parse(text).unwrap().takes(&call()), "{text}");
    }
    let failing = "-refund tool:refund agent:tuesday agent:voucher outcome:done code:agent_echo rule:x is:live label:build=4 label:build=42 \
        2026-03-12 2026-03-17 on:thursday since:2h until:yesterday .*";
    for term in failing.split(' ') {
        assert!(!parse(&format!("refund {term}")).unwrap().takes(&call()), "{term}");
    }
}

#[test]
fn a_date_finds_a_call_with_no_start_time_by_its_name() {
    let named = |name: &str| Searchable { started_at: None, names: name.to_owned(), ..call() };
    let filter = parse("2026-03-13").unwrap();
    assert!(filter.takes(&named("2026-03-13_0900")) && !filter.takes(&named("call-7")));
}

#[test]
fn an_unknown_term_is_refused_with_what_is_known() {
    for (text, known) in [
        ("tools:book", "tool:, code:"),
        ("-code:dead_hair", "dead_air"),
        ("outcome:failed", "not_done"),
        ("verdict:", "broken, suspect"),
        ("tool:", "a tool's name"),
        ("since:lately", "yesterday"),
        ("2026-02-30", "no such date"),
        ("--redact", "quotes"),
    ] {
        let refusal = parse(text).unwrap_err();
        assert!(refusal.contains(known), "{text}: {refusal}");
    }
    assert!(parse("\"tools:book\"").is_ok());
}

#[test]
fn the_best_place_is_the_one_with_the_most_terms() {
    let (filter, call) = (parse("refund order -voucher verdict:suspect").unwrap(), call());
    let found: Vec<Part> = filter.found_in(&call).map(|place| place.part).collect();
    assert_eq!(found, [Part::Turn(0), Part::Tool(0), Part::Turn(1)]);
    assert!(filter.best_in(&call).map(|place| place.part).eq([Part::Turn(1)]));
    assert_eq!(parse("verdict:suspect").unwrap().best_in(&call).count(), 0);
}

#[test]
fn words_that_overlap_are_marked_as_one() {
    assert_eq!(parse("fund refu șase").unwrap().words_in("ȘASE refunds"), [0..5, 6..12]);
}
