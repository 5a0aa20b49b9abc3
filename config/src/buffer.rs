//! `[buffer]`, and the keys that read numbers out of a buffer.

use reglow_protocol::MAX_ASSET_BYTES;

use crate::read::tables;
use crate::{Fault, Span, Spanned, Whole};

type Offset = Whole<0, { MAX_ASSET_BYTES as u32 }>;

tables! {
    /// A storage buffer.
    #[derive(Default)]
    pub struct Buffer checked by check {
        /// Its size, a multiple of 4. Default: that of its `file`.
        pub bytes: Option<Spanned<Whole<4, { MAX_ASSET_BYTES as u32 }>>>,
        /// Further bytes for each pixel of the window, a multiple of 4. Default: 0.
        pub bytes_per_pixel: Option<Whole<0, 1024>>,
        /// The file whose bytes it starts with. Default: zeros.
        pub file: Option<Spanned<String>>,
    }

    /// Counts that a shader has written to a buffer, as 32-bit unsigned integers.
    pub struct Indirect checked by check {
        /// The buffer's name.
        pub buffer: Spanned<String>,
        /// Where they begin, in bytes. Default: 0.
        pub offset: Option<Spanned<Offset>>,
    }

    /// Floats in a buffer, some for each instance.
    pub struct Strided checked by check {
        /// The buffer's name.
        pub buffer: Spanned<String>,
        /// Where those of the first instance begin, in bytes. Default: 0.
        pub offset: Option<Spanned<Offset>>,
        /// The bytes from one instance's to the next one's. Default: 16.
        pub stride: Option<Spanned<Whole<4, 2048>>>,
    }
}

fn check_alignment(bytes: Option<(Span, u32)>, what: &str) -> Result<(), Fault> {
    match bytes {
        Some((span, bytes)) if bytes % 4 != 0 => Err(span.fault(format!("{what} is a multiple of 4 bytes"))),
        _ => Ok(()),
    }
}

impl Buffer {
    fn check(&self, span: Span) -> Result<(), Fault> {
        if self.bytes.is_none() && self.file.is_none() {
            return Err(span.fault("a buffer needs `bytes` or a `file`"));
        }
        let sizes = self.bytes.map_or(0, |bytes| bytes.0) | self.bytes_per_pixel.map_or(0, |bytes| bytes.0);
        check_alignment(Some((self.span(), sizes)), "a buffer's size")
    }

    /// Where its size is set.
    pub fn span(&self) -> Span {
        self.bytes.map(|bytes| bytes.span).or(self.file.as_ref().map(|file| file.span)).unwrap_or_default()
    }
}

impl Indirect {
    fn check(&self, _: Span) -> Result<(), Fault> {
        check_alignment(self.offset.map(|it| (it.span, it.0)), "an `offset`")
    }
}

impl Strided {
    fn check(&self, _: Span) -> Result<(), Fault> {
        check_alignment(self.offset.map(|it| (it.span, it.0)), "an `offset`")?;
        check_alignment(self.stride.map(|it| (it.span, it.0)), "a `stride`")
    }
}
