//! Scalars, vectors, matrices and their arrays: written out, linked to a parameter, or set by Reglow.

use std::collections::BTreeSet;

use reglow_config::{Fault, Param, Read, Reference, Span, Spanned, Value, unknown};
use reglow_protocol::{Builtin, Part, Scalar, Source};
use strum::IntoEnumIterator;

use super::{Binder, Literal, Setting, indexed};
use crate::keys::interface::{Fallback, Member, Shape, Type};

/// A uniform or a part of one, by the name that the file gives it.
#[derive(Clone, Copy)]
struct Slice<'a, 'n> {
    member: &'a Member,
    name: &'n str,
    shape: Shape,
    start: u32,
}

impl Slice<'_, '_> {
    fn item(self, index: u32, span: Span) -> Result<Self, Fault> {
        match self.shape.parts() {
            Some((length, shape)) if index < length => {
                Ok(Self { shape, start: self.start + index * shape.count(), ..self })
            }
            _ => Err(span.fault(format!("`{}`, of type `{}`, has no item {index}", self.member.name, self.shape))),
        }
    }

    fn check_count(self, found: usize, whose: &str, span: Span) -> Result<(), Fault> {
        let (name, shape, count) = (self.name, self.shape, self.shape.count());
        if found == count as usize {
            return Ok(());
        }
        let values = if count == 1 { "1 value".into() } else { format!("{count} values") };
        Err(span.fault(format!("`{name}`, of type `{shape}`, takes {values}, but {whose} has {found}")))
    }

    fn check_number(self, number: f64, span: Span) -> Result<(), Fault> {
        let expected = match self.shape.scalar {
            scalar if fits(scalar, number) => return Ok(()),
            Scalar::Uint => "whole numbers of 32 bits, from 0",
            Scalar::Bool => "`true` or `false`",
            _ => "whole numbers of 32 bits",
        };
        Err(span.fault(format!("`{}`, of type `{}`, takes {expected}, not {number}", self.name, self.shape)))
    }
}

/// Whether a uniform of this type can hold a number.
pub fn fits(scalar: Scalar, number: f64) -> bool {
    let is_whole = |low: f64, high: f64| number.fract() == 0.0 && (low..=high).contains(&number);
    match scalar {
        Scalar::Float => true,
        Scalar::Int => is_whole(i32::MIN.into(), i32::MAX.into()),
        Scalar::Uint => is_whole(0.0, u32::MAX.into()),
        Scalar::Bool => is_whole(0.0, 1.0),
    }
}

/// The first value in nested lists that passes a test.
fn find(value: &Spanned<Value>, test: fn(&Value) -> bool) -> Option<&Spanned<Value>> {
    match &value.value {
        Value::List(items) => items.iter().find_map(|item| find(item, test)),
        other => test(other).then_some(value),
    }
}

impl<'a> Binder<'a> {
    pub(super) fn set_numbers(
        &mut self,
        member: &'a Member,
        shape: Shape,
        indices: &[u32],
        name: &str,
        key: Span,
        value: &Spanned<Value>,
    ) -> Result<(), Fault> {
        if self.layer.is_implied && !matches!(member.fallback, Fallback::Nothing | Fallback::Guess) {
            return Ok(());
        }
        let whole = Slice { member, name, shape, start: 0 };
        self.fill(indices.iter().try_fold(whole, |slice, &index| slice.item(index, key))?, value)
    }

    fn fill(&mut self, slice: Slice<'a, '_>, value: &Spanned<Value>) -> Result<(), Fault> {
        match &value.value {
            Value::Table(_) => match Reference::read(value)? {
                Reference { link: Some(link), .. } => self.link(slice, &link, link.span),
                Reference { builtin, pass, .. } => self.builtin(slice, &builtin.unwrap_or_default(), pass),
            },
            Value::List(items) if find(value, |item| matches!(item, Value::Table(_))).is_some() => {
                let (name, shape, length) = (slice.name, slice.shape, slice.shape.parts().map_or(0, |parts| parts.0));
                if items.len() != length as usize {
                    return Err(value.unexpected(&format!("{length} items for `{name}`, of type `{shape}`")));
                }
                items.iter().zip(0..).try_for_each(|(item, index)| self.fill(slice.item(index, item.span)?, item))
            }
            _ => self.literal(slice, value),
        }
    }

    fn push(&mut self, slice: Slice<'a, '_>, source: Source, literal: Option<Literal>) {
        let part = Part { start: slice.start, count: slice.shape.count(), source };
        self.parts.push(Setting { member: slice.member, part, literal });
    }

    fn literal(&mut self, slice: Slice<'a, '_>, value: &Spanned<Value>) -> Result<(), Fault> {
        let misfit = match slice.shape.scalar {
            Scalar::Float => find(value, |item| matches!(item, Value::String(_) | Value::Bool(_))),
            _ => find(value, |item| matches!(item, Value::String(_))),
        };
        if let Some(misfit) = misfit {
            return Err(misfit.unexpected(&format!("a value for `{}`, of type `{}`", slice.name, slice.shape)));
        }
        let numbers = value.numbers()?;
        slice.check_count(numbers.len(), "this", value.span)?;
        numbers.iter().try_for_each(|number| slice.check_number(number.value, number.span))?;
        let source = Source::Value(numbers.iter().map(|number| number.value).collect());
        self.push(slice, source, Some(Literal { text: self.site(value.span).text, start: slice.start, numbers }));
        Ok(())
    }

