//! What the graph builds for a project: the keys, and their values. Nothing here does any work.

pub mod assembly;
pub mod check;
pub mod folder;
pub mod interface;
pub mod load;
pub mod program;

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use reglow_config::{Document, Effect, Project};
use reglow_graph::Pending;
use reglow_protocol::{Blob, Diagnostic, FileName, Image, ModelId, Place};
use reglow_shaders::{Compiled, Emitted, Flattened, ProgramSpec};

use self::assembly::Assembly;
use self::check::{Demand, Stack, UnsetName};
use self::folder::{Latest, Outline};
use self::interface::{Detail, Interface};
use self::load::{AssetId, Load, Loaded};
use self::program::{ProgramKey, SharedOptions, Variant};
use crate::hosts::{Import, Opening, Packed};

pub type Context<'a> = reglow_graph::Context<'a, Key, Value>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Key {
    Scene,
    Project(FileName),
    Effect(FileName),
    /// What the host of a file makes of it.
    Hosted(Arc<Opening>),
    /// This project file in the format of the host that it has a table for.
    Packed(FileName),
    /// The part of the project that shaders depend on.
    SharedOptions,
    /// The part of an effect that its program depends on.
    Spec(ProgramKey),
    Program(ProgramKey),
    /// A node's vertex stage, linked to the fragment stage of a pass that draws the node.
    Joined {
        node: ProgramKey,
        pass: ProgramKey,
    },
    /// A program's files with their includes worked in.
    Source(ProgramKey),
    /// A program's stages with the interface that its author wrote, for another engine.
    Emitted(ProgramKey),
    /// The part of a program that the scene depends on.
    Interface(ProgramKey, Detail),
    /// What to show of a folder that has no project file.
    Latest,
    /// What a shader or an effect is made of, without compiling it.
    Outline(FileName),
    /// The check of a shader file that is no program and is part of none.
    Library(FileName),
    Image(FileName),
    Load(Load),
    /// The latest good result of whichever load the scene has for an asset.
    Asset(AssetId),
    /// Warnings about names that a program uses and nothing sets.
    Unset(ProgramKey, Arc<[UnsetName]>),
    /// The check of a model against what the project asks of it.
    Demands(ModelId, Arc<BTreeMap<Demand, Place>>),
    Stack(Arc<Stack>),
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Scene => write!(f, "scene"),
            Self::Project(file) => write!(f, "project {file}"),
            Self::Effect(file) => write!(f, "effect {file}"),
            Self::Hosted(opening) => write!(f, "host of {}", opening.file),
            Self::Packed(file) => write!(f, "export of {file}"),
            Self::SharedOptions => write!(f, "include folders"),
            Self::Spec(program) => write!(f, "options of {}", program.id()),
            Self::Program(program) => write!(f, "program {}", program.id()),
            Self::Joined { node, pass } => write!(f, "program {}", node.joined_id(pass)),
            Self::Emitted(program) => write!(f, "stages of {}", program.id()),
            Self::Source(program) => write!(f, "source of {}", program.id()),
            Self::Interface(program, Detail::Needs) => write!(f, "needs of {}", program.id()),
            Self::Interface(program, Detail::Everything) => write!(f, "interface of {}", program.id()),
            Self::Latest => write!(f, "latest file"),
            Self::Outline(file) => write!(f, "outline of {file}"),
            Self::Library(file) => write!(f, "library {file}"),
            Self::Image(file) => write!(f, "image {file}"),
            Self::Load(load) => write!(f, "{load}"),
            Self::Asset(id) => write!(f, "{id}"),
            Self::Unset(program, _) => write!(f, "unset names of {}", program.id()),
            Self::Demands(model, _) => write!(f, "checks on {model}"),
            Self::Stack(stack) => write!(f, "checks on the layers at {}:{}", stack.place.file, stack.place.line),
        }
    }
}

/// A type that a [`Value`] can hold.
pub trait FromValue {
    fn of(value: &Value) -> Option<&Arc<Self>>;
}

macro_rules! values {
    ($($variant:ident($type:ty),)*) => {
        #[derive(Clone, Debug)]
        pub enum Value {
            $($variant(Arc<$type>),)*
        }

        impl PartialEq for Value {
            fn eq(&self, other: &Self) -> bool {
                match (self, other) {
                    $((Self::$variant(a), Self::$variant(b)) => Arc::ptr_eq(a, b) || a == b,)*
                    _ => false,
                }
            }
        }

        $(
            impl From<$type> for Value {
                fn from(value: $type) -> Self {
                    Self::$variant(Arc::new(value))
                }
            }

            impl FromValue for $type {
                fn of(value: &Value) -> Option<&Arc<Self>> {
                    match value {
                        Value::$variant(value) => Some(value),
                        _ => None,
                    }
                }
            }
        )*
    };
}

values! {
    Assembly(Assembly),
    Project(Document<Project>),
    Effect(Document<Effect>),
    Import(Import),
    Packed(Packed),
    SharedOptions(SharedOptions),
    Spec(ProgramSpec),
    Compiled(Compiled),
    Source(Vec<Flattened>),
    Emitted(Result<Emitted, Diagnostic>),
    Bytes(Blob),
    Interface(Interface),
    Latest(Latest),
    Outline(Outline),
    Image(Image),
    Model(Loaded),
}

impl Key {
    /// [`Context::need`], with the value's type.
    pub(crate) fn need<T: FromValue>(self, context: &Context) -> Result<Option<Arc<T>>, Pending> {
        Ok(context.need(self)?.and_then(|value| T::of(&value).cloned()))
    }
}

impl Variant {
    pub fn key(&self) -> Key {
        Key::Hosted(self.opening.clone())
    }
}
