//! Every audio format against the signal from which its fixture was made; see `fixtures/audio/README.md`.

use std::f64::consts::TAU;
use std::fs;

use crate::common::codes;
use crate::common::heard::Heard;
use crate::common::workdir::Workdir;

const LENGTH_MS: i64 = 2500;
const FIXTURES: [(&str, u32); 11] = [
    ("sweep.mp3", 8000),
    ("sweep-44k.mp3", 44_100),
    ("sweep.flac", 8000),
    ("sweep.ogg", 8000),
    ("sweep.opus", 48_000),
    ("sweep.m4a", 8000),
    ("sweep.mp4", 8000),
    ("sweep.aiff", 4000),
    ("mu-law.wav", 4000),
    ("a-law.wav", 4000),
    ("rf64.wav", 4000),
];

fn signal(channel: usize, at_s: f64) -> f64 {
    let (level, start_hz, rise) = [(0.4, 400.0, 200.0), (0.2, 1700.0, -200.0)][channel];
    level * (TAU * (start_hz + rise * at_s) * at_s).sin()
}

/// The power of the difference from the signal that starts at sample `first`, as a share of the signal's.
fn error(clip: &Heard, channel: usize, first: i64) -> f64 {
    let pairs = clip.channels[channel].iter().zip(first..);
    let (wrong, all) = pairs.fold((0.0, 0.0), |(wrong, all), (&sample, at)| {
        let due = signal(channel, at as f64 / f64::from(clip.rate_hz));
        (wrong + (f64::from(sample) - due).powi(2), all + due.powi(2))
    });
    wrong / all
}

#[test]
fn each_format_has_its_exact_length_and_no_damage() {
    let workdir = Workdir::copy_of("fixtures/audio");
    for (name, rate_hz) in FIXTURES {
        let report = workdir.report(name);
        assert_eq!(report["sources"]["paths"][0], name, "the file named is read, not its lossless copy");
        assert_eq!(report["recording"]["duration_ms"], LENGTH_MS, "{name}");
        assert_eq!(report["recording"]["sample_rate"], rate_hz, "{name}");
        assert!(!codes(&report).contains(&"RECORDING_DAMAGED"), "{name}");
    }
}

#[test]
fn a_clip_lands_on_the_right_sample_at_the_start_and_after_a_seek() {
    let workdir = Workdir::copy_of("fixtures/audio");
    for (name, rate_hz) in FIXTURES {
        for from_ms in [0, 1210, 2200] {
            workdir.out(&format!("clip {name} --from {from_ms} --to {} --out clips/clip.wav", from_ms + 300));
            let (clip, first) = (Heard::in_file(&workdir.path("clips/clip.wav")), from_ms * i64::from(rate_hz) / 1000);
            assert_eq!(clip.channels[0].len() as u32, rate_hz * 3 / 10, "{name} from {from_ms}");
            for channel in 0..2 {
                let [early, exact, late] = [first - 1, first, first + 1].map(|first| error(&clip, channel, first));
                assert!(exact < early.min(late).min(0.1), "{name} from {from_ms}: {early} {exact} {late}");
            }
        }
    }
}

#[test]
fn a_file_cut_short_is_damaged_or_refused() {
    let workdir = Workdir::copy_of("fixtures/audio");
    for (name, _) in FIXTURES {
        let whole = fs::read(workdir.path(name)).unwrap();
        for percent in [1, 40, 75] {
            workdir.write(name, &whole[..whole.len() * percent / 100]);
            let run = workdir.run(&format!("report {name}"));
            if run.code == 0 {
                assert!(run.out.contains("RECORDING_DAMAGED"), "{percent}% of {name}: {}", run.out);
            } else {
                run.assert_refused(&[name, "again"]);
            }
        }
    }
}

