//! Whisper's encoder and decoder, from candle's layers.
//!
//! candle-transformers has this network too, but recomputes every earlier token at each step and does not
//! expose the attention that tells when a word was said.

use candle_core::{D, Module, Result, Tensor, bail};
use candle_nn::{Conv1d, Conv1dConfig, LayerNorm, Linear, VarBuilder, conv1d, layer_norm, linear, linear_no_bias};
use serde::Deserialize;

/// The encoder's output has a position for each 20 ms.
pub const POSITION_MS: i64 = 20;
const POSITIONS: usize = 1500;
const EPSILON: f64 = 1e-5;

#[derive(Deserialize)]
pub struct Config {
    pub num_mel_bins: usize,
    d_model: usize,
    vocab_size: usize,
    max_target_positions: usize,
    encoder_layers: usize,
    encoder_attention_heads: usize,
    encoder_ffn_dim: usize,
    decoder_layers: usize,
    decoder_attention_heads: usize,
    decoder_ffn_dim: usize,
}

/// Keys and values, each `[heads, positions, width / heads]`.
type Memory = (Tensor, Tensor);

struct Attention {
    norm: LayerNorm,
    query: Linear,
    key: Linear,
    value: Linear,
    out: Linear,
    heads: usize,
}

impl Attention {
    fn load(width: usize, heads: usize, layer: &VarBuilder, name: &str) -> Result<Self> {
        if heads == 0 || !width.is_multiple_of(heads) {
            bail!("{heads} attention heads do not divide a width of {width}");
        }
        let weights = layer.pp(name);
        Ok(Self {
            norm: layer_norm(width, EPSILON, layer.pp(format!("{name}_layer_norm")))?,
            query: linear(width, width, weights.pp("q_proj"))?,
            key: linear_no_bias(width, width, weights.pp("k_proj"))?,
            value: linear(width, width, weights.pp("v_proj"))?,
            out: linear(width, width, weights.pp("out_proj"))?,
            heads,
        })
    }

    fn by_head(&self, x: &Tensor) -> Result<Tensor> {
        x.reshape((x.dim(0)?, self.heads, ()))?.transpose(0, 1)?.contiguous()
    }

    fn remember(&self, x: &Tensor) -> Result<Memory> {
        Ok((self.by_head(&self.key.forward(x)?)?, self.by_head(&self.value.forward(x)?)?))
    }

    /// What to add to the input, and where each head looked.
    fn attend(&self, normed: &Tensor, (keys, values): &Memory) -> Result<(Tensor, Tensor)> {
        let queries = (self.by_head(&self.query.forward(normed)?)? / (keys.dim(2)? as f64).sqrt())?;
        let weights = candle_nn::ops::softmax_last_dim(&queries.matmul(&keys.t()?)?)?;
        let mixed = weights.matmul(values)?.transpose(0, 1)?.flatten_from(1)?;
        Ok((self.out.forward(&mixed)?, weights))
    }
}

struct Layer {
    own: Attention,
    norm: LayerNorm,
    widen: Linear,
    narrow: Linear,
}

impl Layer {
    fn load(width: usize, heads: usize, inner: usize, weights: &VarBuilder) -> Result<Self> {
        Ok(Self {
            own: Attention::load(width, heads, weights, "self_attn")?,
            norm: layer_norm(width, EPSILON, weights.pp("final_layer_norm"))?,
            widen: linear(width, inner, weights.pp("fc1"))?,
            narrow: linear(inner, width, weights.pp("fc2"))?,
        })
    }

    /// Attends to `x` and to what came before it, which `past` then includes.
    fn attend(&self, x: &Tensor, past: &mut Option<Memory>) -> Result<Tensor> {
        let normed = self.own.norm.forward(x)?;
        let mut memory = self.own.remember(&normed)?;
        if let Some((keys, values)) = past.take() {
            memory = (Tensor::cat(&[keys, memory.0], 1)?, Tensor::cat(&[values, memory.1], 1)?);
        }
        x + self.own.attend(&normed, past.insert(memory))?.0
    }

    fn feed(&self, x: &Tensor) -> Result<Tensor> {
        x + x.apply(&self.norm)?.apply(&self.widen)?.gelu_erf()?.apply(&self.narrow)?
    }
}

pub struct Network {
    convolutions: [Conv1d; 2],
    audio_positions: Tensor,
    encoder: Vec<Layer>,
    encoder_norm: LayerNorm,
    tokens: Tensor,
    text_positions: Tensor,
    /// Each layer with its attention to the audio.
    decoder: Vec<(Layer, Attention)>,
    decoder_norm: LayerNorm,
    /// The layers and heads whose attention follows the speech. Unknown, all of the later layers' are used.
    alignment_heads: Option<Vec<(usize, usize)>>,
}

