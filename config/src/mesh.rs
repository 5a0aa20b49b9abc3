//! `*.mesh.toml`.

use crate::read::tables;
use crate::{Either, Span, Spanned, Version, Whole};

pub const MESH_SUFFIX: &str = ".mesh.toml";

tables! {
    /// A mesh written by hand. Front faces wind counter-clockwise.
    pub struct Mesh {
        /// Of this format. Default: 1.
        pub version: Option<Version>,
        /// X, Y and Z of each vertex.
        pub positions: Spanned<Vec<[f32; 3]>>,
        /// One for each vertex. Default: computed.
        pub normals: Option<Spanned<Vec<[f32; 3]>>>,
        /// One for each vertex, with (0,0) at the top left of an image.
        pub uvs: Option<Spanned<Vec<[f32; 2]>>>,
        /// One for each vertex, with or without alpha. Default: white.
        pub colors: Option<Spanned<Vec<Either<[f32; 3], [f32; 4]>>>>,
        /// A flat list of vertex numbers, from 0. Default: each vertex in turn.
        pub indices: Option<Spanned<Vec<Spanned<Whole<0, { u32::MAX }>>>>>,
    }
}

impl Mesh {
    /// Where the list called `key` is, or one of its items if it is `indices`.
    pub fn span(&self, key: &str, item: Option<usize>) -> Span {
        let span = match key {
            "normals" => self.normals.as_ref().map(|list| list.span),
            "uvs" => self.uvs.as_ref().map(|list| list.span),
            "colors" => self.colors.as_ref().map(|list| list.span),
            "indices" => self.indices.as_ref().map(|list| item.map_or(list.span, |item| list[item].span)),
            _ => None,
        };
        span.unwrap_or(self.positions.span)
    }
}
