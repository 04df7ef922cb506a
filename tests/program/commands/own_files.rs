//! No command replaces a call's file, opens one to other users, or leaves a copy of one behind.

#![cfg(unix)]

use std::fs::{self, Permissions};
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use crate::common::stock::{healthy, unsent};
use crate::common::tape::Line;
use crate::common::workdir::{BINARY, Run, Workdir};

#[test]
fn no_file_of_this_call_or_another_is_replaced() {
    let workdir = Workdir::with(&[healthy(), unsent()]);
    workdir.write("calls/unsent/call_mono.wav", unsent().tape(Line::PHONE).mix());
    workdir.write("calls/unsent/call.caller.srt", "1\n00:00:02,300 --> 00:00:03,800\nFriday");
    workdir.write("calls/unsent/rules.toml", "# None yet.");
    workdir.write("calls/unsent/unsent.ana.marks.jsonl", "\n");
    workdir.write("calls/unsent/words.md", "Notes of mine.");
    workdir.write("settings", "# All defaults.");
    for file in workdir.files("calls").into_iter().chain(["settings".to_owned()]) {
        let before = fs::read(workdir.path(&file)).unwrap();
        for command in ["clip --from 1s --to 2s --out", "gate --junit"] {
            workdir.run(&format!("{command} {file} calls/unsent --config settings")).assert_refused(&[&file, "inputs"]);
        }
        assert_eq!(fs::read(workdir.path(&file)).unwrap(), before, "{file}");
    }
    workdir.run("clip calls/unsent --finding primary --out calls/unsent/words.wav").assert_refused(&["words.md"]);
    assert!(!workdir.path("calls/unsent/words.wav").exists());
}

#[test]
fn an_earlier_output_is_replaced_and_keeps_its_permissions() {
    let workdir = Workdir::with(&[unsent()]);
    let write = || {
        workdir.out("gate calls --allow MODEL_GENERATED_BUT_NOT_SENT --junit out/results --out out");
        workdir.out("clip calls --finding primary --out out/clip.wav");
    };
    write();
    let files = workdir.files("out");
    for file in &files {
        fs::set_permissions(workdir.path(file), Permissions::from_mode(0o640)).unwrap();
    }
    write();
    let mode = |file: &String| workdir.path(file).metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!(files.iter().map(mode).collect::<Vec<_>>(), [0o640; 5]);
}

/// The program, started by a shell that first runs `setup`.
fn after(setup: &str, workdir: &Workdir, args: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", &format!("{setup}; exec \"$0\" {args}"), BINARY]).current_dir(workdir.path(""));
    command.env_clear().envs(workdir.environment()).env("TMPDIR", workdir.path("tmp"));
    command
}

/// The program while it copies its standard input, and the folder of that copy.
fn copying(setup: &str, workdir: &Workdir) -> (Child, PathBuf) {
    fs::create_dir_all(workdir.path("tmp")).unwrap();
    let mut child = after(setup, workdir, "report -").stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
    // This is more than a pipe holds, so the write returns only once the program is reading.
    child.stdin.as_mut().unwrap().write_all((healthy().lines() + &"\n".repeat(1 << 17)).as_bytes()).unwrap();
    (child, fs::read_dir(workdir.path("tmp")).unwrap().next().unwrap().unwrap().path())
}

fn send(signal: &str, child: &Child) {
    assert!(Command::new("sh").args(["-c", &format!("kill -{signal} {}", child.id())]).status().unwrap().success());
}

#[test]
fn an_unpacked_copy_is_private_and_goes_on_a_signal() {
    let workdir = Workdir::new();
    for signal in ["TERM", "USR1", "ALRM"] {
        let (mut child, folder) = copying("umask 0", &workdir);
        let modes =
            [folder.clone(), folder.join("stdin")].map(|it| it.metadata().unwrap().permissions().mode() & 0o777);
        assert_eq!(modes, [0o700, 0o600]);
        let _still_open = child.stdin.take();
        send(signal, &child);
        assert!(child.wait().unwrap().signal().is_some() && !folder.exists(), "{signal}");
    }
}

#[test]
fn a_hang_up_that_it_was_started_to_ignore_does_not_end_it() {
    let workdir = Workdir::new();
    let (mut child, folder) = copying("trap '' HUP", &workdir);
    send("HUP", &child);
    assert!(child.wait().unwrap().success() && !folder.exists());
}

#[test]
fn a_limit_on_file_size_costs_only_the_cache_and_is_an_error_for_an_output() {
    let workdir = Workdir::with(&[healthy()]);
    let run = Run::of(&mut after("ulimit -f 1", &workdir, "report calls"));
    assert!(run.code == 0 && run.out.contains("healthy  OK"), "{}", run.err);
    Run::of(&mut after("ulimit -f 1", &workdir, "clip calls --state ask --out a.wav")).assert_refused(&["ulimit -f"]);
}
