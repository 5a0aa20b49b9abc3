use reglow_protocol::FileName;
use reglow_shaders::Wrapper;

use crate::fixture::*;

/// The expanded text, without GLSL's directives and with single spaces.
#[track_caller]
fn code(fixture: &Fixture) -> String {
    let outcome = fixture.expand();
    assert_eq!(outcome.diagnostics, []);
    let text = outcome.value.unwrap().text;
    text.lines().filter(|line| !line.starts_with('#')).flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ")
}

#[test]
fn conditions() {
    let macros = "#define HAS_ONE defined(ONE)\n#define ONE 1\n#define SUM 1 + 2\n#define MAX(a, b) (((a) > (b)) * (a) + ((a) <= (b)) * (b))\n";
    for (condition, holds) in [
        ("ONE", true),
        ("NONE", false),
        ("SUM * 2 == 5", true),
        ("MAX(ONE, MAX(4, 3)) == 4", true),
        ("defined ONE && !defined(NONE)", true),
        ("1 < 2 == 1 && 1 << 2 > 3", true),
        ("7 - 2 - 1 == 4 && 7 % 4 * 2 == 6", true),
        ("0x10 == 020 && 3u == ~-4", true),
        ("(6 & 3 | 8 ^ 1) == 11", true),
        ("0 && 1 / 0", false),
        ("1 || 1 / 0", true),
        ("HAS_ONE", true),
        ("true", true),
        ("false", false),
        ("ONE /* two\nlines */ - 1 // three", false),
        ("ONE + \\\n 1 == 2", true),
    ] {
        for name in ["a.wgsl", "a.frag"] {
            let source = format!("{macros}#if {condition}\nyes\n#else\nno\n#endif");
            assert_eq!(code(&project(&[(name, &source)])), if holds { "yes" } else { "no" }, "{condition}");
        }
    }
}

#[test]
fn branches() {
    for (source, expected) in [
        ("#if 0\na\n#elif 1\nb\n#elif 1\nc\n#else\nd\n#endif\ne", "b e"),
        ("#if 1\na\n#elif 1 +\nb\n#endif", "a"),
        ("#if 0\n#if 1\na\n#else\nb\n#endif\n#nonsense\n#else\nc\n#endif", "c"),
        ("#if 0\na\n#elif 0\nb\n#endif\n#if 1\nc\n#else\nd\n#endif", "c"),
        ("#define A\n#undef A\n  #  ifndef A\na\n#endif // A", "a"),
        ("#version 300 es\n#if defined(GL_ES) && __VERSION__ == 300\na\n#endif", "a"),
        ("// first\n#version 330 core\n#ifndef GL_ES\na\n#endif", "a"),
        ("a // goes on \\\nb\nc", "a c"),
        ("a /* /* */ b", "a b"),
        ("a\r#if 0\rb\r#endif // c\rd", "a d"),
    ] {
        assert_eq!(code(&project(&[("a.frag", source)])), expected, "{source}");
    }
}

#[test]
fn macros_in_wgsl() {
    for (source, expected) in [
        ("#define N 4\nN NN 1N N.x", "4 NN 1N 4.x"),
        ("#define F(x, y) x * y\nF((1, 2),\nF(3, 4)) F", "(1, 2) * 3 * 4 F"),
        ("#define F() 1\n#define G (2)\nF() G", "1 (2)"),
        ("#define x x + 1\n#define F(a) a\nF(x)", "x + 1"),
        ("#define A B\n#define B A\nA", "A"),
        ("#define A F\n#define F(x) [x]\nA(1)", "[1]"),
        ("#define N 3\n#define CAT(a, b) a ## b\n#define VEC(n) CAT(vec, n)\nCAT(vec, N) VEC(N)", "vecN vec3"),
        ("#define M -1\n#define NEG(x) -x\n2-M NEG(M)", "2- -1 - -1"),
        ("#define L a \\\r\n b\r\nL", "a b"),
        ("a /* /* */ */ b // c \\\nd", "a b d"),
    ] {
        assert_eq!(code(&wgsl(source)), expected, "{source}");
    }
}

#[test]
fn an_argument_may_be_empty() {
    let macros = "#define F(x) (x 1)\n#define G(x, y) F(y) x\n#define J(a, b) a ## b\n#define N(x) -x-1\n";
    for name in ["a.wgsl", "a.frag"] {
        assert_eq!(code(&project(&[(name, &format!("{macros}F() G(2, ) J(, c) N()"))])), "( 1) ( 1) 2 c - -1");
    }
}

#[test]
fn a_wrapper_gives_way_to_the_user() {
    let wrapped = |source| {
        let mut fixture = project(&[("a.frag", source)]);
        let wrapper = Wrapper {
            prelude: "uniform float t;\nuniform int k;".into(),
            epilogue: "void main() { draw(); }".into(),
            directives: vec!["input"],
            is_left_out_of_exports: true,
            ..Wrapper::default()
        };
        fixture.spec.wrappers.insert(FileName::new("a.frag"), wrapper);
        fixture
    };
    assert_eq!(code(&wrapped("float t; void main() { int k; }")), "uniform int k; float t; void main() { int k; }");
    let expanded = wrapped("#input0 \"a\"\nfloat t;\n").expand().value.unwrap();
    assert_eq!(&expanded.text[expanded.epilogue_start..], "void main() { draw(); }\n");
    assert_eq!(expanded.flattened(), "float t;\n");
    assert_eq!(at(&expanded.error(expanded.epilogue_start..expanded.text.len(), "")), "a.frag:2:9");
}

