//! Uniforms and resources as the source declares them, for another engine.
//!
//! A block keeps its layout, and the loose uniforms make one more, in the order of their declarations.

use naga::proc::Alignment;
use naga::{AddressSpace, Expression, MathFunction, ShaderStage, StorageAccess, TypeInner};
use reglow_protocol::{Language, TARGET_SIZE, Uniform};
use reglow_syntax::Lexer;
use rspirv::spirv::{Decoration, Op};
use rustc_hash::FxHashMap;

use super::memory::Step;
use super::module::{Global, Lowering, member};
use super::packing::Position;
use super::spirv::{Class, Id, Spirv, Variable};
use super::ty::{Packing, Ty};
use super::uniforms::{is_whole, reflect};
use super::writer::{Expr, Writer};
use super::{Result, Unsupported};
use crate::Unit;
use crate::unit::{Declared, ResourceClass};

/// The struct that a variable is, or is an array of.
fn block_of(ty: &Ty) -> Option<&super::ty::Struct> {
    match ty {
        Ty::Array(item, _) => block_of(item),
        Ty::Struct(of) => Some(of),
        _ => None,
    }
}

impl Lowering<'_> {
    /// Adds a global for each block, and returns all resources in the order of the source.
    pub fn declare_blocks(&self, source: &str) -> Result<Vec<Declared>> {
        let words = Vec::from_iter(Lexer::new(source, Language::Glsl).map(|word| word.text));
        let is_block = |variable: &Variable| {
            let marks = [Decoration::Block, Decoration::BufferBlock];
            block_of(&variable.ty)
                .is_some_and(|of| marks.iter().any(|&mark| self.spirv.decoration(of.id, None, mark).is_some()))
        };
        let position = |variable: &Variable| {
            let name = block_of(&variable.ty).filter(|_| is_block(variable)).map_or(&variable.name, |of| &of.name);
            let statement =
                |at: usize| words[..at].rsplit(|word| matches!(*word, ";" | "{" | "}")).next().unwrap_or_default();
            let mut mentions = (0..words.len()).filter(|&at| words[at] == name).map(|at| (at, statement(at)));
            mentions.find(|(_, statement)| statement.contains(&"uniform") || statement.contains(&"buffer"))
        };
        let variables =
            self.spirv.variables.iter().filter(|(_, it)| matches!(it.class, Class::Uniform | Class::Buffer));
        let mut variables = Vec::from_iter(variables.map(|(&id, variable)| (id, variable, position(variable))));
        variables.sort_by_key(|(.., position)| position.map_or(usize::MAX, |(at, _)| at));

        let (mut resources, mut blocks, mut loose) = (Vec::new(), FxHashMap::default(), Vec::new());
        for (id, variable, position) in variables {
            // glslang gives every resource a binding, so only the text tells whether that is the author's.
            let is_stated = position.is_some_and(|(_, statement)| statement.contains(&"binding"));
            let number = |decoration| self.spirv.decoration(id, None, decoration).unwrap_or(0);
            let place = is_stated.then(|| [number(Decoration::DescriptorSet), number(Decoration::Binding)]);
            let is_push_constant = self.spirv.push_constants == Some(id);
            let is_tight = (variable.class == Class::Buffer || is_push_constant)
                && position.is_none_or(|(_, statement)| !statement.contains(&"std140"));
            let (packing, top) = (if is_tight { Packing::Std430 } else { Packing::Std140 }, Position::default());
            self.packings.borrow_mut().insert(id, packing);
            if variable.class == Class::Buffer {
                if self.has_own_strides(&variable.ty, packing, top) {
                    let what = "a buffer with `row_major`, or with items or columns that `std140` pads,";
                    let hint = Some("declare it `std430` and `column_major`, which is how Reglow runs it");
                    return Err(Unsupported { hint, ..Unsupported::new(what).at(self.buffer_name(id)) });
                }
                resources.push(Declared::new(self.buffer_name(id).into(), ResourceClass::Buffer, place));
            } else if self.spirv.samplers.contains(&id) {
                resources.push(Declared::new(variable.name.clone(), ResourceClass::Sampler, place));
            } else if let Some(of) = block_of(&variable.ty).filter(|_| is_block(variable)) {
                let name = if variable.name.is_empty() { format!("{}_block", of.name) } else { variable.name.clone() };
                // A uniform block could not hold all that std430 packs tightly.
                let fits = !is_tight
                    || !self.has_own_strides(&variable.ty, Packing::Std140, top)
                        && of.members.iter().all(|(_, ty)| block_of(ty).is_none());
                let space =
                    if fits { AddressSpace::Uniform } else { AddressSpace::Storage { access: StorageAccess::LOAD } };
                let global = self.add_global(&name, space, self.packed_type(&variable.ty, packing, top));
                self.describe_block(global, [(id, None)]);
                blocks.insert(id, (global, None));
                resources.push(Declared { is_push_constant, ..Declared::new(name, ResourceClass::Buffer, place) });
            } else {
                let (textures, numbers): (Vec<_>, Vec<_>) =
                    variable.ty.leaves(&variable.name, is_whole).into_iter().partition(|leaf| leaf.ty.has_image());
                loose.extend(numbers.first().map(|_| id));
                for (texture, index) in textures.into_iter().zip(0..) {
                    let has_sampler = self.spirv.combined.contains(&id);
                    let sampler = Declared::new(format!("{}_sampler", texture.name), ResourceClass::Sampler, None);
                    let place = place.map(|[group, binding]| [group, binding + index]);
                    resources.push(Declared::new(texture.name.clone(), ResourceClass::Texture, place));
                    resources.extend(has_sampler.then_some(Declared { combined_with: Some(texture.name), ..sampler }));
                }
            }
        }
        if !loose.is_empty() {
            let stage = format!("{:?}", self.stage);
            let members = loose.iter().map(|id| &self.spirv.variables[id]);
            let members = members
                .map(|it| member(&it.name, self.packed_type(&it.ty, Packing::Std140, Position::default())))
                .collect();
            let name = format!("{}_uniforms", stage.to_lowercase());
            let global = self.add_global(
                &name,
                AddressSpace::Uniform,
                self.packed_struct(&format!("{stage}Uniforms"), members, Packing::Std140, None),
            );
            let indexed = loose.into_iter().zip((0..).map(Some));
            self.describe_block(global, indexed.clone());
            blocks.extend(indexed.map(|(id, index)| (id, (global, index))));
            resources.insert(0, Declared::new(name, ResourceClass::Buffer, None));
        }
        if self.stage == ShaderStage::Fragment {
            resources.push(Declared::new(TARGET_SIZE.into(), ResourceClass::Buffer, None));
        }
        self.blocks.replace(Some(blocks));
        Ok(resources)
    }

    /// Notes what a block holds: each variable, with its index in the block unless it is the block.
    fn describe_block(&self, global: Global, variables: impl IntoIterator<Item = (Id, Option<u32>)>) {
        let mut uniforms = Vec::new();
        for (id, index) in variables {
            let variable = &self.spirv.variables[&id];
            for leaf in variable.ty.leaves(&variable.name, is_whole).into_iter().filter(|leaf| !leaf.ty.has_image()) {
                let (module, path) =
                    (&self.unit.borrow().module, Vec::from_iter(index.into_iter().chain(leaf.path.clone())));
                let (mut stored, bytes) = crate::reflect::narrow(module, module.global_variables[global].ty, &path);
                let mut uniform = Uniform { offset: bytes.start, ..reflect(&leaf, 0, self.default(id, &leaf)) };
                if let TypeInner::Array { base, stride, .. } = module.types[stored].inner {
                    (stored, uniform.item_stride) = (base, stride);
                }
                if let TypeInner::Matrix { rows, .. } = module.types[stored].inner {
                    let (_, position, _) = self.descend(id, leaf.path.iter().copied());
                    uniform.column_stride = if position.is_row_major { 4 } else { Alignment::from(rows) * 4 };
                }
                uniforms.push(uniform);
            }
        }
        self.unit.borrow_mut().uniforms.push((global, uniforms));
    }

    /// Follows a path into a variable as far as a scalar, vector or matrix. Also returns the number of steps.
    fn descend(&self, id: Id, path: impl Iterator<Item = u32>) -> (Ty, Position, usize) {
        let (mut ty, mut position, mut depth) = (self.spirv.variables[&id].ty.clone(), Position::default(), 0);
        for index in path {
            if ty.is_aggregate() {
                (position, ty, depth) = (self.enter(&ty, index, position), ty.part(index), depth + 1);
            }
        }
        (ty, position, depth)
    }
}

