// Only the depth of this pass is read.
@fragment
fn fragment() -> @location(0) vec4f {
    return vec4f(0.0);
}
