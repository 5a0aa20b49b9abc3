// A table of solids, with soft shadows and ambient occlusion. Its distance function is large, and called from many places.

fn box(p: vec3f, half: vec3f) -> f32 {
    let q = abs(p) - half;
    return length(max(q, vec3f(0.0))) + min(max(q.x, max(q.y, q.z)), 0.0);
}

fn ring(p: vec3f, radius: f32, thickness: f32) -> f32 {
    return length(vec2f(length(p.xz) - radius, p.y)) - thickness;
}

fn rod(p: vec3f, a: vec3f, b: vec3f, radius: f32) -> f32 {
    let along = clamp(dot(p - a, b - a) / dot(b - a, b - a), 0.0, 1.0);
    return distance(p, mix(a, b, along)) - radius;
}

fn melt(a: f32, b: f32, width: f32) -> f32 {
    let overlap = max(width - abs(a - b), 0.0) / width;
    return min(a, b) - overlap * overlap * width * 0.25;
}

fn turned(p: vec2f, angle: f32) -> vec2f {
    return vec2f(cos(angle) * p.x - sin(angle) * p.y, sin(angle) * p.x + cos(angle) * p.y);
}

fn nearer(a: vec2f, b: vec2f) -> vec2f {
    return select(b, a, a.x < b.x);
}

// The distance to the nearest solid, and its hue.
fn world(p: vec3f) -> vec2f {
    var hit = vec2f(p.y, 0.1);
    let twisted = vec3f(turned(p.xz - vec2f(-1.3, 0.1), p.y * 1.7), p.y - 0.55).xzy;
    hit = nearer(hit, vec2f(0.7 * box(twisted, vec3f(0.22, 0.55, 0.22)) - 0.03, 1.3));
    let ripple = 0.015 * sin(21.5 * p.x) * sin(19.5 * p.y) * sin(23.5 * p.z);
    hit = nearer(hit, vec2f(distance(p, vec3f(1.25, 0.42, 0.35)) - 0.42 + ripple, 2.9));
    var figure = melt(distance(p, vec3f(0.05, 0.95, 0.05)) - 0.21, rod(p, vec3f(0.05, 0.3, 0.0), vec3f(0.05, 0.7, 0.0), 0.16), 0.12);
    figure = melt(figure, rod(p, vec3f(0.05, 0.65, 0.0), vec3f(0.55, 0.85, 0.15), 0.05), 0.09);
    figure = melt(figure, rod(p, vec3f(0.05, 0.65, 0.0), vec3f(-0.45, 0.45, 0.25), 0.05), 0.09);
    hit = nearer(hit, vec2f(melt(figure, ring(p - vec3f(0.05, 0.1, 0.0), 0.35, 0.1), 0.2), 4.4));
    let cage = p - vec3f(0.45, 0.35, -1.35);
    return nearer(hit, vec2f(max(box(cage, vec3f(0.35)), 0.45 - length(cage)), 5.6));
}

fn normal(p: vec3f) -> vec3f {
    let e = vec2f(0.001, 0.0);
    return normalize(vec3f(
        world(p + e.xyy).x - world(p - e.xyy).x,
        world(p + e.yxy).x - world(p - e.yxy).x,
        world(p + e.yyx).x - world(p - e.yyx).x));
}

fn shadow(start: vec3f, to_light: vec3f) -> f32 {
    var light = 1.0;
    var t = 0.03;
    for (var i = 0; i < 24; i++) {
        let room = world(start + to_light * t).x;
        light = min(light, 9.5 * room / t);
        t += clamp(room, 0.02, 0.3);
        if light < 0.005 || t > 3.5 { break; }
    }
    return saturate(light);
}

fn openness(p: vec3f, n: vec3f) -> f32 {
    var closed = 0.0;
    for (var i = 1; i <= 4; i++) {
        let reach = 0.04 * f32(i);
        closed += (reach - world(p + n * reach).x) / f32(i);
    }
    return saturate(1.0 - 4.5 * closed);
}

fn picture(uv: vec2f) -> vec3f {
    let eye = vec3f(0.0, 1.45, 3.4);
    let ray = normalize(vec3f((uv.x - 0.5) * 1.78, 0.18 - uv.y, -1.25));
    var t = 0.5;
    var hit = vec2f(0.0);
    for (var i = 0; i < 72; i++) {
        hit = world(eye + ray * t);
        t += hit.x;
        if hit.x < 0.0008 * t || t > 14.5 { break; }
    }
    var colour = vec3f(0.55, 0.7, 0.9) - 0.35 * ray.y;
    if t < 14.5 {
        let p = eye + ray * t;
        let n = normal(p);
        let sun = normalize(vec3f(0.55, 0.65, 0.45));
        let paint = 0.35 + 0.25 * sin(hit.y + vec3f(0.1, 1.2, 2.3));
        let gloss = pow(max(dot(n, normalize(sun - ray)), 0.0), 24.5);
        var lit = (paint * max(dot(n, sun), 0.0) + 0.4 * gloss) * shadow(p, sun) * vec3f(1.9, 1.6, 1.2);
        lit += paint * openness(p, n) * (0.5 + 0.5 * n.y) * vec3f(0.35, 0.45, 0.7);
        lit += 0.08 * shadow(p, reflect(ray, n));
        colour = mix(colour, lit, exp(-0.004 * t * t));
    }
    return pow(colour, vec3f(0.4545));
}