impl Writer<'_> {
    /// As [`Self::uniform`], if blocks are laid out as declared.
    pub fn declared_uniform(&self, id: Id, path: &[Step]) -> Option<Expr> {
        let (global, index) = *self.lowering.blocks.borrow().as_ref()?.get(&id)?;
        let (ty, position, depth) = self.lowering.descend(id, path.iter().map(|step| step.fixed().unwrap_or(0)));
        let start = self.follow(self.add(Expression::GlobalVariable(global)), index.map(Step::Fixed).as_slice());
        let mut value = self.add(Expression::Load { pointer: self.follow(start, &path[..depth]) });
        let (packing, plain) =
            (self.lowering.packing(id).unwrap_or(Packing::Std140), Packing::Std430.stored(&ty, position));
        if packing.stored(&ty, position) != plain {
            let column = |index| self.truncate(self.part(value, index), &plain.part(0));
            value = match plain {
                Ty::Matrix { columns, .. } => self.compose(&plain, Vec::from_iter((0..columns).map(column))),
                _ => self.truncate(value, &plain),
            };
        }
        if position.is_row_major && matches!(ty, Ty::Matrix { .. }) {
            value = self.math(MathFunction::Transpose, &[value]);
        }
        Some(self.follow(value, &path[depth..]))
    }
}

