//! The public Rust interface of each release, as code that must still compile. None of it runs.
//!
//! An error in here is a break for programs that use the crates: see docs/compatibility.md.

#![allow(unused, non_local_definitions, clippy::all, reason = "the code is generated, and only compiled")]

/// A value of whatever type is asked for.
fn any<T>() -> T {
    unreachable!()
}

/// Has the compiler check some statements, which may use the type parameters in the brackets before them.
macro_rules! check {
    ([$($parameters:tt)*] $($statements:tt)*) => {
        const _: () = {
            fn check<$($parameters)*>() {
                $($statements)*
            }
        };
    };
    ($($statements:tt)*) => {
        check! { [] $($statements)* }
    };
}

#[rustfmt::skip]
mod v0_1_0;
#[rustfmt::skip]
mod v0_1_1;
