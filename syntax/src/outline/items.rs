//! The things that an outline lists.

use std::ops::Range;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DeclarationKind {
    Function,
    Struct,
    /// A GLSL interface block. Its instance, if it has one, is a variable of this type.
    Block {
        has_instance: bool,
    },
    Alias,
    Macro,
    /// Also a constant, an override, a `let` or a uniform.
    #[default]
    Variable,
    /// Of a function or a macro.
    Parameter,
    Member,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Declaration {
    pub kind: DeclarationKind,
    /// Empty for a GLSL struct without a name.
    pub name: Range<usize>,
    /// What stands before the type in GLSL, or before the name in WGSL: `layout(…) uniform`, `@group(0) var<uniform>`.
    pub qualifiers: Range<usize>,
    /// The type as written, which for a function is that of its result. Empty where WGSL infers it.
    pub ty: Range<usize>,
    /// The `[…]` after a GLSL name, or else empty.
    pub array: Range<usize>,
    /// An initialiser, a macro's replacement, or the body of a function or struct with its braces.
    pub value: Option<Range<usize>>,
    /// From the first qualifier to the end of the value, without any `;`. In `float a, b;` both start at `float`.
    pub whole: Range<usize>,
    /// The index of the function, struct, block or macro that it belongs to.
    pub parent: Option<usize>,
    /// Where a local can be named. `None` for globals and members.
    pub scope: Option<Range<usize>>,
}

/// A name that refers to something.
#[derive(Clone, Debug, PartialEq)]
pub struct Use {
    pub name: Range<usize>,
    pub target: Target,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// The declaration with this index.
    Local(usize),
    /// A global of this file or another, or a word of the language.
    Global,
    /// The name follows a `.`, so the type before that decides.
    Member,
    /// The name is part of a WESL path such as `package::lights::sun`.
    PathSegment,
}

/// One name that a WESL `import` brings into scope.
#[derive(Clone, Debug, PartialEq)]
pub struct Import {
    /// The segments from `package`, `super` or a package's name on. There is at least one.
    pub path: Vec<Range<usize>>,
    /// The name after `as`, or else the last segment.
    pub name: Range<usize>,
    /// The whole statement, with its `;`.
    pub statement: Range<usize>,
}
