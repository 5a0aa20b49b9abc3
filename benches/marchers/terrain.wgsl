// Hills under clouds. Its noise is small, and unrolled into many copies.

fn hash(cell: vec2f) -> f32 {
    let p = 37.5 * fract(cell * 0.3137 + vec2f(0.73, 0.19));
    return fract(p.x * p.y * (p.x + p.y));
}

fn noise(p: vec2f) -> f32 {
    let cell = floor(p);
    let f = smoothstep(vec2f(0.0), vec2f(1.0), p - cell);
    let below = mix(hash(cell), hash(cell + vec2f(1.0, 0.0)), f.x);
    return mix(below, mix(hash(cell + vec2f(0.0, 1.0)), hash(cell + 1.0), f.x), f.y);
}

fn layers(at: vec2f, count: i32) -> f32 {
    var p = at;
    var sum = 0.0;
    var weight = 0.5;
    for (var i = 0; i < count; i++) {
        sum += weight * noise(p);
        p = mat2x2f(1.62, 1.21, -1.21, 1.62) * p;
        weight *= 0.47;
    }
    return sum;
}

fn height(p: vec2f, detail: i32) -> f32 {
    return 2.6 * layers(p * 0.32, detail) + 0.25 * sin(0.4 * p.x) - 1.3;
}

fn sky(ray: vec3f) -> vec3f {
    let cloud = layers(ray.xz / (abs(ray.y) + 0.12) * 0.9, 5);
    return mix(vec3f(0.35, 0.55, 0.85) - 0.3 * ray.y, vec3f(0.95), smoothstep(0.45, 0.75, cloud));
}

fn picture(uv: vec2f) -> vec3f {
    let eye = vec3f(2.5, 1.7, 0.5);
    let ray = normalize(vec3f((uv.x - 0.5) * 1.78, 0.32 - uv.y, -1.1));
    var t = 0.3;
    for (var i = 0; i < 64; i++) {
        let p = eye + ray * t;
        let above = p.y - height(p.xz, 3);
        t += 0.65 * above;
        if above < 0.004 * t || t > 32.5 { break; }
    }
    var colour = sky(ray);
    if t < 32.5 {
        let p = eye + ray * t;
        let here = height(p.xz, 7);
        let n = normalize(vec3f(here - height(p.xz + vec2f(0.01, 0.0), 7), 0.01, here - height(p.xz + vec2f(0.0, 0.01), 7)));
        let sun = normalize(vec3f(-0.6, 0.45, -0.3));
        var light = 1.0;
        for (var i = 1; i <= 6; i++) {
            let q = p + sun * 0.35 * f32(i);
            light = min(light, saturate(0.5 + 4.5 * (q.y - height(q.xz, 3))));
        }
        let grass = smoothstep(0.65, 0.9, n.y + 0.2 * layers(p.xz * 3.5, 4) - 0.1);
        let paint = mix(vec3f(0.3, 0.22, 0.17), vec3f(0.12, 0.22, 0.06), grass);
        let lit = paint * (2.4 * max(dot(n, sun), 0.0) * light + 0.6 * sky(n));
        colour = mix(vec3f(0.55, 0.65, 0.8), lit, exp(-0.045 * t));
    }
    return sqrt(colour);
}
