var picture: texture_2d<f32>;
var<uniform> u_resolution: vec2f;

// The place in the picture, from 0 to 1, that a pixel of the window shows. The picture is centred and keeps its shape.
fn picture_uv(pixel: vec2f) -> vec2f {
    let size = vec2f(textureDimensions(picture));
    let zoom = min(u_resolution.x / size.x, u_resolution.y / size.y);
    return (pixel - 0.5 * u_resolution) / (zoom * size) + 0.5;
}

