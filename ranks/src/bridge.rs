//! MPI, through the library that is built from `c/bridge.c`. All of this crate's `unsafe` is here.
#![allow(unsafe_code)]

use std::ffi::{c_int, c_void};
use std::mem::ManuallyDrop;
use std::path::Path;

use libloading::os::unix::{Library, RTLD_GLOBAL, RTLD_NOW};

/// Messages are whole words of this size, since MPI counts in an `int`.
pub const WORD: usize = 8;

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Place {
    pub rank: c_int,
    pub size: c_int,
    pub local_size: c_int,
    pub cpus: c_int,
    pub share: f64,
}

/// A process has one, which keeps two threads from calling MPI at once. Only [`Bridge::start`] may be called first.
pub struct Bridge {
    start: unsafe extern "C" fn(&mut Place) -> c_int,
    is_same_everywhere: unsafe extern "C" fn(u64) -> c_int,
    send: unsafe extern "C" fn(*const c_void, c_int, c_int, c_int) -> u64,
    probe: unsafe extern "C" fn(&mut c_int, &mut c_int) -> c_int,
    receive: unsafe extern "C" fn(*mut c_void, c_int, c_int, c_int) -> u64,
    barrier: unsafe extern "C" fn() -> u64,
    is_done: unsafe extern "C" fn(&mut u64) -> c_int,
    end: unsafe extern "C" fn(),
    abort: unsafe extern "C" fn(c_int) -> !,
}

/// An operation that is under way. MPI may use its bytes until it is done, so they are never freed before.
pub struct Transfer {
    request: u64,
    bytes: ManuallyDrop<Vec<u8>>,
}

impl Bridge {
    pub fn open(path: &Path) -> Result<Bridge, libloading::Error> {
        // SAFETY: the library was built from `bridge.c`, whose functions have these types, and it is never closed. Some
        // MPIs load plug-ins, which need their symbols to be global.
        unsafe {
            let library = ManuallyDrop::new(Library::open(Some(path), RTLD_NOW | RTLD_GLOBAL)?);
            Ok(Bridge {
                start: *library.get("bend_mpi_start")?,
                is_same_everywhere: *library.get("bend_mpi_is_same_everywhere")?,
                send: *library.get("bend_mpi_send")?,
                probe: *library.get("bend_mpi_probe")?,
                receive: *library.get("bend_mpi_receive")?,
                barrier: *library.get("bend_mpi_barrier")?,
                is_done: *library.get("bend_mpi_is_done")?,
                end: *library.get("bend_mpi_end")?,
                abort: *library.get("bend_mpi_abort")?,
            })
        }
    }

    /// Waits for the other ranks. Gives nothing if this MPI lets only one thread call it.
    pub fn start(&mut self) -> Option<Place> {
        let mut place = Place::default();
        // SAFETY: it writes only the place.
        (unsafe { (self.start)(&mut place) } != 0).then_some(place)
    }

    pub fn is_same_everywhere(&mut self, word: u64) -> bool {
        // SAFETY: it touches no memory of ours.
        unsafe { (self.is_same_everywhere)(word) != 0 }
    }

    /// The bytes are whole words, and fewer than 2^31 of those.
    pub fn send(&mut self, bytes: Vec<u8>, to: u32, tag: c_int) -> Transfer {
        let length = c_int::try_from(bytes.len() / WORD).expect("the caller has refused a longer message");
        // SAFETY: the transfer keeps the bytes as they are.
        let request = unsafe { (self.send)(bytes.as_ptr().cast(), length, to.cast_signed(), tag) };
        Transfer { request, bytes: ManuallyDrop::new(bytes) }
    }

    /// Starts to take a message, if one has arrived, and gives its sender and its tag.
    pub fn receive(&mut self) -> Option<(u32, c_int, Transfer)> {
        let (mut from, mut tag) = (0, 0);
        // SAFETY: the buffer has the length that MPI is told, and nothing reads it until the transfer is done.
        unsafe {
            let length = (self.probe)(&mut from, &mut tag);
            let mut bytes = ManuallyDrop::new(vec![0; usize::try_from(length).ok()? * WORD]);
            let request = (self.receive)(bytes.as_mut_ptr().cast(), length, from, tag);
            Some((from.cast_unsigned(), tag, Transfer { request, bytes }))
        }
    }

    /// It is done once every rank has started one.
    pub fn barrier(&mut self) -> Transfer {
        // SAFETY: it touches no memory of ours.
        Transfer { request: unsafe { (self.barrier)() }, bytes: ManuallyDrop::default() }
    }

    /// Takes the bytes of a transfer, if it is done.
    pub fn finish(&mut self, transfer: &mut Transfer) -> Option<Vec<u8>> {
        // SAFETY: the request is one of MPI's. When it is done MPI makes it the null request, which may be tested again.
        (unsafe { (self.is_done)(&mut transfer.request) } != 0).then(|| std::mem::take(&mut *transfer.bytes))
    }

    pub fn end(self) {
        // SAFETY: it is the last call.
        unsafe { (self.end)() }
    }

    /// Ends every rank.
    pub fn abort(&mut self, status: u8) -> ! {
        // SAFETY: it touches no memory of ours.
        unsafe { (self.abort)(status.into()) }
    }
}
