//! Turns a PNG's compressed chunks into stored ones, a piece at a time.

use std::io::{self, BufRead, Cursor, ErrorKind, Read, Seek, SeekFrom};
use std::sync::mpsc::SyncSender;

use sirocco::Format;
use sirocco::inflate::Reader;

use super::Decoded;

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
pub fn inflate(compressed: Vec<&[u8]>, pieces: SyncSender<Vec<u8>>) -> Decoded<()> {
    const ZLIB_HEADER: &[u8] = &[0x78, 0x01];
    const EMPTY_LAST_BLOCK: &[u8] = &[1, 0, 0, 0xff, 0xff];
    const IGNORED_CHECKSUM: &[u8] = &[0; 4];

    let (mut stream, mut block) = (Reader::new(Format::Zlib, Pipe::new(compressed)), vec![0; LONGEST_STORED_BLOCK]);
    let mut piece = chunk(b"IDAT", &[ZLIB_HEADER]);
    while pieces.send(piece).is_ok() {
        piece = match stream.read(&mut block)? {
            0 => {
                let _ =
                    pieces.send([chunk(b"IDAT", &[EMPTY_LAST_BLOCK, IGNORED_CHECKSUM]), chunk(b"IEND", &[])].concat());
                break;
            }
            length => stored(&block[..length]),
        };
    }
    Ok(())
}

/// Pieces, read as one file.
pub struct Pipe<I: Iterator> {
    piece: Cursor<I::Item>,
    rest: I,
}

impl<I: Iterator<Item: Default>> Pipe<I> {
    pub fn new(pieces: impl IntoIterator<IntoIter = I>) -> Self {
        Self { piece: Cursor::default(), rest: pieces.into_iter() }
    }

    /// Lets the sender reach the checksum at the end of the stream.
    pub fn finish(mut self) -> Decoded<()> {
        match self.rest.nth(SPARE_PIECES) {
            Some(_) => Err("it holds more pixels than its header says".into()),
            None => Ok(()),
        }
    }
}

impl<I: Iterator<Item: AsRef<[u8]>>> BufRead for Pipe<I> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        while self.piece.fill_buf()?.is_empty()
            && let Some(next) = self.rest.next()
        {
            self.piece = Cursor::new(next);
        }
        self.piece.fill_buf()
    }

    fn consume(&mut self, amount: usize) {
        self.piece.consume(amount);
    }
}

impl<I: Iterator<Item: AsRef<[u8]>>> Read for Pipe<I> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.fill_buf()?;
        self.piece.read(buffer)
    }
}

/// The `png` crate asks for this, but never seeks.
impl<I: Iterator> Seek for Pipe<I> {
    fn seek(&mut self, _: SeekFrom) -> io::Result<u64> {
        Err(ErrorKind::NotSeekable.into())
    }
}
