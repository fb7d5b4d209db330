//! Recursion that follows the input's depth, on a stack that grows instead of overflowing.

/// More than any frames between two calls of [`deep`] need.
const RED_ZONE: usize = 256 << 10;
/// Pages are committed as they are touched, so a large segment costs only address space.
const SEGMENT: usize = 128 << 20;

#[inline]
pub(crate) fn deep<R>(work: impl FnOnce() -> R) -> R {
    stacker::maybe_grow(RED_ZONE, SEGMENT, work)
}

/// Starts on a segment of its own, so that ordinary work never straddles the end of the caller's stack.
pub(crate) fn roomy<R>(work: impl FnOnce() -> R) -> R {
    stacker::maybe_grow(SEGMENT / 2, SEGMENT, work)
}

/// For the `Drop` of a linked structure: when the stack is short, drops what `take` removes on a new segment.
#[inline]
pub(crate) fn drop_deep<T>(take: impl FnOnce() -> T) {
    if stacker::remaining_stack().is_some_and(|left| left < RED_ZONE) {
        let rest = take();
        stacker::grow(SEGMENT, || drop(rest));
    }
}
