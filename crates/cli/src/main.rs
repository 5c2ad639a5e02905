//! The `collinear` program.

use std::alloc::{GlobalAlloc, Layout};
use std::io::{self, Write};
use std::process::{self, ExitCode};

use mimalloc::MiMalloc;

fn main() -> ExitCode {
    collinear::run(std::env::args_os())
}

/// mimalloc, which reuses freed memory and asks for large pages. Running out of memory is an ordinary error and not an abort.
struct Allocator;

#[global_allocator]
static ALLOCATOR: Allocator = Allocator;

// SAFETY: every call goes to `MiMalloc` unchanged, and nothing here unwinds or allocates.
#[allow(unsafe_code)]
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        granted(unsafe { MiMalloc.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        granted(unsafe { MiMalloc.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        granted(unsafe { MiMalloc.realloc(block, layout, size) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { MiMalloc.dealloc(block, layout) }
    }
}

fn granted(block: *mut u8) -> *mut u8 {
    if block.is_null() {
        // The lock is never released, so that only one thread reports.
        let mut stderr = io::stderr().lock();
        stderr
            .write_all(b"error: there is not enough memory; allow more, or use fewer rows or columns\n")
            .ok();
        process::exit(1);
    }
    block
}
