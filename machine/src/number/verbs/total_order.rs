// The verb of a type `T` that has no NaN.

pub fn cmp(a: T, b: T) -> Cmp {
    if a < b {
        Cmp::Lt
    } else if a == b {
        Cmp::Eq
    } else {
        Cmp::Gt
    }
}
