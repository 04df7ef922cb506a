//! `problems` and `diff`, from calls and from their saved reports.

use serde_json::json;

use crate::common::call::Call;
use crate::common::workdir::Workdir;

/// A call of four exchanges, in which `get_quote` takes `quote_ms`.
fn quoting(name: &str, build: &str, day: u32, quote_ms: i64) -> Call {
    let start = json!({"labels": {"build": build}, "started_at": format!("2026-03-{day:02}T09:00:00Z")});
    let after = 7200 + quote_ms;
    Call::new(after + 8500)
        .named(name)
        .starting(start)
        .agent(200..1500, "Ferry workdir, good morning.")
        .caller(2000..3000, "Is there a boat at noon?")
        .tool(3100..3300, "find_sailing")
        .agent(3700..5500, "There is one.")
        .caller(6000..7000, "And the fare?")
        .tool(7100..7100 + quote_ms, "get_quote")
        .agent(after + 300..after + 2000, "It is twelve pounds.")
        .caller(after + 2600..after + 4000, "Thank you, goodbye.")
        .agent(after + 4600..after + 6000, "Goodbye.")
}

fn two_builds() -> Workdir {
    let old = (0..8).map(|nth| quoting(&format!("old/a{nth}"), "v9", 2, 600 + nth * 10));
    let new = (0..8).map(|nth| quoting(&format!("new/b{nth}"), "v10", 4, 5200 + nth * 10));
    Workdir::with(&old.chain(new).collect::<Vec<_>>())
}

#[test]
fn a_slow_tool_is_found_and_named_from_calls_and_from_reports_in_any_order() {
    let workdir = two_builds();
    let found = workdir.json("problems calls --by folder");
    let worst = &found["problems"][0];
    assert_eq!((&worst["code"], &worst["calls"]), (&json!("DEAD_AIR"), &json!({"count": 8, "of": 16})));
    assert_eq!(
        (&worst["in_common"][0]["feature"], &worst["in_common"][0]["value"]),
        (&json!("tool"), &json!("get_quote"))
    );
    assert_eq!(worst["by"], json!({"calls/new": {"count": 8, "of": 8}, "calls/old": {"count": 0, "of": 8}}));

    workdir.out("report calls/old --out saved/old");
    workdir.write("saved/new.jsonl", workdir.out("report calls/new --format json"));
    assert_eq!(workdir.json("problems saved/new.jsonl saved/old --by folder"), found);
    // Any other file among the reports sends them the usual way.
    workdir.write("saved/notes.txt", "From two machines.");
    assert_eq!(workdir.json("problems saved --by folder"), found);
    for format in ["text", "markdown"] {
        assert!(
            workdir.out(&format!("problems saved --format {format}")).contains("After a call of get_quote: 8 of its 8")
        );
    }
}

#[test]
fn diff_fails_on_a_regression_however_the_sides_are_chosen() {
    let workdir = two_builds();
    workdir.out("report calls/old --out saved/old");
    workdir.out("report calls/new --out saved/new");
    for sides in ["calls/old saved/new", "saved --by build", "saved --by day", "saved --split-at 2026-03-03"] {
        let run = workdir.run(&format!("diff {sides} --format markdown"));
        assert!(run.code == 1 && run.out.starts_with("**Worse: DEAD_AIR"), "{sides}: {}{}", run.out, run.err);
    }
    let undone = workdir.json("diff saved --by build=v10,v9");
    assert_eq!((&undone["verdict"], &undone["problems"][0]["verdict"]), (&json!("better"), &json!("gone")));
    assert!(workdir.out("diff saved/old saved/old").starts_with("Too few calls to tell"));
}

#[test]
fn a_label_or_a_side_that_no_call_has_is_an_error() {
    let workdir = Workdir::new();
    workdir.add_log(&quoting("one", "v9", 2, 300));
    for command in ["diff", "problems", "stats"] {
        workdir.run(&format!("{command} calls --by biuld")).assert_refused(&["biuld", "build, day, folder"]);
    }
    workdir.run("diff calls --by build=v9,v11").assert_refused(&["no call has build=v11"]);
    workdir.run("diff calls --split-at 2026-01-01").assert_refused(&["no call started before"]);
    workdir.run("diff calls").assert_refused(&["BEFORE and AFTER"]);
    workdir.run("diff calls nowhere").assert_refused(&["nowhere"]);
}

#[test]
fn diff_cannot_tell_when_the_later_recordings_are_gone() {
    let workdir = Workdir::with(&[quoting("old/a", "v9", 2, 600)]);
    workdir.add_log(&quoting("new/b", "v10", 4, 600));
    let run = workdir.run("diff calls/old calls/new");
    run.assert_refused(&["calls/new", "had no recording"]);
    assert!(run.out.starts_with("Cannot tell: 1 of 1 later call had no recording"), "{}", run.out);
    assert!(workdir.out("diff calls/old calls/new --allow-unavailable").starts_with("Cannot tell"));
}
