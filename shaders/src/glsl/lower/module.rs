//! The module being built: its types and global variables.

use std::cell::RefCell;
use std::num::NonZeroU32;

use naga::proc::{Alignment, Layouter};
use naga::{
    AddressSpace, ArraySize, GlobalVariable, Handle, MemoryDecorations, ResourceBinding, ScalarKind, ShaderStage, Span,
    StorageAccess, StructMember, Type, TypeInner,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::memory::Reference;
use super::spirv::{Class, Id, Spirv};
use super::ty::{Packing, Ty, scalar, vector_size};
use crate::Unit;

/// A uniform's block, and its index there unless it is the block.
type PlaceInBlock = (Global, Option<u32>);

pub type Global = Handle<GlobalVariable>;

/// A SPIR-V function, and the textures that it is written for.
type Instance = (Id, Vec<Reference<()>>);

/// What a global variable stands for.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Key {
    /// A variable, or a constant that is indexed.
    Whole(Id),
    /// The part of a uniform that these struct members lead to, in every item of the arrays on the way.
    Column(Id, Vec<u32>),
    Texture(String),
    /// That of the texture of this name.
    Sampler(String),
}

/// What the writers of all functions share. Its cells let expressions be built in nested calls.
pub struct Lowering<'a> {
    pub spirv: &'a Spirv<'a>,
    pub stage: ShaderStage,
    /// For each line that glslang read, where it starts in the shader's text.
    lines: &'a [Option<usize>],
    pub unit: RefCell<Unit>,
    pub globals: RefCell<FxHashMap<Key, Global>>,
    pub functions: RefCell<FxHashMap<Instance, Handle<naga::Function>>>,
    /// The items and members of inputs and outputs that the code uses. `None` stands for all of a variable.
    pub touched: RefCell<FxHashSet<(Id, Option<u32>)>>,
    /// The variables, and the struct members in them, that atomic functions work on.
    pub atomics: RefCell<FxHashSet<(Id, Vec<u32>)>>,
    /// For [`Layout::Declared`](super::Layout::Declared): where each uniform is.
    pub blocks: RefCell<Option<FxHashMap<Id, PlaceInBlock>>>,
    /// For that layout too: the packing of each block and buffer.
    pub packings: RefCell<FxHashMap<Id, Packing>>,
    structs: RefCell<FxHashMap<Id, Handle<Type>>>,
    layouter: RefCell<Layouter>,
}

impl<'a> Lowering<'a> {
    pub fn new(spirv: &'a Spirv<'a>, stage: ShaderStage, lines: &'a [Option<usize>]) -> Self {
        let (unit, globals, functions, touched, atomics, blocks, packings, structs, layouter) = Default::default();
        Self { spirv, stage, lines, unit, globals, functions, touched, atomics, blocks, packings, structs, layouter }
    }

    /// The span for a line number of glslang's.
    pub fn span(&self, line: u32) -> Span {
        let start = (line as usize).checked_sub(1).and_then(|index| *self.lines.get(index)?);
        start.map_or(Span::UNDEFINED, |start| reglow_ir::span_at(start as u32))
    }

    pub fn insert_type(&self, name: Option<String>, inner: TypeInner) -> Handle<Type> {
        self.unit.borrow_mut().module.types.insert(Type { name, inner }, Span::UNDEFINED)
    }

    pub fn naga_type(&self, ty: &Ty) -> Handle<Type> {
        match ty {
            Ty::Array(item, length) => self.array(self.naga_type(item), *length),
            Ty::Struct(of) => {
                if let Some(&known) = self.structs.borrow().get(&of.id) {
                    return known;
                }
                let members = of.members.iter().map(|(name, ty)| member(name, self.naga_type(ty))).collect();
                *self.structs.borrow_mut().entry(of.id).or_insert(self.structure(&of.name, members))
            }
            &Ty::Matrix { columns, rows } => {
                let (columns, rows) = (vector_size(columns), vector_size(rows));
                self.insert_type(None, TypeInner::Matrix { columns, rows, scalar: naga::Scalar::F32 })
            }
            &Ty::Vector(kind, size @ 2..) => {
                self.insert_type(None, TypeInner::Vector { size: vector_size(size), scalar: scalar(kind) })
            }
            _ => self.insert_type(None, TypeInner::Scalar(scalar(ty.kind()))),
        }
    }

