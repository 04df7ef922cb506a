//! The listening queue, from a folder of unheard findings to a gate that passes.

use super::device::Device;
use crate::common::stock;
use crate::common::workdir::Workdir;
use crate::terminal::pty::Terminal;

/// Opens the folder, and starts the queue once every call has been analysed.
fn start_queue(workdir: &Workdir) -> Terminal {
    let mut terminal = Terminal::start(workdir, "calls");
    terminal.wait_for("healthy").wait_until("the analysis", |terminal| !terminal.text().contains("analysed"));
    terminal.press("v");
    terminal
}

/// Waits until the next finding has played by itself, and judges it with one key.
fn judge(device: &Device, terminal: &mut Terminal, left: usize, code: &str, key: &str) {
    device.hear(terminal.wait_for(&format!("queue: {left} left")), "", 2000);
    terminal.wait_for(&format!("mark {code} ● heard")).press(key);
}

#[test]
fn a_queue_killed_half_way_resumes_and_ends_with_the_gate_passing() {
    let (unsent, slow) = (stock::unsent, stock::slow);
    let workdir =
        Workdir::with(&[slow(), slow().named("slow-too"), stock::healthy(), unsent(), unsent().named("unsent-too")]);
    let device = Device::plug_into(&workdir);
    let gate = || workdir.run("gate calls --require-verified");
    let unverified = || gate().out.matches("has not been verified by ear").count();
    assert_eq!((gate().code, unverified()), (1, 4));

    let terminal = &mut start_queue(&workdir);
    judge(&device, terminal, 4, "MODEL_GENERATED_BUT_NOT_SENT", "x");
    judge(&device, terminal, 3, "MODEL_GENERATED_BUT_NOT_SENT", "x");
    terminal.wait_for("queue: 2 left").signal("KILL").exit_code();
    assert_eq!((gate().code, unverified()), (1, 2));

    let terminal = &mut start_queue(&workdir);
    judge(&device, terminal, 2, "DEAD_AIR", "y");
    judge(&device, terminal, 1, "DEAD_AIR", "x");
    terminal.wait_for("The queue is done: nothing");
    assert_eq!(gate().code, 0, "{}", gate().out);
}
