//! A language of one word a line that uses every feature of the graph. A file's value is its expanded text.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use reglow_graph::{Context, Pending, Rules};
use reglow_protocol::net::Part;
use reglow_protocol::{Blob, Channels, Diagnostic, FileName, Files, Image, ImageId, Outcome, Place, Sample, Snapshot};

pub struct Toy(pub PathBuf);

enum Stop {
    Pending,
    Broken(Box<Diagnostic>),
}

fn expand(name: &FileName, context: &Context<FileName, String>, out: &mut String) -> Result<(), Stop> {
    let broken = |message: String| Stop::Broken(Diagnostic::error(Place::file(name), message).into());
    let file = context.read(name).map_err(|error| broken(error.to_string()))?;
    if !file.text().ends_with('\n') {
        return Err(broken("it is unfinished".into()));
    }
    for line in file.text().lines() {
        let (word, path) = line.split_once(' ').unwrap_or((line, ""));
        let other = context.resolve(&name.folder(), path);
        match word {
            "include" => expand(&other, context, out)?,
            "need" => *out += context.need(other).map_err(|Pending| Stop::Pending)?.as_deref().map_or("?", |it| it),
            "peek" => *out += context.need(other).ok().flatten().as_deref().map_or("?", |it| it),
            "want" => context.want(other),
            "want-if-odd" if out.len() % 2 == 1 => context.want(other),
            "exists" => *out += if context.exists(&other) { "yes" } else { "no" },
            "newest" => {
                let entries = context.list(&other);
                *out += entries.iter().max_by_key(|entry| entry.modified).map_or("", |entry| entry.name.as_str());
            }
            "list" => context.list(&other).iter().for_each(|entry| *out += &format!("{} ", entry.name)),
            "code" => *out += &context.read_source(&other).map_or_else(|it| it.to_string(), |it| it.text().into()),
            "stall" => {
                while !context.is_superseded() {
                    std::thread::sleep(Duration::from_millis(1));
                }
            }
            "panic" => panic!("on purpose"),
            "broken" => return Err(broken("it is broken".into())),
            _ => *out += word,
        }
    }
    Ok(())
}

impl Rules for Toy {
    type Key = FileName;
    type Value = String;

    fn folder(&self) -> &Path {
        &self.0
    }

    fn root(&self) -> FileName {
        FileName::new("0")
    }

    fn run(&self, key: &FileName, context: &Context<FileName, String>) -> Result<Outcome<String>, Pending> {
        let mut text = String::new();
        match expand(key, context, &mut text) {
            Ok(()) => Ok(Ok(text).into()),
            Err(Stop::Broken(error)) => Ok(Err(*error).into()),
            Err(Stop::Pending) => Err(Pending),
        }
    }

    fn parts(&self, key: &FileName, text: &String) -> Vec<Part> {
        let bands = vec![Blob::new(text.clone())];
        let image = Image::new([text.len() as u32, 1, 1], Channels::R, Sample::U8, bands);
        vec![Part::Image(ImageId(key.as_str().into()), Arc::new(image))]
    }

    fn asset(&self, key: &FileName) -> Option<FileName> {
        Some(key.clone())
    }

    fn most_listed(&self, _: &FileName) -> usize {
        3
    }

    fn is_heavy(&self, key: &FileName) -> bool {
        key.as_str().ends_with(['3', '6'])
    }
}

pub fn value<'a>(snapshot: &'a Snapshot, key: &str) -> Option<&'a str> {
    std::str::from_utf8(snapshot.images.get(&ImageId(key.into()))?.bands[0].bytes()).ok()
}
