//! Reading, building and copying a primitive's vertices.

use std::borrow::Cow;

use bytemuck::Pod;
use glam::Vec3;
use reglow_protocol::{Attribute, Bounds, Indices, Primitive, Semantic};

use crate::budget::{Budget, Overspent};
use crate::data::{self, Extremes};

/// `T` is made of floats.
pub fn attribute<T: Pod + Send>(values: Vec<T>) -> Attribute {
    Attribute { components: (size_of::<T>() / 4) as u8, data: data::blob(values) }
}

pub fn count(attribute: &Attribute) -> usize {
    attribute.data.bytes().len() / 4 / usize::from(attribute.components)
}

pub fn indices(values: Vec<u32>) -> Indices {
    Indices::U32(data::blob(values))
}

pub fn corner_count(primitive: &Primitive) -> usize {
    match &primitive.indices {
        None => primitive.vertex_count as usize,
        Some(Indices::U16(blob)) => blob.bytes().len() / 2,
        Some(Indices::U32(blob)) => blob.bytes().len() / 4,
    }
}

/// The vertex at each corner, in the order of drawing.
pub fn corners(primitive: &Primitive) -> Cow<'_, [u32]> {
    match &primitive.indices {
        None => (0..primitive.vertex_count).collect(),
        Some(Indices::U16(blob)) => data::items::<u16>(blob.bytes()).iter().map(|&index| index.into()).collect(),
        Some(Indices::U32(blob)) => data::items(blob.bytes()),
    }
}

pub fn values<T: Pod>(primitive: &Primitive, semantic: Semantic) -> Option<Cow<'_, [T]>> {
    primitive.attributes.get(&semantic).map(|attribute| data::items(attribute.data.bytes()))
}

/// A file's own minimum and maximum are often absent or stale, so they are never used.
pub fn bounds(positions: &Attribute) -> Bounds {
    let mut extremes = Extremes::<12>::default();
    extremes.add(&data::items(positions.data.bytes()));
    let min = extremes.low.chunks(3).map(Vec3::from_slice).fold(Vec3::INFINITY, Vec3::min);
    let max = extremes.high.chunks(3).map(Vec3::from_slice).fold(Vec3::NEG_INFINITY, Vec3::max);
    if min.is_finite() { Bounds { min, max } } else { Bounds::default() }
}

/// Replaces the vertices with those that `sources` names. The indices are the caller's to mend.
pub fn gather(primitive: &mut Primitive, sources: &[u32], budget: &Budget) -> Result<(), Overspent> {
    fn pick<T: Pod + Send>(from: &Attribute, sources: &[u32]) -> Attribute {
        let values = data::items::<T>(from.data.bytes());
        attribute(sources.iter().map(|&source| values[source as usize]).collect())
    }
    for attribute in primitive.attributes.values_mut() {
        budget.spend(sources.len(), usize::from(attribute.components) * 4)?;
        *attribute = match attribute.components {
            1 => pick::<f32>(attribute, sources),
            2 => pick::<[f32; 2]>(attribute, sources),
            3 => pick::<[f32; 3]>(attribute, sources),
            _ => pick::<[f32; 4]>(attribute, sources),
        };
    }
    primitive.vertex_count = sources.len() as u32;
    Ok(())
}

/// Gives each corner a vertex of its own.
pub fn unweld(primitive: &mut Primitive, budget: &Budget) -> Result<(), Overspent> {
    if primitive.indices.is_some() {
        let sources = corners(primitive).into_owned();
        gather(primitive, &sources, budget)?;
        primitive.indices = None;
    }
    Ok(())
}

/// Adds an attribute from its value at each corner, and copies the vertices whose corners disagree.
pub fn add_by_corner<T: Pod + PartialEq + Send>(
    primitive: &mut Primitive,
    semantic: Semantic,
    by_corner: Vec<T>,
    budget: &Budget,
) -> Result<(), Overspent> {
    // Primitives may share one large pool of vertices, which must not be copied for each.
    if by_corner.len() < primitive.vertex_count as usize {
        unweld(primitive, budget)?;
    }
    if primitive.indices.is_none() {
        primitive.attributes.insert(semantic, attribute(by_corner));
        return Ok(());
    }

    let count = primitive.vertex_count;
    let mut corners = corners(primitive).into_owned();
    let mut values = vec![T::zeroed(); count as usize];
    let mut sources: Vec<_> = (0..count).collect();
    let mut latest_copy = vec![None; count as usize];
    for (corner, value) in corners.iter_mut().zip(by_corner) {
        let vertex = *corner as usize;
        match latest_copy[vertex] {
            None => values[vertex] = value,
            Some(_) if values[vertex] == value => continue,
            Some(copy) if values[copy as usize] == value => *corner = copy,
            Some(_) => {
                sources.push(*corner);
                *corner = values.len() as u32;
                values.push(value);
            }
        }
        latest_copy[vertex] = Some(*corner);
    }
    if sources.len() > count as usize {
        gather(primitive, &sources, budget)?;
        primitive.indices = Some(indices(corners));
    }
    primitive.attributes.insert(semantic, attribute(values));
    Ok(())
}
