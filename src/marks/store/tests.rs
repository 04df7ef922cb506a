use std::process::Command;

use proptest::prelude::*;

use super::*;
use crate::marks::{Judgement, Target};
use crate::testing::seeded;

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
        listened: Vec::new(),
    }
}

#[test]
fn two_processes_appending_a_thousand_marks_each_lose_none() {
    const FOLDER: &str = "EARWITNESS_TEST_MARKS_FOLDER";
    if let Some(folder) = std::env::var_os(FOLDER) {
        return (0..1000).for_each(|_| Shelf::default().append(Path::new(&folder), &mark("call", "")).unwrap());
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
    let stored = Shelf::default().read(folder.path(), "call").unwrap();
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
    let stored = Shelf::default().read(folder.path(), "call").unwrap();
    assert_eq!(stored.marks.iter().map(|mark| mark.note.as_deref().unwrap()).collect::<Vec<_>>(), ["a", "b"]);
    assert!(stored.notices.is_empty());
}

#[test]
fn a_mark_that_cannot_be_saved_says_where_to_put_it() {
    let file = tempfile::NamedTempFile::new().unwrap();
    assert!(Shelf::default().append(file.path(), &mark("call", "")).unwrap_err().cause.contains("--marks-dir"));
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
        let (folder, shelf) = (tempfile::tempdir().unwrap(), Shelf::default());
        let marks = [mark("a/b", &note), mark("a/b", "torn"), mark("a/b", &note)];
        marks[..2].iter().for_each(|mark| shelf.append(folder.path(), mark).unwrap());
        let path = fs::read_dir(folder.path()).unwrap().next().unwrap().unwrap().path();
        let file = OpenOptions::new().write(true).open(path).unwrap();
        file.set_len(file.metadata().unwrap().len() - torn_bytes).unwrap();
        shelf.append(folder.path(), &marks[2]).unwrap();
        let stored = shelf.read(folder.path(), "a/b").unwrap();
        prop_assert_eq!(stored.marks, [marks[0].clone(), marks[2].clone()]);
        prop_assert_eq!(stored.notices.len(), 1);
    }
}
