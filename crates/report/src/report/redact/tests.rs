use proptest::prelude::*;
use serde_json::json;

use super::*;

fn masked(text: &str) -> String {
    Redactor::new(&[r"unit \d+[A-Z]".to_owned()], true).unwrap().mask(text)
}

#[test]
fn a_number_is_masked_however_it_is_written_or_said() {
    for number in [
        "+1 (415) 555-0123",
        "07700 900 123",
        "415 - 555 - 0123",
        "415\u{2013}555\u{2011}01\u{a0}23",
        "030/234567",
        "06.12.34.56.78",
        "４１５５５５０１２３",
        "٤١٥٥٥٥٠١٢٣",
        "415%20555%200123",
        "415&nbsp;555&nbsp;0123",
        r"415\n555\n0123",
        "oh seven seven double oh, nine one two",
        "Four one five. Five five five. Zero one two three",
        "415, um, 555, uh, and then zero one o four",
        "five five five, okay, oh one, yeah, two three",
        "five fifty-five twelve thirty four",
        "cinco cincuenta y cinco, doce, treinta y cuatro",
        "zero șapte doi doi, unu doi trei",
    ] {
        assert_eq!(masked(&format!("Ring {number}, please.")), "Ring [phone], please.", "{number}");
    }
    assert_eq!(masked("4111 - 1111 - 1111 - 1111 at unit 4B"), "[card] at [redacted]");
    assert_eq!(masked("\"It is 415 555...\""), "\"It is [phone]...\"");
}

#[test]
fn an_address_is_masked_however_it_is_written_or_said() {
    for address in [
        "a.b+c@example.co.uk",
        "jo%40example.org",
        "jo [at] example [dot] org",
        "jo.marsh at example.org",
        "Jo dot Marsh, at example dot co dot uk",
        "j-o underscore m a r s h eighty five at big mail dot org",
        "jo at e x a m p l e dot org",
        "jo anne marsh 85 at example dot org",
        "jo.marsh@example dot org",
        "jo dot marsh at north road cycle works dot com",
        "jo @ example . com",
        "jo.marsh@gmail",
        "jo marsh at hotmail",
        "jo at the rate example dot org",
        "ana punto ruiz arroba ejemplo punto es",
    ] {
        assert_eq!(masked(&format!("Send: {address}, please.")), "Send: [email], please.", "{address}");
    }
    assert_eq!(masked("So my email is jo marsh at example dot org"), "So my email is [email]");
}

#[test]
fn a_name_loses_its_numbers_and_keeps_its_dates_and_random_ids() {
    let name = |name| Redactor::new(&[], true).unwrap().exported_name(name);
    assert_eq!(name("in/+14155550123/out_415-555-0123_20260915.wav"), "in/[phone]/out_[phone]_20260915.wav");
    assert_eq!(name("tel2026091512 2026091512 jo@example.org"), "tel[card] [email]");
    for kept in ["550e8400-e29b-41d4-a716-446655440000", "CA12345678f0a9b8c7", "2026/09/15/0001/20260915-140007-a"] {
        assert_eq!(name(kept), kept);
    }
}

#[test]
fn dates_times_sums_and_ordinary_words_stay() {
    for text in [
        "200 kg on 2026-09-15 at 14:00 or 15/09/2026 for 1,250.00; press one or two",
        "2026-09-15T14:00:07.123456+02:00",
        "We have 9:30, 10:00, 10:30 and 11:00. Meet us at noon. Then pay $1,250,000.00.",
        "On March 12, 2026, about twenty-five or thirty-five came.",
    ] {
        assert_eq!(masked(text), text);
    }
}

#[test]
fn in_data_keys_floats_and_keypad_lists_are_masked_and_measures_are_not() {
    let kept = json!({"score": 0.823_456_789_1, "total": 1250.5, "seats": [1, 2, 3]});
    let mut data =
        json!([{"jo@example.org": 4_155_550_123.0}, 4.111_111_111_111_111e15, [5, 5, 5, "0", 1, 2, 3], kept]);
    Redactor::new(&[], true).unwrap().export_data(&mut data);
    assert_eq!(data, json!([{"[email]": "[phone]"}, "[card]", "[phone]", kept]));
}

#[test]
fn a_number_that_is_stored_in_groups_is_masked_in_each() {
    let mut data =
        json!([["4111", "1111", "1111", "1234"], {"area": "415", "prefix": "555", "line": "0132"}, ["9", "30"]]);
    Redactor::new(&[], true).unwrap().export_data(&mut data);
    let phone = json!({"area": "[phone]", "prefix": "[phone]", "line": "[phone]"});
    assert_eq!(data, json!([["[card]", "[card]", "[card]", "[card]"], phone, ["9", "30"]]));
}

proptest! {
    #![proptest_config(earwitness_model::testing::seeded(300))]

    #[test]
    fn no_digit_of_a_number_is_left_in_any_mix_of_numerals_words_and_marks(
        digits in prop::collection::vec((0..10_usize, any::<bool>(), "[ ,./_\u{a0}\u{2013}-]{0,3}|, uh, "), 7..13),
    ) {
        let words = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"];
        let said = |(digit, is_word, gap): &(usize, bool, String)| {
            if *is_word { format!(" {} {gap}", words[*digit]) } else { format!("{digit}{gap}") }
        };
        let text = masked(&digits.iter().map(said).collect::<String>());
        prop_assert!(!text.replace("[phone]", "").replace("uh", "").contains(char::is_alphanumeric), "{}", text);
    }

    #[test]
    fn any_text_can_be_masked(text in r"([0-9%&;\\@+(. ]|at|dot|one|\PC){0,40}") {
        prop_assert!(masked(&text).is_empty() == text.is_empty());
    }
}
