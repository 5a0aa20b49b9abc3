use std::sync::Arc;

use reglow_media::movie::{Playback, animation, probe};
use reglow_protocol::{Digest, Movie};

use crate::{COUNTER, Made};

fn open(file: &Made) -> anyhow::Result<Movie> {
    Ok(match animation(&file.bytes())? {
        Some(movie) => movie,
        None => probe(&file.path, Digest::default())?.0,
    })
}

#[test]
fn every_kind_shows_the_frame_of_the_time_through_jumps_and_loops() {
    for (name, options) in [
        ("a b.mp4", "-g 20 -crf 1 -pix_fmt yuv444p"),
        ("a.webm", "-g 20 -lossless 1 -pix_fmt yuv444p"),
        ("a.apng", "-pix_fmt rgb24"),
        ("a.webp", "-lossless 1 -pix_fmt bgra"),
    ] {
        let file = Made::new(name, COUNTER, options);
        let movie = Arc::new(open(&file).expect(name));
        assert_eq!((movie.size, movie.frame_count()), ([16, 16], 60), "{name}");
        let mut playback = Playback::new(movie.clone(), true);
        for frame in [0_i32, 1, 2, 45, 21, 59, 60, 61, 6030, -1] {
            let time = (f64::from(frame) + 0.5) * movie.duration() / 60.0;
            let rgba = playback.frame(time, true).unwrap().unwrap();
            assert!(rgba[0].abs_diff(4 * frame.rem_euclid(60) as u8) <= 2, "{name}: frame {frame} is {}", rgba[0]);
            assert!(rgba[2] < 9 && rgba[rgba.len() - 2] > 246, "{name} has its bottom row first");
            assert_eq!(playback.frame(time, true).unwrap(), None);
        }
    }
}

#[test]
fn a_window_is_never_kept_waiting_and_catches_up() {
    let file = Made::new("a.mp4", COUNTER, "-crf 1 -pix_fmt yuv444p");
    let mut playback = Playback::new(open(&file).unwrap().into(), false);
    for frame in [40, 50, 3] {
        let time = f64::from(frame) / 30.0;
        let mut shown = playback.frame(time, false).unwrap();
        while playback.is_behind() {
            std::thread::sleep(std::time::Duration::from_millis(1));
            shown = playback.frame(time, false).unwrap().or(shown);
        }
        assert!(shown.unwrap()[0].abs_diff(4 * frame) <= 2);
    }
}

#[test]
fn a_half_written_file_is_refused() {
    for (name, options) in
        [("a.mp4", ""), ("b.mp4", "-movflags +faststart"), ("a.webm", ""), ("a.gif", ""), ("a.apng", "")]
    {
        let file = Made::new(name, "testsrc2=s=64x64:d=2", options);
        assert!(open(&file).is_ok(), "{name}");
        let bytes = file.bytes();
        std::fs::write(&file.path, &bytes[..bytes.len() * 3 / 4]).unwrap();
        assert!(open(&file).is_err(), "{name}");
    }
}

#[test]
fn a_still_is_no_animation() {
    for name in ["a.png", "a.gif", "a.webp", "a.jpg"] {
        assert_eq!(animation(&Made::new(name, COUNTER, "-frames:v 1").bytes()).unwrap(), None, "{name}");
    }
}

#[test]
fn a_playlist_under_a_video_s_name_is_refused() {
    let file = Made::new("real.mp4", COUNTER, "");
    let list = file.path.with_file_name("list.mp4");
    std::fs::write(&list, "ffconcat version 1.0\nfile real.mp4\n").unwrap();
    assert!(probe(&list, Digest::default()).is_err());
}
