//! What naga's writers have no option for, mended in the text that they wrote.

use naga::{Module, TypeInner};

/// Writes each member's `@size` where the next does not follow it naturally. The writer leaves layouts out.
pub(super) fn with_member_sizes(wgsl: &str, module: &Module) -> String {
    let mut layouter = naga::proc::Layouter::default();
    layouter.update(module.to_ctx()).expect("the module is valid");
    let predeclared = &module.special_types.predeclared_types;
    let is_written = |handle| !predeclared.values().any(|it| *it == handle);
    let mut structs = module.types.iter().filter(|(handle, _)| is_written(*handle)).filter_map(|(_, ty)| {
        let TypeInner::Struct { members, span } = &ty.inner else { return None };
        let alignment = members.iter().map(|member| layouter[member.ty].alignment).max()?;
        let ends =
            members.iter().skip(1).map(|next| (next.offset, layouter[next.ty].alignment)).chain([(*span, alignment)]);
        let sizes = members.iter().zip(ends).map(|(member, (end, alignment))| {
            let is_natural =
                member.binding.is_some() || alignment.round_up(member.offset + layouter[member.ty].size) == end;
            let is_open = module.types[member.ty].inner.is_dynamically_sized(&module.types);
            (!is_natural && !is_open).then(|| end - member.offset)
        });
        Some(Vec::from_iter(sizes).into_iter())
    });
    let (mut text, mut sizes) = (String::new(), Vec::new().into_iter());
    for line in wgsl.split_inclusive('\n') {
        match sizes.next().flatten() {
            Some(size) => text += &format!("    @size({size}) {}", line.trim_start()),
            None => text += line,
        }
        if line.starts_with("struct ") {
            sizes = structs.next().unwrap_or_default();
        }
    }
    text
}

/// Declares each sampler at a register of its own. The writer takes samplers from a heap that only wgpu fills.
pub(super) fn with_plain_samplers(hlsl: &str) -> String {
    let mut text = String::new();
    for line in hlsl.split_inclusive('\n') {
        // Such as `static const SamplerState name = nagaSamplerHeap[nagaGroup2SamplerIndexArray[5]];`.
        let from_heap = || {
            let (declaration, source) = line.strip_prefix("static const Sampler")?.split_once(" = ")?;
            let (group, register) = source.split_once("[nagaGroup")?.1.split_once("SamplerIndexArray[")?;
            Some(format!("Sampler{declaration} : register(s{}, space{group});\n", register.split_once(']')?.0))
        };
        let is_heap = ["SamplerState naga", "SamplerComparisonState naga", "StructuredBuffer<uint> nagaGroup"];
        if !is_heap.iter().any(|start| line.starts_with(start)) {
            text += from_heap().as_deref().unwrap_or(line);
        }
    }
    text
}
