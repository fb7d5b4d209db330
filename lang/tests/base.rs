//! Every other run takes Base on trust.

#[test]
fn base_checks() {
    if let Err(failure) = bend_lang::check_base() {
        panic!("{failure}");
    }
}
