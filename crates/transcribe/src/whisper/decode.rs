//! Greedy decoding into words, stopped when the model loops.

use candle_core::{Result, Tensor};

use super::network::{Decoder, Step};
use super::vocabulary::Vocabulary;

/// Half of the decoder's context, as in training.
const MAX_TOKENS: usize = 220;
/// A card number may repeat a digit or a group; a loop goes on for longer than this.
const LOOP_TOKENS: usize = 32;
const LOOP_TURNS: usize = 4;
/// Scripts without spaces can be parted only after these.
const FULL_WIDTH_STOPS: [char; 5] = ['。', '？', '！', '，', '、'];

#[derive(Clone, Debug, Default)]
pub struct Word {
    /// With its leading space and its punctuation.
    pub text: String,
    /// Of its least likely token, punctuation aside.
    pub log_probability: f32,
    /// For each audio position, how much the model looked there.
    pub attention: Vec<f32>,
}

#[derive(Clone, Debug, Default)]
pub struct Heard {
    pub words: Vec<Word>,
    /// The model's own probability that the audio holds no speech.
    pub no_speech: f32,
}

struct Token {
    id: u32,
    log_probability: f32,
    attention: Tensor,
}

/// Sets `language` to the one that the model hears, when it is not known yet.
pub fn hear(mut decoder: Decoder, vocabulary: &Vocabulary, language: &mut Option<u32>) -> Result<Heard> {
    let mut step = decoder.step(vocabulary.start)?;
    let opening = step.log_probabilities.to_vec1::<f32>()?;
    let likelihood = |token: u32| opening.get(token as usize).copied().unwrap_or(f32::MIN);
    let no_speech = likelihood(vocabulary.no_speech).exp();
    let detected = || vocabulary.languages.values().copied().max_by(|&a, &b| likelihood(a).total_cmp(&likelihood(b)));
    *language = language.or_else(detected);
    for marker in
        language.iter().flat_map(|&language| [language, vocabulary.transcribe]).chain([vocabulary.no_timestamps])
    {
        step = decoder.step(marker)?;
    }

    let mut allowed = vec![0.0_f32; vocabulary.end as usize + 1];
    for &token in vocabulary.unspoken.iter().filter(|&&token| token < vocabulary.end) {
        allowed[token as usize] = f32::NEG_INFINITY;
    }
    let allowed = Tensor::new(allowed, step.attention.device())?;
    let (mut tokens, mut ids) = (Vec::new(), Vec::new());
    while tokens.len() < MAX_TOKENS {
        let token = likeliest(step, &allowed)?;
        if token.id == vocabulary.end {
            break;
        }
        step = decoder.step(token.id)?;
        ids.push(token.id);
        tokens.push(token);
        if let Some(sound) = before_loop(&ids) {
            tokens.truncate(sound);
            break;
        }
    }
    Ok(Heard { words: join(&tokens, vocabulary)?, no_speech })
}

fn likeliest(step: Step, allowed: &Tensor) -> Result<Token> {
    let scores = (step.log_probabilities.narrow(0, 0, allowed.dim(0)?)? + allowed)?;
    let id: u32 = scores.argmax(0)?.to_scalar()?;
    Ok(Token { id, log_probability: scores.get(id as usize)?.to_scalar()?, attention: step.attention })
}

/// When `ids` ends in a loop, its length up to the end of the loop's first turn.
fn before_loop(ids: &[u32]) -> Option<usize> {
    (1..=ids.len() / LOOP_TURNS).find_map(|period| {
        let repeated = ids.iter().rev().zip(ids.iter().rev().skip(period)).take_while(|(a, b)| a == b).count();
        (repeated + period >= LOOP_TOKENS.max(LOOP_TURNS * period)).then(|| ids.len() - repeated)
    })
}

fn join(tokens: &[Token], vocabulary: &Vocabulary) -> Result<Vec<Word>> {
    let text = |tokens: &[Token]| vocabulary.text(&tokens.iter().map(|token| token.id).collect::<Vec<_>>());
    let alone = |token: &Token| vocabulary.text(&[token.id]);
    let same_word = |a: &Token, b: &Token| !alone(b).starts_with(' ') && !alone(a).ends_with(FULL_WIDTH_STOPS);
    let mut words = Vec::new();
    for word in tokens.chunk_by(same_word) {
        // Punctuation is placed by looking ahead, and is a matter of taste.
        let spoken: Vec<_> =
            word.iter().filter(|token| !alone(token).trim().chars().all(|c| c.is_ascii_punctuation())).collect();
        if !spoken.is_empty() {
            let looks: Vec<_> = spoken.iter().map(|token| &token.attention).collect();
            let log_probability = spoken.iter().map(|token| token.log_probability).fold(0.0, f32::min);
            words.push(Word {
                text: text(word),
                log_probability,
                attention: Tensor::stack(&looks, 0)?.mean(0)?.to_vec1()?,
            });
        }
    }
    Ok(words)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_loop_is_cut_back_to_its_first_turn() {
        let looping = |turn: &[u32], turns| [vec![1, 2, 3], turn.repeat(turns)].concat();
        assert_eq!(before_loop(&looping(&[7], 32)), Some(4));
        assert_eq!(before_loop(&looping(&[10, 11, 12, 13, 14, 15, 16, 17, 18], 4)), Some(12));
    }

    #[test]
    fn a_repeated_digit_or_sentence_is_no_loop() {
        assert_eq!(before_loop(&[7, 8].repeat(15)), None);
        assert_eq!(before_loop(&(0..20).collect::<Vec<_>>().repeat(3)), None);
    }
}