impl Network {
    pub fn load(config: &Config, alignment_heads: Option<Vec<(usize, usize)>>, weights: &VarBuilder) -> Result<Self> {
        let (width, encoder, decoder) = (config.d_model, weights.pp("encoder"), weights.pp("decoder"));
        let convolution = |inputs, stride, name| {
            conv1d(inputs, width, 3, Conv1dConfig { padding: 1, stride, ..Default::default() }, encoder.pp(name))
        };
        let encoder_layer = |index| {
            Layer::load(width, config.encoder_attention_heads, config.encoder_ffn_dim, &encoder.pp("layers").pp(index))
        };
        let decoder_layer = |index| {
            let (heads, layer) = (config.decoder_attention_heads, decoder.pp("layers").pp(index));
            let audio = Attention::load(width, heads, &layer, "encoder_attn")?;
            Ok((Layer::load(width, heads, config.decoder_ffn_dim, &layer)?, audio))
        };
        Ok(Self {
            convolutions: [convolution(config.num_mel_bins, 1, "conv1")?, convolution(width, 2, "conv2")?],
            audio_positions: encoder.get((POSITIONS, width), "embed_positions.weight")?,
            encoder: (0..config.encoder_layers).map(encoder_layer).collect::<Result<_>>()?,
            encoder_norm: layer_norm(width, EPSILON, encoder.pp("layer_norm"))?,
            tokens: decoder.get((config.vocab_size, width), "embed_tokens.weight")?,
            text_positions: decoder.get((config.max_target_positions, width), "embed_positions.weight")?,
            decoder: (0..config.decoder_layers).map(decoder_layer).collect::<Result<_>>()?,
            decoder_norm: layer_norm(width, EPSILON, decoder.pp("layer_norm"))?,
            // Distilled models keep their teacher's list, which names layers that they lack.
            alignment_heads: alignment_heads.filter(|heads| heads.iter().all(|&(at, _)| at < config.decoder_layers)),
        })
    }

    /// Encodes 30 s of audio, ready to be decoded.
    pub fn listen(&self, mel: &Tensor) -> Result<Decoder<'_>> {
        let convolved = self.convolutions.iter().try_fold(mel.unsqueeze(0)?, |x, layer| x.apply(layer)?.gelu_erf())?;
        let x = (convolved.squeeze(0)?.t()? + &self.audio_positions)?;
        let x = self.encoder.iter().try_fold(x, |x, layer| layer.feed(&layer.attend(&x, &mut None)?))?;
        let x = x.apply(&self.encoder_norm)?;
        let audio = self.decoder.iter().map(|(_, attention)| attention.remember(&x)).collect::<Result<_>>()?;
        Ok(Decoder { network: self, audio, past: vec![None; self.decoder.len()], position: 0 })
    }

    fn aligns(&self, layer: usize, head: usize) -> bool {
        self.alignment_heads.as_ref().map_or(layer >= self.decoder.len() / 2, |heads| heads.contains(&(layer, head)))
    }
}

pub struct Decoder<'a> {
    network: &'a Network,
    audio: Vec<Memory>,
    past: Vec<Option<Memory>>,
    position: usize,
}

/// What the model expects next.
pub struct Step {
    /// For each token.
    pub log_probabilities: Tensor,
    /// For each audio position, how much it looked there.
    pub attention: Tensor,
}

impl Decoder<'_> {
    pub fn step(&mut self, token: u32) -> Result<Step> {
        let network = self.network;
        let mut x =
            (network.tokens.narrow(0, token as usize, 1)? + network.text_positions.narrow(0, self.position, 1)?)?;
        self.position += 1;
        let mut looks = Vec::new();
        for (index, (layer, attention)) in network.decoder.iter().enumerate() {
            x = layer.attend(&x, &mut self.past[index])?;
            let (heard, weights) = attention.attend(&x.apply(&attention.norm)?, &self.audio[index])?;
            x = layer.feed(&(x + heard)?)?;
            for head in (0..attention.heads).filter(|&head| network.aligns(index, head)) {
                looks.push(weights.get(head)?);
            }
        }
        let logits = x.apply(&network.decoder_norm)?.matmul(&network.tokens.t()?)?.squeeze(0)?;
        let log_probabilities = candle_nn::ops::log_softmax(&logits, D::Minus1)?;
        Ok(Step { log_probabilities, attention: Tensor::cat(&looks, 0)?.mean(0)? })
    }
}
