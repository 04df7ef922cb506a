//! The cache: it changes no answer, holds nothing of the call's words, and survives whatever happens to it.

use std::fs;
use std::process::Stdio;

use crate::common::codes;
use crate::common::stock::{healthy, slow, unsent};
use crate::common::tape::Line;
use crate::common::workdir::Workdir;

const CACHE: &str = "../cache/earwitness";
const REPORT: &str = "report calls --format json";

#[test]
fn it_is_written_once_unless_turned_off_and_changes_no_report() {
    let workdir = Workdir::with(&[healthy(), slow()]);
    let without = workdir.out(&format!("{REPORT} --no-cache"));
    assert!(workdir.command(REPORT).env("EARWITNESS_NO_CACHE", "1").output().unwrap().status.success());
    workdir.write("off.toml", "[cache]\nmax_mib = 0");
    workdir.out(&format!("{REPORT} --config off.toml"));
    assert!(!workdir.path("../cache").exists());
    for _ in 0..2 {
        assert_eq!(workdir.out(REPORT), without);
        assert_eq!(workdir.files(CACHE).len(), 2);
    }
    for entry in workdir.files(CACHE) {
        let text = String::from_utf8_lossy(&fs::read(workdir.path(&entry)).unwrap()).into_owned();
        assert!(!["workshop", "healthy", "call.wav"].iter().any(|word| text.contains(word)), "{entry}");
    }
}

#[test]
fn other_audio_of_the_same_size_and_time_and_other_settings_are_measured_anew() {
    let workdir = Workdir::with(&[healthy()]);
    assert!(codes(&workdir.report("calls")).is_empty());
    workdir.write("deaf.toml", "[thresholds]\naudible_dbfs = -1");
    assert_ne!(workdir.report("calls --config deaf.toml")["summary"]["verdict"], "ok");

    let audio = workdir.path("calls/healthy/call.wav");
    let (mut bytes, modified) = (fs::read(&audio).unwrap(), audio.metadata().unwrap().modified().unwrap());
    let last_third = bytes.len() / 3 * 2..;
    bytes[last_third].fill(0);
    fs::write(&audio, bytes).unwrap();
    fs::File::open(&audio).unwrap().set_modified(modified).unwrap();
    assert!(codes(&workdir.report("calls")).contains(&"AUDIO_SENT_BUT_SILENT"));
}

#[test]
fn processes_may_share_it_and_be_killed_and_a_damaged_entry_is_replaced() {
    let workdir = Workdir::with(&[healthy(), slow(), unsent()]);
    workdir.write("calls/other/call.wav", healthy().tape(Line::PHONE).stereo());
    let expected = workdir.out(&format!("{REPORT} --no-cache"));
    let [mut killed, first, second] = [(); 3].map(|()| workdir.command(REPORT).stdout(Stdio::piped()).spawn().unwrap());
    killed.kill().and_then(|()| killed.wait()).unwrap();
    for process in [first, second] {
        assert_eq!(String::from_utf8(process.wait_with_output().unwrap().stdout).unwrap(), expected);
    }
    let entry = workdir.files(CACHE).into_iter().find(|name| name.ends_with(".levels")).unwrap();
    let whole = fs::read(workdir.path(&entry)).unwrap();
    workdir.write(&entry, &whole[..whole.len() / 2]);
    assert_eq!(workdir.out(REPORT), expected);
    assert_eq!(fs::read(workdir.path(&entry)).unwrap(), whole);
}
