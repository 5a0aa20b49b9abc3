//! Finds GLSL's declarations. A run of names, as in `flat in vec3 normal`, declares the last with the type before it,
//! so qualifiers and types may be macros or come from another file.

use std::ops::Range;

use super::items::{Declaration, DeclarationKind};
use super::parser::Parser;

/// These name no type, so `invariant gl_Position;` declares nothing and `f(in float)` has no parameter `float`.
#[rustfmt::skip]
const QUALIFIERS: [&str; 17] = [
    "const", "uniform", "buffer", "shared", "in", "out", "inout", "attribute", "varying", "highp", "mediump", "lowp",
    "flat", "smooth", "centroid", "invariant", "precise",
];

const STATEMENT_KEYWORDS: [&str; 8] = ["for", "if", "while", "switch", "else", "do", "case", "return"];

pub fn statement(parser: &mut Parser) {
    if let Some(index) = parser.closed_struct.take().filter(|_| !starts_anew(parser)) {
        return instances(parser, index);
    }
    match parser.peek(0).text {
        "for" => for_header(parser),
        "if" | "while" | "switch" => {
            parser.advance();
            parser.skip_brackets("(", ")");
        }
        "else" | "do" => _ = parser.advance(),
        "case" | "default" => {
            parser.skip_to(&[":"], |_| false);
            parser.eat(":");
        }
        "precision" => _ = parser.skip_to(&[], |_| false),
        "return" => {
            parser.advance();
            parser.skip_to(&[], starts_anew);
        }
        _ => declaration_or_expression(parser),
    }
}

/// No expression holds a keyword or two names in a row, so a line that starts with two is a new statement.
fn starts_anew(parser: &Parser) -> bool {
    let next = parser.peek(0);
    next.is_name() && (STATEMENT_KEYWORDS.contains(&next.text) || parser.peek(1).is_name() && parser.is_at_line_start())
}

fn for_header(parser: &mut Parser) {
    parser.advance();
    if parser.eat("(") {
        parser.open_header(None);
        declaration_or_expression(parser);
        for _ in 0..2 {
            parser.eat(";");
            parser.skip_to(&[], |_| false);
        }
        parser.eat(")");
    }
}

fn declaration_or_expression(parser: &mut Parser) {
    let Some(head) = head(parser) else {
        // At the top level, this is a macro's call, which needs no semicolon.
        if !(parser.is_at_top_level() && parser.skip_brackets("(", ")")) {
            parser.skip_to(&[], starts_anew);
        }
        return;
    };
    match (head.kind, parser.peek(0).text) {
        (DeclarationKind::Variable, "(") => function(parser, head),
        (DeclarationKind::Variable, _) => variables(parser, head),
        _ => {
            let index = parser.declare(head);
            parser.open_body(Some(index));
        }
    }
}

/// Reads a run of names, and gives what it declares, if anything. A `{` follows a struct or a block.
fn head(parser: &mut Parser) -> Option<Declaration> {
    let start = parser.peek(0).start;
    // The last two words, each with the end of what came before it and its own end with any brackets.
    let (mut previous, mut last) = (None, None);
    while parser.peek(0).is_name() && !STATEMENT_KEYWORDS.contains(&parser.peek(0).text) {
        let (before, word) = (parser.since(start), parser.advance());
        if word.text == "layout" && parser.skip_brackets("(", ")") {
            (previous, last) = (None, None);
            continue;
        }
        while parser.skip_brackets("[", "]") {}
        previous = last.replace((before, word, parser.end()));
    }
    let (before_name, name, end) = last?;
    let whole = parser.since(start);
    if parser.peek(0).text == "{" {
        let (kind, name) = match (previous.map(|(_, word, _)| word.text), name.text) {
            (_, "struct") => (DeclarationKind::Struct, name.end()..name.end()),
            (Some("struct"), _) => (DeclarationKind::Struct, name.range()),
            (Some(_), _) if parser.is_at_top_level() => (DeclarationKind::Block { has_instance: false }, name.range()),
            _ => return None,
        };
        return Some(Declaration { kind, name, qualifiers: before_name, whole, ..Declaration::default() });
    }
    let (qualifiers, ty, type_end) = previous.filter(|(_, ty, _)| !QUALIFIERS.contains(&ty.text))?;
    // In `layout(…) uniform;` and `flat out;` the last word is no name either.
    let is_name = !matches!(name.text, "uniform" | "in" | "out");
    is_name.then(|| Declaration {
        name: name.range(),
        qualifiers,
        ty: ty.start..type_end,
        array: name.end()..end,
        whole,
        ..Declaration::default()
    })
}

/// Reads the initialiser of `first`, and any further variables after commas.
fn variables(parser: &mut Parser, first: Declaration) {
    let mut next = Some(first.clone());
    while let Some(variable) = next {
        let value = parser.eat("=").then(|| initialiser(parser));
        parser.declare(Declaration { value, whole: parser.since(first.whole.start), ..variable });
        next = parser.eat(",").then(|| declarator(parser, &first)).flatten();
    }
}

/// Reads a name with its brackets, whose type and qualifiers are those of `like`.
fn declarator(parser: &mut Parser, like: &Declaration) -> Option<Declaration> {
    let name = parser.peek(0).is_name().then(|| parser.advance())?;
    while parser.skip_brackets("[", "]") {}
    Some(Declaration { name: name.range(), array: parser.since(name.end()), ..like.clone() })
}

fn initialiser(parser: &mut Parser) -> Range<usize> {
    let (start, mut lists) = (parser.peek(0).start, 0_usize);
    loop {
        while parser.eat("{") {
            lists += 1;
        }
        parser.skip_to(&[","], starts_anew);
        while lists > 0 && parser.eat("}") {
            lists -= 1;
        }
        if lists == 0 || !parser.eat(",") {
            return parser.since(start);
        }
    }
}

/// Reads the names after the `}` of a struct or block.
fn instances(parser: &mut Parser, index: usize) {
    let Declaration { name, qualifiers, whole, kind, .. } = parser.declarations[index].clone();
    let like = Declaration { ty: name, qualifiers, whole, ..Declaration::default() };
    if let Some(first) = declarator(parser, &like) {
        if kind != DeclarationKind::Struct {
            parser.declarations[index].kind = DeclarationKind::Block { has_instance: true };
        }
        variables(parser, first);
    }
}

fn function(parser: &mut Parser, head_of_function: Declaration) {
    if !parser.is_at_top_level() {
        // Only a definition shows that a `}` is missing. Anything else is a call after a half-typed name.
        let parameters = parser.index;
        parser.skip_brackets("(", ")");
        if parser.peek(0).text != "{" {
            return;
        }
        parser.index = parameters;
        parser.close_all(head_of_function.whole.start);
    }
    let index = parser.declare(Declaration { kind: DeclarationKind::Function, ..head_of_function });
    parser.open_header(Some(index));
    while parser.eat("(") || parser.eat(",") {
        if let Some(parameter) = head(parser) {
            parser.declare(Declaration { kind: DeclarationKind::Parameter, ..parameter });
        }
        parser.skip_to(&[","], |_| false);
    }
    parser.eat(")");
    parser.declarations[index].whole.end = parser.end();
    if parser.peek(0).text == "{" {
        parser.open_body(Some(index));
    }
}
