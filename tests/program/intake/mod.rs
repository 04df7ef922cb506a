//! What is on disk comes in whole, or is named as left out.

mod message_lists;
mod recordings;
mod streams;
mod transcripts;

use proptest::prelude::*;

use crate::common::stock;
use crate::common::tape::Line;
use crate::common::workdir::Workdir;

const TALK: &str = "Agent: Cycle workshop, how can I help?\nCaller: My back brake is rubbing.\n";
const STEMS: [&str; 8] = ["call", "a", "a_mono", "a.left", "agent", "caller_turn_1", "transcript", "b/call"];
const EXTENSIONS: [&str; 8] = ["wav", "jsonl", "txt", "srt", "json", "zip", "png", "csv"];

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn inspect_accounts_for_every_file(names in prop::collection::btree_set((0..8_usize, 0..8_usize), 1..10), is_damaged: bool) {
        let (dir, calls) = (Workdir::new(), [stock::healthy(), stock::slow()]);
        for &(stem, extension) in &names {
            let call = &calls[stem % 2];
            let content = match EXTENSIONS[extension] {
                "wav" if stem < 2 => call.tape(Line::PHONE).stereo(),
                "wav" => call.tape(Line::PHONE).mix(),
                _ if is_damaged && stem % 3 == 0 => b"{\"speaker\": ".to_vec(),
                "jsonl" => call.lines().into(),
                "srt" => b"1\n00:00:01,000 --> 00:00:02,000\nHello there.\n".to_vec(),
                _ => TALK.into(),
            };
            dir.write(&format!("calls/{}.{}", STEMS[stem], EXTENSIONS[extension]), content);
        }
        let listing = dir.out("inspect calls");
        for file in dir.files("calls") {
            prop_assert!(listing.contains(&format!("{file} ")), "{file} is not in\n{listing}");
        }
    }
}

#[test]
fn an_archive_in_a_folder_is_named_and_a_zips_own_rules_hold() {
    let (dir, call) = (Workdir::with(&[stock::healthy()]), stock::healthy());
    let rule = "[[rule]]\nid = \"no-days\"\nnever_say = [\"which day\"]\n";
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    let files = [
        ("rules.toml", rule.into()),
        ("7/events.jsonl", call.lines().into()),
        ("7/call.wav", call.tape(Line::PHONE).stereo()),
    ];
    for (name, bytes) in files {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        std::io::Write::write_all(&mut zip, &bytes).unwrap();
    }
    dir.write("calls/tuesday.zip", zip.finish().unwrap().into_inner());
    let beside = dir.run("gate calls");
    assert!(beside.err.contains("tuesday.zip") && beside.out.contains("1 left out"), "{}{}", beside.out, beside.err);
    assert!(dir.run("gate calls/tuesday.zip").out.contains("no-days"));
}

#[test]
fn a_file_of_grades_is_no_call() {
    let dir = Workdir::with(&[stock::healthy()]);
    dir.write("calls/healthy/grades.jsonl", r#"{"event": "assessment", "t_ms": 0, "name": "polite", "value": true}"#);
    assert_eq!(dir.ids("calls"), ["healthy"]);
}
