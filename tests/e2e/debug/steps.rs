//! What counts as a step, and how it is printed.

use serde_json::json;

use super::Traced;
use crate::harness::*;

const GLSL: &str = "float twice(float x) {
    float y = 2.0 * x;
    return y;
}
void main() {
    float sum = 0.0;
    for (int i = 0; i < 2; i++)
        sum += twice(gl_FragCoord.x);
    float unread = sum + 1.0;
    gl_FragColor = vec4(sum, 0.0, 0.0, 1.0);
}";

const WGSL: &str = "fn twice(x: f32) -> f32 {
    let y = 2.0 * x;
    return y;
}
@fragment fn main(@builtin(position) p: vec4f) -> @location(0) vec4f {
    var sum = 0.0;
    for (var i = 0; i < 2; i++) {
        sum += twice(p.x); }
    let unread = sum + 1.0;
    return vec4f(sum, 0.0, 0.0, 1.0);
}";

#[test]
fn both_languages_give_the_same_steps() {
    let turn = ["1 twice x", "2 twice y", "3 twice return", "8 main sum", "7 main i"];
    let middle = [&["6 main sum", "7 main i"][..], &turn, &turn, &["9 main unread"]].concat();
    let (glsl, wgsl) = (Traced::shader("a.frag", GLSL), Traced::shader("a.wgsl", WGSL));
    assert_eq!(glsl.outline(), [&middle[..], &["10 main gl_FragColor"]].concat());
    assert_eq!(wgsl.outline(), [&["5 main p"], &middle[..], &["10 main return"]].concat());
    for trace in [glsl, wgsl] {
        assert_eq!((trace.values("sum"), trace.values("i")), (json!([0.0, 21.0, 42.0]), json!([0, 1, 2])));
        assert_eq!((trace.values("unread"), &trace.0["output"]), (json!([43.0]), &json!([42.0, 0.0, 0.0, 1.0])));
        assert_eq!((&trace.0["first_fault"], &trace.0["truncated"]), (&json!(null), &json!(false)));
    }
}

#[test]
fn a_write_to_a_part_gives_the_whole_variable() {
    let source = "#version 330
        struct Hit { bool found; uvec2 id; mat2 turn; };
        void halve(inout vec3 v) { v.xz *= .5; }
        void main() {
            Hit hit = Hit(false, uvec2(1, 4000000000u), mat2(2));
            hit.found = true;
            vec3 c = vec3(2);
            halve(c);
            float big[100];
            big[int(gl_FragCoord.x)] = 3.;
            gl_FragColor = vec4(c, big[10]);
        }";
    let trace = Traced::shader("a.frag", source);
    let hit = json!({ "found": true, "id": [1, 4_000_000_000_u32], "turn": [[2.0, 0.0], [0.0, 2.0]] });
    assert_eq!(trace.values("hit")[1], hit);
    assert_eq!(trace.values("v"), json!([[2.0, 2.0, 2.0], [1.0, 2.0, 1.0]]));
    assert_eq!(trace.values("c"), trace.values("v"));
    assert_eq!(trace.values("big[10]"), json!([3.0]));
}

#[test]
fn derivatives_and_textures_are_those_of_the_picture() {
    let source = "void mainImage(out vec4 o, vec2 p) {
        vec2 slope = vec2(dFdx(3.0 * p.x), dFdy(p.y));
        o = texture(iChannel0, p / iResolution.xy);
    }";
    let project = Project::new(&[("a.glsl", source)]);
    project.write("t.png", Picture::from_fn(8, 8, |_, y| if y < 4 { RED } else { BLUE }).png());
    let trace = Traced::of(&project, &["a.glsl", "t.png", "--pixel", "33,13"]);
    assert_eq!((trace.values("slope"), &trace.0["output"]), (json!([[3.0, 1.0]]), &json!([1.0, 0.0, 0.0, 1.0])));
    assert!(trace.steps().iter().all(|step| step["function"] == "mainImage"), "{:?}", trace.outline());
}

#[test]
fn time_frames_and_values_are_those_of_render() {
    let source =
        "uniform float u_time, gain; void main() { vec2 seen = vec2(u_time, gain); gl_FragColor = seen.xyxy; }";
    let arguments = ["a.frag", "--pixel", "0,0", "--time", "2", "--frames", "31", "--set", "gain=3"];
    assert_eq!(Traced::of(&Project::new(&[("a.frag", source)]), &arguments).values("seen"), json!([[2.5, 3.0]]));
}

#[test]
fn the_listing_shows_the_last_values_or_a_chosen_turn() {
    let project = Project::new(&[("a.frag", GLSL)]);
    let notes = |more: &[&str]| {
        let listing = project.succeed(&[&["debug", "a.frag", "--pixel", "10,20"], more].concat());
        Vec::from_iter(listing.lines().filter_map(|line| Some(line.split(" │ ").nth(2)?.to_owned())))
    };
    assert_eq!(notes(&[])[4..6], ["2 turns; i = 2 (last of 3)", "sum = 42.0 (last of 2)"]);
    assert_eq!(notes(&["--turn", "7=0"])[4..6], ["turn 0 of 2; i = 0", "sum = 21.0"]);
    assert_eq!(notes(&["--turn", "a.frag:7=1"])[4..6], ["turn 1 of 2; i = 1", "sum = 42.0"]);
}

#[test]
fn a_long_trace_is_cut_and_its_first_fault_still_found() {
    let writes = "x += 1.0; ".repeat(40);
    let source = format!(
        "void main() {{ float x = 0.0;\nfor (int i = 0; i < 30000; i++) {{ {writes} }}\ngl_FragColor = vec4(sqrt(-x)); }}"
    );
    let listing = Project::new(&[("a.frag", &source)]).succeed(&["debug", "a.frag", "--pixel", "0,0", "--size", "2x2"]);
    assert!(listing.contains("cut: the invocation went on after these 1048576 steps"), "{listing}");
    assert!(listing.contains("first fault: a.frag:3: `sqrt` of a negative number (-1200000.0)"), "{listing}");
}
