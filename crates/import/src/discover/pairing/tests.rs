use super::*;
use crate::discover::recordings;

/// For each of `files`, its recording; `?` for a tie and `-` for none. A session id follows a file's name after `#`.
fn paired(sharing: Sharing, files: &[&str], audio: &[&str]) -> Vec<String> {
    let seeker = |file: &&str| {
        let (path, id) = file.split_once('#').map_or((*file, None), |(path, id)| (path, Some(id.to_owned())));
        Seeker { session_id: id, ..Seeker::new(Path::new(path)) }
    };
    let recordings = recordings::group(&audio.iter().map(PathBuf::from).collect::<Vec<_>>(), |_| false);
    let pairing = pair(&files.iter().map(seeker).collect::<Vec<_>>(), &recordings, sharing, &HashSet::new());
    let outcome = |(pair, tie): (&Option<Pair>, &Vec<usize>)| match pair {
        _ if !tie.is_empty() => "?".to_owned(),
        Some(pair) => recordings[pair.recording].files[0].display().to_string(),
        None => "-".to_owned(),
    };
    pairing.pairs.iter().zip(&pairing.ties).map(outcome).collect()
}

fn logs(files: &[&str], audio: &[&str]) -> Vec<String> {
    paired(Sharing::Exclusive, files, audio)
}

#[test]
fn each_rule_finds_its_recording_among_others() {
    for (file, audio) in [
        ("logs/brakes.jsonl", "audio/brakes.wav"),
        ("logs/a.jsonl#order-2718", "audio/rec-order-2718-stereo.wav"),
        ("text/transcript-07.txt", "audio/call_7.mp3"),
        ("text/call-7/transcript.txt", "audio/call-7/recording.mp3"),
        ("text/CA24afb2b30adb28ae4c_brakes.md", "audio/CA24afb2b30adb28ae4c_RE1d5d6e9a948e4bc3.mp3"),
        ("text/brakes_20260309_140520.txt", "audio/shop-2026-03-09T14-05-20.mp3"),
        ("text/brakes_final.txt", "audio/brakes.mp3"),
        ("events/CA0011/events.jsonl", "audio/CA0011_RE0022.mp3"),
        ("text/brakes_20260309_140520.txt", "audio/brakes_20260309_140731.mp3"),
        ("text/7_squealing_brakes.json", "audio/scenario_07_brakes.mp3"),
        ("text/07_brakes.txt", "audio/brakes.mp3"),
        ("one/trace.jsonl", "one/tape.wav"),
    ] {
        assert_eq!(logs(&[file, "text/wheel-3.txt"], &[audio, "audio/chain-4.mp3"]), [audio, "-"], "{file}");
    }
}

#[test]
fn an_id_inside_another_takes_only_its_own_recording() {
    let audio = ["rec-order-27.flac", "rec-order-27-2.flac"];
    assert_eq!(logs(&["a.jsonl#order-27", "b.jsonl#order-27-2"], &audio), audio);
    assert_eq!(logs(&["a.jsonl#order-271", "b.jsonl"], &["reorder-271x.wav"]), ["-", "-"]);
}

#[test]
fn of_a_platform_s_downloads_the_stereo_one_is_taken_and_equals_are_a_tie() {
    assert_eq!(
        logs(&["a.json#order-27"], &["order-27-x-mono.wav", "order-27-y-stereo.wav"]),
        ["order-27-y-stereo.wav"]
    );
    assert_eq!(logs(&["a.json#order-27"], &["order-27-first.wav", "order-27-second.wav"]), ["?"]);
    assert_eq!(logs(&["logs/a.jsonl"], &["monday/a.wav", "friday/a.wav"]), ["?"]);
}

#[test]
fn a_recurring_name_pairs_with_the_nearest() {
    let audio = ["monday/audio/a.wav", "friday/audio/a.wav"];
    assert_eq!(logs(&["monday/logs/a.jsonl", "friday/logs/a.jsonl"], &audio), audio);
}

#[test]
fn a_number_that_others_have_too_is_no_evidence() {
    assert_eq!(logs(&["t/a_1.txt", "t/b_1.txt"], &["r/a_1.mp3", "r/c_1.mp3"]), ["r/a_1.mp3", "-"]);
    assert_eq!(logs(&["case-1/events.jsonl"], &["tape-1/call.wav"]), ["-"]);
}

#[test]
fn forms_of_one_transcript_share_a_recording_and_other_attempts_do_not() {
    let files = ["t/call-1.json", "t/transcript-1.txt", "t/old/call-1-20260309-140520.json"];
    assert_eq!(paired(Sharing::Shared, &files, &["r/call-1.mp3"]), ["r/call-1.mp3", "r/call-1.mp3", "-"]);
}
