//! Finds WGSL's declarations, and WESL's imports.

use std::ops::Range;

use super::items::{Declaration, DeclarationKind, Import};
use super::parser::Parser;

/// An import's paths share their first segments, so without a limit they could take memory out of all proportion.
const MAX_PATH_SEGMENTS: usize = 64;

pub fn statement(parser: &mut Parser) {
    let start = parser.peek(0).start;
    attributes(parser);
    match parser.peek(0).text {
        "fn" => function(parser, start),
        "struct" => structure(parser, start),
        "import" if parser.is_at_top_level() => import(parser),
        "var" | "let" | "const" | "override" | "alias" => variable(parser, start),
        "for" => for_header(parser),
        _ if parser.is_in_struct() => {
            typed_name(parser, start, DeclarationKind::Variable);
            parser.eat(",");
        }
        _ => _ = parser.skip_to(&[], starts_anew),
    }
}

fn starts_anew(parser: &Parser) -> bool {
    matches!(parser.peek(0).text, "fn" | "struct" | "var" | "let" | "const" | "override" | "alias" | "for" | "@")
}

fn attributes(parser: &mut Parser) {
    while parser.eat("@") {
        if parser.peek(0).is_name() {
            parser.advance();
            parser.skip_brackets("(", ")");
        }
    }
}

/// Moves past `<…>`, if that comes next.
fn template(parser: &mut Parser) {
    let mut depth = usize::from(parser.eat("<"));
    while depth > 0 {
        parser.skip_to(&["<", ">", "="], starts_anew);
        match parser.peek(0).text {
            "<" => depth += 1,
            ">" => depth -= 1,
            _ => return,
        }
        parser.advance();
    }
}

fn type_name(parser: &mut Parser) -> Range<usize> {
    let start = parser.peek(0).start;
    while parser.peek(0).is_name() && !starts_anew(parser) {
        parser.advance();
        if !path_separator(parser) {
            template(parser);
            break;
        }
    }
    parser.since(start)
}

fn path_separator(parser: &mut Parser) -> bool {
    parser.peek(1).text == ":" && parser.eat(":") && parser.eat(":")
}

/// Reads the name that comes next, if one does. All that was read since `start` qualifies it.
fn named(parser: &mut Parser, start: usize, kind: DeclarationKind) -> Option<Declaration> {
    let qualifiers = parser.since(start);
    let name = (parser.peek(0).is_name() && !starts_anew(parser)).then(|| parser.advance().range())?;
    Some(Declaration { kind, name, qualifiers, whole: parser.since(start), ..Declaration::default() })
}

/// Reads `name: type = value`, where the type and the value are optional.
fn typed_name(parser: &mut Parser, start: usize, kind: DeclarationKind) {
    let Some(mut declaration) = named(parser, start, kind) else { return };
    if parser.eat(if kind == DeclarationKind::Alias { "=" } else { ":" }) {
        declaration.ty = type_name(parser);
    }
    let value = parser.eat("=").then(|| parser.skip_to(&[], starts_anew));
    parser.declare(Declaration { value, whole: parser.since(start), ..declaration });
}

fn variable(parser: &mut Parser, start: usize) {
    let kind = if parser.advance().text == "alias" { DeclarationKind::Alias } else { DeclarationKind::Variable };
    template(parser);
    typed_name(parser, start, kind);
}

fn structure(parser: &mut Parser, start: usize) {
    parser.close_all(start);
    parser.advance();
    let index = named(parser, start, DeclarationKind::Struct).map(|declaration| parser.declare(declaration));
    if parser.peek(0).text == "{" {
        parser.open_body(index);
    }
}

fn function(parser: &mut Parser, start: usize) {
    parser.close_all(start);
    parser.advance();
    let Some(declaration) = named(parser, start, DeclarationKind::Function) else { return };
    let index = parser.declare(declaration);
    parser.open_header(Some(index));
    while parser.eat("(") || parser.eat(",") {
        let start = parser.peek(0).start;
        attributes(parser);
        typed_name(parser, start, DeclarationKind::Parameter);
    }
    parser.eat(")");
    if parser.eat("-") && parser.eat(">") {
        attributes(parser);
        parser.declarations[index].ty = type_name(parser);
    }
    // In `fn f(Light: Light) -> Light`, every type is the struct: parameters can be named only in the body.
    let body = parser.end();
    parser.declarations[index].whole.end = body;
    parser.declarations[index + 1..].iter_mut().for_each(|parameter| parameter.scope = Some(body..body));
    attributes(parser);
    if parser.peek(0).text == "{" {
        parser.open_body(Some(index));
    }
}

fn for_header(parser: &mut Parser) {
    parser.advance();
    if parser.eat("(") {
        parser.open_header(None);
        if matches!(parser.peek(0).text, "var" | "let" | "const") {
            variable(parser, parser.peek(0).start);
        }
        for end in [";", ";", ")"] {
            parser.skip_to(&[], starts_anew);
            parser.eat(end);
        }
    }
}

/// Flattens `import a::{b, c::d as e};` into `a::b` and `a::c::d as e`.
fn import(parser: &mut Parser) {
    let (start, first) = (parser.advance().start, parser.imports.len());
    // For each open `{`, the length of the path before it.
    let (mut path, mut prefixes) = (Vec::new(), Vec::new());
    loop {
        if parser.eat("{") {
            prefixes.push(path.len());
            continue;
        }
        if parser.peek(0).is_name() && !starts_anew(parser) && path.len() < MAX_PATH_SEGMENTS {
            let mut name = parser.advance().range();
            path.push(name.clone());
            if path_separator(parser) {
                continue;
            }
            if parser.eat("as") && parser.peek(0).is_name() {
                name = parser.advance().range();
            }
            parser.imports.push(Import { path: path.clone(), name, statement: 0..0 });
        }
        while !prefixes.is_empty() && parser.eat("}") {
            prefixes.pop();
        }
        match prefixes.last() {
            Some(&length) if parser.eat(",") => path.truncate(length),
            _ => break,
        }
    }
    parser.eat(";");
    let statement = parser.since(start);
    parser.imports[first..].iter_mut().for_each(|import| import.statement = statement.clone());
}
