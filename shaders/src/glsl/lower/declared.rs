//! Uniforms and resources as the source declares them, for another engine.
//!
//! A block keeps its std140 layout, and the loose uniforms make one more, in the order of their declarations. Items and
//! columns are widened to the `vec4` that std140 gives them room for, since WGSL has no way to state a stride.

use naga::proc::Alignment;
use naga::{AddressSpace, Expression, Handle, ScalarKind, ShaderStage, StructMember, Type, TypeInner};
use reglow_protocol::{Language, TARGET_SIZE, Uniform};
use reglow_syntax::Lexer;
use rspirv::spirv::{Decoration, Op};
use rustc_hash::FxHashMap;

use super::memory::Step;
use super::module::{Global, Lowering, member};
use super::spirv::{Class, Id, Spirv, Variable};
use super::ty::Ty;
use super::uniforms::{is_whole, reflect};
use super::writer::{Expr, Writer};
use super::{Result, Unsupported};
use crate::Unit;
use crate::unit::{Declared, ResourceClass};

/// How a scalar, vector or matrix is stored.
fn widened(ty: &Ty, is_item: bool) -> Ty {
    match *ty {
        Ty::Matrix { columns, rows: 2 } => Ty::Matrix { columns, rows: 4 },
        Ty::Vector(kind, size) => Ty::Vector(
            if kind == ScalarKind::Bool { ScalarKind::Uint } else { kind },
            if is_item && size < 3 { 4 } else { size },
        ),
        Ty::Matrix { .. } => ty.clone(),
        // A sampler inside a struct is bound by itself, and leaves a gap here.
        _ => Ty::Vector(ScalarKind::Uint, if is_item { 4 } else { 1 }),
    }
}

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
            if variable.class == Class::Buffer {
                resources.push(Declared::new(self.buffer_name(id).into(), ResourceClass::Buffer, place));
            } else if self.spirv.samplers.contains(&id) {
                resources.push(Declared::new(variable.name.clone(), ResourceClass::Sampler, place));
            } else if let Some(of) = block_of(&variable.ty).filter(|_| is_block(variable)) {
                let name = if variable.name.is_empty() { format!("{}_block", of.name) } else { variable.name.clone() };
                let global = self.add_global(&name, AddressSpace::Uniform, self.std140(&variable.ty, false)?);
                self.describe_block(global, [(id, None)]);
                blocks.insert(id, (global, None));
                let is_push_constant = self.spirv.push_constants == Some(id);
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
                    resources.extend(has_sampler.then(|| Declared { combined_with: Some(texture.name), ..sampler }));
                }
            }
        }
        if !loose.is_empty() {
            let stage = format!("{:?}", self.stage);
            let of_variable =
                |id| Ok(member(&self.spirv.variables[id].name, self.std140(&self.spirv.variables[id].ty, false)?));
            let members = loose.iter().map(of_variable).collect::<Result<_>>()?;
            let name = format!("{}_uniforms", stage.to_lowercase());
            let global = self.add_global(
                &name,
                AddressSpace::Uniform,
                self.std140_struct(&format!("{stage}Uniforms"), members, None),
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

    fn std140(&self, ty: &Ty, is_item: bool) -> Result<Handle<Type>> {
        Ok(match ty {
            Ty::Array(item, length) => self.array(self.std140(item, true)?, *length),
            Ty::Struct(of) => {
                let has = |index, decoration| self.spirv.decoration(of.id, Some(index), decoration);
                let members =
                    of.members.iter().zip(0..).map(|((name, ty), index)| match has(index, Decoration::RowMajor) {
                        Some(_) => Err(Unsupported::new("a `row_major` matrix in an emitted block").at(name)),
                        None => Ok(member(name, self.std140(ty, false)?)),
                    });
                self.std140_struct(&of.name, members.collect::<Result<_>>()?, Some(of.id))
            }
            _ => self.naga_type(&widened(ty, is_item)),
        })
    }

    /// The members of the struct `id` keep the offsets that glslang has given them.
    fn std140_struct(&self, name: &str, mut members: Vec<StructMember>, id: Option<Id>) -> Handle<Type> {
        let mut end = 0;
        for (member, index) in members.iter_mut().zip(0..) {
            let layout = self.layout(member.ty);
            let is_aggregate = matches!(self.unit.borrow().module.types[member.ty].inner, TypeInner::Struct { .. });
            let natural = if is_aggregate { Alignment::SIXTEEN } else { layout.alignment }.round_up(end);
            member.offset =
                id.and_then(|id| self.spirv.decoration(id, Some(index), Decoration::Offset)).unwrap_or(natural);
            end = member.offset + layout.size;
        }
        self.insert_type(Some(name.into()), TypeInner::Struct { members, span: Alignment::SIXTEEN.round_up(end) })
    }

    /// Notes what a block holds: each variable, with its index in the block unless it is the block.
    fn describe_block(&self, global: Global, variables: impl IntoIterator<Item = (Id, Option<u32>)>) {
        let mut uniforms = Vec::new();
        for (id, index) in variables {
            let variable = &self.spirv.variables[&id];
            for leaf in variable.ty.leaves(&variable.name, is_whole).into_iter().filter(|leaf| !leaf.ty.has_image()) {
                let (module, path) =
                    (&self.unit.borrow().module, Vec::from_iter(index.into_iter().chain(leaf.path.clone())));
                let offset = crate::reflect::narrow(module, module.global_variables[global].ty, &path).1.start;
                uniforms.push(Uniform { offset, ..reflect(&leaf, 0, self.default(id, &leaf)) });
            }
        }
        self.unit.borrow_mut().uniforms.push((global, uniforms));
    }
}

impl Writer<'_> {
    /// As [`Self::uniform`], if blocks are laid out as declared.
    pub fn declared_uniform(&self, id: Id, path: &[Step]) -> Option<Expr> {
        let (global, index) = *self.lowering.blocks.borrow().as_ref()?.get(&id)?;
        let (mut ty, mut is_item, mut depth) = (self.spirv.variables[&id].ty.clone(), false, 0);
        while ty.is_aggregate() {
            (is_item, ty) = (matches!(ty, Ty::Array(..)), ty.part(path[depth].fixed().unwrap_or(0)));
            depth += 1;
        }
        let start = self.follow(self.add(Expression::GlobalVariable(global)), index.map(Step::Fixed).as_slice());
        let stored = self.add(Expression::Load { pointer: self.follow(start, &path[..depth]) });
        let value = match ty {
            Ty::Matrix { columns, rows: 2 } => {
                self.compose(&ty, (0..columns).map(|column| self.truncate(self.part(stored, column), &ty.part(0))))
            }
            Ty::Vector(_, ..3) if is_item => self.truncate(stored, &ty),
            _ => stored,
        };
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
    let globals = unit.module.global_variables.iter().filter(|(_, global)| global.space == AddressSpace::Uniform);
    unit.uniforms = globals.filter_map(|(handle, global)| Some((handle, blocks.remove(&global.name)?))).collect();
    unit.resources = resources;
}
