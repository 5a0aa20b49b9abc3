//! A host's shader that has passes of its own, used as the effect of one pass of a project.

use reglow_config::{Either, Params, Pass, Project, Span, Spanned, Value};
use reglow_protocol::Formula;

use super::import::Import;

/// Gives the passes that do the work of `user`, and adds their targets and buffers to `project`.
///
/// Their names start with `prefix`, so that a shader can be used twice. Each gets the user's values, and the one that
/// would draw to the window draws where the user's pass does.
pub fn splice(project: &mut Project, user: &Spanned<Pass>, import: &Import, prefix: &str) -> Vec<Spanned<Pass>> {
    let Some(hosted) = &import.project else { return Vec::new() };
    let span = user.effect.as_ref().map_or(user.span, |effect| effect.span);
    let renamed = |name: &str| Spanned { span, value: format!("{prefix}/{name}") };
    project.target.0.extend(hosted.target.iter().map(|(name, target)| {
        let mut target = target.clone();
        target.format.iter_mut().for_each(|format| format.span = span);
        target.size.iter_mut().flatten().for_each(|side| fix_params(&mut side.0, &hosted.params));
        (Spanned { span: Span::default(), ..renamed(name) }, target)
    }));
    project.buffer.0.extend(hosted.buffer.iter().map(|(name, buffer)| {
        let mut buffer = buffer.clone();
        buffer.bytes.iter_mut().for_each(|bytes| bytes.span = span);
        (renamed(name), buffer)
    }));

    let pass = |inner: &Spanned<Pass>| {
        let mut pass = inner.value.clone();
        pass.effect = inner.effect.as_ref().map(|name| renamed(name));
        pass.name = inner.name.as_ref().map(|name| renamed(name));
        pass.cover = inner.cover.as_ref().map(|name| renamed(name));
        // The effects hold the controls' defaults, and the host's parameters are not the project's.
        pass.uniforms.0.retain(|(_, value)| value.get("link").is_none());
        for (key, value) in &mut pass.uniforms.0 {
            (key.span, value.span) = (Span::default(), span);
            let Value::Table(table) = &mut value.value else { continue };
            for (key, value) in &mut table.0 {
                if let ("target" | "depth" | "buffer", Value::String(name)) = (key.as_str(), &value.value) {
                    *value = Spanned { span, value: Value::String(renamed(name).value) };
                }
            }
        }
        let part = inner.effect.as_ref().and_then(|name| import.parts.get(name.as_str()));
        if part.is_none_or(|part| !part.is_hosts_own()) {
            pass.uniforms.0.extend(user.uniforms.iter().cloned());
        }
        if !inner.targets().is_empty() {
            pass.target = Some(Either::Long(inner.targets().iter().map(|name| renamed(name)).collect()));
        } else if hosted.pass.last().is_some_and(|last| std::ptr::eq(last, inner)) {
            (pass.target, pass.clear) = (user.target.clone(), user.clear);
            pass.name = user.name.clone().or(pass.name);
        }
        Spanned { span: user.span, value: pass }
    };
    hosted.pass.iter().map(pass).collect()
}

/// Puts the parameters' defaults in place of their names.
fn fix_params(formula: &mut Formula, params: &Params) {
    match formula {
        Formula::Param(name) => {
            let default = params.0.get(name).and_then(|param| param.numbers.first());
            *formula = Formula::Number(default.map_or(0.0, |number| number.value));
        }
        Formula::Unary(_, operand) => fix_params(operand, params),
        Formula::Binary(_, operands) => operands.iter_mut().for_each(|operand| fix_params(operand, params)),
        Formula::Number(_) | Formula::Width | Formula::Height => {}
    }
}
