//! A model behind a program, which reads the prompt on standard input and prints its reply.

use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};

use earwitness_analysis::opinions::short_digest;
use earwitness_model::files::file_name;
use earwitness_model::text::quote;
use earwitness_report::secrets::hidden_in;

use earwitness_net::MOST_REPLY_BYTES;

use crate::server::KEY_VARIABLE;
use crate::{Request, Trouble};

const LOOK_EVERY: Duration = Duration::from_millis(10);

pub struct Program {
    /// The program and its arguments.
    words: Vec<String>,
    pub(crate) model: String,
    timeout: Duration,
}

impl Program {
    /// With no name for the model, its answers go by the program's. Its arguments may choose the model, and may hold a
    /// key, so a digest stands for them.
    pub fn new(words: Vec<String>, model: Option<&str>, timeout: Duration) -> Self {
        let own_name = || match &words[..] {
            [program, arguments @ ..] if !arguments.is_empty() => {
                format!("{}-{}", file_name(Path::new(program)), short_digest(&arguments.join(" ")))
            }
            _ => file_name(Path::new(&words.concat())),
        };
        Self { model: model.map_or_else(own_name, str::to_owned), words, timeout }
    }

    pub(crate) fn name(&self) -> &str {
        self.words.first().map_or("", String::as_str)
    }

    pub(crate) fn reply_to(&self, request: &Request) -> Result<String, Trouble> {
        let [instructions, call] = request.messages();
        let prompt = format!("{instructions}\n\nThe call is all that follows this line.\n{call}\n");
        let name = self.name();
        match self.run(&prompt).map_err(|error| Trouble::Fatal(format!("{name} cannot be run: {error}")))? {
            (None, _) => {
                Err(Trouble::Failed(format!("{name} took over {} s; raise --timeout", self.timeout.as_secs())))
            }
            (Some(status), [reply, _]) if status.success() => Ok(reply),
            (Some(status), [_, errors]) => {
                let last_words = errors.lines().rfind(|line| !line.trim().is_empty()).unwrap_or_default();
                Err(Trouble::Failed(format!("{name} failed ({status}) and said {}", quote(&hidden_in(last_words)))))
            }
        }
    }

    /// How it ended, unless it ran out of time, and its two outputs. Files with no name stand in for pipes, which would
    /// block on a program that does not read all of its input.
    fn run(&self, prompt: &str) -> io::Result<(Option<ExitStatus>, [String; 2])> {
        let (mut input, output, errors) = (tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?);
        input.write_all(prompt.as_bytes())?;
        input.rewind()?;
        let mut command = Command::new(self.name());
        command.args(self.words.iter().skip(1)).env_remove(KEY_VARIABLE);
        let status =
            self.wait_for(command.stdin(input).stdout(output.try_clone()?).stderr(errors.try_clone()?).spawn()?)?;
        Ok((status, [text_of(output)?, text_of(errors)?]))
    }

    fn wait_for(&self, mut child: Child) -> io::Result<Option<ExitStatus>> {
        let started = Instant::now();
        while started.elapsed() < self.timeout {
            if let Some(status) = child.try_wait()? {
                return Ok(Some(status));
            }
            std::thread::sleep(LOOK_EVERY);
        }
        child.kill()?;
        child.wait().map(|_| None)
    }
}

fn text_of(mut file: std::fs::File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(MOST_REPLY_BYTES).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
