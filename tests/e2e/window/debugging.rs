//! The pin, its trace, and paintings.

use super::*;

/// The colour of the pin's mark.
const MARK: Rgb = [255, 176, 84];

/// Each turn adds a quarter to `sum`, and there are two turns on the left and four on the right.
const LOOP: &str = "uniform vec2 u_resolution;
void main() {
    float sum = 0.0;
    for (int i = 0; i < (gl_FragCoord.x < 240.0 ? 2 : 4); i++)
        sum += 0.25;
    gl_FragColor = vec4(0.0, sum, 1.0, 1.0);
}
";

/// A client that hears what editors do of the pin: the values of `sum` on its line in the loop.
struct Listener(std::sync::mpsc::Receiver<Option<(String, Vec<String>)>>, reglow_protocol::net::Sender);

impl Listener {
    fn at(socket: &std::path::Path) -> Self {
        use reglow_protocol::net::{Address, Interest, Relayed, connect};
        let ((requests, mut snapshots), (sender, heard)) =
            (connect(&Address::at(socket), Interest::Reports).unwrap(), std::sync::mpsc::channel());
        snapshots.on_relayed(move |relayed| {
            if let Relayed::Pinned(_, pinned) = relayed {
                let sums = |pinned: &reglow_protocol::net::Pinned| {
                    let mut values = pinned.files.iter().flat_map(|file| &file.values);
                    values
                        .find(|value| (value.line, value.name.as_str()) == (5, "sum"))
                        .map(|value| value.latest.clone())
                };
                let _ = sender.send(pinned.map(|pinned| (pinned.subject.clone(), sums(&pinned).unwrap_or_default())));
            }
        });
        snapshots.next_snapshot().unwrap();
        std::thread::spawn(move || while snapshots.next_snapshot().is_ok() {});
        Self(heard, requests)
    }

    #[track_caller]
    fn hears(&self, wanted: Option<(&str, &[&str])>) {
        let (wanted, mut last) =
            (wanted.map(|(pin, sums)| (pin.to_owned(), sums.iter().map(|it| it.to_string()).collect())), None);
        eventually(|| {
            last = self.0.try_iter().last().or(last.take());
            (last.as_ref() == Some(&wanted)).then_some(()).ok_or(format!("the last word was {last:?}"))
        });
    }
}

fn open_with_listener(project: &Project, arguments: &[&str]) -> (Window, Listener) {
    let socket = project.path("../daemon.sock");
    let window = open(project, &[arguments, &["--socket", socket.to_str().unwrap()]].concat());
    (window, Listener::at(&socket))
}

#[test]
fn a_pin_is_traced_moved_by_a_click_and_kept_current_through_saves() {
    let project = Project::new(&[("reglow.toml", ONE_PASS), ("a.frag", LOOP)]);
    let (window, editor) = open_with_listener(&project, &["watch"]);
    let hands = Hands::on(&window.screen);
    hands.point([100, 300]);
    hands.write("x");
    editor.hears(Some(("pixel 100,300", &["0.25", "0.5"])));
    until(&window, "a mark, and a card away from it", |picture| {
        picture.pixels[480 * 300 + 100..][..12].iter().any(|it| it[0] > MARK[0] / 2) && has_card(picture, 0.975, 0.15)
    });
    hands.click(Button::Left, [400, 340]);
    editor.hears(Some(("pixel 400,340", &["0.25", "0.5", "0.75", "1.0"])));
    project.write("a.frag", LOOP.replace("0.25", "0.125"));
    editor.hears(Some(("pixel 400,340", &["0.125", "0.25", "0.375", "0.5"])));
    hands.press(&[hands::ESCAPE]);
    editor.hears(None);
    window.shows_at(0.3, 0.3, [0, 64, 255]);
}

#[test]
fn a_variable_the_loop_turns_and_the_first_faults_are_painted() {
    let shader = LOOP.replace("vec4(0.0,", "vec4(0.0 * float(sqrt(sum - 0.75) > 9.0),");
    let project = Project::new(&[("reglow.toml", ONE_PASS), ("a.frag", &shader)]);
    let (window, editor) = open_with_listener(&project, &["watch", "--no-ui"]);
    let (hands, sides) = (Hands::on(&window.screen), |picture: &Picture| [0.25, 0.75].map(|x| picture.at(x, 0.5)));
    let variable =
        reglow_protocol::net::Variable { file: reglow_protocol::FileName::new("a.frag"), line: 5, name: "sum".into() };
    editor.1.send(&reglow_protocol::Request::Paint(Some(variable)));
    window.shows_at(0.25, 0.5, [128; 3]);
    window.shows_at(0.75, 0.5, WHITE);
    hands.write("l");
    until(
        &window,
        "two counts",
        |picture| matches!(sides(picture), [left, right] if left != right && left[0] < 40 && left[2] < 200),
    );
    hands.write("o");
    until(&window, "a fault on the left", |picture| matches!(sides(picture), [left, BLACK] if left != BLACK));
    hands.write("o");
    window.shows_at(0.75, 0.5, [0, 255, 255]);
}

