//! What a key or a button can ask for.

use super::inspect::look::Channel;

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
    /// Moves the time by so many seconds.
    Skip(f64),
    /// Multiplies the speed by this factor.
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
    /// Pins the pixel under the pointer, or unpins it if that is the pinned one.
    Pin,
    Unpin,
    PaintTurns,
    PaintFaults,
    /// Goes on to the next magnification, or from the last back to none.
    Zoom,
    /// Multiplies the render scale by this factor.
    Rescale(f32),
    SaveValues,
    Media(MediaAction),
}

#[derive(Clone, Copy, PartialEq)]
pub enum MediaAction {
    Mute,
    /// Marks the start of a loop, then its end, and then ends the loop.
    MarkLoop,
    /// Starts or stops recording the loop.
    Record,
    SaveCamera,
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
