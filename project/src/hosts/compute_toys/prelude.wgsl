struct Time {
    // Seconds since the start.
    elapsed: f32,
    // Seconds since the frame before.
    delta: f32,
    frame: u32,
}

struct Mouse {
    // Where the pointer was last dragged, in pixels from the top left.
    pos: vec2i,
    zoom: f32,
    // 1 while the button is held.
    click: i32,
    // Where the drag began.
    start: vec2i,
    // How far the pointer has been dragged since the frame before.
    delta: vec2i,
}

struct DispatchInfo {
    // Counts the runs that `#dispatch_count` asks for, from 0.
    id: u32,
}

var<uniform> time: Time;
var<storage> mouse: Mouse;
var<uniform> dispatch: DispatchInfo;
// The picture, in linear colour.
var screen: texture_storage_2d<rgba16float, write>;
// The four layers of `pass_out`, as the dispatch before left them.
var pass_in: texture_2d_array<f32>;
var channel0: texture_2d<f32>;
var channel1: texture_2d<f32>;
var _keyboard: texture_2d<f32>;

// Whether the key with this JavaScript key code is held.
fn keyDown(keycode: u32) -> bool {
    return textureLoad(_keyboard, vec2u(keycode, 0), 0).r > 0.0;
}

// The site accepts this call and checks nothing.
fn assert(index: i32, success: bool) {}

fn passStore(pass_index: i32, coord: vec2i, value: vec4f) {
    textureStore(pass_out, coord, pass_index, value);
}

fn passLoad(pass_index: i32, coord: vec2i, lod: i32) -> vec4f {
    return textureLoad(pass_in, coord, pass_index, lod);
}

fn passSampleLevelBilinearRepeat(pass_index: i32, uv: vec2f, lod: f32) -> vec4f {
    return textureSampleLevel(pass_in, bilinear_repeat, uv, pass_index, lod);
}
