//! The debugger's part in `reglow render`: a painted picture, dumped buffers, and assertions.

use std::io::BufWriter;
use std::path::PathBuf;

use anyhow::bail;
use reglow_debug::Paint;
use reglow_output::Writer;
use reglow_viewer::{FaultyLine, Player};

use crate::print::{self, Printer};

#[derive(clap::Args)]
pub struct Inspection {
    /// Draws a variable's last value on a line in place of the picture; or `turns` of loops, or the line of `faults`
    #[arg(long, value_name = "FILE:LINE:NAME")]
    show: Option<Paint>,
    /// The pass for --show, by its label, target or shader [default: the last that fits]
    #[arg(long, value_name = "NAME", requires = "show")]
    pass: Option<String>,
    /// Writes a buffer after the last frame: as .json in the shape of its declaration, or else its bytes
    #[arg(long, value_name = "NAME=FILE", value_parser = dump)]
    dump: Vec<(String, PathBuf)>,
}

fn dump(text: &str) -> Result<(String, PathBuf), &'static str> {
    let (name, file) = text.split_once('=').filter(|(_, file)| !file.is_empty()).ok_or("expected NAME=FILE")?;
    Ok((name.into(), file.into()))
}

fn is_json(file: &std::path::Path) -> bool {
    file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"))
}

impl Inspection {
    pub fn is_painting(&self) -> bool {
        self.show.is_some()
    }

    /// Comes before the first frame, so that a wrong name costs no drawing.
    pub fn prepare(&self, player: &mut Player, writer: &Writer) -> anyhow::Result<()> {
        (player.debugger.paint, player.debugger.paint_pass) = (self.show.clone(), self.pass.clone());
        for (name, file) in &self.dump {
            player.buffer_size(name)?;
            is_json(file).then(|| player.buffer_type(name)).transpose()?;
            writer.check(file)?;
        }
        Ok(())
    }

    /// Draws a frame, which fails if an assertion does, or if it cannot be painted.
    pub fn draw(&self, frame: u32, player: &mut Player, printer: &Printer) -> anyhow::Result<()> {
        draw_to_the_end(frame, player, printer)?;
        let failed = player.debugger.failed_assertions();
        if !failed.is_empty() {
            printer.diagnostics(failed);
            bail!("{} failed in frame {frame}", print::count(failed.len(), "assertion"));
        }
        match player.debugger.painting() {
            Some(Err(reason)) => bail!("{reason}"),
            _ => Ok(()),
        }
    }

    /// Comes after the last frame.
    pub fn finish(&self, player: &Player, writer: &Writer) -> anyhow::Result<()> {
        let painting = player.debugger.painting().and_then(|painting| painting.as_ref().ok());
        for FaultyLine { place, colour, example } in painting.iter().flat_map(|painting| &painting.faulty_lines) {
            let [red, green, blue] = colour.map(|channel| (channel * 255.0).round() as u8);
            let (file, line) = (&place.file, place.line);
            print::note(format_args!("#{red:02x}{green:02x}{blue:02x} is {file}:{line}, as at {example}"));
        }
        for (name, file) in &self.dump {
            let bytes = player.read_buffer(name, u64::MAX)?;
            writer.write(file, |out| match is_json(file) {
                true => {
                    let mut out = BufWriter::new(out);
                    serde_json::to_writer(&mut out, &player.buffer_type(name)?.read(&bytes))?;
                    Ok(std::io::Write::flush(&mut out)?)
                }
                false => Ok(out.write_all(&bytes)?),
            })?;
        }
        Ok(())
    }
}

/// Draws a frame, which fails if one of its loops does not end.
pub fn draw_to_the_end(frame: u32, player: &mut Player, printer: &Printer) -> anyhow::Result<()> {
    player.draw_alone()?;
    if let Some(error) = player.runaway() {
        printer.diagnostics(std::slice::from_ref(error));
        bail!("frame {frame} could not be finished");
    }
    Ok(())
}
