//! `render --show`.

use super::refusal;
use crate::harness::*;

const SHADER: &str = "float side(float x) {
    vec3 k = vec3(x < 64.0, 1.0, 0.0);
    if (x > 96.0) {
        float far = 1.0;
        return sqrt(-far);
    }
    return 0.0 * k.x;
}
void main() {
    float sum = 0.0;
    for (float i = 32.0; i < gl_FragCoord.x; i++) sum += 0.001;
    gl_FragColor = vec4(side(gl_FragCoord.x) + sum * 0.0);
}";

#[test]
fn a_variable_takes_the_place_of_the_picture() {
    let project = Project::new(&[("a.frag", SHADER)]);
    let shown = |what: &str| {
        let picture = project.render(&["a.frag", "--show", what]);
        [0.1, 0.6, 0.9].map(|x| picture.at(x, 0.5))
    };
    assert_eq!(shown("a.frag:2:k"), [YELLOW, GREEN, GREEN]);
    assert_eq!(shown("a.frag:4:far"), [BLACK, BLACK, WHITE]);
    // This line only reads the variable, and not every pixel gets there.
    assert_eq!(shown("a.frag:7:k"), [YELLOW, GREEN, BLACK]);
    let [none, some, more] = shown("turns");
    assert!(none == BLACK && some != BLACK && more != some, "{some:?} {more:?}");
    assert_eq!(shown("faults").map(|colour| colour == BLACK), [true, true, false]);
    let legend = project.run(&["render", "a.frag", "--show", "faults", "-o", "../o.png", "--size", "128x8"]).stderr;
    assert!(legend.contains("a.frag:5") && legend.contains("pixel 96,0"), "{legend}");
}

#[test]
fn a_wrong_name_gets_the_right_ones() {
    let project = Project::new(&[("a.frag", SHADER)]);
    for (what, words) in [
        ("a.frag:2:far", "line 2 of `a.frag` has no variable `far`; it has `k`, `x`"),
        ("a.frag:40:k", "line 40 of `a.frag` has no code"),
        ("b.frag:2:k", "no code from `b.frag`, but from `a.frag`"),
    ] {
        let message = refusal(&project, &["render", "a.frag", "-o", "../o.png", "--show", what]);
        assert!(message.contains(words), "{message}");
    }
    assert!(!project.path("../o.png").exists());
}

#[test]
fn other_surfaces_hide_a_painted_one() {
    let scene = "[[node]]\nmesh = 'quad'\neffect = 'a.wgsl'
        [[node]]\nmesh = 'quad'\neffect = 'b.frag'\ntranslation = [1, 0, 1]";
    let painted = "@vertex fn place(@location(0) a_Position: vec2f) -> @builtin(position) vec4f {
        let tint = vec3f(0, 0, 1);
        return vec4f(a_Position, 0.9, 1);
    }
    @fragment fn shade() -> @location(0) vec4f {
        let tint = vec2f(1, 0);
        return vec4f(1);
    }";
    let white = "void main() { gl_FragColor = vec4(1); }";
    let project =
        Project::new(&[("a.wgsl", painted), ("b.frag", white), ("reglow.toml", &format!("{FRONT_CAMERA}{scene}"))]);
    for (what, colour) in [("a.wgsl:2:tint", BLUE), ("a.wgsl:6:tint", RED)] {
        let picture = project.render(&["--show", what]);
        assert_eq!([0.2, 0.8].map(|x| picture.at(x, 0.5)), [colour, BLACK], "{what}");
    }
}

#[test]
fn a_compute_stage_paints_in_its_own_orientation() {
    let compute = "#version 430
        layout(local_size_x = 8, local_size_y = 8) in; layout(rgba16f) uniform writeonly image2D canvas;
        void main() {
            bool is_low = gl_GlobalInvocationID.y < 64u;
            imageStore(canvas, ivec2(gl_GlobalInvocationID.xy), vec4(0));
        }";
    let scene = "[[pass]]\neffect = 'a.comp'\nuniforms = { canvas = { target = 'canvas' } }\n[target.canvas]\nformat = 'rgba16f'";
    let picture = Project::new(&[("a.comp", compute), ("reglow.toml", scene)]).render(&["--show", "a.comp:4:is_low"]);
    assert_eq!([0.2, 0.8].map(|y| picture.at(0.5, y)), [BLACK, WHITE]);
}
