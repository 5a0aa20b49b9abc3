//! Which invocation is followed: of which pass, draw and fragment.

use serde_json::{Value, json};

use super::{Traced, refusal};
use crate::harness::*;

const FLAT: &str =
    "uniform float u_id; void main() { float id = u_id; if (id > 8.) discard; gl_FragColor = vec4(id); }";

/// Quads that cover the middle of the picture, with their depths and values of `u_id`.
fn quads(quads: &[(f32, u32)]) -> Project {
    let node = |(z, id): &(f32, u32)| {
        let place = format!("translation = [0, 0, {z:?}]\nscale = [0.5, 0.5, 1]");
        format!("[[node]]\nname = 'q{id}'\nmesh = 'quad'\neffect = 'a.frag'\n{place}\nuniforms = {{ u_id = {id} }}\n")
    };
    Project::new(&[
        ("a.frag", FLAT),
        ("reglow.toml", &(FRONT_CAMERA.to_owned() + &String::from_iter(quads.iter().map(node)))),
    ])
}

#[test]
fn the_draw_that_is_seen_wins_unless_a_node_is_named() {
    let project = quads(&[(0.0, 0), (1.0, 1), (-1.0, 2), (2.0, 9)]);
    assert_eq!(Traced::of(&project, &["--pixel", "30,35"]).values("id"), json!([1.0]));
    assert_eq!(Traced::of(&project, &["--pixel", "30,35", "--node", "q2"]).values("id"), json!([2.0]));
    let discarded = Traced::of(&project, &["--pixel", "30,35", "--node", "q9"]);
    assert_eq!(
        (discarded.values("id"), &discarded.0["discarded"], &discarded.0["output"]),
        (json!([9.0]), &json!(true), &Value::Null)
    );
}

#[test]
fn the_nearest_fragment_of_one_draw_wins() {
    let source = "struct Out { @builtin(position) at: vec4f, @location(0) @interpolate(flat) layer: u32 }
        @vertex fn corner(@builtin(vertex_index) index: u32) -> Out {
            let layer = index / 3;
            let xy = array(vec2f(-1, -1), vec2f(3, -1), vec2f(-1, 3))[index % 3];
            return Out(vec4f(xy, array(0.5, 0.1, 0.2, 0.8)[layer], 1), layer);
        }
        @fragment fn shade(in: Out) -> @location(0) vec4f { if in.layer == 1 { discard; } return vec4f(f32(in.layer)); }";
    let project = Project::new(&[("a.wgsl", source), ("reglow.toml", "[[node]]\nvertices = 12\neffect = 'a.wgsl'")]);
    assert_eq!(Traced::of(&project, &["--pixel", "5,5"]).values("in.layer"), json!([2]));
    let vertex = Traced::of(&project, &["--vertex", "7"]);
    assert_eq!((vertex.values("layer"), vertex.values("xy")), (json!([2]), json!([[3.0, -1.0]])));
    assert!(refusal(&project, &["debug", "--vertex", "12"]).contains("runs 12 vertices"));
}

#[test]
fn what_is_not_there_is_explained() {
    let project = quads(&[(0.0, 0), (1.0, 1)]);
    for (arguments, words) in [
        (&["--pixel", "1,1"][..], "nothing draws pixel 1,1"),
        (&["--pixel", "64,1"], "outside the 64×64 pixels"),
        (&["--pixel", "1,1", "--pass", "blur"], "there is no pass `blur`; the passes are"),
        (&["--pixel", "1,1", "--node", "q7"], "`q0`, `q1`"),
        (&["--invocation", "0,0,0"], "no pass computes"),
    ] {
        let message = refusal(&project, &[&["debug"], arguments].concat());
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn a_pass_with_feedback_sees_the_frame_before() {
    let count = "uniform sampler2D last; void main() { float old = texture2D(last, vec2(.5)).r; gl_FragColor = vec4(old + 1.); }";
    let show =
        "uniform sampler2D sum; void main() { float now = texture2D(sum, vec2(.5)).r; gl_FragColor = vec4(now); }";
    let scene = "[[pass]]\neffect = 'count.frag'\ntarget = 'sum'\nuniforms = { last = { target = 'sum' } }
        [[pass]]\neffect = 'show.frag'\nuniforms = { sum = { target = 'sum' } }\n[target.sum]\nformat = 'rgba16f'";
    let project = Project::new(&[("count.frag", count), ("show.frag", show), ("reglow.toml", scene)]);
    let at = ["--pixel", "3,3", "--frames", "4"];
    assert_eq!(Traced::of(&project, &at).values("now"), json!([4.0]));
    assert_eq!(Traced::of(&project, &[&at[..], &["--pass", "sum"]].concat()).values("old"), json!([3.0]));
}

#[test]
fn an_integer_output_is_shown_as_its_numbers() {
    let shader = "@fragment fn main() -> @location(0) vec4u { return vec4u(3, 70000, 0, 1); }";
    let scene = "[[pass]]\neffect = 'a.wgsl'\ntarget = 'ids'\n[target.ids]\nformat = 'rgba32ui'";
    let traced = Traced::of(&Project::new(&[("a.wgsl", shader), ("reglow.toml", scene)]), &["--pixel", "3,3"]);
    assert_eq!(traced.0["output"], json!([3.0, 70000.0, 0.0, 1.0]));
}

const SCAN: &str = "struct Cell { sum: u32, place: vec2f }
    var<storage, read_write> cells: array<Cell>;
    var<workgroup> tile: array<u32, 4>;
    @compute @workgroup_size(4) fn scan(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) own: u32) {
        tile[own] = id.x;
        workgroupBarrier();
        let neighbour = tile[(own + 1) % 4];
        cells[id.x].sum += neighbour;
        // @assert cells[id.x].sum < 100
    }";

fn scan() -> Project {
    let scene = "[[pass]]\neffect = 'a.wgsl'\ndispatch = [2]\nuniforms = { cells = { buffer = 'cells' } }\n[buffer.cells]\nbytes = 128";
    Project::new(&[("a.wgsl", SCAN), ("reglow.toml", scene)])
}

#[test]
fn an_invocation_shares_memory_with_its_workgroup() {
    let trace = Traced::of(&scan(), &["--invocation", "5", "--frames", "3"]);
    assert_eq!((trace.values("tile[1]"), trace.values("neighbour")), (json!([5]), json!([6])));
    assert_eq!(trace.values("cells[5].sum"), json!([18]));
    assert!(refusal(&scan(), &["debug", "--invocation", "8,0,0"]).contains("8×1×1"));
}

/// The assertion runs the shader a second time in each frame, which must leave no mark.
#[test]
fn a_buffer_is_dumped_by_its_type_or_as_bytes() {
    let project = scan();
    project.render(&["--frames", "3", "--dump", "cells=../cells.json", "--dump", "cells=../cells.bin"]);
    let cells: Value = serde_json::from_str(&project.read("../cells.json")).unwrap();
    assert_eq!((cells.as_array().unwrap().len(), &cells[5]), (8, &json!({ "sum": 18, "place": [0.0, 0.0] })));
    let bytes = std::fs::read(project.path("../cells.bin")).unwrap();
    assert_eq!((bytes.len(), bytes[80]), (128, 18));

    assert!(
        refusal(&project, &["render", "-o", "../o.png", "--dump", "cell=../c.json"])
            .contains("the buffers are `cells`")
    );
    assert_ne!(project.run(&["render", "-o", "../o.png", "--dump", "cells=a.wgsl"]).code, 0);
    assert_eq!(project.read("a.wgsl"), SCAN);
}
