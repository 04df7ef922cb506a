//! The user's own questions, asked outright and as rules.

use serde_json::json;

use super::findings::confirm_first_finding;
use super::{QUESTION, appraisal, dentist, with_answer};
use crate::common::codes;
use crate::common::mock::{Mock, Response};
use crate::common::workdir::Workdir;

/// It says yes of the call `a`, no of `b`, and that it cannot tell of any other.
fn answering() -> Mock {
    Mock::start(|request, _| {
        let answers = [("desk a,", "yes"), ("desk b,", "no")];
        let answer = answers.into_iter().find(|(words, _)| request.call().contains(words)).map_or("unknown", |it| it.1);
        Response::saying(&with_answer(appraisal(&[]), request.instructions(), answer))
    })
}

fn rule(expect: bool) -> String {
    format!("[[rule]]\nid = 'advice'\nask = '{QUESTION}'\nexpect = {expect}\n")
}

#[test]
fn a_question_gives_counts_and_moments_and_changes_no_verdict() {
    let (workdir, mock) = (Workdir::with(&[dentist("a"), dentist("b"), dentist("c")]), answering());
    let text = workdir.out(&mock.judge(&format!("--ask '{QUESTION}'")));
    assert!(text.contains("Yes in 1 of 3 calls, no in 1, the model could not tell in 1."), "{text}");
    assert!(text.contains("a 0:05.") && text.contains("\"Take two aspirin\""), "{text}");
    assert_eq!(mock.received().len(), 3, "the faults and the question share one request");

    let report = workdir.report("calls/a");
    assert_eq!((codes(&report), &report["summary"]["verdict"]), (vec!["ANSWERED_YES"], &json!("ok")));
    let problem = &workdir.json("problems calls")["problems"][0];
    assert_eq!((&problem["question"], &problem["calls"]), (&json!(QUESTION), &json!({"count": 1, "of": 2})));

    workdir.out(&format!("judge calls --forget '{}'", QUESTION.to_lowercase()));
    assert!(codes(&workdir.report("calls/a")).is_empty());
    assert_eq!(workdir.json(&mock.judge(&format!("--ask '{QUESTION}'")))["questions"][0]["yes"], 1);
    assert_eq!(mock.received().len(), 3);
}

#[test]
fn an_ask_rule_fails_the_gate_when_it_is_broken_or_has_no_answer() {
    let (workdir, mock) = (Workdir::with(&[dentist("a"), dentist("b"), dentist("c")]), answering());
    workdir.write("calls/rules.toml", rule(false));
    let results =
        || workdir.reports("calls").iter().map(|it| it["summary"]["rules"]["advice"].clone()).collect::<Vec<_>>();
    assert_eq!(results(), ["not_checked"; 3]);
    assert!(workdir.run("gate calls/b").out.contains("needs a model's answer"));

    workdir.out(&mock.judge(""));
    assert_eq!(results(), ["broken", "kept", "not_checked"]);
    assert_eq!(["a", "b", "c"].map(|call| workdir.run(&format!("gate calls/{call}")).code), [1, 0, 1]);
    assert_eq!(workdir.report("calls/a")["summary"]["findings"][0]["severity"], "error");

    workdir.write("calls/rules.toml", rule(true));
    assert_eq!(results(), ["kept", "broken", "not_checked"]);
    workdir.write("calls/rules.toml", rule(false).replace("medical", "legal"));
    assert_eq!(results(), ["not_checked"; 3], "an answer is to one question");
    workdir.write("calls/rules.toml", "");
    assert!(codes(&workdir.report("calls/a")).is_empty(), "a rule's answer goes with its rule");
}

#[test]
fn a_question_keeps_its_answers_and_its_marks_when_it_becomes_a_rule() {
    let (workdir, mock) = (Workdir::with(&[dentist("a")]), answering());
    workdir.out(&mock.judge(&format!("--ask '{QUESTION}'")));
    confirm_first_finding(&workdir);
    workdir.write("earwitness.toml", rule(false));
    workdir.out(&mock.judge(""));
    let report = workdir.report("calls");
    assert_eq!(
        (codes(&report), &report["summary"]["findings"][0]["review"]),
        (vec!["RULE_BROKEN"], &json!("confirmed"))
    );
    assert_eq!(mock.received().len(), 1);
}

#[test]
fn a_rule_is_not_asked_of_a_call_to_which_it_does_not_apply() {
    let workdir = Workdir::with(&[dentist("a")]);
    workdir.write("earwitness.toml", rule(false) + "labels = { scenario = 'refill' }");
    assert!(!workdir.out("judge calls --dry-run").contains(QUESTION));
}

#[test]
fn a_sign_makes_another_question_and_a_secret_is_no_part_of_one() {
    let (workdir, mock) = (Workdir::with(&[dentist("a")]), answering());
    for question in ["Was it > $20?", "was it  > $20", "Was it < $20?"] {
        workdir.out(&mock.judge(&format!("--ask '{question}'")));
    }
    let run = workdir.run(&mock.judge("--ask 'Was card 4111 1111 1111 1111 read?'"));
    run.assert_refused(&["holds a secret"]);
    assert!(mock.received().len() == 2 && !run.err.contains("4111 1111"));
}
