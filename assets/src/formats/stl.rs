//! STL, as bytes or as text.
//!
//! No library is used: `stl_io` takes a binary file whose header begins with "solid" for text, and drops every solid of
//! a text file but the first. CAD programs write both.

use std::collections::BTreeMap;

use reglow_protocol::{Diagnostic, File, Model, Place, Semantic};

use crate::{Derive, mesh};

/// A header of 80 bytes, and the number of triangles.
const HEADER_BYTES: usize = 84;
/// A normal, three corners, and two bytes that have no agreed meaning.
const TRIANGLE_BYTES: usize = 50;

/// The stored normals are passed over, since they are often zero and never smooth.
pub fn read(file: &File, derive: Derive) -> Result<Model, Diagnostic> {
    let error = |place, cause: String| Diagnostic::error(place, format!("cannot read this STL file: {cause}"));
    let whole = |cause| error(Place::file(&file.name), cause);
    let (header, body) = file.bytes.split_at(HEADER_BYTES.min(file.bytes.len()));
    let positions =
        match header.last_chunk().filter(|_| header.len() == HEADER_BYTES).map(|count| u32::from_le_bytes(*count)) {
            // Four letters would be a count of more triangles than any file has room for.
            Some(count) if count < u32::from_le_bytes([0, 0, 0, b'\t']) => {
                let triangles = body.as_chunks::<TRIANGLE_BYTES>().0;
                let short = || whole(format!("it has {} of its {count} triangles", triangles.len()));
                let corners =
                    |stored: &[u8; TRIANGLE_BYTES]| bytemuck::pod_read_unaligned::<[[f32; 3]; 3]>(&stored[12..48]);
                Vec::from_iter(triangles.get(..count as usize).ok_or_else(short)?.iter().map(corners)).into_flattened()
            }
            _ => {
                let text = file.text();
                read_text(&text).map_err(|(word, cause)| {
                    let start = word.as_ptr().addr() - text.as_ptr().addr();
                    error(Place::new(&file.name, &text, start..start + word.len()), cause.into())
                })?
            }
        };
    if positions.is_empty() {
        return Err(whole("it has no triangles".into()));
    }
    let primitive = mesh::triangles(BTreeMap::from([(Semantic::Position, mesh::attribute(positions))]), None);
    mesh::two_sided_model(primitive, derive, file.bytes.len()).map_err(|cause| whole(cause.to_string()))
}

/// An error has the word that it is about.
fn read_text(text: &str) -> Result<Vec<[f32; 3]>, (&str, &'static str)> {
    let (mut positions, mut last) = (Vec::new(), &text[..0]);
    for line in text.split(['\n', '\r']) {
        let mut words = line.split_ascii_whitespace();
        let Some(keyword) = words.next() else { continue };
        last = keyword;
        if keyword.eq_ignore_ascii_case("vertex") {
            let mut number =
                || words.next().and_then(|word| word.parse().ok()).ok_or((keyword, "a vertex needs three numbers"));
            positions.push([number()?, number()?, number()?]);
        } else if keyword.eq_ignore_ascii_case("endloop") && positions.len() % 3 != 0 {
            return Err((keyword, "a facet needs three vertices"));
        }
    }
    if last.eq_ignore_ascii_case("endsolid") { Ok(positions) } else { Err((last, "it ends before its `endsolid`")) }
}