    /// A parameter's own name, and the index after it, if any.
    fn param<'n>(&self, link: &'n str) -> Option<(&'n str, &'a Param, Option<u32>)> {
        let params = &self.scope.project.params.0;
        let whole = params.get(link).map(|param| (link, param, None));
        whole.or_else(|| indexed(link).and_then(|(name, index)| Some((name, params.get(name)?, Some(index)))))
    }

    fn unknown_param(&self, link: &str, span: Span) -> Fault {
        span.fault(unknown("parameter", link, self.scope.project.params.0.keys().map(String::as_str)))
    }

    fn link(&mut self, slice: Slice<'a, '_>, link: &str, span: Span) -> Result<(), Fault> {
        let (name, param, index) = self.param(link).ok_or_else(|| self.unknown_param(link, span))?;
        let count = slice.shape.count() as usize;
        let skip = index.map_or(0, |index| index as usize * count);
        let numbers = match index {
            None => &param.numbers[..],
            Some(index) => (param.numbers.get(skip..skip + count)).ok_or_else(|| {
                span.fault(format!("the parameter `{name}` has no item {index} of type `{}`", slice.shape))
            })?,
        };
        slice.check_count(numbers.len(), &format!("the parameter `{name}`"), span)?;
        numbers.iter().try_for_each(|number| slice.check_number(number.value, span))?;
        self.bound.links.push((name.to_owned(), slice.shape.scalar));
        self.push(slice, Source::Param { name: name.to_owned(), skip: skip as u32 }, None);
        Ok(())
    }

    /// Links each member of a struct, or each item of an array, to its like in a parameter.
    pub(super) fn link_group(&mut self, path: &str, link: &Spanned<String>) -> Result<(), Fault> {
        let interface = self.interface;
        let mut is_known = false;
        for name in [".", "["].into_iter().flat_map(|next| interface.names_from(format!("{path}{next}"))) {
            let param = format!("{}{}", link.value, &name[path.len()..]);
            if self.param(&param).is_none() {
                continue;
            }
            is_known = true;
            for member in interface.named(name) {
                if let (Type::Numbers(shape), Fallback::Nothing | Fallback::Guess | Fallback::Other) =
                    (member.kind, member.fallback)
                {
                    self.bound.attempted.push(member.name.clone());
                    self.link(Slice { member, name, shape, start: 0 }, &param, link.span)?;
                }
            }
        }
        if is_known {
            return Ok(());
        }
        let params = self.scope.project.params.0.keys();
        let roots: BTreeSet<_> = params.map(|name| name.split(['.', '[']).next().unwrap_or(name)).collect();
        Err(link.span.fault(match roots.contains(link.as_str()) {
            true => format!("the parameter `{}` has none of the members of `{path}`", link.value),
            false => unknown("parameter", link, roots),
        }))
    }

    fn builtin(
        &mut self,
        slice: Slice<'a, '_>,
        name: &Spanned<String>,
        pass: Option<Spanned<String>>,
    ) -> Result<(), Fault> {
        let source = (name.parse().ok().map(Source::Builtin))
            .or_else(|| Source::for_name(name))
            .or_else(|| Source::for_name(&uniform_name(name)))
            .ok_or_else(|| name.span.fault(unknown("built-in", name, Builtin::iter().map(<&str>::from))))?;
        if is_matrix(&source) != (slice.shape.columns > 1) {
            let what = if is_matrix(&source) { "a matrix" } else { "no matrix" };
            let Slice { name: uniform, shape, .. } = slice;
            return Err(name.span.fault(format!("`{}` is {what}, but `{uniform}` is of type `{shape}`", name.value)));
        }
        if source == Source::Builtin(Builtin::Joints) {
            self.bound.joints.push((slice.name.to_owned(), slice.shape.items.unwrap_or(1)));
        }
        let source = match (source, pass) {
            (source, None) => source,
            (Source::Builtin(builtin), Some(pass)) => {
                let passes = self.scope.passes;
                let fault = || pass.span.fault(unknown("pass", &pass, passes.keys().map(String::as_str)));
                Source::OfPass(builtin, *passes.get(pass.as_str()).ok_or_else(fault)?)
            }
            (_, Some(pass)) => return Err(pass.span.fault("a material's value is the same in every pass")),
        };
        self.push(slice, source, None);
        Ok(())
    }
}

/// The uniform that gets a material's value unasked: `u_BaseColorFactor` for `base_color_factor`.
pub(super) fn uniform_name(builtin: &str) -> String {
    let capitalised = |word: &str| {
        let (first, rest) = word.split_at(if word == "uv" { 2 } else { word.ceil_char_boundary(1) });
        first.to_uppercase() + rest
    };
    format!("u_{}", builtin.split('_').map(capitalised).collect::<String>())
}

fn is_matrix(source: &Source) -> bool {
    match source {
        Source::Builtin(builtin) => {
            *builtin == Builtin::Joints || builtin.uniform_names().first().is_some_and(|name| name.ends_with("Matrix"))
        }
        other => matches!(other, Source::UvTransform(_)),
    }
}
