//! What a key or a button can ask for.

use super::inspect::Channel;

#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    Scene(SceneAction),
    Overlay(OverlayAction),
    Window(WindowAction),
}

#[derive(Clone, Copy, PartialEq)]
pub enum SceneAction {
    Pause,
    Step,
    /// By so many seconds.
    Skip(f64),
    /// By this factor.
    Hasten(f64),
    Restart,
    FrameAll,
    ProjectCamera,
    NextCamera,
    NextSubject,
    Channel(Channel),
    Probe,
    MarkInvalid,
    Split,
    SaveValues,
}

#[derive(Clone, Copy, PartialEq)]
pub enum OverlayAction {
    Panel,
    Help,
    Problems,
    /// Closes whatever is uppermost.
    Dismiss,
}

#[derive(Clone, Copy, PartialEq)]
pub enum WindowAction {
    Screenshot,
    OnTop,
    FullScreen,
    Close,
}
