//! Feeds packets straight to the Opus decoder, which has `unsafe` code. In an Ogg file a checksum would stop most of them.

#![no_main]

use opus_pure::OpusDecoder;

const LONGEST_PACKET_SAMPLES: usize = 5760;

// The first byte chooses mono or stereo. Each packet follows a byte that gives its length, and an empty one is a seek.
libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((first, mut rest)) = input.split_first() else { return };
    let channels = 1 + usize::from(first & 1);
    let Ok(mut decoder) = OpusDecoder::new(48_000, channels) else { return };
    let mut samples = vec![0.0; LONGEST_PACKET_SAMPLES * channels];
    while let Some((&len, after)) = rest.split_first() {
        let packet;
        (packet, rest) = after.split_at(usize::from(len).min(after.len()));
        if packet.is_empty() {
            decoder.reset_state().ok();
        } else {
            decoder.decode(packet, LONGEST_PACKET_SAMPLES, &mut samples).ok();
        }
    }
});
