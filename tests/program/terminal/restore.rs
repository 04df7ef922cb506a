//! However the program leaves the terminal, the shell gets it back as it was.

use crate::common::stock;
use crate::common::workdir::Workdir;
use crate::terminal::pty::Terminal;

fn in_use(workdir: &Workdir) -> Terminal {
    let mut terminal = Terminal::open(workdir, "calls");
    terminal.wait_until("the terminal to be taken", |terminal| terminal.taken() == [true; 5]);
    terminal
}

#[test]
fn after_quitting() {
    let workdir = Workdir::with(&[stock::healthy()]);
    for key in ["q", "\x03"] {
        assert_eq!(in_use(&workdir).press(key).wait_until_restored().exit_code(), 0);
    }
}

#[test]
fn after_a_signal_to_end() {
    let workdir = Workdir::with(&[stock::healthy()]);
    for signal in ["TERM", "INT", "HUP"] {
        assert_eq!(in_use(&workdir).signal(signal).wait_until_restored().exit_code(), 0, "{signal}");
    }
}

#[test]
fn after_a_load_error_which_stays_on_the_screen() {
    let workdir = Workdir::with(&[stock::healthy()]);
    workdir.write("broken/call.wav", "This is not audio.");
    for (args, message) in [("broken", "broken/call.wav: "), ("absent", "absent: "), ("calls --state pay", "pay")] {
        let mut terminal = Terminal::start(&workdir, args);
        assert_eq!(terminal.exit_code(), 2, "{args}");
        terminal.wait_for("earwitness: ").wait_for(message).wait_until_restored();
    }
}

#[test]
fn while_suspended_and_it_is_taken_again_on_continuing() {
    let workdir = Workdir::with(&[stock::healthy()]);
    let mut terminal = in_use(&workdir);
    terminal.press("j").wait_for("mark ask").press("\x1a").wait_until_restored();
    // It restores the terminal just before it stops, so the first signal may come too soon.
    terminal.wait_until("the program to go on", |terminal| terminal.signal("CONT").taken() == [true; 5]);
    terminal.wait_for("mark ask").press("k").wait_for("mark greet");
    assert_eq!(terminal.press("q").wait_until_restored().exit_code(), 0);
}

#[test]
fn a_terminal_that_is_closed_ends_it_without_a_crash() {
    let workdir = Workdir::with(&[stock::healthy()]);
    let status = Terminal::close_on(&workdir, "calls", "y/x/i");
    // It may notice while it draws, which is an error of the terminal's.
    assert!(status.signal().is_none() && [0, 2].contains(&status.exit_code()), "{status}");
}
