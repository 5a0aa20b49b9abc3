//! Ends the process without the exit handlers of libraries. Those of a graphics driver or layer can crash or hang while
//! another thread is still using it, which would turn a success into a failure, and reopen a closed window.

/// Standard output is not flushed.
#[cfg(unix)]
#[expect(unsafe_code)]
pub fn at_once(status: u8) -> ! {
    // SAFETY: every C library has `_exit`, with this signature and no precondition.
    unsafe extern "C" {
        safe fn _exit(status: std::ffi::c_int) -> !;
    }
    _exit(status.into())
}

/// On Windows even `_exit` runs each DLL's handler, after it has stopped the other threads wherever they were.
#[cfg(windows)]
#[expect(unsafe_code)]
pub fn at_once(status: u8) -> ! {
    use windows_sys::Win32::System::Threading::{GetCurrentProcess, TerminateProcess};
    // SAFETY: a process's handle to itself is always valid.
    unsafe { TerminateProcess(GetCurrentProcess(), status.into()) };
    unreachable!("a process may always end itself")
}
