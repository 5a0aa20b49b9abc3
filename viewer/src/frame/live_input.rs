//! Textures that change with time. A plan only makes room for one, and each frame fills it as of the clock.
//!
//! A new kind of input needs a variant of [`LiveInput`], a size in `plan/prepare/textures.rs`, a format in
//! `gpu/store/live.rs`, and a [`Reader`].

use std::sync::Arc;

use half::f16;
use reglow_media::movie::{Playback, Webcam};
use reglow_media::sound::{Analyser, Microphone, SAMPLE_RATE, Track};
use reglow_protocol::{Channels, Clip, LiveInput, SoundSource};
use wgpu::{CommandEncoder, TextureFormat};

use super::input::Input;
use crate::gpu::device::Gpu;
use crate::gpu::store::LiveTexture;
use crate::plan::planned::Plan;

/// What a player is for, which decides how its inputs behave.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Purpose {
    /// Each frame waits for the movie frame of its time. No device is opened, since nothing could show that it is on.
    #[default]
    File,
    /// A late movie frame is shown when it comes, and the microphone and the webcam are opened if the scene reads them.
    Window,
    /// As in a window, but without devices.
    Comparison,
}

#[derive(Default)]
pub struct LiveInputs {
    pub purpose: Purpose,
    feeds: Vec<Feed>,
    microphone: Option<Microphone>,
    webcam: Option<Webcam>,
}

/// One texture, and what fills it.
struct Feed {
    texture: Arc<LiveTexture>,
    clip: Option<Clip>,
    sound: Option<SoundSource>,
    reader: Reader,
    is_filled: bool,
    failure: Option<String>,
}

enum Reader {
    Keyboard,
    /// Without a track, it reads the microphone or silence.
    Sound(Box<Analyser>, Option<Track>),
    /// With the seconds of the movie that pass in one of the scene's.
    Movie(Playback, f64),
    Webcam,
}

/// The moment that a frame shows.
pub struct Moment<'a> {
    pub time: f64,
    /// False while a paused step is drawn again, when the keyboard and the devices must give what they gave before.
    pub is_new_step: bool,
    pub input: &'a Input,
}

impl LiveInputs {
    /// Keeps the readers whose files are as they were, and opens or closes the devices.
    pub fn follow(&mut self, plan: &Plan) {
        let mut old = std::mem::take(&mut self.feeds);
        for texture in &plan.live_inputs {
            let sound = plan.snapshot.scene.sound_of(&texture.key.input).cloned();
            let file = plan.snapshot.scene.file_of(&texture.key.input);
            let clip = file.and_then(|id| plan.snapshot.images.get(id)?.clip.clone());
            let before = old.extract_if(.., |feed| Arc::ptr_eq(&feed.texture, texture)).next();
            let is_filled = before.as_ref().is_some_and(|feed| feed.is_filled);
            self.feeds.extend(before.filter(|feed| feed.clip == clip && feed.sound == sound).or_else(|| {
                let reader = Reader::new(texture, clip.as_ref(), sound.as_ref())?;
                Some(Feed { texture: texture.clone(), clip, sound, reader, is_filled, failure: None })
            }));
        }
        let [listens, films] = [self.listens(), self.films()].map(|is_read| is_read && self.purpose == Purpose::Window);
        self.microphone = listens.then(|| self.microphone.take().unwrap_or_else(Microphone::open));
        self.webcam = films.then(|| self.webcam.take().unwrap_or_else(Webcam::open));
    }