#[test]
fn an_mp3_with_no_length_tag_is_read_to_its_end() {
    let report = Workdir::copy_of("fixtures/audio").report("untagged.mp3");
    // What ffmpeg decodes, since nothing says how much is the encoder's delay and padding.
    assert_eq!(report["recording"]["duration_ms"], 2664);
    assert!(!codes(&report).contains(&"RECORDING_DAMAGED"));
}

#[test]
fn ogg_streams_in_a_row_are_refused_with_the_way_to_join_them() {
    let workdir = Workdir::copy_of("fixtures/audio");
    workdir.write("joined.ogg", fs::read(workdir.path("sweep.ogg")).unwrap().repeat(2));
    workdir.run("report joined.ogg").assert_refused(&["joined.ogg", "ffmpeg"]);
}

/// The error of a clip at its best, when it may begin up to 2 ms off, since WebM stamps packets to the millisecond.
fn least_error(workdir: &Workdir, name: &str, from_ms: i64, channel: usize) -> f64 {
    workdir.out(&format!("clip {name} --from {from_ms} --to {} --out clips/clip.wav", from_ms + 300));
    let clip = Heard::in_file(&workdir.path("clips/clip.wav"));
    let per_ms = i64::from(clip.rate_hz) / 1000;
    (-2 * per_ms..=2 * per_ms).map(|off| error(&clip, channel, from_ms * per_ms + off)).fold(f64::MAX, f64::min)
}

#[test]
fn webm_with_or_without_an_index_and_gsm_are_read_whole_and_in_time() {
    let workdir = Workdir::copy_of("fixtures/audio");
    for name in ["sweep.webm", "live.webm", "gsm.wav"] {
        let report = workdir.report(name);
        crate::common::assert_near(report["recording"]["duration_ms"].as_i64().unwrap(), LENGTH_MS, 25);
        assert!(!codes(&report).contains(&"RECORDING_DAMAGED"), "{name}");
        for from_ms in [100, 1210, 2100] {
            let error = least_error(&workdir, name, from_ms, 0);
            assert!(error < 0.1, "{name} from {from_ms}: {error}");
        }
    }
}

#[test]
fn a_video_is_a_recording_only_when_it_is_named_or_has_a_log() {
    let (fixtures, workdir) = (Workdir::copy_of("fixtures/audio"), Workdir::new());
    workdir.write("calls/demo.mp4", fs::read(fixtures.path("video.mp4")).unwrap());
    workdir.write("calls/voice.mp4", fs::read(fixtures.path("sweep.mp4")).unwrap());
    assert_eq!(workdir.ids("calls"), ["voice"]);
    assert_eq!(workdir.ids("calls/demo.mp4"), ["demo"]);
    workdir.write("calls/demo.jsonl", crate::common::stock::healthy().lines());
    assert_eq!(workdir.report("calls --call healthy")["sources"]["paths"][1], "calls/demo.mp4");
}

#[test]
fn audio_that_is_not_read_is_called_audio_with_the_command_that_converts_it() {
    let workdir = Workdir::copy_of("fixtures/audio");
    let mut adpcm = fs::read(workdir.path("mu-law.wav")).unwrap();
    adpcm[20] = 0x11;
    for (name, bytes, command) in [
        ("my call.amr", &b"#!AMR\n\x3c\x91"[..], "ffmpeg -i 'my call.amr' 'my call.wav'"),
        ("download", b".snd\0\0\0\x18", "ffmpeg -i download download.wav"),
        ("line.ulaw", b"\xff\x7f\x01", "ffmpeg -f mulaw -ar 8000 -i line.ulaw line.wav"),
        ("adpcm.wav", &adpcm, "ffmpeg -i adpcm.wav adpcm.flac"),
    ] {
        workdir.write(name, bytes);
        workdir.run(&format!("report '{name}'")).assert_refused(&[name, "audio", command]);
    }
    workdir.write("one/call.amr", b"#!AMR\n");
    workdir.write("one/call.mp3", fs::read(workdir.path("sweep.mp3")).unwrap());
    assert_eq!(workdir.report("one")["sources"]["paths"][0], "one/call.mp3");
}
