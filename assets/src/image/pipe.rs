//! Turns a PNG's compressed chunks into stored ones, a piece at a time.

use std::io::{self, BufRead, Cursor, Read, Seek, SeekFrom};
use std::sync::mpsc::{Receiver, SyncSender};

use super::Decoded;
use crate::zlib;

const LONGEST_STORED_BLOCK: usize = u16::MAX as usize;
/// Some encoders leave data after the last row, which readers pass over. Much of it is damage.
const SPARE_PIECES: usize = 128;

/// A PNG chunk. Its checksum is left as zero, for a reader that is told to ignore it.
fn chunk(name: &[u8; 4], parts: &[&[u8]]) -> Vec<u8> {
    let length = (parts.iter().map(|part| part.len() as u32).sum::<u32>()).to_be_bytes();
    [&[&length[..], name], parts, &[&[0; 4]]].concat().concat()
}

fn stored(block: &[u8]) -> Vec<u8> {
    let [low, high] = (block.len() as u16).to_le_bytes();
    chunk(b"IDAT", &[&[0, low, high, !low, !high], block])
}

/// Sends the rest of the file after its head. It stops early, without an error, when nobody listens.
#[tracing::instrument(skip_all)]
pub fn inflate(compressed: &[&[u8]], pieces: SyncSender<Vec<u8>>) -> Decoded<()> {
    const ZLIB_HEADER: &[u8] = &[0x78, 0x01];
    const EMPTY_LAST_BLOCK: &[u8] = &[1, 0, 0, 0xff, 0xff];
    const IGNORED_CHECKSUM: &[u8] = &[0; 4];

    let send = |piece| pieces.send(piece).is_ok();
    send(chunk(b"IDAT", &[ZLIB_HEADER]));
    zlib::inflate(compressed, &mut |data| data.chunks(LONGEST_STORED_BLOCK).all(|block| send(stored(block))))?;
    send([chunk(b"IDAT", &[EMPTY_LAST_BLOCK, IGNORED_CHECKSUM]), chunk(b"IEND", &[])].concat());
    Ok(())
}

/// The pieces, read as one file.
pub struct Pipe {
    piece: Cursor<Vec<u8>>,
    rest: Receiver<Vec<u8>>,
}

impl Pipe {
    pub fn new(head: Vec<u8>, rest: Receiver<Vec<u8>>) -> Self {
        Self { piece: Cursor::new(head), rest }
    }

    /// Lets the sender reach the checksum at the end of the stream.
    pub fn finish(self) -> Decoded<()> {
        match self.rest.iter().nth(SPARE_PIECES) {
            Some(_) => Err("it holds more pixels than its header says".into()),
            None => Ok(()),
        }
    }
}

impl BufRead for Pipe {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.piece.fill_buf()?.is_empty() {
            self.piece = Cursor::new(self.rest.recv().unwrap_or_default());
        }
        self.piece.fill_buf()
    }

    fn consume(&mut self, amount: usize) {
        self.piece.consume(amount);
    }
}

impl Read for Pipe {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.fill_buf()?;
        self.piece.read(buffer)
    }
}

/// The `png` crate asks for this, but never seeks.
impl Seek for Pipe {
    fn seek(&mut self, _: SeekFrom) -> io::Result<u64> {
        Err(io::ErrorKind::NotSeekable.into())
    }
}
