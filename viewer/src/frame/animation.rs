//! Which animations play, and the value of a channel at a time.

use glam::Quat;
use reglow_protocol::{Animation, AnimationChoice, Channel, Interpolation, Property};
use rustc_hash::FxHashSet;

pub fn chosen<'a>(animations: &'a [Animation], choice: &AnimationChoice) -> Vec<&'a Animation> {
    match choice {
        AnimationChoice::None => Vec::new(),
        AnimationChoice::Index(index) => Vec::from_iter(animations.get(*index)),
        AnimationChoice::Name(name) => Vec::from_iter(animations.iter().find(|animation| animation.name == *name)),
        AnimationChoice::Together => {
            let mut moved = FxHashSet::default();
            let is_free = |animation: &&Animation| {
                let targets = || animation.channels.iter().map(|it| (it.target, it.property));
                let is_free = !targets().any(|target| moved.contains(&target));
                moved.extend(targets().take_while(|_| is_free));
                is_free
            };
            animations.iter().filter(is_free).collect()
        }
    }
}

pub fn sample(channel: &Channel, time: f32) -> Vec<f32> {
    let Channel { times, values, interpolation, .. } = channel;
    let cubic = *interpolation == Interpolation::CubicSpline;
    let per_key = if cubic { 3 } else { 1 };
    let width = values.len() / (times.len() * per_key);
    let item = |key: usize, part: usize| &values[(key * per_key + part) * width..][..width];
    let value = |key: usize| item(key, usize::from(cubic));
    let next = times.partition_point(|&key| key <= time);
    if next == 0 || next == times.len() || *interpolation == Interpolation::Step {
        return value(next.saturating_sub(1)).to_vec();
    }
    let (from, to, span) = (value(next - 1), value(next), times[next] - times[next - 1]);
    let t = (time - times[next - 1]) / span;
    if cubic {
        let (leaving, arriving) = (item(next - 1, 2), item(next, 0));
        let (ease, rest) = (t * t * (3.0 - 2.0 * t), 1.0 - t);
        let at =
            |i: usize| from[i] + (to[i] - from[i]) * ease + span * t * rest * (leaving[i] * rest - arriving[i] * t);
        (0..width).map(at).collect()
    } else if channel.property == Property::Rotation {
        rotation(from).slerp(rotation(to), t).to_array().to_vec()
    } else {
        from.iter().zip(to).map(|(from, to)| from + (to - from) * t).collect()
    }
}

pub fn rotation(numbers: &[f32]) -> Quat {
    Quat::from_vec4(glam::Vec4::from_slice(numbers).normalize_or(glam::Vec4::W))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_are_held_mixed_or_curved() {
        for (interpolation, values, expected) in [
            (Interpolation::Step, vec![2.0, 4.0], [2.0, 2.0, 4.0]),
            (Interpolation::Linear, vec![2.0, 4.0], [2.0, 3.0, 4.0]),
            (Interpolation::CubicSpline, vec![9.0, 2.0, 4.0, -4.0, 4.0, 9.0], [2.0, 5.0, 4.0]),
        ] {
            let channel =
                Channel { target: 0, property: Property::Weights, interpolation, times: vec![1.0, 3.0], values };
            assert_eq!([0.0, 2.0, 5.0].map(|time| sample(&channel, time)[0]), expected, "{interpolation:?}");
        }
    }
}
