//! The page that is handed on. `tests/browser` plays one in a browser.

use serde_json::json;

use crate::common::stock;
use crate::common::workdir::Workdir;

const HOSTILE: &str = "</span><script>alert(1)</script> <img src=x onerror=alert(2)> Call 07700 900 123.";

#[test]
fn call_text_stays_text_and_nothing_comes_from_the_network() {
    let call = stock::slow().transcribes(2300..3800, HOSTILE).starting(json!({"session_id": HOSTILE}));
    let page = Workdir::with(&[call]).out("report calls --format html");
    assert!(page.contains("&lt;script&gt;alert(1)") && !page.contains("<img") && page.matches("<script").count() == 1);
    assert!(!page.contains("http:") && !page.contains("https:"));
    assert_eq!(page.matches("src=\"data:audio/wav").count(), 2);
}

#[test]
fn a_clip_starts_before_what_the_caller_said() {
    let page = Workdir::with(&[stock::slow()]).out("report calls --format html");
    let start_ms: i64 = page.split("data-start-ms=\"").nth(1).unwrap().split('"').next().unwrap().parse().unwrap();
    assert!((1000..2300).contains(&start_ms), "{start_ms}");
}

#[test]
fn a_redacted_page_has_no_audio_unless_that_is_asked_for() {
    let workdir = Workdir::with(&[stock::slow().transcribes(2300..3800, HOSTILE)]);
    let page = workdir.out("report calls --format html --redact");
    assert!(!page.contains("07700") && !page.contains("data:audio") && page.contains("audio is left out"));
    assert!(workdir.out("report calls --format html --redact --keep-audio").contains("data:audio"));
}

#[test]
fn many_calls_make_one_page_of_their_problems_with_examples() {
    let workdir =
        Workdir::with(&[stock::slow().named("one"), stock::slow().named("two"), stock::unsent(), stock::healthy()]);
    let page = workdir.out("report calls --format html");
    assert_eq!((page.matches("<!DOCTYPE").count(), page.matches("class=\"problem\"").count()), (1, 2));
    assert_eq!(page.matches("class=\"excerpt\"").count(), 3);
}
