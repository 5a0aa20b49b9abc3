//! What the scene knows of a program: the names and types that values bind to, without code, layout or lines.

use std::collections::BTreeMap;
use std::fmt;

use reglow_protocol::{
    Builtin, Conventions, Dimension, Program, ResourceKind, Scalar, Semantic, Source, Stage, TextureClass,
    TextureSource, Uniform, short_name,
};
use reglow_shaders::{Compiled, Usage};

/// The type of a uniform that holds numbers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shape {
    pub scalar: Scalar,
    pub rows: u8,
    pub columns: u8,
    pub items: Option<u32>,
}

impl Shape {
    pub fn of(&Uniform { scalar, rows, columns, items, .. }: &Uniform) -> Self {
        Self { scalar, rows, columns, items }
    }

    pub fn count(self) -> u32 {
        u32::from(self.rows) * u32::from(self.columns) * self.items.unwrap_or(1)
    }

    /// How many things an index can pick, and their shape: an array's items, a matrix's columns or a vector's parts.
    pub fn parts(self) -> Option<(u32, Self)> {
        match self {
            Self { items: Some(items), .. } => Some((items, Self { items: None, ..self })),
            Self { columns: 2.., .. } => Some((self.columns.into(), Self { columns: 1, ..self })),
            Self { rows: 2.., .. } => Some((self.rows.into(), Self { rows: 1, ..self })),
            _ => None,
        }
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (scalar, letter) = match self.scalar {
            Scalar::Float => ("float", ""),
            Scalar::Int => ("int", "i"),
            Scalar::Uint => ("uint", "u"),
            Scalar::Bool => ("bool", "b"),
        };
        match (self.columns, self.rows) {
            (1, 1) => write!(f, "{scalar}")?,
            (1, rows) => write!(f, "{letter}vec{rows}")?,
            (columns, rows) if columns == rows => write!(f, "mat{rows}")?,
            (columns, rows) => write!(f, "mat{columns}x{rows}")?,
        }
        self.items.map_or(Ok(()), |items| write!(f, "[{items}]"))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TextureType {
    pub dimension: Dimension,
    pub class: TextureClass,
    /// Of the stage that reads it.
    pub conventions: Conventions,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Type {
    Numbers(Shape),
    Texture(TextureType),
    Buffer {
        min_bytes: u64,
    },
    /// Declared, but never read: any value will do.
    Unused,
}

/// What a member holds unless a file sets it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fallback {
    Nothing,
    /// A matrix or the like that no file may set.
    Reserved(Builtin),
    Environment,
    /// What Reglow takes its name to mean. Even a host's value overrides that.
    Guess,
    Other,
}

impl Fallback {
    fn is_need(self) -> bool {
        matches!(self, Self::Nothing | Self::Environment | Self::Reserved(Builtin::Joints))
    }
}

/// A uniform, texture or buffer.
#[derive(Clone, Debug, PartialEq)]
pub struct Member {
    pub name: String,
    pub kind: Type,
    pub fallback: Fallback,
}

#[derive(Debug, PartialEq)]
pub struct Interface {
    pub usage: Usage,
    /// Whether the vertex stage is the user's.
    pub has_own_vertex: bool,
    /// The attributes that it reads and a mesh may lack.
    pub inputs: BTreeMap<String, Semantic>,
    /// By each name that a file may use: `u.tint`, and also `tint`.
    names: BTreeMap<String, Vec<Member>>,
}

/// How much of a program an interface tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Detail {
    /// Only what calls for something from the project, so that it stays the same when the code starts to read the time
    /// or a normal. Most projects need no more.
    Needs,
    Everything,
}

impl Interface {
    pub fn new(compiled: &Compiled, detail: Detail) -> Self {
        let unused = compiled.unused.iter();
        let unused = unused.map(|name| Member { name: name.clone(), kind: Type::Unused, fallback: Fallback::Other });
        let all = unused.chain(compiled.program.stages().flat_map(members));
        let by_name: BTreeMap<_, _> = all.map(|member| (member.name.clone(), member)).collect();
        let mut names = BTreeMap::<_, Vec<_>>::new();
        for (name, member) in &by_name {
            let short = short_name(name, |short| by_name.contains_key(short));
            for name in [name.as_str()].into_iter().chain(short) {
                names.entry(name.to_owned()).or_default().push(member.clone());
            }
        }
        let is_told = |member: &Member| detail == Detail::Everything || member.fallback.is_need();
        names.retain(|_, members| members.iter().all(is_told));
        let inputs = match &compiled.program {
            Program::Render { inputs, .. } => inputs.as_slice(),
            Program::Compute { .. } => &[],
        };
        let inputs = inputs.iter().filter_map(|input| Some((input.name.clone(), input.semantic?)));
        let reads = |wanted: fn(&Source) -> bool| {
            compiled.program.stages().flat_map(Stage::uniforms).filter_map(|it| it.default.as_ref()).any(wanted)
        };
        let inputs = inputs.filter(|(_, semantic)| match semantic {
            // A shader that asks what a mesh has is ready for one that lacks it.
            Semantic::Joints(_) | Semantic::Weights(_)
                if reads(|it| matches!(it, Source::Builtin(Builtin::JointCount))) =>
            {
                false
            }
            Semantic::PositionMorph(_) | Semantic::NormalMorph(_) | Semantic::TangentMorph(_)
                if reads(|it| matches!(it, Source::Builtin(Builtin::MorphCount))) =>
            {
                false
            }
            Semantic::TexCoord(_) if reads(|it| matches!(it, Source::UvSet(_))) => false,
            Semantic::Position | Semantic::Normal | Semantic::Color(_) => false,
            Semantic::Tangent | Semantic::Bitangent => true,
            // The built-in stage copes with whatever a mesh lacks.
            _ => compiled.own_vertex,
        });
        Self { usage: compiled.usage, has_own_vertex: compiled.own_vertex, inputs: inputs.collect(), names }
    }

