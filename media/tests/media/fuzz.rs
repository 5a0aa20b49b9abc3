//! Damaged files and packets may be refused, but must not crash anything.

use std::time::{Duration, Instant};

use reglow_media::control::decode_osc;
use reglow_media::movie::animation;
use reglow_media::sound::{Analyser, Track, decode};

use crate::control::{GAIN, bundle};
use crate::{COUNTER, Made};

/// Runs 200 rounds of each seed, and then more for `REGLOW_FUZZ_SECONDS`. Returns how many were accepted and refused.
fn fuzz(seeds: &[Vec<u8>], accepts: impl Fn(Vec<u8>) -> bool) -> [u32; 2] {
    let seconds = std::env::var("REGLOW_FUZZ_SECONDS").map_or(0, |text| text.parse().unwrap());
    let (deadline, mut random) = (Instant::now() + Duration::from_secs(seconds), fastrand::Rng::with_seed(17));
    let mut counts = [0; 2];
    for (_, seed) in
        (0..).zip(seeds.iter().cycle()).take_while(|(round, _)| *round < 200 * seeds.len() || Instant::now() < deadline)
    {
        let mut bytes = seed.clone();
        for _ in 0..random.usize(1..4) {
            let reach = if random.bool() { 64 } else { bytes.len() };
            let index = random.usize(..reach.min(bytes.len()));
            bytes[index] = [0, 0x7f, 0xff, random.u8(..)][random.usize(..4)];
        }
        if random.u8(..8) == 0 {
            bytes.truncate(random.usize(..bytes.len()));
        }
        counts[usize::from(!accepts(bytes))] += 1;
    }
    counts
}

#[test]
fn sounds() {
    let seeds = ["a.wav", "a.mp3", "a.ogg", "a.flac"].map(|name| Made::new(name, "sine=d=0.1", "").bytes().to_vec());
    let analyse = |sound| Analyser::new(Default::default()).texels(&Track::looping(&sound), 0.05);
    assert!(!fuzz(&seeds, |bytes| decode(bytes.into()).map(analyse).is_ok()).contains(&0));
}

#[test]
fn animations() {
    let seeds = ["a.gif", "a.apng", "a.webp"].map(|name| Made::new(name, COUNTER, "-frames:v 3").bytes().to_vec());
    assert!(!fuzz(&seeds, |bytes| matches!(animation(&bytes.into()), Ok(Some(_)))).contains(&0));
}

#[test]
fn osc_packets() {
    let seeds = [GAIN.to_vec(), bundle(&[GAIN, b"/a\0\0,[ff]s\0\0\0\0\0\0\0\0\0\0abc\0"])];
    assert!(!fuzz(&seeds, |bytes| decode_osc(&bytes).is_some()).contains(&0));
}
