use std::fs;

use earwitness_model::files::file_name;

use super::*;

const LOG: &str = r#"{"t_ms": 0, "event": "call_start", "session_id": "order-27"}"#;

/// Discovers a folder of these files. Discovery never reads a file that is named as audio.
fn found(files: &[(&str, &str)]) -> Discovery {
    let folder = tempfile::tempdir().unwrap();
    for (name, content) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }
    discover(&[folder.path().to_owned()], None)
}

/// The doubts about the only call: an unreadable file's name, or the sentence.
fn doubts(found: &Discovery) -> Vec<String> {
    assert_eq!(found.sources.len(), 1);
    let unread = found.sources[0].left_out.iter().filter(|file| file.could_matter).map(|file| file_name(&file.path));
    found.sources[0].pairing_doubts.iter().cloned().chain(unread).collect()
}

fn errors(found: &Discovery) -> Vec<String> {
    found.errors.iter().map(|error| file_name(&error.path)).collect()
}

#[test]
fn an_unreadable_log_leaves_its_recording_open_and_in_doubt() {
    for (name, content) in [
        ("call.jsonl", ""),
        ("call.json", "version https://git-lfs.github.com/spec/v1\noid sha256:00\n"),
        ("trace.json", r#"{"call_id": "c1", "call_ty"#),
        ("events.jsonl", "{\"kind\": \"open\", \"ts\": 1}\n{\"kind\": \"close\", \"ts\": 2}"),
        ("transcript.txt", "All in one paragraph."),
    ] {
        let found = found(&[(name, content), ("call.wav", "")]);
        assert_eq!((doubts(&found), errors(&found)), (vec![name.to_owned()], vec![]));
    }
}

#[test]
fn a_cut_export_with_no_recording_is_an_error() {
    let found = found(&[("a/events.jsonl", LOG), ("a/call.wav", ""), ("b.json", r#"{"call_id": "c1", "call_ty"#)]);
    assert_eq!((doubts(&found), errors(&found)), (vec![], vec!["b.json".to_owned()]));
}

#[test]
fn an_oversized_export_is_an_error_and_an_oversized_stranger_is_not() {
    let folder = tempfile::tempdir().unwrap();
    for (name, start) in [("export.json", r#"[{"call_id": "c1", "#), ("dump.json", r#"[{"sku": 1}, "#)] {
        fs::write(folder.path().join(name), start).unwrap();
        fs::File::options().write(true).open(folder.path().join(name)).unwrap().set_len(600 << 20).unwrap();
    }
    let found = discover(&[folder.path().to_owned()], None);
    assert_eq!(errors(&found), ["export.json"]);
    assert!(found.errors[0].cause.contains("512 MiB"));
}

#[test]
fn unrelated_files_stay_quiet() {
    let others = [("notes.txt", ""), ("tsconfig.json", "{ // strict\n}"), ("call.json", r#"{"call_sid": "CA1"}"#)];
    let found = found(&[&others[..], &[("call.wav", "")]].concat());
    assert_eq!((doubts(&found), errors(&found)), (vec![], vec![]));
}

#[test]
fn events_in_an_array_or_behind_prefixes_are_a_log() {
    for (name, content) in [("events.json", format!("[\n{LOG},\n{LOG}\n]")), ("call.log", format!("10:00 INFO {LOG}"))]
    {
        let found = found(&[(name, &content), ("call.wav", "")]);
        assert!(doubts(&found).is_empty() && found.sources[0].media.is_some(), "{name}");
        assert_eq!(found.sources[0].session_id, "order-27");
    }
}

#[test]
fn two_recordings_that_fit_equally_are_a_doubt() {
    let doubts = doubts(&found(&[("a.jsonl", LOG), ("order-27-first.wav", ""), ("order-27-second.wav", "")]));
    assert!(doubts[0].contains("order-27-first.wav and ") && doubts[0].contains("order-27-second.wav"), "{doubts:?}");
}

#[test]
fn a_stand_in_for_a_declared_recording_is_a_doubt_unless_it_only_moved() {
    let log = r#"{"t_ms": 0, "event": "call_start", "recording": {"path": "/srv/tapes/7.wav"}}"#;
    assert!(doubts(&found(&[("events.jsonl", log), ("call.wav", "")]))[0].contains("7.wav, which is missing"));
    assert!(doubts(&found(&[("events.jsonl", log), ("7.wav", "")])).is_empty());
}
