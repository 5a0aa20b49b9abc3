// A folded sponge that mirrors itself once. It marches, shades and finds a normal twice.

fn sponge(at: vec3f) -> f32 {
    var p = at;
    var scale = 1.0;
    for (var i = 0; i < 4; i++) {
        p = abs(p);
        p = select(p, p.yxz, p.x < p.y);
        p = select(p, p.zyx, p.x < p.z);
        p = select(p, p.xzy, p.y < p.z);
        p = p * 2.85 - vec3f(1.85, 1.85, 0.0);
        p.z = 0.95 - abs(p.z - 0.95);
        p = vec3f(0.995 * p.x + 0.0998 * p.z, p.y, 0.995 * p.z - 0.0998 * p.x);
        scale *= 2.85;
    }
    return min((length(max(abs(p) - 1.05, vec3f(0.0))) - 0.05) / scale, at.y + 1.05);
}

fn march(start: vec3f, ray: vec3f) -> f32 {
    var t = 0.01;
    for (var i = 0; i < 56; i++) {
        let room = sponge(start + ray * t);
        t += room;
        if room < 0.001 * t || t > 9.5 { break; }
    }
    return t;
}

fn normal(p: vec3f) -> vec3f {
    let e = vec2f(0.002, -0.002);
    return normalize(e.xyy * sponge(p + e.xyy) + e.yxy * sponge(p + e.yxy) + e.yyx * sponge(p + e.yyx) + e.xxx * sponge(p + e.xxx));
}

fn shade(p: vec3f, n: vec3f, ray: vec3f, t: f32) -> vec3f {
    let lamp = normalize(vec3f(2.5, 3.5, 1.5) - p);
    let open = saturate(sponge(p + 0.06 * n) / 0.06) * saturate(0.3 + sponge(p + 0.25 * n) / 0.25);
    let paint = 0.45 + 0.3 * cos(2.2 * length(p) + vec3f(0.4, 1.1, 1.7));
    let lit = paint * open * (0.25 + max(dot(n, lamp), 0.0)) + pow(max(dot(reflect(ray, n), lamp), 0.0), 30.5);
    return mix(vec3f(0.08, 0.1, 0.15), lit, 1.0 - smoothstep(4.5, 9.5, t));
}

fn picture(uv: vec2f) -> vec3f {
    let eye = vec3f(2.3, 1.1, 3.1);
    let ahead = normalize(-eye);
    let right = normalize(cross(ahead, vec3f(0.0, 1.0, 0.0)));
    let ray = normalize(right * (uv.x - 0.5) * 1.78 + cross(right, ahead) * (0.5 - uv.y) + 1.15 * ahead);
    let t = march(eye, ray);
    let p = eye + ray * t;
    let n = normal(p);
    let mirrored = reflect(ray, n);
    let further = march(p + 0.01 * n, mirrored);
    let q = p + mirrored * further;
    return sqrt(shade(p, n, ray, t) + 0.25 * shade(q, normal(q), mirrored, t + further));
}