/// Vulkan's GLSL declares samplers apart from textures. The lowering has given each texture one of its own, which now
/// becomes the one that the source uses with it.
pub fn list_resources(spirv: &Spirv, unit: &mut Unit, mut resources: Vec<Declared>) {
    let instructions = || spirv.blocks.values().flat_map(|block| &block.instructions);
    let loads =
        FxHashMap::from_iter(instructions().filter(|it| it.op == Op::Load).map(|it| (it.words[1], it.words[2])));
    let name = |loaded: &Id| Some(&spirv.variables.get(loads.get(loaded)?)?.name);
    let pairs = instructions().filter(|it| it.op == Op::SampledImage);
    let pairs = pairs.filter_map(|it| Some((format!("{}_sampler", name(&it.words[2])?), name(&it.words[3])?)));
    let pairs = FxHashMap::from_iter(pairs);
    let (mut first, mut merged) = (FxHashMap::default(), FxHashMap::default());
    for (handle, global) in unit.module.global_variables.iter_mut().filter(|(_, global)| global.binding.is_some()) {
        let Some(own) = global.name.as_mut() else { continue };
        if let Some(&shared) = pairs.get(own) {
            merged.insert(handle, *first.entry(shared).or_insert(handle));
            own.clone_from(shared);
        } else if resources.iter().all(|it| it.name != *own) {
            resources.push(Declared::new(own.clone(), ResourceClass::Sampler, None));
        }
    }
    for (_, expression) in reglow_ir::functions(&mut unit.module).flat_map(|function| function.expressions.iter_mut()) {
        if let Expression::GlobalVariable(global) = expression {
            *global = merged.get(global).copied().unwrap_or(*global);
        }
    }
    // Compacting renumbers the globals, and drops the blocks and samplers that nothing uses.
    let blocks = std::mem::take(&mut unit.uniforms).into_iter();
    let mut blocks =
        FxHashMap::from_iter(blocks.map(|(global, held)| (unit.module.global_variables[global].name.clone(), held)));
    naga::compact::compact(&mut unit.module, naga::compact::KeepUnused::No);
    let globals = unit.module.global_variables.iter().filter(|(_, global)| global.binding.is_some());
    unit.uniforms = globals.filter_map(|(handle, global)| Some((handle, blocks.remove(&global.name)?))).collect();
    unit.resources = resources;
}
