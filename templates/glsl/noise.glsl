#pragma once

float hash(vec2 cell) {
    uvec2 bits = uvec2(ivec2(cell)) * uvec2(1597334673u, 3812015801u);
    return float((bits.x ^ bits.y) * 1597334673u >> 8) / 16777216.0;
}

// Smooth, from 0 to 1.
float noise(vec2 p) {
    vec2 cell = floor(p);
    vec2 f = smoothstep(0.0, 1.0, fract(p));
    return mix(mix(hash(cell), hash(cell + vec2(1, 0)), f.x),
               mix(hash(cell + vec2(0, 1)), hash(cell + vec2(1, 1)), f.x), f.y);
}

// Noise with detail at several sizes.
float ridges(vec2 p) {
    float sum = 0.0;
    for (float weight = 0.5; weight > 0.02; weight *= 0.5) {
        sum += weight * noise(p);
        p = 2.1 * p + 17.0;
    }
    return sum;
}
