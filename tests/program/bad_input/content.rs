//! Files that are not what their names say.

use crate::common::stock::{healthy, unsent};
use crate::common::workdir::{Run, Workdir};

const RUBBISH: [&[u8]; 5] =
    [b"", b"<html>403 Forbidden</html>\n", b"{\"event\": \"call_st", b"[1, 2]", b"RIFF\x00\xff\x9b\x00WAVEfmt \x01"];

#[track_caller]
fn assert_refused_in_one_line(workdir: &Workdir, args: &str, file: &str) {
    let run = Run::of(workdir.command(args).env("RUST_BACKTRACE", "1"));
    run.assert_refused(&[file]);
    assert!(run.err.lines().count() == 1 && !run.err.contains("internal fault"), "{args}: {}", run.err);
}

#[test]
fn an_empty_or_wrong_file_is_named_without_a_backtrace() {
    for name in ["events.jsonl", "state_audio_timeline.json", "call.wav", "call.mp3"] {
        for bytes in RUBBISH {
            let workdir = Workdir::new();
            workdir.write(&format!("call/{name}"), bytes);
            assert_refused_in_one_line(&workdir, "gate call", name);
        }
    }
}

#[test]
fn a_wrong_file_given_to_a_flag_is_named() {
    let workdir = Workdir::with(&[healthy()]);
    for flag in ["--config", "--agent-transcript", "--recording"] {
        assert_refused_in_one_line(&workdir, &format!("report calls {flag} absent"), "absent");
        for bytes in &RUBBISH[1..] {
            workdir.write("given", bytes);
            assert_refused_in_one_line(&workdir, &format!("report calls {flag} given"), "given");
        }
    }
}

#[test]
fn one_bad_call_does_not_stop_the_others() {
    let workdir = Workdir::with(&[healthy(), healthy().named("bad-log"), healthy().named("no-audio"), unsent()]);
    workdir.write("calls/bad-log/events.jsonl", "");
    workdir.write("calls/no-audio/call.wav", "Access denied");
    let run = workdir.run("report calls");
    run.assert_refused(&["bad-log", "no-audio"]);
    assert!(run.out.contains("healthy  OK") && run.out.contains("unsent  BROKEN"), "{}", run.out);
    let run = workdir.run("gate calls --junit gate.xml");
    assert!(run.code == 2 && run.out.contains("FAIL unsent"), "{}", run.out);
    assert!(workdir.read("gate.xml").contains(r#"errors="2""#));
}

#[test]
fn a_config_saved_on_windows_is_read() {
    let (workdir, text) = (Workdir::with(&[healthy()]), "\u{feff}[thresholds]\r\ndead_air_ms = 6000\r\n");
    for bytes in [text.as_bytes().to_vec(), text.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
        workdir.write("earwitness.toml", bytes);
        assert_eq!(workdir.report("calls")["settings"]["thresholds.dead_air_ms"], 6000);
    }
}
