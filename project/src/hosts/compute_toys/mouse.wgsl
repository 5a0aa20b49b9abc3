// It has the layout of the prelude's `Mouse`.
struct Pointer { pos: vec2i, zoom: f32, click: i32, start: vec2i, delta: vec2i }

var<uniform> drag: vec4f;
var<storage, read_write> mouse: Pointer;

fn texel(pixel: vec2f) -> vec2i {
    return vec2i(saturate(picture_uv(pixel)) * vec2f(textureDimensions(picture)));
}

@compute @workgroup_size(1)
fn follow() {
    let is_held = drag.z > 0.0;
    let delta = select(vec2i(), texel(drag.xy) - mouse.pos, is_held && mouse.click != 0);
    mouse = Pointer(texel(drag.xy), 1.0, i32(is_held), texel(abs(drag.zw)), delta);
}