    /// The type of a part of a buffer or a shared variable: laid out as std430, with bools as `uint`s.
    fn stored_type(&self, id: Id, members: &[u32], ty: &Ty) -> Handle<Type> {
        match ty {
            Ty::Array(item, length) => self.array(self.stored_type(id, members, item), *length),
            Ty::Struct(of) => {
                let stored = |index, ty| self.stored_type(id, &[members, &[index]].concat(), ty);
                let members = of.members.iter().zip(0..).map(|((name, ty), index)| member(name, stored(index, ty)));
                match self.packing(id) {
                    Some(packing) => self.packed_struct(&of.name, members.collect(), packing, Some(of.id)),
                    None => self.structure(&of.name, members.collect()),
                }
            }
            &Ty::Vector(ScalarKind::Bool, size) => self.naga_type(&Ty::Vector(ScalarKind::Uint, size)),
            &Ty::Vector(kind, 1) if self.atomics.borrow().contains(&(id, members.to_vec())) => {
                self.insert_type(None, TypeInner::Atomic(scalar(kind)))
            }
            _ => self.naga_type(ty),
        }
    }

    pub fn packing(&self, id: Id) -> Option<Packing> {
        self.packings.borrow().get(&id).copied()
    }

    pub fn layout(&self, ty: Handle<Type>) -> naga::proc::TypeLayout {
        let mut layouter = self.layouter.borrow_mut();
        layouter.update(self.unit.borrow().module.to_ctx()).expect("the size of a type is limited");
        layouter[ty]
    }

    pub fn array(&self, base: Handle<Type>, length: Option<u32>) -> Handle<Type> {
        let size = length.and_then(NonZeroU32::new).map_or(ArraySize::Dynamic, ArraySize::Constant);
        self.insert_type(None, TypeInner::Array { base, size, stride: self.layout(base).to_stride() })
    }

    /// Gives the members their offsets.
    pub fn structure(&self, name: &str, mut members: Vec<StructMember>) -> Handle<Type> {
        let (mut end, mut alignment) = (0, Alignment::ONE);
        for member in &mut members {
            let layout = self.layout(member.ty);
            member.offset = layout.alignment.round_up(end);
            end = member.offset + layout.size;
            alignment = alignment.max(layout.alignment);
        }
        let name = (!name.is_empty()).then(|| name.into());
        self.insert_type(name, TypeInner::Struct { members, span: alignment.round_up(end) })
    }

    /// The global for `key`, which `make` adds on its first use.
    pub fn global(&self, key: Key, make: impl FnOnce() -> Global) -> Global {
        let known = self.globals.borrow().get(&key).copied();
        known.unwrap_or_else(|| {
            let global = make();
            self.globals.borrow_mut().insert(key, global);
            global
        })
    }

    pub fn add_global(&self, name: &str, space: AddressSpace, ty: Handle<Type>) -> Global {
        let globals = &mut self.unit.borrow_mut().module.global_variables;
        let bound = !matches!(space, AddressSpace::Private | AddressSpace::WorkGroup);
        let binding = bound.then_some(ResourceBinding { group: 0, binding: globals.len() as u32 });
        let (name, memory_decorations) = ((!name.is_empty()).then(|| name.into()), MemoryDecorations::empty());
        globals.append(GlobalVariable { name, space, binding, ty, init: None, memory_decorations }, Span::UNDEFINED)
    }

    /// The global for any variable but a uniform.
    pub fn variable(&self, id: Id) -> Global {
        self.global(Key::Whole(id), || {
            let variable = &self.spirv.variables[&id];
            let space = match variable.class {
                Class::Buffer => AddressSpace::Storage { access: StorageAccess::LOAD },
                Class::Workgroup => AddressSpace::WorkGroup,
                _ => AddressSpace::Private,
            };
            let name = if variable.class == Class::Buffer { self.buffer_name(id) } else { &variable.name };
            self.add_global(name, space, self.naga_type(&variable.ty))
        })
    }

    /// The name that the code knows a buffer by: that of its instance or its only member, or else that of the block.
    pub fn buffer_name(&self, id: Id) -> &'a str {
        let variable = &self.spirv.variables[&id];
        match &variable.ty {
            Ty::Struct(of) if variable.name.is_empty() && of.members.len() == 1 => &of.members[0].0,
            Ty::Struct(of) if variable.name.is_empty() => &of.name,
            _ => &variable.name,
        }
    }

    pub fn finish(self) -> Unit {
        let mut unused = self.unused_uniforms();
        for (&id, variable) in &self.spirv.variables {
            let global = self.globals.borrow().get(&Key::Whole(id)).copied();
            match (variable.class, global) {
                // Only now is it known which parts are atomic.
                (Class::Buffer | Class::Workgroup, Some(global)) => {
                    let ty = self.stored_type(id, &[], &variable.ty);
                    self.unit.borrow_mut().module.global_variables[global].ty = ty;
                }
                (Class::Buffer, None) => unused.push(self.buffer_name(id).into()),
                _ => {}
            }
        }
        Unit { unused, initialisers: self.initialisers(), ..self.unit.into_inner() }
    }
}

pub fn member(name: &str, ty: Handle<Type>) -> StructMember {
    StructMember { name: (!name.is_empty()).then(|| name.into()), ty, binding: None, offset: 0 }
}
