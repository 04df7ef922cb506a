//! Finds the parts of a file's name or a session id that may be personal.

use std::sync::LazyLock;

use earwitness_model::pattern::built_in;
use regex::Regex;

/// What has many digits and names nobody: a UUID, a date with its time, or a random id. A folder's separator also
/// ends a number.
static IMPERSONAL: LazyLock<Regex> = LazyLock::new(|| {
    let uuid = "[[:xdigit:]]{8}(?:-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}";
    let day = "20[0-9]{2}-?(?:0[1-9]|1[0-2])-?(?:[0-2][0-9]|3[01])";
    let time = "[T_ -]?(?:[01][0-9]|2[0-3])[-:_.]?[0-5][0-9][-:_.]?[0-5][0-9]";
    let random = "[[:alnum:]]*(?:[0-9][A-Za-z]+[0-9][[:alnum:]]*){2}";
    built_in(Regex::new(&format!(r"{uuid}|{random}|{day}(?:{time})?|[/\\]")))
});

/// `name`, with `mask` applied to all that lies between its impersonal parts.
pub fn mask(name: &str, mask: impl Fn(&str) -> String) -> String {
    let (mut masked, mut copied) = (String::new(), 0);
    for found in IMPERSONAL.find_iter(name) {
        let (before, after) = (&name[..found.start()], &name[found.end()..]);
        let is_in_a_number = before.ends_with(|c: char| c.is_ascii_digit() || c == '+')
            || after.starts_with(|c: char| c.is_ascii_digit());
        if found.len() == 1 || !is_in_a_number {
            masked.extend([&mask(&name[copied..found.start()]), found.as_str()]);
            copied = found.end();
        }
    }
    masked + &mask(&name[copied..])
}
