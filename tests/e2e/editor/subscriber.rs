//! The example of a program that subscribes to the daemon.

use std::io::{BufRead, BufReader};

use reglow_protocol::net::Address;

use crate::harness::*;

#[expect(dead_code, reason = "the test takes the place of `main`")]
#[path = "../../../examples/client.rs"]
mod example;

#[test]
fn the_client_gets_a_pipeline_for_each_change_of_code() {
    let project = Project::with_include(RED);
    project.write("reglow.toml", "[[node]]\nmesh = \"cube\"\neffect = \"main.wgsl\"\n");
    let mut daemon = project.daemon(&["--socket", "../own.sock"]);
    let (address, (output, log)) = (Address::at(&project.path("../own.sock")), std::io::pipe().unwrap());
    let client = std::thread::spawn(move || example::follow(&address, log));
    let mut lines = BufReader::new(output).lines().map(Result::unwrap);
    assert_eq!(lines.next().unwrap(), "revision 1: new pipeline for main.wgsl (mesh)");
    for text in [format!("// A comment.\n{}", colour_function(RED)), "broken".into(), colour_function(GREEN)] {
        project.write(COLOUR_FILE, text);
        daemon.built();
    }
    assert_eq!(lines.next().unwrap(), "revision 4: new pipeline for main.wgsl (mesh)");
    drop(daemon);
    client.join().unwrap().unwrap();
}
