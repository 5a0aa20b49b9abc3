use std::f64::consts::TAU;

use reglow_media::sound::{Analyser, Mixer, Track, Transport, decode};
use reglow_protocol::{Blob, Sound, SoundForm, SoundTexture};

use crate::Made;

/// A loop of `seconds` at 44,100 Hz.
fn track(seconds: f64, wave: impl Fn(f64) -> f64) -> Track {
    let sample = |index| ((wave(f64::from(index) / 44_100.0) * 32_767.0).round() as i16).to_le_bytes();
    let samples = Vec::from_iter((0..(seconds * 44_100.0) as u32).flat_map(|index| [sample(index); 2]));
    Track::looping(&Sound { rate: 44_100, samples: Blob::new(samples.into_flattened()) })
}

/// A tone in the middle of one bin of a 2,048-point spectrum.
fn tone(bin: f64, amplitude: f64) -> impl Fn(f64) -> f64 {
    move |time| amplitude * (TAU * time * bin * 44_100.0 / 2048.0).sin()
}

fn analyser(form: SoundForm) -> Analyser {
    Analyser::new(SoundTexture { form, columns: None })
}

#[test]
fn each_format_decodes_to_its_tone_and_no_half_of_one_does() {
    for (name, options) in [
        ("a.wav", "-ac 1"),
        ("b.wav", "-ar 48000 -ac 2 -c:a pcm_s24le"),
        ("c.wav", "-ar 22050 -c:a pcm_f32le"),
        ("a.mp3", "-ac 2"),
        ("a.ogg", "-c:a libvorbis"),
        ("a.flac", "-ar 96000"),
    ] {
        let bytes = Made::new(name, "aevalsrc='0.5*sin(2*PI*440*t)|0.5*sin(2*PI*440*t)':d=3", options).bytes();
        let track = Track::looping(&decode(bytes.clone()).expect(name));
        assert!((track.period().unwrap() - 3.0).abs() < 0.03, "{name}: {:?}", track.period());
        for time in [0.5004, 1.2345] {
            let (found, wanted) = (track.at(time), 0.5 * (TAU * 440.0 * time).sin() as f32);
            assert!(found.iter().all(|found| (found - wanted).abs() < 0.04), "{name}: {found:?} is not {wanted}");
        }
        assert!(decode(bytes.slice(..bytes.len() * 3 / 4)).is_err(), "{name}");
    }
}

#[test]
fn files_that_state_no_length_decode() {
    for (name, options) in [("a.mp3", "-write_xing 0 -q:a 4"), ("a.wav", "-seekable 0")] {
        let sound = decode(Made::new(name, "sine=d=1", options).bytes()).expect(name);
        assert!((Track::looping(&sound).period().unwrap() - 1.0).abs() < 0.06, "{name}");
    }
}

#[test]
fn the_spectrum_has_the_levels_of_web_audio() {
    let texels = analyser(SoundForm::Shadertoy).texels(&track(4.0, tone(100.0, 0.01)), 3.0);
    // Blackman's window leaves 0.42, 0.25 and 0.04 of a tone in its own bin and the next two, and half of it is mirrored.
    for (bin, share) in [(100, 0.42), (101, 0.25), (98, 0.04)] {
        let wanted = (20.0 * (0.01_f32 * share / 2.0).log10() + 100.0) / 70.0 * 255.0;
        assert!((texels[bin][0] * 255.0 - wanted.floor()).abs() <= 1.0, "{bin}: {:?}", texels[bin]);
    }
    assert_eq!(texels[200][0], 0.0);
    let wave = analyser(SoundForm::Shadertoy).texels(&track(1.0, |_| 0.5), 0.5);
    assert_eq!(wave[512 + 7][0] * 255.0, 192.0);
}

#[test]
fn the_spectrum_falls_by_a_fifth_each_sixtieth_of_a_second() {
    let sound = track(2.0, |time| if time < 1.0 { tone(100.0, 0.1)(time) } else { 0.0 });
    let [early, late] =
        [1.1, 1.1 + 10.0 / 60.0].map(|time| analyser(SoundForm::Shadertoy).texels(&sound, time)[100][0]);
    assert!(((early - late) * 70.0 + 200.0 * 0.8_f32.log10()).abs() < 0.4, "{early} {late}");
}

#[test]
fn the_other_hosts_get_their_own_scales() {
    let sound = track(8.0, tone(100.0, 0.25));
    let at = |form, column: usize| analyser(form).texels(&sound, 3.0)[column];
    let assert_near = |found: f32, wanted: f32| assert!((found / wanted - 1.0).abs() < 0.02, "{found} is not {wanted}");
    assert_near(at(SoundForm::Bonzomatic, 100)[0], 0.5);
    assert_near(at(SoundForm::BonzomaticSmoothed, 100)[0], 0.5);
    assert_near(at(SoundForm::BonzomaticIntegrated, 100)[0], 0.5 * 178.0);
    assert_near(at(SoundForm::IsfSpectrum, 512 + 50)[1], 0.25);
    assert_near(at(SoundForm::Glslviewer, 255)[2], 160.0 / 255.0);
    let volume = Analyser::new(SoundTexture { form: SoundForm::IsfWave, columns: Some(1) }).texels(&sound, 3.0);
    assert_eq!(volume.len(), 2);
    assert_near((volume[0][0] - 0.5).abs(), 0.125);
}

#[test]
fn a_time_has_one_texture_however_the_clock_got_there() {
    let sound = track(7.0, |time| tone(40.0 + 9.0 * time.floor(), 0.3)(time));
    for form in
        [SoundForm::Shadertoy, SoundForm::BonzomaticSmoothed, SoundForm::BonzomaticIntegrated, SoundForm::Glslviewer]
    {
        let mut wandering = analyser(form);
        for time in [0.0, 6.5, 6.52, 1.0, 15.1, 13.0, 13.1, -2.0, 12.9, 13.0] {
            let (found, wanted) = (wandering.texels(&sound, time), analyser(form).texels(&sound, time));
            let pairs = found.as_flattened().iter().zip(wanted.as_flattened());
            assert!(pairs.map(|(a, b)| (a - b).abs()).fold(0.0, f32::max) < 0.005, "{form:?} at {time}");
        }
    }
}

#[test]
fn the_mixer_follows_jumps_and_pauses_without_a_click() {
    let (tracks, mut mixer) = ([track(10.0, |time| time / 10.0)], Mixer::default());
    let mut heard = vec![0.0];
    for (time, speed, level) in
        [(1.0, 1.0, 0.11), (1.13, 1.0, 0.12), (8.0, 2.0, 0.82), (8.2, 0.0, 0.0), (13.0, 1.0, 0.31)]
    {
        heard.extend(mixer.samples(&tracks, Transport { time, speed }, 48_000).take(4800).map(|[left, _]| left));
        assert!((heard.last().unwrap() - level).abs() < 1e-3, "{time}: {:?}", heard.last());
    }
    assert!(heard.windows(2).all(|pair| (pair[0] - pair[1]).abs() < 0.01));
}
