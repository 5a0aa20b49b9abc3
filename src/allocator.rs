//! The program's allocator: mimalloc, with Linux's huge pages for large buffers alone.
//!
//! Huge pages make an image's buffer much quicker to fill. Under the whole heap, as mimalloc would put them, each thread's
//! first small allocations of a reload would wait for 2 MiB to be cleared.

#![expect(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout};

use mimalloc::MiMalloc;

pub struct Allocator;

// SAFETY: each method passes its caller's promises on to mimalloc, and returns what that gave.
#[expect(clippy::undocumented_unsafe_blocks, reason = "the comment above holds for every block")]
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        advise(unsafe { MiMalloc.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        advise(unsafe { MiMalloc.alloc_zeroed(layout) }, layout.size())
    }

    unsafe fn realloc(&self, start: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        advise(unsafe { MiMalloc.realloc(start, layout, size) }, size)
    }

    unsafe fn dealloc(&self, start: *mut u8, layout: Layout) {
        unsafe { MiMalloc.dealloc(start, layout) }
    }
}

/// Asks for huge pages under as much of an allocation as they can cover.
#[cfg(target_os = "linux")]
fn advise(start: *mut u8, size: usize) -> *mut u8 {
    const HUGE_PAGE: usize = 2 << 20;
    if size >= 2 * HUGE_PAGE && !start.is_null() {
        let skipped = start.align_offset(HUGE_PAGE);
        let length = (size - skipped) / HUGE_PAGE * HUGE_PAGE;
        // SAFETY: the range lies within the allocation, and this advice changes none of its bytes.
        let _ = unsafe { rustix::mm::madvise(start.add(skipped).cast(), length, rustix::mm::Advice::LinuxHugepage) };
    }
    start
}

#[cfg(not(target_os = "linux"))]
fn advise(start: *mut u8, _size: usize) -> *mut u8 {
    start
}
