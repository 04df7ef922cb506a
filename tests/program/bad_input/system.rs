//! Links, pipes, permissions and full disks.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::os::unix::process::CommandExt;
use std::process::Command;

use serde_json::json;

use crate::common::stock::{healthy, unsent};
use crate::common::workdir::{BINARY, Run, Workdir};

fn make_fifo(workdir: &Workdir, name: &str) {
    fs::create_dir_all(workdir.path(name).parent().unwrap()).unwrap();
    assert!(Command::new("mkfifo").arg(workdir.path(name)).status().unwrap().success());
}

#[test]
fn link_loops_list_each_call_once() {
    let workdir = Workdir::with(&[healthy()]);
    for (target, link) in [("..", "healthy/up"), (".", "here"), ("..", "above"), ("b", "a"), ("a", "b")] {
        symlink(target, workdir.path("calls").join(link)).unwrap();
    }
    assert_eq!(workdir.ids("calls"), ["healthy"]);
    workdir.run("report calls/a").assert_refused(&["calls/a"]);
}

#[test]
fn a_dangling_link_is_an_error_only_when_named_like_a_call() {
    let workdir = Workdir::with(&[healthy()]);
    symlink("gone", workdir.path("calls/notes")).unwrap();
    assert_eq!(workdir.ids("calls"), ["healthy"]);
    for name in ["calls/events.jsonl", "calls/other.wav"] {
        symlink("gone", workdir.path(name)).unwrap();
        workdir.run("report calls").assert_refused(&[name, "no such file"]);
    }
}

#[test]
fn a_fifo_is_never_waited_for() {
    let workdir = Workdir::with(&[healthy()]);
    for name in ["events.jsonl", "live.wav", "healthy/call.agent.srt", "healthy/healthy.ana.marks.jsonl"] {
        make_fifo(&workdir, &format!("calls/{name}"));
    }
    assert_eq!(workdir.ids("calls"), ["healthy"]);
    workdir.run("report calls/live.wav").assert_refused(&["live.wav", "not a regular file"]);
    workdir.run("report calls --recording calls/live.wav").assert_refused(&["live.wav", "not a regular file"]);
    make_fifo(&workdir, "out/healthy/state_audio_timeline.json");
    workdir.run("report calls --out out").assert_refused(&["state_audio_timeline.json", "not a regular file"]);
}

#[test]
fn unreadable_files_and_folders_are_named() {
    const NOBODY: u32 = 65_534;
    let workdir = Workdir::with(&["audio", "folder", "healthy", "log"].map(|name| healthy().named(name)));
    let locked = ["calls/audio/call.wav", "calls/folder", "calls/log/events.jsonl"];
    let set_mode = |name, mode| fs::set_permissions(workdir.path(name), Permissions::from_mode(mode)).unwrap();
    let mut command = workdir.command("report calls");
    // Root reads anything, and another user may not reach the build folder.
    if workdir.path("").metadata().unwrap().uid() == 0 {
        set_mode("..", 0o755);
        assert!(Command::new("cp").arg(BINARY).arg(workdir.path("earwitness")).status().unwrap().success());
        command = Command::new(workdir.path("earwitness"));
        command.args(["report", "calls"]).current_dir(workdir.path("")).uid(NOBODY).gid(NOBODY);
    }
    for name in locked {
        set_mode(name, 0o000);
    }
    let run = Run::of(&mut command);
    for name in locked {
        set_mode(name, 0o700);
        run.assert_refused(&[&format!("{name}: permission denied")]);
    }
    assert!(run.out.contains("healthy  OK"), "{}", run.out);
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error() {
    let workdir = Workdir::with(&[healthy()]);
    for args in ["report calls", "report calls --format csv", "gate calls", "stats calls", "completions bash"] {
        let full = fs::File::options().write(true).open("/dev/full").unwrap();
        Run::of(workdir.command(args).stdout(full)).assert_refused(&["standard output", "the disk is full"]);
    }
    for args in ["gate calls --junit /dev/full", "clip calls --state greet --out /dev/full"] {
        workdir.run(args).assert_refused(&["/dev/full: the disk is full"]);
    }
}

#[test]
fn a_closed_pipe_is_quiet_and_keeps_the_exit_code() {
    let workdir = Workdir::with(&[healthy(), unsent()]);
    for (args, code) in [("report calls", 0), ("gate calls", 1), ("schema log", 0), ("completions bash", 0)] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let run = Run::of(workdir.command(args).stdout(writer));
        assert_eq!((run.code, run.err.as_str()), (code, ""), "{args}");
    }
}

#[test]
fn no_session_id_leads_out_of_the_folder_named() {
    let workdir = Workdir::new();
    let absolute = workdir.path("escaped").display().to_string();
    let ids = ["../escaped", "..", ".", &absolute, "a/../../escaped", "..\\escaped", "nul\0", &"語".repeat(400)];
    for (nth, id) in ids.iter().enumerate() {
        workdir.add_log(&healthy().named(&nth.to_string()).starting(json!({"session_id": id})));
    }
    let before = workdir.files("..");
    workdir.out("report calls --out out");
    let written: Vec<_> = workdir.files("..").into_iter().filter(|file| !before.contains(file)).collect();
    assert_eq!(written.len(), 2 * ids.len());
    assert!(written.iter().all(|file| file.starts_with("../workdir/out/") && file.matches('/').count() == 4));
}

#[test]
fn a_link_in_the_output_folder_is_not_followed() {
    let workdir = Workdir::with(&[healthy()]);
    workdir.write("elsewhere/kept", "");
    workdir.write("out/kept", "");
    symlink("../elsewhere", workdir.path("out/healthy")).unwrap();
    workdir.run("report calls --out out").assert_refused(&["out/healthy", "link"]);
    assert_eq!(workdir.files("elsewhere"), ["elsewhere/kept"]);
}

#[test]
fn a_log_cannot_send_a_transcript_to_another_folder() {
    let (workdir, call) = (Workdir::new(), healthy().starting(json!({"recording": {"path": "../../elsewhere/a.wav"}})));
    workdir.add_log(&call);
    workdir.write("elsewhere/a.wav", call.tape(crate::common::tape::Line::PHONE).stereo());
    workdir.write("empty-model/config.json", "");
    workdir.run("transcribe calls --model ./empty-model").assert_refused(&["a.wav", "outside the folders named"]);
    assert!(!workdir.run("transcribe calls elsewhere --model ./empty-model").err.contains("outside"));
}
