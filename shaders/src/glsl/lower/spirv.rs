//! glslang's SPIR-V, sorted into tables.

use std::collections::BTreeMap;
use std::rc::Rc;

use naga::{Literal, ScalarKind};
use rspirv::spirv::{Decoration, Dim, ExecutionMode, ImageFormat, Op, StorageClass};
use rustc_hash::{FxHashMap, FxHashSet};

use super::ty::{Image, Struct, Ty};
use super::{Result, Unsupported};

pub type Id = u32;

/// Past this, a type is a typing error, and flattening it would take for ever.
const MAX_NUMBERS: u64 = 1 << 24;

#[derive(Clone, Copy)]
pub struct Instruction<'a> {
    pub op: Op,
    pub words: &'a [u32],
    pub line: u32,
}

pub enum Constant {
    Scalar(Literal),
    List(Vec<Id>),
    Zero,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Private,
    Input,
    Output,
    Uniform,
    Buffer,
    Workgroup,
}

pub struct Variable {
    pub name: String,
    pub class: Class,
    pub ty: Ty,
    pub initialiser: Option<Id>,
}

#[derive(Default)]
pub struct Function {
    pub result: Id,
    /// Each with its type.
    pub parameters: Vec<(Id, Id)>,
    pub first_block: Id,
    pub line: u32,
}

#[derive(Default)]
pub struct Block<'a> {
    pub instructions: Vec<Instruction<'a>>,
    /// What leaving this block gives to the `OpPhi`s of others: the phi, and its value.
    pub phis: Vec<(Id, Id)>,
}

#[derive(Default)]
pub struct Spirv<'a> {
    pub entry: Id,
    pub modes: FxHashMap<ExecutionMode, &'a [u32]>,
    /// A pointer's type is that of its target.
    pub types: FxHashMap<Id, Ty>,
    pub pointers: FxHashSet<Id>,
    pub constants: FxHashMap<Id, (Ty, Constant)>,
    pub variables: BTreeMap<Id, Variable>,
    pub functions: FxHashMap<Id, Function>,
    pub blocks: FxHashMap<Id, Block<'a>>,
    pub has_doubles: bool,
    pub push_constants: Option<Id>,
    /// The types that are a texture and a sampler in one, and the variables of those.
    pub combined: FxHashSet<Id>,
    /// The variables that are only a sampler.
    pub samplers: FxHashSet<Id>,
    /// Everything that is passed to a function.
    arguments: FxHashSet<Id>,
    names: FxHashMap<(Id, Option<u32>), String>,
    decorations: FxHashMap<(Id, Option<u32>, u32), u32>,
}

impl<'a> Spirv<'a> {
    pub fn parse(words: &'a [u32]) -> Result<Self> {
        let mut spirv = Self::default();
        let (mut rest, mut line, mut function, mut block) = (&words[5..], 0, 0, None);
        while let Some(&first) = rest.first() {
            let words;
            (words, rest) = rest.split_at((first >> 16) as usize);
            let (op, words) = (Op::from_u32(first & 0xffff).unwrap_or(Op::Nop), &words[1..]);
            match (op, block) {
                (Op::Line, _) => line = words[1],
                (Op::Function, _) => {
                    function = words[1];
                    spirv.functions.insert(function, Function { result: words[0], line, ..Function::default() });
                }
                (Op::FunctionParameter, _) => {
                    spirv.functions.entry(function).or_default().parameters.push((words[1], words[0]));
                }
                (Op::Label, _) => {
                    if block.replace(words[0]).is_none() {
                        spirv.functions.entry(function).or_default().first_block = words[0];
                    }
                }
                (Op::FunctionEnd, _) => block = None,
                (_, Some(block)) => {
                    if op == Op::Phi {
                        for &[value, from] in words[2..].as_chunks().0 {
                            spirv.blocks.entry(from).or_default().phis.push((words[1], value));
                        }
                    }
                    if op == Op::FunctionCall {
                        spirv.arguments.extend(&words[3..]);
                    }
                    spirv.blocks.entry(block).or_default().instructions.push(Instruction { op, words, line });
                }
                (_, None) => spirv.declare(op, words)?,
            }
        }
        Ok(spirv)
    }