#[test]
fn looking_at_a_paused_simulation_does_not_advance_it() {
    let scene = "[[pass]]\neffect = \"count.wgsl\"\ndispatch = [1]\nuniforms = { n = { buffer = \"n\" } }\n\
        [[pass]]\neffect = \"add.frag\"\ntarget = \"t\"\nuniforms = { t = { target = \"t\" } }\n\
        [[pass]]\neffect = \"a.wgsl\"\nuniforms = { t = { target = \"t\" }, n = { buffer = \"n\" } }\n[buffer.n]\nbytes = 4\n";
    let show = |blue: &str| {
        format!(
            "var t: texture_2d<f32>; var<storage> n: f32; var<uniform> k: f32;
            @fragment fn fs() -> @location(0) vec4f {{ return vec4f(textureLoad(t, vec2(0), 0).r, n, {blue}, 1); }}"
        )
    };
    let project = Project::new(&[
        ("reglow.toml", scene),
        ("count.wgsl", "var<storage, read_write> n: f32; @compute @workgroup_size(1) fn count() { n += 0.2; }"),
        ("add.frag", &shader("uniform sampler2D t;", "texture2D(t, p).rgb + 0.2")),
        ("a.wgsl", &show("0")),
    ]);
    let window = open(&project, &["watch", "--no-ui"]);
    let hands = Hands::on(&window.screen);
    window.shows(YELLOW);
    hands.write(" r.");
    window.shows([102, 102, 0]);
    hands.drag(Button::Left, CENTRE, [60, 180]);
    hands.write("xvv");
    hands.resize([400, 300]);
    project.write("a.wgsl", show("max(k, 0.4)"));
    window.shows([102, 102, 102]);
    project.succeed(&["set", "k", "1"]);
    window.shows([102, 102, 255]);
    hands.write("..");
    window.shows([204, 204, 255]);
}

#[test]
fn the_zoom_shows_single_pixels() {
    let project =
        Project::new(&[("reglow.toml", ONE_PASS), ("a.frag", &shader("", "floor(gl_FragCoord.x) == 240.0, 1.0, 0.0"))]);
    let window = open(&project, &["watch", "--no-ui"]);
    let (hands, yellow) = (Hands::on(&window.screen), |picture: &Picture| {
        picture.pixels[..480].iter().filter(|it| **it == YELLOW).count()
    });
    hands.point(CENTRE);
    hands.write("z");
    until(&window, "eight pixels for one", |picture| yellow(picture) == 8 && picture.pixels[240] == YELLOW);
    hands.drag(Button::Left, CENTRE, [100, 180]);
    until(&window, "a pan", |picture| picture.pixels[100] == YELLOW);
    hands.write("zz");
    until(&window, "the plain picture", |picture| yellow(picture) == 1);
}

#[test]
fn the_card_chooses_a_turn_and_paints_a_value() {
    let project = Project::new(&[("reglow.toml", ONE_PASS), ("a.frag", LOOP)]);
    let (window, editor) = open_with_listener(&project, &["watch"]);
    let hands = Hands::on(&window.screen);
    hands.point([100, 300]);
    hands.write("x");
    until(&window, "the values", |picture| has_card(picture, 0.975, 0.45));
    hands.click(Button::Left, [238, 105]);
    editor.hears(Some(("pixel 100,300", &["0.25"])));
    hands.click(Button::Left, [400, 145]);
    until(&window, "a plot", |picture| has_card(picture, 0.975, 0.68));
    hands.click(Button::Left, [220, 192]);
    window.shows_at(0.3, 0.6, [128; 3]);
}

#[test]
fn a_click_on_an_error_tells_editors_its_place() {
    use reglow_protocol::net::{Address, Interest, Relayed, connect};
    let (project, (sender, relayed)) = (Project::with_include(GREEN), std::sync::mpsc::channel());
    let window = open(&project, &["watch", "--socket", "../own.sock"]);
    let (_requests, mut snapshots) = connect(&Address::at(&project.path("../own.sock")), Interest::Reports).unwrap();
    snapshots.on_relayed(move |it| _ = sender.send(it));
    snapshots.next_snapshot().unwrap();
    std::thread::spawn(move || while snapshots.next_snapshot().is_ok() {});
    project.write(COLOUR_FILE, "\nfn colour() -> vec3f { return oops; }\n");
    until(&window, "the error", |picture| has_card(picture, 0.5, 0.965));
    Hands::on(&window.screen).click(Button::Left, [100, 325]);
    let first = eventually(|| relayed.try_recv().map_err(|error| error.to_string()));
    let Relayed::Reveal(place) = first else { panic!("no place came") };
    let [told, real] = [place.path, project.path(COLOUR_FILE)].map(|path| path.canonicalize().unwrap());
    assert_eq!((told, place.line, place.column), (real, 2, 31));
}

#[test]
fn a_row_of_a_buffers_table_pins_its_invocation() {
    let scene =
        "[buffer.sums]\nbytes = 32\n[[pass]]\neffect = \"a.wgsl\"\ndispatch = [1]\nuniforms.sums.buffer = \"sums\"\n";
    let shader = "var<storage, read_write> sums: array<u32, 8>;
        @compute @workgroup_size(8) fn add(@builtin(local_invocation_index) i: u32) {
            var sum = 0u;
            for (var k = 0u; k <= i; k++) {
                sum += k;
            }
            sums[i] = sum;
        }";
    let project = Project::new(&[("reglow.toml", &format!("{scene}{ONE_PASS}")), ("a.wgsl", shader)]);
    project.write("a.frag", super::shader("", "0.0, 1.0, 0.0"));
    let (window, editor) = open_with_listener(&project, &["watch"]);
    let hands = Hands::on(&window.screen);
    hands.press(&[hands::TAB]);
    until(&window, "a panel", |picture| has_card(picture, 0.975, 0.1));
    hands.click(Button::Left, [405, 27]);
    until(&window, "the tools", |picture| has_card(picture, 0.975, 0.8));
    hands.click(Button::Left, [300, 61]);
    until(&window, "eight rows", |picture| has_card(picture, 0.975, 0.55) && !has_card(picture, 0.975, 0.8));
    hands.click(Button::Left, [240, 136]);
    editor.hears(Some(("invocation 3,0,0", &["0", "1", "3", "6"])));
}