#[test]
fn an_assertion_becomes_a_statement_only_between_statements() {
    let source = "#define K 1\nvoid f() {\n  // @assert x > K; // why\r\n}\n";
    let expanded = project(&[("a.frag", source)]).expand().value.unwrap();
    assert_eq!(code(&project(&[("a.frag", source)])), "void f() { { bool reglow_assert = ( x > K); } }");
    assert_eq!(code(&wgsl(&source.replace("void", "fn"))), "fn f() { { let reglow_assert: bool = ( x > 1); } }");
    assert_eq!(expanded.flattened(), source.replace('\r', ""));
    for misplaced in ["$", "void f() { if (a) $ b(); }", "void f() { do {} $ while (a); }", "void f() { for (;$;) {} }"]
    {
        let outcome = project(&[("a.frag", &misplaced.replace('$', "// @assert x\n"))]).expand();
        assert!(outcome.diagnostics[0].message.contains("not checked"), "{misplaced}");
    }
}

#[test]
fn includes() {
    let files = [
        ("plain.inc", "plain"),
        ("once.inc", "#pragma once\nonce"),
        ("guard.inc", "#ifndef G\n#define G\n#include \"guard.inc\"\nguard\n#endif\n"),
        ("sub/near.inc", "\u{feff}#include \"plain.inc\"\r\n#include \"..\\plain.inc\"\r\n"),
        ("sub/plain.inc", "sub"),
        ("lib/far.inc", "far"),
        ("lib/plain.inc", "lib"),
    ];
    for (source, in_glsl, in_wgsl) in [
        ("#include \"plain.inc\"\n#include \"./sub/../plain.inc\"", "plain plain", "plain"),
        ("#include \"once.inc\"\n#include \"once.inc\" // again", "once", "once"),
        ("#include \"guard.inc\"\n#include \"guard.inc\"", "guard", "guard"),
        ("#include \"sub//near.inc\"", "sub plain", "sub plain"),
        ("#include \"far.inc\"\n#include <plain.inc>", "far lib", "far lib"),
        ("#define FILE \"plain.inc\"\n#include FILE", "plain", "plain"),
        ("/*\n#include \"no\"\n*/\n#if 0\n#include \"no\"\n#endif\na", "a", "a"),
    ] {
        for (name, expected) in [("a.frag", in_glsl), ("a.wgsl", in_wgsl)] {
            let mut fixture = project(&[&[(name, source)], &files[..]].concat());
            fixture.spec.include_dirs = vec![FileName::new("lib")];
            assert_eq!(code(&fixture), expected, "{name}: {source}");
        }
    }
}

#[test]
fn common_comes_first_and_sees_the_defines() {
    let mut fixture = project(&[("a.frag", "own"), ("common.glsl", "#if N == 2\ncommon\n#endif")]).define("N", "2");
    fixture.spec.common = vec![FileName::new("common.glsl")];
    assert_eq!(code(&fixture), "common own");
}

#[test]
fn defines_set_overrides_and_leave_their_names() {
    let source = "N K\noverride N: u32 = 8;\n@id(1) override K = 0.5;\noverride B: bool;\n#if N == 4\nyes\n#endif";
    let fixture = wgsl(source).define("N", "4").define("K", "1").define("B", "true");
    let expected = "N K override N: u32 = 4; @id(1) override K = select( 0.5, 1, true); override B: bool = true; yes";
    assert_eq!(code(&fixture), expected);
}

#[test]
fn faults() {
    for (source, place, words) in [
        ("\n#include \"no.inc\"", "2:10", "cannot find the include `no.inc`"),
        ("#include <reglow/no.wgsl>", "1:10", "cannot find"),
        ("#include no.inc", "1:1", "expected `#include"),
        ("a\n  #if 1\nb", "2:3", "no `#endif`"),
        ("#endif", "1:1", "no `#if`"),
        ("#if 1\n#else\n#else\n#endif", "3:1", "follow `#else`"),
        ("#if 1 +\n#endif", "1:1", "lacks a value"),
        ("#if 0.5\n#endif", "1:1", "whole numbers"),
        ("#if 1 / 0\n#endif", "1:1", "divides by zero"),
        ("#ifdef\n#endif", "1:1", "needs a name"),
        ("#error no good", "1:1", "no good"),
        ("#import a", "1:1", "no directive `#import`"),
        ("é /* a", "1:3", "no end"),
        ("#define F(a) a\n F(1, 2)", "2:2", "takes 1 arguments"),
        ("a\0b", "1:2", "not UTF-8"),
    ] {
        assert_error(&wgsl(source).error(), &format!("a.wgsl:{place}"), words);
    }
}

#[test]
fn includes_have_places_even_after_an_error() {
    let outcome = project(&[("a.wgsl", "\n#include \"b\"\n#include \"no\""), ("b", "")]).expand();
    assert!(outcome.has_errors());
    let expanded = outcome.value.unwrap();
    let found: Vec<_> = expanded.includes().map(|(at, file)| (at.line, at.column, at.length, file.as_str())).collect();
    assert_eq!(found, [(2, 10, 3, "b")]);
}
