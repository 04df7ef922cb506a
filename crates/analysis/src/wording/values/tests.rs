use super::*;

fn values(text: &str) -> Vec<Value> {
    let (language, text) = text.split_once(": ").unwrap_or(("en", text));
    Phrases::built_in(language).unwrap().values(text).into_iter().map(|mention| mention.value).collect()
}

/// Each side of each row holds one value.
fn assert_agreement(expected: Agreement, rows: &[(&str, &str)]) {
    for (one, other) in rows {
        let (ours, theirs) = (values(one), values(other));
        assert_eq!((ours.len(), theirs.len()), (1, 1), "{ours:?} {theirs:?}");
        assert_eq!(ours[0].compare(&theirs[0]), expected, "{ours:?} {theirs:?}");
        assert_eq!(theirs[0].compare(&ours[0]), expected, "{theirs:?} {ours:?}");
    }
}

#[test]
fn a_value_is_the_same_however_it_is_put() {
    assert_agreement(
        Agreement::Same,
        &[
            ("oh two oh, seven nine four six, double oh one eight", "+44 20 7946 0018"),
            ("Ring me at four one five, five five five, oh one seventy-two.", "(415) 555-0172"),
            ("the twenty-third of June, nineteen eighty-four", "1984-06-23"),
            ("June 23rd", "23 June 1984"),
            ("Friday, April the second, two thousand and four", "02/04/2004"),
            ("es: el quince de marzo", "March 15"),
            ("half past six in the evening", "18:30"),
            ("Come at six thirty.", "6.30 p.m."),
            ("quarter to one", "12:45 PM"),
            ("noon", "12 o'clock"),
            ("V as in van, A, R, G, A", "v-a-r-g-a"),
            ("l, double e", "L. E. E."),
            ("o d i l e v a r g a", "V-A-R-G-A"),
            ("It is odile dot v, no, o varga forty two at post box dot co dot uk thanks", "ovarga42@postbox.co.uk"),
            ("\"Write to odile@postbox.org.\"", "odile@postbox.org"),
            ("a dozen, so twelve people", "12 guests"),
        ],
    );
}

#[test]
fn a_slip_is_near() {
    assert_agreement(
        Agreement::Near,
        &[
            ("415 555 0172", "415 555 0127"),
            ("415 555 017", "415 555 0170"),
            ("415 555 0172", "+1 415 555 0173"),
            ("June 23, 1984", "June 23, 1948"),
            ("the thirteenth of June", "June thirtieth"),
            ("six in the evening", "6 AM"),
            ("V-A-R-G-A", "B-A-R-G-A"),
            ("V-A-R-G-A", "V-A-R-G-A-S"),
            ("o varga at post box dot org", "ovargas@postbox.org"),
            ("four people", "5 guests"),
        ],
    );
}

#[test]
fn two_facts_are_unrelated() {
    assert_agreement(
        Agreement::Unrelated,
        &[
            ("415 555 0172", "628 301 9944"),
            ("June 23, 1984", "June 2, 2026"),
            ("O-D-I-L-E", "V-A-R-G-A"),
            ("odile@postbox.org", "front.desk@postbox.org"),
            ("four people", "2 rooms"),
        ],
    );
}

#[test]
fn neighbouring_values_are_kept_apart() {
    let nouns = |text| values(text).iter().map(Value::noun).collect::<Vec<_>>().join(", ");
    assert_eq!(nouns("June 23, 1984, and 415 555 0172"), "date, number");
    assert_eq!(nouns("J-O-E L-E-E, on May 2 at 9"), "spelling, spelling, date, time");
    assert_eq!(nouns("one night at 10 Mill Lane"), "number, number");
    assert_eq!(nouns("I may, if I am at home. Is it a U.S. number?"), "");
}