    pub fn fill(&mut self, gpu: &Gpu, encoder: &mut CommandEncoder, moment: &Moment) {
        let filmed = self.webcam.as_ref().filter(|_| moment.is_new_step).and_then(Webcam::take_frame);
        let heard = self.microphone.as_ref().map(Microphone::latest);
        for Feed { texture, sound, reader, is_filled, failure, .. } in &mut self.feeds {
            let (key, is_due) = (&texture.key, moment.is_new_step || !*is_filled);
            let texels = match reader {
                Reader::Keyboard => is_due.then(|| moment.input.keyboard().to_vec()),
                Reader::Sound(analyser, Some(track)) => Some(floats(texture, &analyser.texels(track, moment.time))),
                Reader::Sound(analyser, None) => is_due.then(|| {
                    let heard = heard.clone().filter(|_| *sound == Some(SoundSource::Microphone));
                    let (track, end) = heard.unwrap_or_else(|| (Track::piece(SAMPLE_RATE, 0, [].into_iter()), 0.0));
                    floats(texture, &analyser.texels(&track, end))
                }),
                Reader::Movie(playback, speed) => {
                    // A texture that has had no frame yet would show as a black flash.
                    let frame = playback.frame(moment.time * *speed, self.purpose == Purpose::File || !*is_filled);
                    if let (Err(error), LiveInput::Movie(file, _)) = (&frame, &key.input) {
                        *failure = Some(format!("`{file}` cannot be played: {error:#}"));
                    }
                    frame.ok().flatten().map(|rgba| keep_channels(rgba, key.reading.format))
                }
                Reader::Webcam => filmed.as_ref().map(|rgba| {
                    let mut rows = Vec::from_iter(rgba.chunks(key.size[0] as usize * 4));
                    if key.reading.flipped {
                        rows.reverse();
                    }
                    keep_channels(rows.concat(), key.reading.format)
                }),
            };
            if let Some(texels) = texels {
                texture.write(gpu, encoder, &texels);
                *is_filled = true;
            }
        }
    }

    /// Whether some movie has yet to show the frame of the last moment.
    pub fn is_behind(&self) -> bool {
        self.feeds.iter().any(|feed| matches!(&feed.reader, Reader::Movie(playback, _) if playback.is_behind()))
    }

    /// The devices that the scene reads, as a sentence would name them.
    pub fn devices(&self) -> impl Iterator<Item = &'static str> {
        device_names([self.listens(), self.films()])
    }

    /// Those of [`Self::devices`] that are on.
    pub fn open_devices(&self) -> impl Iterator<Item = &'static str> {
        let listens = self.microphone.as_ref().is_some_and(|it| it.problem().is_none());
        device_names([listens, self.webcam.as_ref().is_some_and(|it| it.problem().is_none())])
    }

    fn listens(&self) -> bool {
        self.feeds.iter().any(|feed| feed.sound == Some(SoundSource::Microphone))
    }

    fn films(&self) -> bool {
        self.feeds.iter().any(|feed| matches!(feed.reader, Reader::Webcam))
    }

    /// Why some input gives nothing, or nothing new.
    pub fn problems(&self) -> impl Iterator<Item = &str> {
        let devices =
            [self.microphone.as_ref().and_then(Microphone::problem), self.webcam.as_ref().and_then(Webcam::problem)];
        self.feeds.iter().filter_map(|feed| feed.failure.as_deref()).chain(devices.into_iter().flatten())
    }
}

fn device_names(are_named: [bool; 2]) -> impl Iterator<Item = &'static str> {
    ["the microphone", "the webcam"].into_iter().zip(are_named).filter_map(|(name, is_named)| is_named.then_some(name))
}

impl Reader {
    fn new(texture: &LiveTexture, clip: Option<&Clip>, sound: Option<&SoundSource>) -> Option<Self> {
        Some(match (&texture.key.input, clip) {
            (LiveInput::Keyboard, _) => Self::Keyboard,
            (LiveInput::Sound(_, form), clip) => {
                let stand_in = (sound == Some(&SoundSource::MadeUp)).then(Track::made_up);
                Self::Sound(Box::new(Analyser::new(*form)), clip.and_then(Clip::sound).map(Track::looping).or(stand_in))
            }
            (LiveInput::Movie(_, rate), Some(Clip::Movie(movie))) if movie.size == texture.key.size => {
                let speed = rate.map_or(1.0, |rate| rate.fps() * movie.duration() / movie.frame_count() as f64);
                Self::Movie(Playback::new(movie.clone(), texture.key.reading.flipped), speed)
            }
            (LiveInput::Movie(..), _) => return None,
            (LiveInput::Webcam, _) => Self::Webcam,
        })
    }
}

fn floats(texture: &LiveTexture, texels: &[[f32; 4]]) -> Vec<u8> {
    match texture.format() {
        TextureFormat::Rgba32Float => bytemuck::cast_slice(texels).to_vec(),
        _ => texels.as_flattened().iter().flat_map(|&number| f16::from_f32(number).to_le_bytes()).collect(),
    }
}

/// As for an image, a channel that the texture's `format` lacks is 0, or for alpha 1.
fn keep_channels(mut rgba: Vec<u8>, format: Channels) -> Vec<u8> {
    if format != Channels::Rgba {
        let kept = format as usize;
        rgba.chunks_exact_mut(4).for_each(|texel| texel[kept..].copy_from_slice(&[0, 0, 0, 255][kept..]));
    }
    rgba
}
