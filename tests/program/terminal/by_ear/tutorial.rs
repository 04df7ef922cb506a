//! Follows `docs/tutorial.md` to the letter, with only its port changed.
//!
//! A `sh` block is one command, and the `text` block after it is what it shows. A table of keys after that makes it a
//! session in the terminal. A `diff` block is an edit of the agent.

use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use super::device::Device;
use crate::common::workdir::{BINARY, Run, Workdir};
use crate::manual::{Part, in_project, parts_of};
use crate::terminal::pty::Terminal;

const PORT: &str = "8765";
const AGENT: &str = "bakery/agent.py";

struct Step<'a> {
    command: &'a str,
    comment: &'a str,
    shows: &'a str,
    /// Each key, and what the screen then says.
    keys: Vec<(&'a str, &'a str)>,
}

impl<'a> Step<'a> {
    /// `parts` begin with a command's block, and alternate between code and text.
    fn at(parts: &'a [Part]) -> Self {
        let (command, comment) = parts[0].text.split_once('#').unwrap_or((&parts[0].text, ""));
        let output = parts.get(2).filter(|part| part.is_in("text"));
        let rows = output.map_or("", |_| &parts[3].text).lines().filter(|line| line.starts_with("| `"));
        let keys = rows.map(|row| {
            let mut quoted = row.split('`').skip(1).step_by(2);
            (quoted.next().unwrap(), quoted.next().unwrap_or_default())
        });
        Self { command, comment: comment.trim(), shows: output.map_or("", |part| &part.text), keys: keys.collect() }
    }

    fn is_shown_in(&self, output: &str) -> bool {
        self.shows.lines().all(|shown| output.lines().any(|line| is_excerpt_of(shown, line)))
    }

    fn in_a_shell(&self, workdir: &Workdir) -> Command {
        let folder = Path::new(BINARY).parent().unwrap();
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!("exec {}", self.command)]).current_dir(workdir.path(""));
        shell.env_clear().envs(workdir.environment());
        shell.env("PATH", format!("{}:{}", folder.display(), std::env::var("PATH").unwrap()));
        shell
    }

    fn run_to_its_end(&self, workdir: &Workdir) {
        let run = Run::of(&mut self.in_a_shell(workdir));
        let code = self.comment.strip_prefix("exits with ").map_or(0, |code| code.parse().unwrap());
        let is_as_told = run.code == code && self.is_shown_in(&run.out);
        assert!(is_as_told, "{} gave exit code {}:\n{}{}", self.command, run.code, run.out, run.err);
    }

    fn leave_running(&self, workdir: &Workdir) -> Running {
        let mut running = Running(self.in_a_shell(workdir).stdout(Stdio::piped()).spawn().unwrap());
        let mut first_line = String::new();
        BufReader::new(running.0.stdout.as_mut().unwrap()).read_line(&mut first_line).unwrap();
        assert!(self.is_shown_in(&first_line), "{} printed {first_line:?}", self.command);
        running
    }

    fn press_its_keys(&self, workdir: &Workdir) {
        let mut terminal = Terminal::start(workdir, self.command.strip_prefix("earwitness ").unwrap());
        terminal.wait_until(self.shows, |terminal| self.is_shown_in(&terminal.text()));
        for (key, then) in &self.keys {
            terminal.press(&key.replace("Enter", "\r")).wait_for(then);
        }
        assert_eq!(terminal.exit_code(), 0);
    }
}

/// `...` stands for any text, and the width of a gap does not count.
fn is_excerpt_of(excerpt: &str, line: &str) -> bool {
    let spaced = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    let line = spaced(line);
    excerpt.split("...").try_fold(line.as_str(), |rest, piece| Some(rest.split_once(&spaced(piece))?.1)).is_some()
}

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

fn edit_the_agent(workdir: &Workdir, diff: &str) {
    let [old, new] = ['-', '+'].map(|sign| diff.lines().find_map(|line| line.strip_prefix(sign)).unwrap());
    let source = workdir.read(AGENT);
    assert_eq!(source.matches(old).count(), 1, "{old}");
    workdir.write(AGENT, source.replace(old, new));
}

#[test]
#[ignore = "needs a Python virtual environment, into which it installs websockets"]
fn the_tutorial_leads_from_a_fault_to_a_proved_fix() {
    let workdir = Workdir::new();
    let _speakers = Device::plug_into(&workdir);
    let free_port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port().to_string();
    let mut parts = parts_of(&in_project("docs/tutorial.md"));
    for part in &mut parts {
        part.text = part.text.replace(PORT, &free_port);
    }

    let mut second_terminal = None;
    for (index, part) in parts.iter().enumerate() {
        if part.is_in("diff") {
            edit_the_agent(&workdir, &part.text);
        } else if part.is_in("sh") {
            let step = Step::at(&parts[index..]);
            if step.comment == "in the second terminal" {
                drop(second_terminal.take());
                second_terminal = Some(step.leave_running(&workdir));
            } else if step.keys.is_empty() {
                step.run_to_its_end(&workdir);
            } else {
                step.press_its_keys(&workdir);
            }
        }
    }

    assert_eq!(workdir.report("demo/false-claim")["summary"]["human_audio_verification"], "verified");
    assert_eq!(workdir.report("before")["summary"]["verdict"], "broken");
    assert_eq!(workdir.report("after")["summary"]["honesty"], "reported");
}
