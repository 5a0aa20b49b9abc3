use reglow_config::{Document, Project, Rewrite};
use reglow_protocol::Scalar;

use crate::parse;

fn with_params(text: &str, values: &[(&str, &[f64], Scalar)]) -> Rewrite {
    let Document { text, value: project } = parse::<Project>(text).unwrap();
    let mut rewrite = Rewrite::new(text);
    for &(name, numbers, scalar) in values {
        project.params.0[name].numbers.iter().zip(numbers).for_each(|(&old, &new)| rewrite.set(old, new, scalar));
    }
    rewrite
}

#[test]
fn only_the_changed_numbers_change() {
    let text = "[params] # mine\ntint = [\n  1, # red\n  0.10,\n  0x2,\n]\nn = { value = 1, max = 9 }\non  =  true";
    let tint = [1.0, f64::from(0.1_f32), f64::from(0.3_f32)];
    let values = [("tint", &tint[..], Scalar::Float), ("n", &[3.0], Scalar::Int), ("on", &[0.0], Scalar::Bool)];
    let expected =
        "[params] # mine\ntint = [\n  1, # red\n  0.10,\n  0.3,\n]\nn = { value = 3, max = 9 }\non  =  false";
    assert_eq!(with_params(text, &values).apply().unwrap(), expected);
}

#[test]
fn a_new_value_joins_its_table_in_any_layout() {
    // `«»` surrounds what is added to the first node.
    for marked in [
        "[[node]]\n  mesh = 'quad' # flat«\n  uniforms = { \"u.k\" = 0.5 }»\n\n# next\n[[node]]\n",
        "[[node]]«\nuniforms = { \"u.k\" = 0.5 }»",
        "[[node]]\nmesh = 'quad'«\nuniforms = { \"u.k\" = 0.5 }»\n[node.materials]\na = 'b'\n",
        "[[node]]\nuniforms = { a = [1], b.c = 2«, \"u.k\" = 0.5» } # mine\n",
        "[[node]]\nuniforms = {« \"u.k\" = 0.5 »}\n",
        "[[node]]\n[node.uniforms]\na = [\n1,\n] # one«\n\"u.k\" = 0.5»\n[node.uniforms.b]\nc = 1\n",
        "[[node]]\n[node.uniforms] # none yet«\n\"u.k\" = 0.5»\n[[node.uniforms.b]]\nc = 1\n",
        "[[node]]\nuniforms.a = 1\nscale = 2«\nuniforms.\"u.k\" = 0.5»\n",
        "[[node]]\nscale = 2«\nuniforms.\"u.k\" = 0.5»\n[node.uniforms.lamp]\npower = 1\n",
        "node = [{ scale = 2«, uniforms = { \"u.k\" = 0.5 }» }, { scale = 3 }]\n",
        "node = [{ uniforms.a = 2«, uniforms.\"u.k\" = 0.5» }]\n",
    ] {
        for marked in [marked.to_owned(), marked.replace('\n', "\r\n")]
            .iter()
            .filter(|text| text.matches('\n').count() > 1 || !text.contains('\r'))
        {
            let (before, rest) = marked.split_once('«').unwrap();
            let Document { text, value: project } =
                parse::<Project>(&[before, rest.split_once('»').unwrap().1].concat()).unwrap();
            let mut rewrite = Rewrite::new(text);
            rewrite.add(project.node[0].span, "u.k", &[0.5], Scalar::Float);
            assert_eq!(rewrite.apply().unwrap(), marked.replace(['«', '»'], ""));
        }
    }
}
