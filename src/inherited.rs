//! What the process inherits that would make a failure look like success, or end it without a word.

/// Before `main`, the standard library opens `/dev/null` in the place of a closed standard stream, and output is then
/// lost in silence. This runs earlier still, and opens it for reading, so that each write fails.
#[used]
#[unsafe(link_section = ".init_array")]
static KEEP_CLOSED: extern "C" fn() = keep_closed_streams_unwritable;

extern "C" fn keep_closed_streams_unwritable() {
    for stream in 0..3 {
        // SAFETY: these calls touch no memory but the path. The lowest free descriptor is the one that is closed.
        unsafe {
            if libc::fcntl(stream, libc::F_GETFD) == -1 {
                libc::open(c"/dev/null".as_ptr(), libc::O_RDONLY);
            }
        }
    }
}

/// Makes a write past `ulimit -f` fail with EFBIG. Unlike an ignored signal, a handled one is not passed to children.
pub fn survive_file_size_limit() {
    extern "C" fn carry_on(_: libc::c_int) {}
    // SAFETY: the handler does nothing.
    unsafe { libc::signal(libc::SIGXFSZ, carry_on as *const () as libc::sighandler_t) };
}
