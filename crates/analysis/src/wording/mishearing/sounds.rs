//! Whether two spellings could be of one spoken name.

/// Two spellings of one name keep more of their sounds than this.
const SAME_NAME_LIKENESS: f64 = 0.5;

/// Neither all of the words nor any two of them sound alike. Numerals have no sound to compare.
pub fn sound_unlike(ours: &[String], theirs: &[String]) -> bool {
    /// Long words that begin with this many of the same sounds are taken for each other: "Nashville" and "national".
    const SAME_START: usize = 2;
    const LONG_WORD: usize = 6;
    let are_alike = |one: &[String], other: &[String]| {
        let is_abbreviated =
            is_short_for(&one.concat(), &other.concat()) || is_short_for(&other.concat(), &one.concat());
        let (one, other) = (sounds(one), sounds(other));
        let begin_alike =
            one.len().min(other.len()) >= LONG_WORD && one.chars().take(SAME_START).eq(other.chars().take(SAME_START));
        is_abbreviated || begin_alike || strsim::normalized_levenshtein(&one, &other) > SAME_NAME_LIKENESS
    };
    !ours.iter().chain(theirs).any(|word| word.contains(char::is_numeric))
        && !are_alike(ours, theirs)
        && !ours.chunks(1).any(|one| theirs.chunks(1).any(|other| are_alike(one, other)))
}

/// "St" and "Mrs" have no vowel, and "CA" has two letters, so neither is written as it is said.
fn is_short_for(short: &str, long: &str) -> bool {
    let is_no_word = short.chars().count() <= 2 || !short.contains(['a', 'e', 'i', 'o', 'u', 'y']);
    short.is_ascii() && is_no_word && short.chars().next() == long.chars().next()
}

/// Letters that sound alike on a phone line become one, so that "Catherine" is "Kathryn".
fn sounds(words: &[String]) -> String {
    let sound = |letter: char| match letter {
        'a' | 'e' | 'i' | 'o' | 'u' | 'y' => Some('a'),
        'b' | 'f' | 'p' | 'v' | 'w' => Some('p'),
        'c' | 'g' | 'j' | 'k' | 'q' | 's' | 'x' | 'z' => Some('k'),
        'd' | 't' => Some('t'),
        'm' | 'n' => Some('n'),
        'h' => None,
        other => Some(other),
    };
    let mut sounds: Vec<char> = words.concat().chars().filter_map(sound).collect();
    sounds.dedup();
    sounds.into_iter().collect()
}