    fn declare(&mut self, op: Op, words: &'a [u32]) -> Result<()> {
        // What a type is made of, and so a variable of that type.
        let (id, parts) = match op {
            Op::TypeArray | Op::TypeStruct => (words[0], &words[1..]),
            Op::TypePointer => (words[0], &words[2..]),
            Op::Variable => (words[1], &words[..1]),
            _ => (words.first().copied().unwrap_or_default(), &[][..]),
        };
        for (kind, set) in [(Op::TypeSampledImage, &mut self.combined), (Op::TypeSampler, &mut self.samplers)] {
            if op == kind || parts.iter().any(|part| set.contains(part)) {
                set.insert(id);
            }
        }
        match op {
            Op::EntryPoint => self.entry = words[1],
            Op::ExecutionMode => self.modes.extend(ExecutionMode::from_u32(words[1]).map(|mode| (mode, &words[2..]))),
            Op::Name => _ = self.names.insert((words[0], None), string(&words[1..])),
            Op::MemberName => _ = self.names.insert((words[0], Some(words[1])), string(&words[2..])),
            Op::Decorate => _ = self.decorations.insert((words[0], None, words[1]), *words.get(2).unwrap_or(&0)),
            Op::MemberDecorate => {
                self.decorations.insert((words[0], Some(words[1]), words[2]), *words.get(3).unwrap_or(&0));
            }
            Op::Variable => self.declare_variable(words)?,
            Op::TypeFunction => {}
            _ if op.is_type() => {
                let ty = self.parse_type(op, words)?;
                if ty.numbers() > MAX_NUMBERS {
                    return Err(Unsupported::new(format!("an array or struct of more than {MAX_NUMBERS} numbers")));
                }
                self.types.insert(words[0], ty);
            }
            _ if op.is_constant() || op == Op::Undef => {
                let ty = self.types[&words[0]].clone();
                let constant = parse_constant(op, ty.kind(), &words[2..])?;
                self.constants.insert(words[1], (ty, constant));
            }
            _ => {}
        }
        Ok(())
    }

    fn parse_type(&mut self, op: Op, words: &[u32]) -> Result<Ty> {
        let ty = |index: usize| self.types[&words[index]].clone();
        Ok(match op {
            // Vulkan's separate samplers stand for nothing, since every texture brings its own.
            Op::TypeVoid | Op::TypeSampler => Ty::Void,
            Op::TypeBool => Ty::Vector(ScalarKind::Bool, 1),
            Op::TypeInt if words[1] != 32 => return Err(Unsupported::new(format!("a {}-bit integer", words[1]))),
            Op::TypeInt => Ty::Vector(if words[2] == 1 { ScalarKind::Sint } else { ScalarKind::Uint }, 1),
            Op::TypeFloat if words[1] < 32 => return Err(Unsupported::new(format!("a {}-bit float", words[1]))),
            Op::TypeFloat => {
                self.has_doubles |= words[1] == 64;
                Ty::FLOAT
            }
            Op::TypeVector => Ty::Vector(ty(1).kind(), words[2]),
            Op::TypeMatrix => Ty::Matrix { columns: words[2], rows: ty(1).count() },
            Op::TypeArray => Ty::Array(Rc::new(ty(1)), self.integer(words[2])),
            Op::TypeRuntimeArray => Ty::Array(Rc::new(ty(1)), None),
            Op::TypeStruct => {
                let id = words[0];
                let name = |index| self.names.get(&(id, Some(index as u32 - 1))).cloned().unwrap_or_default();
                let members = (1..words.len()).map(|index| (name(index), ty(index))).collect();
                Ty::Struct(Rc::new(Struct { id, name: self.name(id).into(), members }))
            }
            Op::TypeImage => Ty::Image(Image {
                kind: ty(1).kind(),
                dim: Dim::from_u32(words[2]).unwrap_or(Dim::Dim2D),
                shadow: words[3] == 1,
                arrayed: words[4] == 1,
                multisampled: words[5] == 1,
                storage: ImageFormat::from_u32(words[7]).filter(|_| words[6] == 2),
            }),
            Op::TypeSampledImage => ty(1),
            Op::TypePointer => {
                self.pointers.insert(words[0]);
                ty(2)
            }
            _ => return Err(Unsupported::new(format!("this kind of type ({op:?})"))),
        })
    }

