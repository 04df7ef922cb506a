use std::process::Command;

use earwitness_model::testing::seeded;
use proptest::prelude::*;

use super::*;
use crate::marks::file::LONGEST_NAME;
use crate::marks::{Judgement, Target, VERSION};

fn mark(session_id: &str, note: &str) -> Mark {
    let at = jiff::Timestamp::now();
    Mark {
        v: VERSION,
        id: Mark::new_id("qa", at),
        session_id: session_id.into(),
        reviewer: "qa".into(),
        at,
        target: Target::default(),
        verdict: Some(Judgement::Confirmed),
        note: Some(note.into()),
        retracts: None,
        correction: None,
        audio: Vec::new(),
        files: Vec::new(),
        listened: Vec::new(),
    }
}

fn call<'a>(home: &'a Path, session_id: &'a str) -> MarkedCall<'a> {
    MarkedCall {
        session_id,
        is_named_by_its_path: false,
        home,
        files: Vec::new(),
        recording: None,
        carrier_recording: None,
    }
}

#[test]
fn a_mark_on_a_call_that_has_moved_is_refused_and_leaves_nothing_behind() {
    let folder = tempfile::tempdir().unwrap();
    let (home, log) = (folder.path().join("gone"), folder.path().join("gone/events.jsonl"));
    let moved = MarkedCall { files: vec![&log], ..call(&home, "call") };
    assert!(MarkStore::default().append(&moved, mark("call", "")).unwrap_err().cause.contains("NOT saved"));
    assert!(!home.exists());
}

#[test]
fn calls_that_share_an_id_and_a_marks_folder_keep_their_own_marks_even_when_renamed() {
    let folder = tempfile::tempdir().unwrap();
    let store = MarkStore::new(Some(folder.path().join("marks")));
    let with_call = |name: &str, action: &dyn Fn(&MarkedCall)| {
        let (home, log) = (folder.path().join(name), folder.path().join(name).join("events.jsonl"));
        fs::create_dir_all(&home).and_then(|()| fs::write(&log, "")).unwrap();
        action(&MarkedCall { files: vec![&log], ..call(&home, "call") });
    };
    let has_notes = |name: &str, notes: &[&str]| {
        with_call(name, &|call| {
            let marks = store.read(call).unwrap().marks;
            assert_eq!(marks.iter().map(|mark| mark.note.as_deref().unwrap()).collect::<Vec<_>>(), notes);
        });
    };
    for name in ["mon", "tue"] {
        with_call(name, &|call| store.append(call, mark("call", name)).unwrap());
    }
    has_notes("mon", &["mon"]);
    fs::rename(folder.path().join("tue"), folder.path().join("tuesday")).unwrap();
    has_notes("tuesday", &["tue"]);
}

#[test]
fn two_processes_appending_a_thousand_marks_each_lose_none() {
    const FOLDER: &str = "EARWITNESS_TEST_MARKS_FOLDER";
    if let Some(folder) = std::env::var_os(FOLDER) {
        return (0..1000)
            .for_each(|_| MarkStore::default().append(&call(Path::new(&folder), "call"), mark("call", "")).unwrap());
    }
    let folder = tempfile::tempdir().unwrap();
    let writer = || {
        let mut this_test = Command::new(std::env::current_exe().unwrap());
        this_test
            .arg("two_processes_appending")
            .env(FOLDER, folder.path())
            .stdout(std::process::Stdio::null())
            .spawn()
            .unwrap()
    };
    for mut writer in [writer(), writer()] {
        assert!(writer.wait().unwrap().success());
    }
    let stored = MarkStore::default().read(&call(folder.path(), "call")).unwrap();
    assert_eq!((stored.marks.len(), stored.notices.len()), (2000, 0));
}

#[test]
fn a_file_with_merge_conflicts_and_repeats_reads_whole() {
    let folder = tempfile::tempdir().unwrap();
    let [a, b] = ["a", "b"].map(|note| serde_json::to_string(&mark("call", note)).unwrap());
    fs::write(
        folder.path().join("call.qa.marks.jsonl"),
        format!("<<<<<<< HEAD\n{b}\n{a}\n=======\n{a}\n>>>>>>> theirs\n"),
    )
    .unwrap();
    let stored = MarkStore::default().read(&call(folder.path(), "call")).unwrap();
    assert_eq!(stored.marks.iter().map(|mark| mark.note.as_deref().unwrap()).collect::<Vec<_>>(), ["a", "b"]);
    assert!(stored.notices.is_empty());
}

#[test]
fn a_mark_that_cannot_be_saved_says_where_to_put_it() {
    let file = tempfile::NamedTempFile::new().unwrap();
    assert!(
        MarkStore::default()
            .append(&call(file.path(), "call"), mark("call", ""))
            .unwrap_err()
            .cause
            .contains("--marks-dir")
    );
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn any_session_id_names_one_file_inside_the_folder(id in r"[./\\:a-z ]{0,12}|\PC{0,200}") {
        let name = safe_name(&id);
        prop_assert!(matches!(Path::new(&name).components().collect::<Vec<_>>()[..], [std::path::Component::Normal(_)]));
        prop_assert!(name.len() <= LONGEST_NAME + 9 && !name.contains('\\'));
        prop_assert_ne!(name, safe_name(&format!("{id}/")));
    }

    #[test]
    fn a_torn_line_costs_only_itself(note: String, torn_bytes in 2..150_u64) {
        let (folder, mark_store) = (tempfile::tempdir().unwrap(), MarkStore::default());
        let marks = [mark("a/b", &note), mark("a/b", "torn"), mark("a/b", &note)];
        marks[..2].iter().for_each(|mark| mark_store.append(&call(folder.path(), "a/b"), mark.clone()).unwrap());
        let path = fs::read_dir(folder.path()).unwrap().next().unwrap().unwrap().path();
        let file = fs::OpenOptions::new().write(true).open(path).unwrap();
        file.set_len(file.metadata().unwrap().len() - torn_bytes).unwrap();
        mark_store.append(&call(folder.path(), "a/b"), marks[2].clone()).unwrap();
        let stored = mark_store.read(&call(folder.path(), "a/b")).unwrap();
        prop_assert_eq!(stored.marks, [marks[0].clone(), marks[2].clone()]);
        prop_assert_eq!(stored.notices.len(), 1);
    }
}