    pub fn members(&self) -> impl Iterator<Item = &Member> {
        self.names.iter().flat_map(|(name, members)| members.iter().filter(move |member| member.name == *name))
    }

    pub fn named(&self, name: &str) -> impl Iterator<Item = &Member> + use<'_> {
        self.names.get(name).into_iter().flatten()
    }

    /// The names that start with `prefix`.
    pub fn names_from(&self, prefix: String) -> impl Iterator<Item = &str> {
        let names = self.names.range(prefix.clone()..).map(|(name, _)| name.as_str());
        names.take_while(move |name| name.starts_with(&prefix))
    }
}

fn members(stage: &Stage) -> impl Iterator<Item = Member> {
    let others = stage.resources.iter().filter_map(|resource| {
        let (kind, fallback) = match &resource.kind {
            &ResourceKind::Texture { dimension, class, ref default } => {
                let fallback = match default.as_ref().map(|texture| &texture.source) {
                    None => Fallback::Nothing,
                    Some(TextureSource::Environment) => Fallback::Environment,
                    Some(_) => Fallback::Other,
                };
                (Type::Texture(TextureType { dimension, class, conventions: stage.conventions }), fallback)
            }
            &ResourceKind::Buffer { min_bytes, ref default, .. } => {
                (Type::Buffer { min_bytes }, if default.is_some() { Fallback::Other } else { Fallback::Nothing })
            }
            ResourceKind::Block { .. } | ResourceKind::Sampler { .. } => return None,
        };
        Some(Member { name: resource.name.clone(), kind, fallback })
    });
    stage.uniforms().map(uniform).chain(others)
}

fn uniform(uniform: &Uniform) -> Member {
    let name = &uniform.name;
    let own_name = name.rsplit('.').next().unwrap_or(name);
    let fallback = match uniform.default {
        None => Fallback::Nothing,
        Some(_) if uniform.is_guessed => Fallback::Guess,
        // A member of a block that is filled by position has any name at all.
        Some(Source::Builtin(builtin)) if Builtin::is_reserved(own_name) || Source::for_name(own_name).is_none() => {
            Fallback::Reserved(builtin)
        }
        Some(_) => Fallback::Other,
    };
    Member { name: name.clone(), kind: Type::Numbers(Shape::of(uniform)), fallback }
}
