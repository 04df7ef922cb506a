use super::*;
use crate::wording::Lexicon;

/// A word of `recognised` that ends in `~` is one that the recogniser was unsure of.
fn recognised(text: &str) -> Recognised {
    let sureness: Vec<u8> = text.split_whitespace().map(|word| if word.ends_with('~') { 20 } else { 95 }).collect();
    let mut recognised = Recognised::default();
    recognised.add(&text.replace('~', ""), &sureness);
    recognised
}

fn difference(live: &str, text: &str) -> Option<String> {
    let phrases =
        Lexicon::new(&std::collections::BTreeMap::new()).unwrap().language_of(Some("en"), "").phrases.unwrap();
    phrases
        .difference(live, &recognised(text), "What is your name?")
        .map(|it| format!("{}: {} / {}", it.noun, it.live, it.recognised))
}

#[test]
fn a_value_an_answer_or_a_name_that_changes_the_request_is_a_difference() {
    for (live, text, expected) in [
        (
            "it is five five five oh one four two",
            "It is 555-0192.",
            "number: five five five oh one four two / 555-0192",
        ),
        ("For fifty people.", "For 15 people.", "number: fifty people / 15 people"),
        ("code a b c one two three eight", "Code ABC1235.", "number: one two three eight / 1235"),
        ("Send $15 to him.", "Send $50 to him.", "number: 15 / 50"),
        ("on the fifteenth", "On the 16th.", "number: fifteenth / 16th"),
        ("At 2 pm.", "At 2 am.", "time: 2 pm / 2 am"),
        ("Daniel, please.", "Olivia, please.", "name: Daniel / Olivia"),
        ("I do want to cancel", "I don't want to cancel.", "meaning: I do want to cancel / I don't want to cancel"),
        ("On Monday please", "On Sunday, please.", "date: Monday / Sunday"),
        ("Um, no, that one.", "Yeah, that one.", "answer: Um, no / Yeah"),
        ("my name is ruth miller", "My name is Olivia Miller.", "name: ruth / Olivia"),
    ] {
        assert_eq!(difference(live, text).as_deref(), Some(expected));
    }
}

#[test]
fn fillers_spellings_and_what_the_recogniser_is_unsure_of_are_none() {
    for (live, text) in [
        ("um five five five uh oh one four two", "555-0142"),
        ("I want to book for two", "I want to book for 2."),
        ("This is Catherine Smyth.", "This is Kathryn Smith."),
        ("For two days this weekend.", "For 2 days this weekend."),
        ("I said the Nashville one.", "I said the national one."),
        ("it is seven zero zero two three", "It is 7023, 0, 0, 0."),
        ("with missus Lee on Main Street in Texas", "With Mrs. Lee on Main St. in TX."),
        ("my pin is HIDDEN-1", "My pen is 4829."),
        ("I do not want to cancel it", "I don't want to cancel it."),
        ("Yeah, sure.", "Yes, sure."),
        ("No problem, go on.", "Okay, go on."),
        ("For fifty people.", "For 15~ people."),
        ("My name is Ruth.", "My name is Olivia.~"),
        ("It is s m i t h", "It is F-M-I-T-H."),
    ] {
        assert_eq!(difference(live, text), None, "{live}");
    }
}

#[test]
fn most_of_the_words_are_missing_only_from_a_request_that_the_recogniser_is_sure_of() {
    assert!(recognised("Tengo una fuga en la cocina.").is_mostly_missing_from("¿Qué?"));
    assert!(!recognised("Tengo una fuga en la cocina.").is_mostly_missing_from("Tengo una fuga."));
    assert!(!recognised("Tengo~ una~ fuga~ en la cocina.~").is_mostly_missing_from("¿Qué?"));
}