    fn declare_variable(&mut self, words: &[u32]) -> Result<()> {
        let (ty, name) = (self.types[&words[0]].clone(), self.name(words[1]).to_owned());
        let mut block = ty.clone();
        while let Ty::Array(..) = block {
            block = block.part(0);
        }
        let buffer = matches!(block, Ty::Struct(of) if self.decoration(of.id, None, Decoration::BufferBlock).is_some());
        let class = match StorageClass::from_u32(words[2]) {
            Some(StorageClass::Private) => Class::Private,
            Some(StorageClass::Input) => Class::Input,
            Some(StorageClass::Output) => Class::Output,
            Some(StorageClass::Workgroup) => Class::Workgroup,
            Some(StorageClass::Uniform) if buffer => Class::Buffer,
            Some(StorageClass::Uniform | StorageClass::UniformConstant | StorageClass::PushConstant) => Class::Uniform,
            Some(StorageClass::AtomicCounter) => {
                return Err(Unsupported::new("an atomic counter")
                    .at(name)
                    .hint("use `atomicAdd` on a `uint` in a `buffer` block"));
            }
            _ => return Err(Unsupported::new("this kind of variable").at(name)),
        };
        if words[2] == StorageClass::PushConstant as u32 {
            self.push_constants = Some(words[1]);
        }
        self.variables.insert(words[1], Variable { name, class, ty, initialiser: words.get(3).copied() });
        Ok(())
    }

    pub fn name(&self, id: Id) -> &str {
        self.names.get(&(id, None)).map_or("", String::as_str)
    }

    /// The name of a local variable, unless glslang made it to pass an argument or to index a value.
    pub fn user_name(&self, id: Id) -> Option<&str> {
        match self.name(id) {
            "" | "indexable" => None,
            "param" if self.arguments.contains(&id) => None,
            name => Some(name),
        }
    }

    /// The decoration's first operand, or 0 if it takes none.
    pub fn decoration(&self, id: Id, member: Option<u32>, decoration: Decoration) -> Option<u32> {
        self.decorations.get(&(id, member, decoration as u32)).copied()
    }

    pub fn integer(&self, id: Id) -> Option<u32> {
        match self.constants.get(&id)?.1 {
            Constant::Scalar(Literal::I32(value)) => Some(value as u32),
            Constant::Scalar(Literal::U32(value)) => Some(value),
            _ => None,
        }
    }

    /// The numbers in one part of a constant. There are none if `id` is not a constant.
    pub fn numbers(&self, id: Id, path: &[u32]) -> Vec<f64> {
        match (self.constants.get(&id).map(|(_, constant)| constant), path) {
            (Some(Constant::List(parts)), [first, rest @ ..]) => self.numbers(parts[*first as usize], rest),
            (Some(Constant::List(parts)), []) => parts.iter().flat_map(|&part| self.numbers(part, &[])).collect(),
            (Some(Constant::Scalar(Literal::F32(value))), _) => vec![f64::from(*value)],
            (Some(Constant::Scalar(Literal::I32(value))), _) => vec![f64::from(*value)],
            (Some(Constant::Scalar(Literal::U32(value))), _) => vec![f64::from(*value)],
            (Some(Constant::Scalar(Literal::Bool(value))), _) => vec![f64::from(*value)],
            _ => Vec::new(),
        }
    }
}

fn parse_constant(op: Op, kind: ScalarKind, words: &[u32]) -> Result<Constant> {
    Ok(match op {
        Op::ConstantTrue | Op::SpecConstantTrue => Constant::Scalar(Literal::Bool(true)),
        Op::ConstantFalse | Op::SpecConstantFalse => Constant::Scalar(Literal::Bool(false)),
        Op::Constant | Op::SpecConstant => Constant::Scalar(match (kind, words) {
            (ScalarKind::Sint, _) => Literal::I32(words[0] as i32),
            (ScalarKind::Uint, _) => Literal::U32(words[0]),
            (_, &[low, high]) => Literal::F32(f64::from_bits(u64::from(high) << 32 | u64::from(low)) as f32),
            _ => Literal::F32(f32::from_bits(words[0])),
        }),
        Op::ConstantComposite | Op::SpecConstantComposite => Constant::List(words.to_vec()),
        Op::ConstantNull | Op::Undef => Constant::Zero,
        _ => return Err(Unsupported::new("arithmetic on a specialisation constant").at("constant_id")),
    })
}

fn string(words: &[u32]) -> String {
    let name: String =
        words.iter().flat_map(|word| word.to_le_bytes()).take_while(|&b| b != 0).map(char::from).collect();
    crate::glsl::source::own_names(&name)
}
