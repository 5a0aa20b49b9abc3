//! The languages' own functions and variables, for hover, completion and advice.
//!
//! Each line of `table.txt` has a name, the overloads in common use, and after a `|` what it does. `a/b` is called `a`
//! in GLSL and `b` in WGSL, and a language with an empty name lacks it. Types are spelt as in GLSL, or are one of the
//! letters in [`FAMILIES`], which within one overload all have the same number of components.

mod words;

use std::sync::LazyLock;

pub use self::words::{WGSL_ATTRIBUTES, WGSL_BUILTIN_VALUES, keywords, translation, type_names};
use crate::Language;
use crate::types::{Scalar, Type};

/// Each letter's scalar, unless the arguments decide that, and its meaning.
const FAMILIES: [(&str, Option<Scalar>, &str); 7] = [
    ("F", Some(Scalar::Float), "a float, or a vector of floats"),
    ("Z", Some(Scalar::Int), "a signed integer, or a vector of them"),
    ("U", Some(Scalar::Uint), "an unsigned integer, or a vector of them"),
    ("B", Some(Scalar::Bool), "a bool, or a vector of bools"),
    ("N", None, "a number, or a vector of numbers"),
    ("S", None, "one component of N"),
    ("M", None, "a matrix"),
];

pub struct Builtin {
    pub name: &'static str,
    /// A variable has none.
    pub overloads: Vec<Overload>,
    /// The type of a variable.
    variable: &'static str,
    pub description: &'static str,
}

pub struct Overload {
    /// Each with its type, and then its name.
    parameters: Vec<(&'static str, &'static str)>,
    result: &'static str,
}

/// A function's header as text.
pub struct Signature {
    pub text: String,
    /// Each parameter as it stands in `text`.
    pub parameters: Vec<String>,
}

pub fn builtins(language: Language) -> &'static [Builtin] {
    static TABLES: LazyLock<[Vec<Builtin>; 2]> = LazyLock::new(|| {
        [Language::Glsl, Language::Wgsl]
            .map(|it| include_str!("table.txt").lines().filter_map(|line| parse(line, it)).collect())
    });
    &TABLES[usize::from(language == Language::Wgsl)]
}

pub fn builtin(name: &str, language: Language) -> Option<&'static Builtin> {
    builtins(language).iter().find(|builtin| builtin.name == name)
}

fn parse(line: &'static str, language: Language) -> Option<Builtin> {
    let (head, description) = line.split_once(" | ")?;
    let (names, forms) = head.split_once(' ')?;
    let (glsl, wgsl) = names.split_once('/').unwrap_or((names, names));
    let name = Some(if language == Language::Glsl { glsl } else { wgsl }).filter(|name| !name.is_empty())?;
    let overload = |form: &'static str| {
        let (parameters, result) = form.strip_prefix('(')?.split_once(") ")?;
        Some(Overload { parameters: parameters.split(", ").filter_map(|it| it.split_once(' ')).collect(), result })
    };
    Some(Builtin { name, overloads: forms.split("; ").filter_map(overload).collect(), variable: forms, description })
}

/// The type that a word of the table stands for, where `like` is the type of a generic argument.
fn instance(word: &str, like: Option<&Type>) -> Type {
    let family = FAMILIES.iter().find(|(letter, ..)| *letter == word).zip(like);
    match family {
        Some(((_, Some(Scalar::Float), _), like)) if like.scalar() >= Some(Scalar::FloatLiteral) => like.clone(),
        Some(((_, Some(scalar), _), like)) => like.clone().with_scalar(*scalar),
        Some((("S", ..), like)) => like.scalar().map_or_else(|| like.clone(), |scalar| Type::Vector(scalar, 1)),
        Some((_, like)) => like.clone(),
        None if let Some(item) = word.strip_suffix("[]") => Type::Array(instance(item, like).into()),
        None => Type::numeric(word, Language::Glsl).unwrap_or_else(|| Type::Other(word.into())),
    }
}

/// Whether an argument suits a parameter. An argument whose type is not known suits any.
pub(crate) fn suits(argument: Option<&Type>, parameter: &Type) -> bool {
    match (argument, parameter) {
        (Some(Type::Other(given)), Type::Other(wanted)) => given.split('<').next() == wanted.split('<').next(),
        (Some(given), wanted) => match (given.scalar(), wanted.scalar()) {
            (Some(own @ (Scalar::IntLiteral | Scalar::FloatLiteral)), Some(other)) if own.min(other) == own => {
                given.clone().with_scalar(other) == *wanted
            }
            _ => given == wanted,
        },
        (None, _) => true,
    }
}

impl Overload {
    /// Its parameters' types and its result, in each way that one of these arguments can decide the letters.
    pub(crate) fn instances(&self, arguments: &[Option<Type>]) -> Vec<(Vec<Type>, Type)> {
        let decides = |(word, _): &(&str, &str), ty: &Type| match ty {
            Type::Vector(..) => matches!(*word, "F" | "Z" | "U" | "B" | "N"),
            Type::Matrix { .. } => *word == "M",
            _ => false,
        };
        let pairs = self.parameters.iter().zip(arguments);
        let likes = Vec::from_iter(pairs.filter_map(|(it, ty)| ty.as_ref().filter(|ty| decides(it, ty))).map(Some));
        let typed =
            |like| (self.parameters.iter().map(|(ty, _)| instance(ty, like)).collect(), instance(self.result, like));
        if likes.is_empty() { vec![typed(None)] } else { likes.into_iter().map(typed).collect() }
    }
}

impl Builtin {
    pub fn variable_type(&self) -> Option<Type> {
        self.overloads.is_empty().then(|| instance(self.variable, None))
    }

    pub fn signatures(&self, language: Language) -> impl Iterator<Item = Signature> {
        let spelt = move |word| instance(word, None).name(language);
        self.overloads.iter().map(move |Overload { parameters, result }| {
            let parameters = Vec::from_iter(parameters.iter().map(|&(ty, name)| match language {
                Language::Glsl => format!("{} {name}", spelt(ty)),
                Language::Wgsl => format!("{name}: {}", spelt(ty)),
            }));
            let call = format!("{}({})", self.name, parameters.join(", "));
            let text = match (language, *result) {
                (Language::Glsl, _) => format!("{} {call}", spelt(result)),
                (Language::Wgsl, "void") => format!("fn {call}"),
                (Language::Wgsl, _) => format!("fn {call} -> {}", spelt(result)),
            };
            Signature { text, parameters }
        })
    }

    /// What it does, and what the letters in its signatures stand for.
    pub fn explanation(&self) -> String {
        let words = self.overloads.iter().flat_map(|it| it.parameters.iter().map(|(ty, _)| *ty).chain([it.result]));
        let used = FAMILIES.iter().filter(|(letter, ..)| words.clone().any(|word| word == *letter));
        let legend = Vec::from_iter(used.map(|(letter, _, meaning)| format!("{letter} is {meaning}.")));
        format!("{}\n\n{}", self.description, legend.join(" ")).trim_end().into()
    }
}
