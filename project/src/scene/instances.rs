//! What a node gives each of its instances, and counts that come from a buffer.

use std::collections::BTreeMap;

use reglow_config::{self as config, Either, Fault, InstanceValues, Spanned, unknown};
use reglow_protocol::{Attribute, Blob, BufferPlace, CustomName, PerInstance};

/// How many bytes each buffer has.
type Sizes = BTreeMap<String, u64>;

pub struct Instances {
    pub count: u32,
    pub attributes: BTreeMap<CustomName, PerInstance>,
    pub indirect: Option<BufferPlace>,
}

impl Default for Instances {
    fn default() -> Self {
        Self { count: 1, attributes: BTreeMap::new(), indirect: None }
    }
}

pub fn resolve(node: &config::Node, buffers: &Sizes) -> Result<Instances, Fault> {
    let mut attributes = Vec::new();
    for (name, values) in node.attributes.iter() {
        attributes.push((name, per_instance(values, buffers)?));
    }
    let (count, indirect) = match &node.instances {
        Some(Either::Short(count)) => (count.0, None),
        Some(Either::Long(place)) => (1, Some(counts(place, 1, buffers)?)),
        None => (attributes.iter().map(|(_, (_, count))| *count).min().unwrap_or(1), None),
    };
    let longest_list = attributes.iter().filter(|(_, (values, _))| matches!(values, PerInstance::Values(_)));
    let wanted = longest_list.map(|(_, (_, count))| *count).max().filter(|_| node.instances.is_none()).unwrap_or(count);
    if let Some((name, (_, found))) = attributes.iter().find(|(_, (_, found))| *found < wanted) {
        return Err(name.span.fault(format!("`{}` has {found} values for {wanted} instances", name.value)));
    }
    let attributes = attributes.into_iter().map(|(name, (values, _))| (CustomName::new(name), values)).collect();
    Ok(Instances { count, attributes, indirect })
}

/// The place of so many 32-bit counts.
pub fn counts(keys: &config::Indirect, count: u32, buffers: &Sizes) -> Result<BufferPlace, Fault> {
    place(&keys.buffer, keys.offset.map_or(0, |offset| offset.0), 4 * count, buffers).map(|(place, _)| place)
}

/// Also returns the bytes from there to the buffer's end, which must be at least `needed`.
fn place(name: &Spanned<String>, offset: u32, needed: u32, buffers: &Sizes) -> Result<(BufferPlace, u64), Fault> {
    let missing = || name.span.fault(unknown("buffer", name, buffers.keys().map(String::as_str)));
    let (bytes, end) = (*buffers.get(name.as_str()).ok_or_else(missing)?, u64::from(offset) + u64::from(needed));
    if bytes < end {
        return Err(name.span.fault(format!("the buffer `{}` has {bytes} bytes, but this needs {end}", name.value)));
    }
    Ok((BufferPlace { buffer: name.to_string(), offset }, bytes - u64::from(offset)))
}

/// Also returns how many instances it has values for.
fn per_instance(values: &Spanned<InstanceValues>, buffers: &Sizes) -> Result<(PerInstance, u32), Fault> {
    let list = match &values.value {
        Either::Short(list) => list,
        Either::Long(keys) => {
            let (offset, stride) =
                (keys.offset.map_or(0, |offset| offset.0), keys.stride.map_or(16, |stride| stride.0));
            let (start, rest) = place(&keys.buffer, offset, stride - offset % stride, buffers)?;
            return Ok((
                PerInstance::Buffer { start, stride },
                ((rest + u64::from(offset % stride)) / u64::from(stride)) as u32,
            ));
        }
    };
    let numbers = Vec::from_iter(list.iter().map(|item| match &item.value {
        Either::Short(number) => std::slice::from_ref(number),
        Either::Long(numbers) => numbers,
    }));
    let components =
        numbers.first().ok_or_else(|| values.span.fault("this list needs a value for each instance"))?.len();
    if let Some(odd) = numbers.iter().position(|item| item.len() != components || !(1..=4).contains(&item.len())) {
        return Err(list[odd].span.fault("each instance has one to four numbers, and as many as the first"));
    }
    let data = Blob::new(Vec::from_iter(numbers.concat().into_iter().flat_map(f32::to_le_bytes)));
    Ok((PerInstance::Values(Attribute { components: components as u8, data }), list.len() as u32))
}
