//! Source code as syntax trees and tokens, through tree-sitter's grammars.

pub mod tokens;
mod tree;

pub use tree::{Declared, Grammar, Parsed, Syntax};
