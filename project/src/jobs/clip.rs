//! Files that a texture may name and that play over time: sounds, videos, animated images and numbered sequences.
//!
//! Each becomes an image that carries a clip, so that it is watched, sent and kept like any other image.

use std::collections::HashSet;
use std::sync::Arc;

use anyhow::{Context as _, anyhow, ensure};
use reglow_media::{movie, sound};
use reglow_protocol::{
    Blob, Channels, Clip, Diagnostic, FileName, Files, Image, MAX_ASSET_BYTES, Movie, MovieFrames, Outcome, Place,
    ReadError, Sample, SoundTexture,
};

use super::load::decode;
use super::outcome::{quietly, with_file};
use crate::files::{FileKind, unreadable};
use crate::keys::{Context, FromValue};
use crate::sequence::Sequence;

/// Frames a second in a sequence, unless its texture says otherwise.
const SEQUENCE_FPS: f64 = 24.0;

/// The job of an image's key. If the files are `watched`, a video is copied, since a save would change it under a viewer.
pub fn image_or_clip(context: &Context, name: &FileName, is_watched: bool) -> Outcome<Image> {
    let located = |result: anyhow::Result<Image>| {
        Outcome::from(result.map_err(|error| Diagnostic::error(Place::file(name), format!("{error:#}"))))
    };
    if let Some(sequence) = Sequence::of(name).filter(|_| !context.exists(name)) {
        return located(read_sequence(context, &sequence));
    }
    match FileKind::of(name) {
        Some(FileKind::Sound) => {
            with_file(context, name, |file| located(sound::decode(file.bytes.clone()).map(silence)))
        }
        Some(FileKind::Video) => match context.version(name) {
            Ok((path, version)) => {
                let opened = if is_watched { movie::probe_copy(&path, version) } else { movie::probe(&path, version) };
                located(opened.map(|(movie, first)| poster(movie, first)).context("cannot open this video"))
            }
            Err(ReadError::Missing) => quietly(None),
            Err(error) => located(Err(anyhow!(unreadable(name, &error)))),
        },
        _ => {
            with_file(context, name, |file| match (decode(context, name, &file.bytes), movie::animation(&file.bytes)) {
                (Outcome { value: Some(_), .. }, Err(error)) => located(Err(error)),
                (still, movie) => {
                    still.map(|still| Image { clip: movie.ok().flatten().map(|it| Clip::Movie(it.into())), ..still })
                }
            })
        }
    }
}

fn silence(sound: reglow_protocol::Sound) -> Image {
    let [width, height] = SoundTexture::default().size();
    let rows = [0, 128].map(|level: u8| vec![level; width as usize]).concat();
    Image {
        clip: Some(Clip::Sound(sound)),
        ..Image::new([width, height, 1], Channels::R, Sample::U8, vec![Blob::new(rows)])
    }
}

fn poster(movie: Movie, first_frame: Vec<u8>) -> Image {
    let image = Image::new([movie.size[0], movie.size[1], 1], Channels::Rgba, Sample::U8, vec![Blob::new(first_frame)]);
    Image { clip: Some(Clip::Movie(Arc::new(movie))), ..image }
}

fn read_sequence(context: &Context, sequence: &Sequence) -> anyhow::Result<Image> {
    let first = Sequence::FIRST_NUMBERS.into_iter().find(|&number| context.exists(&sequence.file(number)));
    let first =
        first.with_context(|| format!("this sequence has no `{}` or `{}`", sequence.file(0), sequence.file(1)))?;
    // A frame that was good the last time need not be decoded again.
    let (known, known_size): (HashSet<_>, _) =
        match context.previous().and_then(Image::of).and_then(|it| it.clip.as_ref()) {
            Some(Clip::Movie(movie)) if let MovieFrames::Sequence { files, .. } = &movie.frames => {
                (files.iter().map(Blob::digest).collect(), movie.size)
            }
            _ => Default::default(),
        };
    let (mut files, mut bytes, mut start) = (Vec::new(), 0, None);
    for name in (first..).map(|number| sequence.file(number)).take_while(|_| !context.is_superseded()) {
        let file = match context.read(&name) {
            Err(ReadError::Missing) => break,
            read => Blob::new(read.map_err(|error| anyhow!(unreadable(&name, &error)))?.bytes),
        };
        bytes += file.bytes().len() as u64;
        ensure!(bytes <= MAX_ASSET_BYTES, "its files together are larger than the limit of 2 GiB");
        let size = if start.is_some() && known.contains(&file.digest()) {
            known_size
        } else {
            let (size, rgba) = movie::decode_still(file.bytes()).with_context(|| format!("cannot decode `{name}`"))?;
            start.get_or_insert((size, rgba));
            size
        };
        ensure!(
            start.as_ref().is_some_and(|(first, _)| *first == size),
            "`{name}` differs in size from the first frame"
        );
        files.push(file);
    }
    let (size, rgba) = start.context("this sequence has no frames")?;
    Ok(poster(Movie { size, frames: MovieFrames::Sequence { files, fps: SEQUENCE_FPS } }, rgba))
}
