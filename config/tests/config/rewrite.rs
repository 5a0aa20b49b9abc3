use std::fs;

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

#[test]
fn the_file_keeps_its_mark_and_is_left_alone_once_changed() {
    let (folder, text) = (tempfile::tempdir().unwrap(), "\u{feff}[params]\r\nk = 1\r\n");
    let (path, rewrite) = (folder.path().join("a.toml"), with_params(text, &[("k", &[2.0], Scalar::Float)]));
    fs::write(&path, text).unwrap();
    let late = rewrite.stage(&path).unwrap().unwrap();
    rewrite.stage(&path).unwrap().unwrap().commit().unwrap();
    assert_eq!(fs::read_to_string(&path).unwrap(), "\u{feff}[params]\r\nk = 2.0\r\n");

    fs::write(&path, "# edited").unwrap();
    for refusal in [late.commit().err(), rewrite.stage(&path).err()] {
        assert!(refusal.unwrap().message.contains("has changed"));
    }
    assert_eq!(fs::read_to_string(&path).unwrap(), "# edited");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[cfg(unix)]
#[test]
fn a_link_and_its_permissions_stay() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let (folder, text) = (tempfile::tempdir().unwrap(), "params.k = 1");
    let [real, link] = ["real.toml", "a.toml"].map(|name| folder.path().join(name));
    fs::write(&real, text).unwrap();
    fs::set_permissions(&real, fs::Permissions::from_mode(0o664)).unwrap();
    symlink(&real, &link).unwrap();
    with_params(text, &[("k", &[2.0], Scalar::Int)]).stage(&link).unwrap().unwrap().commit().unwrap();
    assert!(link.is_symlink());
    assert_eq!(fs::read_to_string(&real).unwrap(), "params.k = 2");
    assert_eq!(fs::metadata(&real).unwrap().permissions().mode() & 0o777, 0o664);
}
