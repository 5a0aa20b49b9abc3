//! Random programs on integers, whose results no driver may change by a bit.

use fastrand::Rng;

/// A stage whose functions call each other from loops, branches and switches, return early and have side effects.
pub fn program(seed: u64) -> String {
    let mut writer = Writer { rng: Rng::with_seed(seed), callees: 0, loops: 0, is_in_loop: false };
    let mut source = String::from(
        "var<private> g = 1u;
        fn call0(a: u32, p: ptr<function, vec2u>) -> u32 {
            var x = a ^ (*p).x;
            x = x % 1013u + x / 7u + x % 517u + x / 13u + x % 97u + x / 19u + x % 71u + x / 23u;
            g = g * 3u + x; (*p).y += x; return x * 2654435761u; }\n",
    );
    for index in 1..4 {
        writer.callees = index;
        let body = [(); 2].map(|()| writer.statement(2)).concat();
        source += &format!(
            "fn call{index}(a: u32, p: ptr<function, vec2u>) -> u32 {{
            var x = a; var v: vec2u; var t: array<u32, 3>; {body} (*p).x ^= v.y; return x + v.x + t[1]; }}\n"
        );
    }
    crate::stage(&source, "var v = vec2u(n, 5u); out = call3(n, &v); out += call1(out, &v) + g + v.x + v.y;")
}

struct Writer {
    rng: Rng,
    /// How many functions may be called.
    callees: usize,
    loops: usize,
    is_in_loop: bool,
}

impl Writer {
    fn value(&mut self) -> String {
        let plain = self.rng.choice(["x", "(x + a)", "v.y", "g", "(*p).x", "t[x % 3u]"]).unwrap();
        match self.rng.u8(..5) {
            0 => format!("({plain} * 31u + {}u)", self.rng.u8(..)),
            1 => format!("(x + call{}({plain}, p))", self.rng.usize(..self.callees)),
            _ => format!("call{}({plain}, &v)", self.rng.usize(..self.callees).min(self.rng.usize(..self.callees))),
        }
    }

    fn condition(&mut self) -> String {
        let value = if self.rng.bool() { self.value() } else { "x".into() };
        format!("(({value} >> 5u) % 3u == 0u)")
    }

    fn statement(&mut self, depth: u32) -> String {
        let Some(depth) = depth.checked_sub(1) else { return self.simple() };
        let kind = self.rng.u8(..7);
        let was_in_loop = self.is_in_loop;
        self.is_in_loop |= kind < 2;
        let [a, b] = [(); 2].map(|()| self.statement(depth));
        self.is_in_loop = was_in_loop;
        self.loops += 1;
        let i = format!("i{}", self.loops);
        match kind {
            0 => format!("for (var {i} = 0u; {i} < 3u; {i}++) {{ x += {i}; {a} {b} }}"),
            1 => format!(
                "var {i} = 0u; loop {{ let seen = x; {a} continuing {{ x += seen + {}; {i}++; break if {i} > (a & 1u); }} }}",
                self.value()
            ),
            2 => format!("if {} {{ {a} }} else {{ {b} }}", self.condition()),
            3 => format!(
                "switch x % 4u {{ case 0u, 3u: {{ {a} }} case 1u: {{ if x > a {{ break; }} {b} }} default: {{}} }}"
            ),
            4 => format!("{{ let kept = x * 5u; let q = &t[x % 3u]; {a} *q += kept; {b} x ^= kept; }}"),
            _ => format!("{a} {b}"),
        }
    }

    fn simple(&mut self) -> String {
        match self.rng.u8(..8) {
            0 => format!("if {} {{ return x + 1u; }}", self.condition()),
            1 if self.is_in_loop => format!("if {} {{ break; }}", self.condition()),
            2 if self.is_in_loop => format!("if {} {{ continue; }}", self.condition()),
            _ => format!("x = x * 3u + {};", self.value()),
        }
    }
}
