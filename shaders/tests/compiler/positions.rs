//! The names and lines that travel beside a module.

use naga::{Expression, Statement};
use reglow_ir::{decode_annotated, functions, position, root, walk_spans};
use reglow_protocol::Stage;
use reglow_shaders::Compiler;

use crate::fixture::*;

/// `file:line name` for each store to a named local variable.
fn writes(stage: &Stage) -> Vec<String> {
    let mut writes = Vec::new();
    for function in functions(&mut decode_annotated(&stage.source).unwrap()) {
        walk_spans(&function.body, &mut |statement, span| {
            if let Statement::Store { pointer, .. } = *statement
                && let Expression::LocalVariable(local) = function.expressions[root(&function.expressions, pointer)]
                && let Some(name) = &function.local_variables[local].name
                && let Some(place) = position(span).and_then(|line| stage.source.place(stage.source.line(line)?))
            {
                writes.push(format!("{}:{} {name}", place.file, place.line));
            }
        });
    }
    writes
}

#[test]
fn every_named_value_of_wgsl_has_its_line() {
    let main = "#include \"lib\"
        @fragment fn fs(@location(0) uv: vec2f) -> @location(0) vec4f {
            let one = 1.0;
            let copy = uv;
            var sum = 0.0;
            let unread = twice(uv.y) + one;
            for (var i = 0; i < 3; i++) {
                let again = one;
                sum += twice(copy.x);
            }
            return vec4f(sum);
        }";
    let library = "// A comment.\n\nfn twice(x: f32) -> f32 {\n    let y = 2.0 * x;\n    return y;\n}";
    let compiled = project(&[("a.wgsl", main), ("lib", library)]).compiled();
    let own = ["2 uv", "3 one", "4 copy", "5 sum", "6 unread", "7 i", "8 again", "9 sum", "7 i"];
    let expected = ["lib:4 y".to_owned()].into_iter().chain(own.map(|write| format!("a.wgsl:{write}")));
    assert_eq!(writes(last(&compiled)), Vec::from_iter(expected));
    assert_eq!(last(&compiled).source.loop_place(0).unwrap().line, 7);
}

#[test]
fn every_variable_of_glsl_has_its_line() {
    let main = "#include \"lib\"
        void main() {
            float sum = 0.0; /* A comment
            of two lines. */
            float param = sum + 1.0;
            for (int i = 0; i < 3; i++)
                sum += twice(gl_FragCoord.x);
            gl_FragColor = vec4(sum);
        }";
    let library = "\nfloat twice(float x) {\n    float y = 2.0 * x;\n    return y;\n}";
    let compiled = project(&[("a.frag", main), ("lib", library)]).compiled();
    let expected = ["lib:3 y", "a.frag:3 sum", "a.frag:5 param", "a.frag:6 i", "a.frag:7 sum", "a.frag:6 i"];
    assert_eq!(writes(last(&compiled)), expected);
    let place = last(&compiled).source.loop_place(0).unwrap();
    assert_eq!((place.line, place.column), (6, 13));
}

#[test]
fn a_cached_module_gets_the_lines_of_the_new_text() {
    let compiler = Compiler::default();
    for (above, line) in [("", 2), ("// A comment.\n\n", 4)] {
        let fixture =
            project(&[("a.frag", &format!("{above}void main() {{\nfloat a = 1.; gl_FragColor = vec4(a); }}"))]);
        let compiled = compiler.compile(&fixture.files, &fixture.spec).value.unwrap();
        assert_eq!(writes(last(&compiled)), [format!("a.frag:{line} a")]);
    }
}

#[test]
fn a_value_that_needs_something_unbound_has_no_name() {
    let source = "struct U { used: f32, spare: f32 } var<uniform> u: U;
        @fragment fn fs(@builtin(position) at: vec4f) -> @location(0) vec4f {
            let known = u.used * 2.0; var unknown = u.spare; let later = unknown + known; let place = at.x;
            return vec4f(u.used);
        }";
    assert_eq!(writes(last(&wgsl(source).compiled())), ["a.wgsl:3 known"]);
}

#[test]
fn a_limit_names_its_cause() {
    let chain: String = (0..40).map(|at| format!("float g{}() {{ return g{at}() + g{at}(); }}\n", at + 1)).collect();
    let calls = format!("float g0() {{ return 1.; }}\n{chain}void main() {{ gl_FragColor = vec4(g40()); }}");
    let error = project(&[("a.frag", &calls)]).error();
    assert!(error.message.contains(&format!("`g{}`", error.place.line - 1)), "{error:?}");
    let array = "void main() {\n    float big[300000];\n    gl_FragColor = vec4(big[int(gl_FragCoord.x)]);\n}";
    assert_error(&project(&[("a.frag", array)]).error(), "a.frag:2:11", "`big`");
}

#[test]
fn a_stage_may_initialise_a_uniform_that_only_the_other_reads() {
    let vertex = "uniform float gain = 0.5; // 0..4\nvoid main() { gl_Position = gl_Vertex; }";
    let fragment = "uniform float gain; void main() { gl_FragColor = vec4(gain); }";
    let compiled = project(&[("a.frag", fragment)]).with_vertex("a.vert", vertex).compiled();
    let gain = uniform(&compiled, "gain");
    assert_eq!((gain.initialiser(), gain.range), (Some(&vec![0.5]), Some([0.0, 4.0])));
    assert_eq!(compiled.declarations["gain"].file.as_str(), "a.vert");
}
