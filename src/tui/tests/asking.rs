//! Asking a model about the calls shown, and hearing what it found and what it passed.

use std::time::Duration;

use earwitness_judge::{Model, Program};

use super::harness::{Harness, in_project, settings};
use crate::tui::settings::Settings;

/// It finds no fault, and says yes of a call in which the agent's first turn has the word given to it.
const MODEL: &str = r#"
prompt=$(cat)
id=$(echo "$prompt" | grep -o 'q-[0-9a-f]\{8\}' | head -1)
answer='"no", "evidence": []'
echo "$prompt" | grep -q "\"agent-1\".*$0" && answer='"yes", "evidence": [{"id": "agent-1", "quote": "'$0'"}]'
echo '{"outcome": {"result": "unknown"}, "faults": [], "questions": [{"id": "'$id'", "answer": '"$answer"'}]}'
"#;

fn with_model(word: &str) -> Harness {
    let program =
        Program::new(["sh", "-c", MODEL, word].map(str::to_owned).to_vec(), Some("small"), Duration::from_mins(1));
    let paths = ["healthy", "false-claim", "late-menu"].map(|name| in_project("assets/demo").join(name));
    let settings = Settings { judge: Ok("small".into()), ..settings() };
    Harness::with_judge(move || earwitness_import::discover(&paths, None), settings, Some(Model::Program(program)))
}

#[test]
fn with_no_model_the_key_says_how_to_get_one() {
    Harness::demo(&["healthy", "false-claim"]).press("A").shows("No model is set").lacks("ask:");
}

#[test]
fn a_question_goes_to_the_calls_shown_and_turns_to_its_cases() {
    let mut tui = with_model("Bakery");
    tui.press("/healthy\nA").shows("Enter sends 1 call to small.").press("Was it polite?\n");
    tui.shows("Yes in 1 of 1 call, no in 0.").shows("1 of 1 case").shows("Was it polite?");
    tui.press("v").shows("ANSWERED_YES").hear().press("y");
    let target = &tui.marks("healthy")[0]["target"];
    assert_eq!((target["model"].as_str(), target["asked"].as_str()), (Some("small"), Some("Was it polite?")));
}

#[test]
fn the_queue_ends_with_calls_that_the_model_passed_and_a_miss_is_saved() {
    let mut tui = with_model("xylophone");
    tui.press("/healthy\nAWas it rude?\n").shows("Yes in 0 of 1 call, no in 1.");
    tui.press("v").shows("2 left, one that the model passed").hear().press("x").hear().press("y");
    tui.shows("nothing is left to hear");
    let marks = tui.marks("healthy");
    assert!(marks.len() == 2 && marks.iter().all(|mark| mark["target"]["code"] == "MODEL_PASS"));
    assert_eq!(tui.open_call().review.attached.len(), 2);
}

#[test]
fn the_key_stops_a_question_that_is_under_way() {
    let mut tui = with_model("xylophone");
    tui.hold_results().press("AWas it rude?\n").deliver_oldest().shows("1 of 3 calls answered");
    tui.press("A").shows("Stopping").lacks("ask:");
}
