use naga::ShaderStage::{Compute, Fragment, Vertex};
use reglow_syntax::Language::{Glsl, Wgsl};
use reglow_syntax::{Language, Lexer, entry_stages, mentions, nearest};

fn words(text: &str, language: Language) -> String {
    Vec::from_iter(Lexer::new(text, language).map(|token| token.text)).join(" ")
}

#[test]
fn numbers_are_whole_and_signs_stand_alone() {
    assert_eq!(words("a.x>>=1.e-3+.5f-0x1e-2*0x1p-2", Wgsl), "a . x > > = 1.e-3 + .5f - 0x1e - 2 * 0x1p-2");
    assert_eq!(words("\u{feff}é\u{a0}b \"c // d\"", Glsl), "é b \"c // d\"");
}

#[test]
fn comments_follow_their_language() {
    assert_eq!(words("a /* /* */ b */ c // \\\r\n d\n e", Glsl), "a b * / c e");
    assert_eq!(words("a /* /* */ b */ c // \\\r\n d\n e", Wgsl), "a c d e");
    assert!(!mentions("// time\nu_time", Glsl, "time") && mentions("x*time", Glsl, "time"));
}

#[test]
fn a_directive_lasts_to_the_end_of_its_continued_line() {
    let directives = Vec::from_iter(Lexer::new("a #\n # define \\\r\n b\n#\nc", Glsl).map(|token| token.directive));
    assert_eq!(directives, [None, None, Some("define"), Some("define"), Some("define"), Some(""), None]);
}

#[test]
fn entry_points_are_found_outside_comments() {
    assert_eq!(entry_stages("// void main() {}\nfloat domain(float main);", Glsl), []);
    assert_eq!(entry_stages("void main () { gl_Position = p; }", Glsl), [Vertex]);
    assert_eq!(entry_stages("layout(local_size_x = 8) in; void main() {}", Glsl), [Compute]);
    assert_eq!(entry_stages("@ vertex fn a() {} /* @compute */ @fragment fn b() {}", Wgsl), [Vertex, Fragment]);
}

#[test]
fn only_a_likely_name_is_suggested() {
    let known = ["u_time", "u_soft", "mix", "x"];
    let suggested = ["u_tmie", "soft", "MIX", "y", "lamp"].map(|name| nearest(name, known));
    assert_eq!(suggested, [Some("u_time"), Some("u_soft"), Some("mix"), None, None]);
}
