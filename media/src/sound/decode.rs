//! WAV, MP3, Ogg Vorbis and FLAC files.

use std::io::Cursor;

use anyhow::{Context, anyhow, ensure};
use bytes::Bytes;
use reglow_protocol::{Blob, MAX_ASSET_BYTES, Sound};
use symphonia::core::codecs::audio::AudioDecoderOptions;
use symphonia::core::errors::Error;
use symphonia::core::formats::TrackType;
use symphonia::core::io::MediaSourceStream;

pub const EXTENSIONS: [&str; 5] = [".wav", ".mp3", ".ogg", ".oga", ".flac"];

/// An encoder's padding can make a whole file this many samples shorter than its header says.
const PADDING: u64 = 2304;

/// Decodes a file by its content. Of more than two channels, the first two are kept.
pub fn decode(bytes: Bytes) -> anyhow::Result<Sound> {
    // The decoders assert some of what they expect of a header.
    let decoded = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| decode_all(bytes)));
    decoded.unwrap_or_else(|_| Err(anyhow!("it is damaged"))).context("cannot decode this sound")
}

fn decode_all(bytes: Bytes) -> anyhow::Result<Sound> {
    let (is_mp3_with_estimated_length, is_streamed_wav) = (lacks_mp3_length(&bytes), lacks_wav_length(&bytes));
    ensure!(!bytes.starts_with(b"OggS") || has_last_ogg_page(&bytes), "the file ends before its sound does");
    let source = MediaSourceStream::new(Box::new(Cursor::new(bytes)), Default::default());
    let probed =
        symphonia::default::get_probe().probe(&Default::default(), source, Default::default(), Default::default());
    let mut file = probed.map_err(|error| match error {
        Error::Unsupported(_) => anyhow!("it is no WAV, MP3, Ogg Vorbis or FLAC file"),
        other => other.into(),
    })?;
    let track = file.default_track(TrackType::Audio).context("it has no sound track")?;
    let (id, promised) = (track.id, track.num_frames.filter(|_| !is_mp3_with_estimated_length && !is_streamed_wav));
    // Gapless decoding would cut the sound at a length that was only guessed.
    let options = AudioDecoderOptions::default().gapless(!is_mp3_with_estimated_length);
    let codec = track.codec_params.as_ref().and_then(|codec| codec.audio());
    let decoder = codec.map(|codec| symphonia::default::get_codecs().make_audio_decoder(codec, &options));
    let mut decoder = decoder.and_then(Result::ok).context("its codec is none of PCM, MP3, Vorbis and FLAC")?;

    let (mut samples, mut interleaved, mut rate) = (Vec::<[[u8; 2]; 2]>::new(), Vec::<i16>::new(), 0);
    let (mut packets, mut damaged) = (0, 0);
    loop {
        let packet = match file.next_packet() {
            Ok(Some(packet)) if packet.track_id != id => continue,
            Ok(Some(packet)) => packet,
            // Whether an end came too early is judged below, by the length that the header promised.
            Ok(None) | Err(Error::IoError(_) | Error::ResetRequired) => break,
            Err(error) => return Err(error.into()),
        };
        packets += 1;
        let Ok(decoded) = decoder.decode(&packet) else {
            damaged += 1;
            continue;
        };
        let channels = decoded.num_planes().max(1);
        rate = decoded.spec().rate();
        decoded.copy_to_vec_interleaved(&mut interleaved);
        let stereo = interleaved.chunks_exact(channels).map(|frame| [frame[0], frame[1 % channels]]);
        samples.extend(stereo.map(|pair| pair.map(i16::to_le_bytes)));
        ensure!(samples.len() as u64 * 4 <= MAX_ASSET_BYTES, "it is longer than the limit of 2 GiB of samples");
    }
    // An MP3 that was cut out of a longer one starts with a few packets that refer to lost ones.
    ensure!(damaged <= 4, "{damaged} of its {packets} packets are damaged");
    let length = samples.len() as u64;
    let is_whole = |promised: u64| length + PADDING.min(promised / 8) >= promised;
    ensure!(promised.is_none_or(is_whole), "the file ends before its sound does");
    ensure!(length > 0 && rate > 0, "it has no samples");
    Ok(Sound { rate, samples: Blob::new(samples.into_flattened().into_flattened()) })
}

/// Without one of these tags, an MP3's length is a guess from the size of its first packets.
fn lacks_mp3_length(bytes: &[u8]) -> bool {
    let is_other = [b"RIFF", b"OggS", b"fLaC"].iter().any(|magic| bytes.starts_with(*magic));
    !is_other && !bytes.windows(4).any(|tag| matches!(tag, b"Xing" | b"Info" | b"VBRI"))
}

/// A program that writes a WAV to a pipe cannot go back to fill in its length, and leaves a huge one.
fn lacks_wav_length(bytes: &[u8]) -> bool {
    matches!(bytes, [b'R', b'I', b'F', b'F', _, _, _, 0x7f | 0x80 | 0xff, ..])
}

/// An Ogg stream has no length at its start, but marks its last page.
fn has_last_ogg_page(bytes: &[u8]) -> bool {
    const IS_LAST: u8 = 4;
    bytes.windows(6).rev().find(|header| header.starts_with(b"OggS\0")).is_some_and(|header| header[5] & IS_LAST != 0)
}
