use reglow_media::encode::{Encoding, Format, Frame, Pixels, Timeline};
use reglow_media::movie::{animation, probe};
use reglow_protocol::Digest;

fn solid(size: [u32; 2], [red, green, blue, alpha]: [u8; 4]) -> Frame {
    Frame { size, pixels: Pixels::Bgra8(vec![[blue, green, red, alpha]; (size[0] * size[1]) as usize]) }
}

fn movie(encoding: Encoding, fps: f64, frames: Vec<Frame>) -> Vec<u8> {
    let (timeline, mut bytes) = (Timeline { start: 0.0, fps, frames: frames.len() as u32 }, Vec::new());
    encoding.write_movie(timeline, &[], &mut frames.into_iter(), &mut bytes).unwrap();
    bytes
}

#[test]
fn stills_keep_their_colours_and_name_their_maker() {
    let file = tempfile::NamedTempFile::new().unwrap();
    for format in [Format::Png, Format::Jpeg, Format::WebP, Format::Exr, Format::Gif] {
        let (alpha, mut bytes) = (format.has_alpha() && format != Format::Gif, Vec::new());
        Encoding { format, alpha, is_deep: false }.write_still(solid([9, 5], [200, 100, 50, 128]), &mut bytes).unwrap();
        let found = image::load_from_memory(&bytes).unwrap().into_rgba8()[(8, 4)].0;
        let wanted = [200, 100, 50, if alpha { 128 } else { 255 }];
        assert!(found.iter().zip(wanted).all(|(a, b)| a.abs_diff(b) <= 2), "{format:?}: {found:?}");
        std::fs::write(&file, bytes).unwrap();
        assert!(reglow_output::is_rendered(file.path()), "{format:?}");
    }
}

#[test]
fn floats_are_kept_by_exr_and_encoded_for_png() {
    let frame =
        Frame { size: [1, 1], pixels: Pixels::Float { rgba: vec![[0.5, 70_000.25, -1.0, 1.0]], is_linear: true } };
    let decoded = |format, is_deep| {
        let mut bytes = Vec::new();
        Encoding { format, alpha: false, is_deep }.write_still(frame.clone(), &mut bytes).unwrap();
        image::load_from_memory(&bytes).unwrap()
    };
    assert_eq!(decoded(Format::Exr, false).into_rgb32f().into_raw(), [0.5, 70_000.25, -1.0]);
    assert_eq!(decoded(Format::Png, true).into_rgb16().into_raw(), [48_192, 65_535, 0]);
}

#[test]
fn an_animation_lasts_as_long_as_its_frames() {
    for (format, fps, frames) in
        [(Format::Gif, 10.0, 30), (Format::Gif, 60.0, 60), (Format::Png, 60.0, 60), (Format::Png, 29.97, 9)]
    {
        let bytes =
            movie(Encoding::opaque(format), fps, (0..frames).map(|red| solid([2, 2], [red, 0, 0, 255])).collect());
        let seconds = animation(&bytes.into()).unwrap().unwrap().duration();
        assert!((seconds - f64::from(frames) / fps).abs() < 1e-3, "{format:?} at {fps}: {seconds}");
    }
}

#[test]
fn a_video_comes_back_with_its_size_colours_and_alpha() {
    let file = tempfile::NamedTempFile::new().unwrap();
    for (format, size, alpha) in
        [(Format::Mp4, [32, 18], 255), (Format::Mp4, [33, 17], 255), (Format::WebM, [33, 17], 100)]
    {
        let (encoding, wanted) = (Encoding { format, alpha: alpha < 255, is_deep: false }, [30, 200, 90, alpha]);
        std::fs::write(&file, movie(encoding, 24.0, vec![solid(size, wanted); 5])).unwrap();
        let (movie, first) = probe(file.path(), Digest::default()).unwrap();
        assert_eq!((movie.size, movie.frame_count()), (size, 5));
        assert!(first.iter().zip(wanted).all(|(a, b)| a.abs_diff(b) <= 3), "{format:?}: {:?}", &first[..4]);
    }
}
