//! The forms of the function whose arguments are being typed.

use lsp_types as lsp;
use reglow_syntax::{DeclarationKind, Signature, builtin};

use super::cursor::ShaderCursor;
use super::describe;

pub fn help(cursor: &ShaderCursor) -> Option<lsp::SignatureHelp> {
    let (resolver, outline) = (cursor.resolver(), cursor.outline());
    let call = outline.call_at(cursor.offset)?;
    let mut forms = Vec::<(Signature, String)>::new();
    for symbol in resolver.resolve(0, &call.callee) {
        let (outline, declaration) = (resolver.outline(symbol.file), resolver.declaration(symbol));
        let inputs = outline.children(declaration).filter(|it| it.kind != DeclarationKind::Variable);
        let parameters = Vec::from_iter(inputs.map(|input| match input.kind {
            DeclarationKind::Member => describe::header(outline, input),
            _ => describe::one_line(outline.text(&input.whole)),
        }));
        let text = match declaration.kind {
            DeclarationKind::Function => describe::header(outline, declaration),
            DeclarationKind::Struct | DeclarationKind::Macro => {
                format!("{}({})", resolver.name(symbol), parameters.join(", "))
            }
            _ => continue,
        };
        if forms.iter().all(|(known, _)| known.text != text) {
            forms.push((Signature { text, parameters }, describe::comment(outline, declaration)));
        }
    }
    if let Some(builtin) = builtin(outline.text(&call.callee), outline.language) {
        forms.extend(builtin.signatures(outline.language).map(|form| (form, builtin.explanation())));
    }
    let active = forms.iter().position(|(form, _)| form.parameters.len() > call.argument).unwrap_or_default();
    (!forms.is_empty()).then(|| lsp::SignatureHelp {
        signatures: forms.into_iter().map(information).collect(),
        active_signature: Some(active as u32),
        active_parameter: Some(call.argument as u32),
    })
}

fn information((Signature { text, parameters }, comment): (Signature, String)) -> lsp::SignatureInformation {
    // Offsets, because a parameter's text may also stand earlier in the signature.
    let (mut end, units) = (text.find('(').unwrap_or_default(), |at: usize| text[..at].encode_utf16().count() as u32);
    let parameters = parameters.iter().map_while(|parameter| {
        let start = end + text[end..].find(parameter)?;
        end = start + parameter.len();
        let label = lsp::ParameterLabel::LabelOffsets([units(start), units(end)]);
        Some(lsp::ParameterInformation { label, documentation: None })
    });
    let parameters = Some(parameters.collect());
    let markdown = lsp::MarkupContent { kind: lsp::MarkupKind::Markdown, value: comment };
    let documentation = (!markdown.value.is_empty()).then_some(lsp::Documentation::MarkupContent(markdown));
    lsp::SignatureInformation { label: text, documentation, parameters, active_parameter: None }
}
