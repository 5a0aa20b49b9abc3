struct Particle {
    position: vec3f,
    // Seconds left. The buffer starts as zeros, so every particle is born in the first frame.
    life: f32,
}
