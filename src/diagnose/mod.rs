//! Learning more about a fault than that it is there.

pub mod shrink;
